package lisp

import (
	"strconv"
	"unicode/utf8"
)

// A Style is a way of printing.
type Style uint8

// The styles of R7RS. All of them label cycles, as #0= and #0#.
const (
	Display     Style = iota // for people: strings, characters and dates are plain text
	Write                    // for the reader, which reads the text back as an equal value
	WriteShared              // Write, and labels on everything that appears twice
)

const (
	shortLength = 200      // of what String returns
	chunkLength = 32 << 10 // of the pieces in which long text is passed on
)

// String returns v as write prints it, cut short if it is long.
func (v Value) String() string {
	p := printer{style: Write, limit: shortLength}
	p.print(v)
	if len(p.text) <= shortLength {
		return string(p.text)
	}
	end := shortLength
	for end > 0 && !utf8.RuneStart(p.text[end]) {
		end--
	}
	return string(p.text[:end]) + "…"
}

// Text returns v as it prints in the given style, and counts its memory.
func Text(t *Thread, v Value, style Style) string {
	if v.IsString() && style == Display {
		return v.Str()
	}
	if v.IsInt() {
		return t.String(strconv.FormatInt(v.Int(), 10)).Str()
	}
	var port Port
	port.Print(t, v, style)
	return string(port.buffer)
}

// A printer turns a value into text. It keeps its own stack, so nesting costs
// no Go stack.
type printer struct {
	style Style
	text  []byte

	// With a port, the text goes there in chunks. Without one, printing stops
	// once the text is longer than limit.
	thread *Thread
	port   *Port
	limit  int

	labels    map[Value]int // of the containers that need one; -1 until it is printed
	nextLabel int
}

// A printing is a container whose opening has been printed.
type printing struct {
	container Value // for a list, the pair that has been reached
	next      int   // the part to print
	started   bool  // for a hash table: an entry has been printed
}

func (p *printer) print(v Value) {
	stack := make([]printing, 0, 8)
	for len(p.text) <= p.limit || p.spill() {
		if p.begin(v) {
			stack = append(stack, printing{container: v})
		}
		for more := false; !more; {
			if len(stack) == 0 {
				return
			}
			if v, more = p.advance(&stack[len(stack)-1]); !more {
				stack = stack[:len(stack)-1]
			}
		}
	}
}

// spill passes the text on to the port, and reports whether there is one.
func (p *printer) spill() bool {
	if p.port == nil {
		return false
	}
	p.thread.Step(len(p.text) / 64)
	p.port.Write(p.thread, p.text)
	p.text = p.text[:0]
	return true
}

func (p *printer) add(s string) { p.text = append(p.text, s...) }

// begin prints an atom or the opening of a container, and reports true for the latter.
func (p *printer) begin(v Value) bool {
	if !v.isContainer() {
		p.atom(v)
		return false
	}
	if n, labelled := p.labels[v]; labelled {
		if n >= 0 {
			p.add("#" + strconv.Itoa(n) + "#")
			return false
		}
		p.add("#" + strconv.Itoa(p.nextLabel) + "=")
		p.labels[v] = p.nextLabel
		p.nextLabel++
	}
	switch {
	case v.IsPair():
		p.add("(")
	case v.IsVector():
		p.add("#(")
	case v.IsRecord():
		p.add("#<" + v.TypeName())
	case v.IsHashTable() && v.HashTable().strict:
		p.add("#hasheqv(")
	case v.IsHashTable():
		p.add("#hash(")
	}
	return true
}

// advance prints what precedes the next part of a container and returns that
// part, or prints the container's end and returns false.
func (p *printer) advance(c *printing) (Value, bool) {
	v, i := c.container, c.next
	c.next++
	switch parts := v.parts(); {
	case v.IsPair():
		return p.advanceList(c, i)
	case v.IsHashTable():
		return p.advanceTable(c, parts, i)
	case i < len(parts):
		if v.IsRecord() {
			p.add(" " + v.RecordType().Fields[i] + ": ")
		} else if i > 0 {
			p.add(" ")
		}
		return parts[i], true
	case v.IsRecord():
		p.add(">")
	case v.IsVector():
		p.add(")")
	}
	return Nil, false
}

func (p *printer) advanceList(c *printing, i int) (Value, bool) {
	rest := c.container.Cdr()
	switch _, labelled := p.labels[rest]; {
	case i == 0:
		return c.container.Car(), true
	case i == 2 || rest.IsEmpty():
		p.add(")")
		return Nil, false
	case rest.IsPair() && !labelled:
		p.add(" ")
		c.container, c.next = rest, 1
		return rest.Car(), true
	}
	p.add(" . ")
	return rest, true
}

func (p *printer) advanceTable(c *printing, items []Value, i int) (Value, bool) {
	if i%2 == 1 {
		p.add(" . ")
		return items[i], true
	}
	for i < len(items) && items[i] == vacant {
		i += 2
	}
	if c.started {
		p.add(")")
	}
	if i == len(items) {
		p.add(")")
		return Nil, false
	}
	if c.started {
		p.add(" ")
	}
	p.add("(")
	c.next, c.started = i+1, true
	return items[i], true
}
