package lisp

import (
	"errors"
	"io"
	"unsafe"
)

// A Port is a source or a sink of characters or bytes. The zero Port is an open
// textual output port that collects what is written to it. One goroutine may use
// a port at a time. Its methods raise errors as builtins do.
type Port struct {
	input, binary, closed bool

	closer io.Closer // of a file
	buffer []byte    // what has been written, or what has been read ahead

	sink io.Writer // nil where the buffer is the port's content

	source   io.Reader // nil once it has ended, and where the buffer is all there is
	consumed int       // the part of the buffer that has been read
	arriving chan arrival
	place    Pos // of the next character, for read errors
	foldCase bool
}

const portSize = int(unsafe.Sizeof(Port{}))

// NewOutputPort returns a port that passes each write straight to w, or that
// collects them if w is nil.
func NewOutputPort(t *Thread, w io.Writer, binary bool) *Port {
	t.Alloc(portSize)
	return &Port{sink: w, binary: binary}
}

// NewFileOutputPort returns a buffered port that owns f. What is still in its
// buffer is written when the run ends, so a script need not close it.
func NewFileOutputPort(t *Thread, f io.WriteCloser, binary bool) *Port {
	p := NewOutputPort(t, f, binary)
	p.closer = f
	return p
}

// IsInput reports whether p is an input port, and not an output port.
func (p *Port) IsInput() bool { return p.input }

// IsBinary reports whether p carries bytes, and not characters.
func (p *Port) IsBinary() bool { return p.binary }

// IsHostStream reports whether p writes to a stream that the host has lent.
func (p *Port) IsHostStream() bool { return p.sink != nil && p.closer == nil }

// IsOpen reports whether p has not been closed.
func (p *Port) IsOpen() bool { return !p.closed }

// Holds implements Holder.
func (p *Port) Holds(func(Value)) int64 { return int64(portSize + cap(p.buffer)) }

func (p *Port) checkOpen() {
	if p.closed {
		Fail("the port is closed")
	}
}

// CheckFile is Check for errors that file-error? is to recognise.
func CheckFile(err error) {
	if err != nil {
		panic(&Error{Message: err.Error(), Cause: err, Class: FileError})
	}
}

// Close closes p, unless it is closed.
func (p *Port) Close() {
	if p.closed {
		return
	}
	p.closed = true
	switch {
	case p.input:
		p.buffer, p.consumed = nil, 0
		if p.closer != nil {
			CheckFile(p.closer.Close())
		}
	case p.closer != nil:
		CheckFile(errors.Join(p.drain(), p.closer.Close()))
	}
}

// Collected returns what has been written to p, not a copy, and reports whether
// p is a port that collects its output. Those bytes never change.
func (p *Port) Collected() (string, bool) { return frozenBytes(p.buffer), !p.input && p.sink == nil }

// Write writes b to the output port p.
func (p *Port) Write(t *Thread, b []byte) { p.WriteString(t, frozenBytes(b)) }

// WriteString writes s to the output port p.
func (p *Port) WriteString(t *Thread, s string) {
	p.checkOpen()
	if p.sink != nil && p.closer == nil {
		_, err := p.sink.Write(bytesOf(s))
		CheckFile(err)
		return
	}
	if p.closer != nil && len(p.buffer) == 0 {
		t.unflushed.add(p)
	}
	p.reserve(t, len(s))
	p.buffer = append(p.buffer, s...)
	if p.closer != nil && len(p.buffer) >= chunkLength {
		CheckFile(p.drain())
	}
}

// reserve makes room for n more bytes. It leaves the bytes that are there
// untouched, since strings may refer to them.
func (p *Port) reserve(t *Thread, n int) {
	if n > cap(p.buffer)-len(p.buffer) {
		kept := p.buffer[p.consumed:]
		size := max(len(kept)+max(n, len(kept)/2), 64)
		t.Alloc(size)
		p.buffer, p.consumed = append(make([]byte, 0, size), kept...), 0
	}
}

// Print writes v to the output port p.
func (p *Port) Print(t *Thread, v Value, style Style) {
	if v.IsString() && style == Display {
		p.WriteString(t, v.Str())
		return
	}
	if v.IsInt() {
		p.Write(t, AppendNumber(t.digits[:0], v, 10))
		return
	}
	pr := printer{style: style, thread: t, port: p, limit: chunkLength, text: make([]byte, 0, 32)}
	if v.isContainer() && (style == WriteShared || mayBeCircular(t, v)) {
		pr.labels = findLabels(t, v, style == WriteShared)
	}
	pr.print(v)
	pr.spill()
}

// Flush passes on what the output port p has buffered, and flushes its writer
// if that has a Flush method.
func (p *Port) Flush() {
	p.checkOpen()
	if p.closer != nil {
		CheckFile(p.drain())
	} else if w, ok := p.sink.(interface{ Flush() error }); ok {
		CheckFile(w.Flush())
	}
}

func (p *Port) drain() error {
	if len(p.buffer) == 0 {
		return nil
	}
	_, err := p.sink.Write(p.buffer)
	p.buffer = p.buffer[:0]
	return err
}

// openFiles lists the file ports whose buffers a run may have left unwritten.
type openFiles struct{ ports map[*Port]struct{} }

func (f *openFiles) add(p *Port) {
	if f.ports == nil {
		f.ports = map[*Port]struct{}{}
	}
	for other := range f.ports {
		if other.closed {
			delete(f.ports, other)
		}
	}
	f.ports[p] = struct{}{}
}

func (f *openFiles) flush() error {
	var err error
	for p := range f.ports {
		err = errors.Join(err, p.drain())
	}
	f.ports = nil
	return err
}
