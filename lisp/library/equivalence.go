package library

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

var equivalence = []lisp.Builtin{
	{Name: "eq?", Params: "a b", Doc: "Tells whether a and b are the same object. It is the same as eqv?.",
		Fn2: func(_ *lisp.Thread, a, b lisp.Value) lisp.Value { return lisp.Bool(lisp.Eqv(a, b)) }},
	{Name: "eqv?", Params: "a b", Doc: "Tells whether a and b are the same object, or the same number with the same exactness.",
		Fn2: func(_ *lisp.Thread, a, b lisp.Value) lisp.Value { return lisp.Bool(lisp.Eqv(a, b)) }},
	{Name: "equal?", Params: "a b",
		Doc: "Tells whether a and b have the same content. Numbers compare by value, so 10 equals 10.0. nil equals only nil.",
		Fn2: func(t *lisp.Thread, a, b lisp.Value) lisp.Value { return lisp.Bool(t.Equal(a, b)) }},
	{Name: "equal??", Params: "a b",
		Doc: "Is equal?, but ignores letter case, and a string equals the number or date that it spells. Gives nil if a or b is nil.",
		Fn2: lisp.LooseEqual},

	predicate("not", "Tells whether x is false, that is #f or nil.", func(x lisp.Value) bool { return !x.Truthy() }),
	predicate("boolean?", "Tells whether x is #t or #f.", lisp.Value.IsBool),
	{Name: "boolean=?", Params: "a b c ...", Doc: "Tells whether the booleans are all the same.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value { return allSame(args, lisp.KindBool) }},

	predicate("nil?", "Tells whether x is nil, the missing value.", lisp.Value.IsNil),
	{Name: "coalesce", Params: "x ...", Doc: "Returns the first x that is not nil, or nil.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			for _, x := range args {
				if !x.IsNil() {
					return x
				}
			}
			return lisp.Nil
		}},
}

// predicate defines a test that any value may be put to.
func predicate(name, doc string, holds func(lisp.Value) bool) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "x", Doc: doc,
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(holds(x)) }}
}

func allSame(args []lisp.Value, kind lisp.Kind) lisp.Value {
	if anyNil(args) {
		return lisp.Nil
	}
	same := true
	for _, x := range args {
		same = x.As(kind) == args[0] && same
	}
	return lisp.Bool(same)
}

func anyNil(args []lisp.Value) bool { return slices.Contains(args, lisp.Nil) }

// nilSafe makes each of the builtins give nil if an argument is nil.
func nilSafe(builtins []lisp.Builtin) []lisp.Builtin {
	for i := range builtins {
		b := &builtins[i]
		if fn := b.Fn; fn != nil {
			b.Fn = func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				if anyNil(args) {
					return lisp.Nil
				}
				return fn(t, args)
			}
		}
		if fn := b.Fn1; fn != nil {
			b.Fn1 = func(t *lisp.Thread, x lisp.Value) lisp.Value {
				if x.IsNil() {
					return lisp.Nil
				}
				return fn(t, x)
			}
		}
		if fn := b.Fn2; fn != nil {
			b.Fn2 = func(t *lisp.Thread, x, y lisp.Value) lisp.Value {
				if x.IsNil() || y.IsNil() {
					return lisp.Nil
				}
				return fn(t, x, y)
			}
		}
		if fn := b.Fn3; fn != nil {
			b.Fn3 = func(t *lisp.Thread, x, y, z lisp.Value) lisp.Value {
				if x.IsNil() || y.IsNil() || z.IsNil() {
					return lisp.Nil
				}
				return fn(t, x, y, z)
			}
		}
	}
	return builtins
}
