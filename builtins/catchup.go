package builtins

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
)

// catchUp returns the result of a stale entry for the session's snapshot, and keeps it.
func (s *Session) catchUp(t *lisp.Thread, e *memo.Entry) *memo.Result {
	return s.recompute(t, e)
}
