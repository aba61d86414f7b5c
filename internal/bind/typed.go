package bind

import (
	"reflect"

	"github.com/memlisp/memlisp/lisp"
)

// Functions of up to three numbers and strings are the bulk of what scripts
// call in loops. This file calls them without reflection or allocation. Go
// cannot take a function type apart at compile time, so bindTyped searches:
// each level fixes one type, and the last asserts the whole signature.

// As returns a copy of v as a T.
func As[T any](v lisp.Value) (x T) {
	switch p := any(&x).(type) {
	case *int:
		if *p = int(v.Int()); v.IsInt() && int64(*p) == v.Int() {
			return x
		}
	case *int64:
		if *p = v.Int(); v.IsInt() {
			return x
		}
	case *float64:
		var ok bool
		if *p, ok = floatOf(v); ok {
			return x
		}
	case *string:
		if v.IsString() {
			*p = v.Str()
			return x
		}
	case *bool:
		if *p = v.Truthy(); v.IsBool() {
			return x
		}
	case *lisp.Value:
		*p = v
		return x
	}
	out := new(T)
	decode(v, reflect.ValueOf(out).Elem())
	return *out
}

// bindTyped gives b an entry that calls fn directly, if fn has a common signature.
func bindTyped(b *lisp.Builtin, fn any) bool {
	return bindResult[int](b, fn) || bindResult[int64](b, fn) || bindResult[float64](b, fn) ||
		bindResult[string](b, fn) || bindResult[bool](b, fn) || bindResult[lisp.Value](b, fn)
}

func bindResult[R any](b *lisp.Builtin, fn any) bool {
	if f, ok := fn.(func() R); ok {
		b.Fn = func(t *lisp.Thread, _ []lisp.Value) lisp.Value {
			defer explainPanic()
			return result(t, f())
		}
		return true
	}
	return bindFirst[R, int](b, fn) || bindFirst[R, int64](b, fn) || bindFirst[R, float64](b, fn) ||
		bindFirst[R, string](b, fn) || bindAlike[R, bool](b, fn) || bindAlike[R, lisp.Value](b, fn)
}

func bindFirst[R, A any](b *lisp.Builtin, fn any) bool {
	return bindAlike[R, A](b, fn) ||
		bindTwo[R, A, int](b, fn) || bindTwo[R, A, float64](b, fn) || bindTwo[R, A, string](b, fn)
}

// bindAlike binds functions whose parameters all have one type.
func bindAlike[R, A any](b *lisp.Builtin, fn any) bool {
	switch f := fn.(type) {
	case func(A) R:
		b.Fn1 = func(t *lisp.Thread, x lisp.Value) lisp.Value {
			defer explainPanic()
			return result(t, f(As[A](x)))
		}
	case func(A) (R, error):
		b.Fn1 = func(t *lisp.Thread, x lisp.Value) lisp.Value {
			defer explainPanic()
			return result(t, checked(f(As[A](x))))
		}
	case func(A, A, A) R:
		b.Fn3 = func(t *lisp.Thread, x, y, z lisp.Value) lisp.Value {
			defer explainPanic()
			return result(t, f(As[A](x), As[A](y), As[A](z)))
		}
	default:
		return bindTwo[R, A, A](b, fn)
	}
	return true
}

func bindTwo[R, A, B any](b *lisp.Builtin, fn any) bool {
	switch f := fn.(type) {
	case func(A, B) R:
		b.Fn2 = func(t *lisp.Thread, x, y lisp.Value) lisp.Value {
			defer explainPanic()
			return result(t, f(As[A](x), As[B](y)))
		}
	case func(A, B) (R, error):
		b.Fn2 = func(t *lisp.Thread, x, y lisp.Value) lisp.Value {
			defer explainPanic()
			return result(t, checked(f(As[A](x), As[B](y))))
		}
	default:
		return false
	}
	return true
}

func checked[R any](x R, err error) R {
	lisp.Check(err)
	return x
}

func result(t *lisp.Thread, x any) lisp.Value {
	v, _ := encodeScalar(t, x)
	return v
}
