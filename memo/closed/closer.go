package closed

import (
	"errors"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/shard"
)

// ErrTooLarge is the cause of the error for a datum that reaches too much data.
var ErrTooLarge = errors.New("the values that it uses are circular or too large to be copied")

const maxDepth = 2000

// A Closer closes and opens data on one thread. It remembers the leaves that it has
// met, so none of them may change while it is in use.
type Closer struct {
	t      *lisp.Thread
	room   int // about how many more bytes may be spelled
	leaves map[lisp.Value]*leaf
	values map[string]lisp.Value // the first leaf with each text
}

// A leaf is a value that has been spelled. In a form's text it is a bytevector.
type leaf struct {
	text string
	Traits
}

// NewCloser returns a closer that gives up after spelling about so many bytes.
func NewCloser(t *lisp.Thread, limit int) *Closer {
	return &Closer{t: t, room: limit, leaves: map[lisp.Value]*leaf{}, values: map[string]lisp.Value{}}
}

func (c *Closer) spend(bytes, depth int) {
	c.t.Step(1)
	if c.room -= bytes; c.room < 0 || depth > maxDepth {
		lisp.Check(ErrTooLarge)
	}
}

// Close returns the closed form of resolved ops, or of any part of them.
func (c *Closer) Close(datum lisp.Value) Form {
	var form Form
	form.Text = codec.Encode(c.t, c.mapLeaves(datum, 0, func(v lisp.Value) lisp.Value {
		l := c.leaf(v)
		if form.add(&l.Traits); l.Private != "" {
			if form.held == nil {
				form.held = map[string]lisp.Value{}
			}
			form.held[l.text] = v
		}
		return lisp.Bytevector([]byte(l.text))
	}))
	form.addNamedCalls(c.t, datum)
	return form
}

// Values returns the closed form of a list of values, if none of them has parts.
func Values(t *lisp.Thread, list lisp.Value) (Form, bool) {
	for v := range list.Items() {
		if !isScalar(v) {
			return Form{}, false
		}
	}
	return Form{Text: codec.Encode(t, list)}, true
}

// Canonical returns datum with one value for all the leaves that are spelled alike,
// which is also the value that Open gives for them.
func (c *Closer) Canonical(datum lisp.Value) lisp.Value {
	return c.mapLeaves(datum, 0, func(v lisp.Value) lisp.Value { return c.values[c.leaf(v).text] })
}

// Open returns a datum that has the given form. Table gives a reference to a stored table.
func (c *Closer) Open(form *Form, table func(shard.Name) lisp.Value) lisp.Value {
	return c.mapLeaves(codec.Decode(c.t, form.Text), 0, func(spelled lisp.Value) lisp.Value {
		text := string(spelled.AsBytevector())
		if v, ok := c.values[text]; ok {
			return v
		}
		if v, ok := form.held[text]; ok {
			return v
		}
		c.values[text] = c.rebuild(text, table)
		return c.values[text]
	})
}

// mapLeaves copies a datum with f applied to its leaves.
func (c *Closer) mapLeaves(x lisp.Value, depth int, f func(lisp.Value) lisp.Value) lisp.Value {
	switch {
	case isScalar(x):
		return x
	case !x.IsPair():
		return f(x)
	case depth > maxDepth:
		lisp.Check(ErrTooLarge)
	case isQuotedList(x):
		return lisp.List(x.Car(), f(x.Cdr().Car()))
	}
	var room [8]lisp.Value
	items := room[:0]
	for ; x.IsPair(); x = x.Cdr() {
		items = append(items, c.mapLeaves(x.Car(), depth+1, f))
	}
	return lisp.ListOnto(items, c.mapLeaves(x, depth+1, f))
}

func isQuotedList(x lisp.Value) bool {
	return x.Car() == symbols().quote && x.Cdr().IsPair() && x.Cdr().Car().IsPair()
}

// addNamedCall accounts for a list that may be the call of a standard procedure.
func (tr *Traits) addNamedCall(t *lisp.Thread, list lisp.Value) {
	if head := list.Car(); head.IsSymbol() {
		if b := t.StandardBuiltin(head.SymbolName()).Builtin(); b != nil {
			tr.addCallIn(b, list)
		}
	}
}

// addNamedCalls accounts for the calls of standard procedures in resolved ops, or in any part of them.
func (tr *Traits) addNamedCalls(t *lisp.Thread, x lisp.Value) {
	if !x.IsPair() || isQuotedList(x) {
		return
	}
	var head string
	if x.Car().IsSymbol() {
		head = x.Car().SymbolName()
	}
	tr.addNamedCall(t, x)
	// In (name expression), the name of a column calls nothing.
	named := func(pair lisp.Value) {
		if pair.IsPair() && pair.Cdr().IsPair() {
			tr.addNamedCalls(t, pair.Cdr().Car())
		}
	}
	for i := 0; x.IsPair(); i, x = i+1, x.Cdr() {
		switch {
		case (head == "tabu" || head == "crosstab") && i == 1, (head == "link" || head == "join") && i == 2:
			for pair := range x.Car().Items() {
				named(pair)
			}
		case head == "tabu" || head == "rename":
			named(x.Car())
		default:
			tr.addNamedCalls(t, x.Car())
		}
	}
}

// EachScalar visits the scalars of a form, but for those inside its leaves and the names outside quotations.
func (form *Form) EachScalar(t *lisp.Thread, visit func(lisp.Value)) {
	var walk func(x lisp.Value, quoted bool)
	walk = func(x lisp.Value, quoted bool) {
		for quoted = quoted || x.IsPair() && x.Car() == symbols().quote; x.IsPair(); x = x.Cdr() {
			walk(x.Car(), quoted)
		}
		if isScalar(x) && (quoted || !x.IsSymbol()) {
			visit(x)
		}
	}
	walk(codec.Decode(t, form.Text), false)
}

// IsScalar reports whether v has no parts, and comes back from the codec as itself.
func IsScalar(v lisp.Value) bool { return isScalar(v) }

// isScalar reports whether v has no parts, and comes back from the codec as itself.
func isScalar(v lisp.Value) bool {
	switch v.Kind() {
	case lisp.KindNil, lisp.KindBool, lisp.KindInt, lisp.KindBig, lisp.KindFloat, lisp.KindChar, lisp.KindString,
		lisp.KindEmpty, lisp.KindDate, lisp.KindTimestamp, lisp.KindDuration:
		return true
	case lisp.KindSymbol:
		return v == lisp.Symbol(v.SymbolName())
	}
	return false
}

func (c *Closer) leaf(v lisp.Value) *leaf {
	l := c.leaves[v]
	if l == nil {
		s := speller{Closer: c}
		l = &leaf{text: codec.Encode(c.t, s.spell(v))}
		l.Traits, c.leaves[v] = s.traits, l
		if _, known := c.values[l.text]; !known {
			c.values[l.text] = v
		}
	}
	return l
}
