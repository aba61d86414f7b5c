package memlisp

import (
	"context"

	"github.com/memlisp/memlisp/internal/bind"
	"github.com/memlisp/memlisp/lisp"
)

// Func1 returns a typed Go function that does what [Interp.Call] and [As] do together.
// It follows redefinitions of the name, and allocates nothing for numbers and strings.
func (in *Interp) Func1[A, R any](name string) func(context.Context, A) (R, error) {
	return func(ctx context.Context, a A) (result R, err error) {
		var v Value
		if err = in.lisp.Do(ctx, func(t *lisp.Thread) { v = t.Call1(t.Lookup(name), bind.EncodeTyped(t, a)); t.Pause() }); err != nil {
			return result, err
		}
		return As[R](v)
	}
}

// Func2 is [Interp.Func1] for two arguments.
func (in *Interp) Func2[A, B, R any](name string) func(context.Context, A, B) (R, error) {
	return func(ctx context.Context, a A, b B) (result R, err error) {
		var v Value
		if err = in.lisp.Do(ctx, func(t *lisp.Thread) {
			v = t.Call2(t.Lookup(name), bind.EncodeTyped(t, a), bind.EncodeTyped(t, b))
			t.Pause()
		}); err != nil {
			return result, err
		}
		return As[R](v)
	}
}
