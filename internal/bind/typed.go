package bind

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/memlisp/memlisp/lisp"
)

// Functions of up to three numbers and strings are the bulk of what scripts
// call in loops. This file calls them without reflection or allocation. Go
// cannot take a function type apart at compile time, so bindTyped searches:
// each level fixes one type, and the last asserts the whole signature.

// As returns a copy of v as a T.
func As[T any](v lisp.Value) (x T) {
	if Scalar(v, &x) {
		return x
	}
	out := new(T)
	decode(v, reflect.ValueOf(out).Elem())
	return *out
}

// Scalar is As for the common cases, where it can raise no error. If it reports
// false, *out may have been changed.
func Scalar(v lisp.Value, out any) (ok bool) {
	switch p := out.(type) {
	case *int:
		*p = int(v.Int())
		ok = v.IsInt() && int64(*p) == v.Int()
	case *int64:
		*p, ok = v.Int(), v.IsInt()
	case *float64:
		*p, ok = floatOf(v)
	case *string:
		*p, ok = stringOf(v)
	case *bool:
		*p, ok = v.Truthy(), v.IsBool()
	case *lisp.Value:
		*p, ok = v, true
	}
	return ok
}

// A port passes values of type T in and out of a host function. Numbers whose
// bits are those of the Scheme value pass without the type switch of As.
type port[T any] struct{ isInt, isFloat bool }

func portOf[T any]() (p port[T]) {
	switch x := *new(T); any(x).(type) {
	case int, int64:
		p.isInt = unsafe.Sizeof(x) == 8
	case float64:
		p.isFloat = true
	}
	return p
}

func (p port[T]) in(v lisp.Value) (x T) {
	if unsafe.Sizeof(x) == 8 && (p.isInt && v.IsInt() || p.isFloat && v.IsFloat()) {
		bits := v.Int()
		return *(*T)(unsafe.Pointer(&bits))
	}
	return As[T](v)
}

func (p port[T]) out(t *lisp.Thread, x T, err error) lisp.Value {
	switch {
	case err != nil:
		lisp.Check(err)
	case p.isInt:
		return lisp.Int(*(*int64)(unsafe.Pointer(&x)))
	case p.isFloat:
		return lisp.Float(*(*float64)(unsafe.Pointer(&x)))
	}
	switch x := any(x).(type) {
	case int:
		return lisp.Int(int64(x))
	case bool:
		return lisp.Bool(x)
	case string:
		return encodeString(t, x)
	default:
		return x.(lisp.Value)
	}
}

// bindTyped gives b an entry that calls fn directly, if fn has a common signature.
func bindTyped(b *lisp.Builtin, fn any) bool {
	return bindResult[int](b, fn) || bindResult[int64](b, fn) || bindResult[float64](b, fn) ||
		bindResult[string](b, fn) || bindResult[bool](b, fn) || bindResult[lisp.Value](b, fn) ||
		bindAction[int](b, fn) || bindAction[int64](b, fn) || bindAction[float64](b, fn) ||
		bindAction[string](b, fn) || bindAction[lisp.Value](b, fn)
}

func bindAction[A any](b *lisp.Builtin, fn any) bool {
	f, ok := fn.(func(A))
	if ok {
		a := portOf[A]()
		b.Fn1 = func(_ *lisp.Thread, x lisp.Value) lisp.Value {
			defer explainPanic()
			f(a.in(x))
			return lisp.Unspecified
		}
	}
	return ok
}

func bindResult[R any](b *lisp.Builtin, fn any) bool {
	if f, ok := fn.(func() R); ok {
		r := portOf[R]()
		b.Fn = func(t *lisp.Thread, _ []lisp.Value) lisp.Value {
			defer explainPanic()
			return r.out(t, f(), nil)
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
	r, a := portOf[R](), portOf[A]()
	switch f := fn.(type) {
	case func(A) R:
		b.Fn1 = func(t *lisp.Thread, x lisp.Value) lisp.Value {
			defer explainPanic()
			return r.out(t, f(a.in(x)), nil)
		}
	case func(A) (R, error):
		b.Fn1 = func(t *lisp.Thread, x lisp.Value) lisp.Value {
			defer explainPanic()
			result, err := f(a.in(x))
			return r.out(t, result, err)
		}
	case func(context.Context, A) (R, error):
		b.Fn1 = func(t *lisp.Thread, x lisp.Value) (v lisp.Value) {
			defer explainPanic()
			withContext(t, func(ctx context.Context) {
				result, err := f(ctx, a.in(x))
				v = r.out(t, result, err)
			})
			return v
		}
	case func(A, A, A) R:
		b.Fn3 = func(t *lisp.Thread, x, y, z lisp.Value) lisp.Value {
			defer explainPanic()
			return r.out(t, f(a.in(x), a.in(y), a.in(z)), nil)
		}
	default:
		return bindTwo[R, A, A](b, fn)
	}
	return true
}

func bindTwo[R, A1, A2 any](b *lisp.Builtin, fn any) bool {
	r, a1, a2 := portOf[R](), portOf[A1](), portOf[A2]()
	switch f := fn.(type) {
	case func(A1, A2) R:
		b.Fn2 = func(t *lisp.Thread, x, y lisp.Value) lisp.Value {
			defer explainPanic()
			return r.out(t, f(a1.in(x), a2.in(y)), nil)
		}
	case func(A1, A2) (R, error):
		b.Fn2 = func(t *lisp.Thread, x, y lisp.Value) lisp.Value {
			defer explainPanic()
			result, err := f(a1.in(x), a2.in(y))
			return r.out(t, result, err)
		}
	default:
		return false
	}
	return true
}
