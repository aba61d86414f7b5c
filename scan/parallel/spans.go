package parallel

import (
	"iter"

	"github.com/memlisp/memlisp/lisp"
)

// SpanSize is the length of a span: a multiple of 64, so that spans share no word of a
// bitmap, and so short that a simple loop over one does not hold up a cancellation.
const SpanSize = 1 << 15

// Spans cuts the numbers below n into spans, and heeds cancellation before each.
func Spans(t *lisp.Thread, n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n; from += SpanSize {
			if t.Poll(); !yield(from, min(from+SpanSize, n)) {
				return
			}
		}
	}
}

// EachSpan is Spans in parallel.
func (p Pool) EachSpan(t *lisp.Thread, n int, do func(t *lisp.Thread, from, to int)) {
	// A worker takes several spans at a time, which keeps it off the cache lines of the others.
	const taskSize = 8 * SpanSize
	tasks := (n + taskSize - 1) / taskSize
	Each(t, p.Size(tasks, n), tasks, func(t *lisp.Thread, task int) {
		first := task * taskSize
		for from, to := range Spans(t, min(taskSize, n-first)) {
			do(t, first+from, first+to)
		}
	})
}
