package builtins

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
)

var memoEnabled = &lisp.Parameter{Default: func(*lisp.Thread) lisp.Value { return lisp.True }}

// memoState is what a session keeps about stored results.
type memoState struct {
	own        memo.Store // serves a session that was given none
	shelf      memo.Shelf
	recordings recordings
}
