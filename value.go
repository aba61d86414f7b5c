package memlisp

import (
	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/internal/bind"
	"github.com/memlisp/memlisp/lisp"
)

// A Value is a Scheme value; the zero Value is nil. Convert it with [As] or
// [Rows], test it as a condition with its Truthy method, or print it with %v.
// It is not a copy, so give it back only to the interpreter that it came from.
type Value = lisp.Value

// Unspecified is the value of forms such as define and set!.
var Unspecified = lisp.Unspecified

// An Error is a failure in a script. It holds the position, the procedure, the
// offending values and the Scheme stack, and unwraps to its cause in Go, if any.
type Error = lisp.Error

// An ExitError is the cause of a run that the script ended with exit. See [WithExit].
type ExitError = lisp.ExitError

// The errors of a run that hosts may want to tell apart, with errors.Is.
var (
	// ErrStepLimit means that a run did more than WithStepLimit allows.
	ErrStepLimit = lisp.ErrStepLimit
	// ErrMemoryLimit means that a script needed more than WithMemoryLimit allows.
	ErrMemoryLimit = lisp.ErrMemoryLimit
	// ErrReadOnly means that WithReadOnly refused a write.
	ErrReadOnly = builtins.ErrReadOnly
)

// As returns a copy of v as a T, or an error if v would not survive the change:
// 2.5 is no int, nil is no string, and each key must have a field in a struct.
//
// In an interface, an integer is an int64, a list or vector a []any, a hash
// table a map[string]any where its keys allow, and what Go has no type for
// stays a Value. A copy may take up to 256 MiB; stream more with [Rows].
func As[T any](v Value) (x T, err error) {
	if bind.Scalar(v, &x) {
		return x, nil
	}
	return decode[T](v)
}

func decode[T any](v Value) (x T, err error) {
	defer bind.Catch(&err)
	return bind.As[T](v), nil
}
