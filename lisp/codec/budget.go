package codec

import "github.com/memlisp/memlisp/lisp"

// A budget counts the memory of a result while it grows, when no variable of
// the script refers to it yet.
type budget struct {
	t    *lisp.Thread
	held int
}

// reach is called before the result grows to size bytes.
func (b *budget) reach(size int) {
	const unit = 32 << 10
	if more := size - b.held; more > unit {
		b.t.Hold(more)
		b.held = size
	}
}

func (b *budget) release() {
	if b.held > 0 {
		b.t.Release(b.held)
	}
}
