// Package bind copies values between Go and Scheme, and makes Go functions
// into procedures and structs into rows. Package memlisp documents the rules.
//
// As in builtins, a conversion that fails raises a *lisp.Error.
package bind

import (
	"fmt"
	"math/big"
	"reflect"
	"time"

	"github.com/memlisp/memlisp/lisp"
)

// maxDepth bounds recursion, and so ends the copying of circular data.
const maxDepth = 10_000

// The types that are not converted by their kind.
var (
	valueType    = reflect.TypeFor[lisp.Value]()
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	bigType      = reflect.TypeFor[big.Int]()
	pureType     = reflect.TypeFor[Pure]()
)

// A place is how far a conversion has descended.
type place struct {
	depth int
	// For messages: the innermost struct field, and the row from 1, if any.
	field string
	row   int
}

func (p place) inside() place {
	if p.depth++; p.depth > maxDepth {
		lisp.Fail("cannot convert a value that is circular or nested more than %d deep", maxDepth)
	}
	return p
}

func (p place) in(field string) place {
	p.field = field
	return p
}

func (p place) raise(err *lisp.Error) {
	if p.field != "" {
		err.Message = "field " + p.field + ": " + err.Message
	}
	if p.row > 0 {
		err.Message = fmt.Sprintf("row %d: %s", p.row, err.Message)
	}
	panic(err)
}

func (p place) fail(format string, args ...any) { p.raise(lisp.Errorf(format, args...)) }

// Catch stores in *err the error that is being raised, if any. It must be
// deferred directly, by code that converts outside a run.
func Catch(err *error) {
	switch raised := recover().(type) {
	case nil:
	case *lisp.Error:
		*err = raised
	default:
		panic(raised)
	}
}
