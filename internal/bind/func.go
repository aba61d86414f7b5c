package bind

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
)

// Pure marks a function as free of effects.
type Pure struct{ Func any }

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

// A signature is a function type without its leading context and trailing error.
type signature struct {
	params, results       []reflect.Type
	takesContext, mayFail bool
}

func signatureOf(typ reflect.Type) signature {
	var s signature
	for param := range typ.Ins() {
		s.params = append(s.params, param)
	}
	for result := range typ.Outs() {
		s.results = append(s.results, result)
	}
	if s.takesContext = len(s.params) > 0 && s.params[0] == contextType; s.takesContext {
		s.params = s.params[1:]
	}
	if s.mayFail = len(s.results) > 0 && s.results[len(s.results)-1] == errorType; s.mayFail {
		s.results = s.results[:len(s.results)-1]
	}
	return s
}

func (e encoder) encodeFunc(fn any, effects lisp.Effects, at place) lisp.Value {
	f := reflect.ValueOf(fn)
	if f.Kind() != reflect.Func {
		at.fail("Pure takes a function, not a %T", fn)
	}
	if f.IsNil() {
		return lisp.Nil
	}
	h := hostFunc{f, signatureOf(f.Type())}
	b := lisp.Builtin{Name: cmp.Or(at.field, e.name, "host function"), Effects: effects}
	names := make([]string, len(h.params))
	for i, param := range h.params {
		names[i] = param.Kind().String()
		if param.Kind() == reflect.Func {
			b.Effects |= lisp.Unknown // the procedure that it is given may do anything
		}
	}
	if f.Type().IsVariadic() {
		names[len(names)-1] = "value ..."
	}
	b.Params = strings.Join(names, " ")
	if !bindTyped(&b, fn) {
		b.Fn = h.call
	}
	return lisp.NewBuiltin(b)
}

// withContext calls f with the context for a host function, through which it
// can join the transaction in progress.
func withContext(t *lisp.Thread, f func(ctx context.Context)) {
	builtins.SessionOf(t).Lend(t.Context(), f)
}

// A hostFunc calls a function of any type, by reflection.
type hostFunc struct {
	fn reflect.Value
	signature
}

func (h hostFunc) call(t *lisp.Thread, args []lisp.Value) lisp.Value {
	defer explainPanic()
	in := make([]reflect.Value, 0, 8)
	if h.takesContext {
		in = append(in, reflect.Value{})
	}
	for i, arg := range args {
		typ := h.params[min(i, len(h.params)-1)]
		if h.fn.Type().IsVariadic() && i >= len(h.params)-1 {
			typ = typ.Elem()
		}
		if typ.Kind() == reflect.Func && !arg.IsNil() {
			c := &callback{t.Interp(), t.Context(), arg.AsProcedure(), typ, signatureOf(typ)}
			defer c.detach()
			in = append(in, reflect.MakeFunc(typ, c.call))
			continue
		}
		x := reflect.New(typ).Elem()
		decode(arg, x)
		in = append(in, x)
	}
	var out []reflect.Value
	if h.takesContext {
		withContext(t, func(ctx context.Context) {
			in[0] = reflect.ValueOf(&ctx).Elem()
			out = h.fn.Call(in)
		})
	} else {
		out = h.fn.Call(in)
	}
	if h.mayFail {
		err, _ := reflect.TypeAssert[error](out[len(out)-1])
		lisp.Check(err)
	}
	switch e := (encoder{t: t}); len(h.results) {
	case 0:
		return lisp.Unspecified
	case 1:
		return e.encode(out[0], place{})
	default:
		results := make([]lisp.Value, len(h.results))
		for i := range results {
			results[i] = e.encode(out[i], place{})
		}
		return lisp.Values(results...)
	}
}

// explainPanic turns the panic of a host function into an error.
func explainPanic() {
	switch cause := recover().(type) {
	case nil:
	case *lisp.Error:
		panic(cause)
	case error:
		lisp.Fail("panic: %w", cause)
	default:
		lisp.Fail("panic: %v", cause)
	}
}

// A callback is a procedure that a host function was given as a Go function.
type callback struct {
	in   *lisp.Interp
	ctx  context.Context // for a function type that takes none
	proc lisp.Value
	typ  reflect.Type
	signature
}

// detach lets the host keep the function after the run that made it has ended.
func (c *callback) detach() { c.ctx = context.Background() }

func (c *callback) call(in []reflect.Value) []reflect.Value {
	ctx := c.ctx
	if c.takesContext {
		ctx, in = in[0].Interface().(context.Context), in[1:]
	}
	out := make([]reflect.Value, c.typ.NumOut())
	for i := range out {
		out[i] = reflect.New(c.typ.Out(i)).Elem()
	}
	err := c.in.Do(ctx, func(t *lisp.Thread) {
		args := make([]lisp.Value, len(in))
		for i, x := range in {
			args[i] = encoder{t: t}.encode(x, place{})
		}
		if last := len(args) - 1; c.typ.IsVariadic() {
			args = append(args[:last], args[last].AsList()...)
		}
		results := t.Call(c.proc, args...).Values()
		if len(c.results) > 0 && len(results) != len(c.results) {
			lisp.Fail("%v gave %d values where %d were expected", c.proc, len(results), len(c.results))
		}
		for i := range c.results {
			decode(results[i], out[i])
		}
	})
	if !c.mayFail {
		lisp.Check(err)
	} else if err != nil {
		out[len(out)-1].Set(reflect.ValueOf(err))
	}
	return out
}
