package library

import "github.com/memlisp/memlisp/lisp"

var listSearches = []lisp.Builtin{
	{Name: "memq", Params: "x list", Doc: "Returns the rest of list from the first element that is eq? to x, or #f.", Fn2: memv},
	{Name: "memv", Params: "x list", Doc: "Returns the rest of list from the first element that is eqv? to x, or #f.", Fn2: memv},
	{Name: "member", Params: "x list [same?]", Effects: lisp.Calls2,
		Doc: "Returns the rest of list from the first element that is equal? to x, or for which (same? x element) holds, or #f.",
		Fn2: func(t *lisp.Thread, x, list lisp.Value) lisp.Value {
			return findPair(t, x, list, false, equalFor(t, x))
		},
		Fn3: func(t *lisp.Thread, x, list, same lisp.Value) lisp.Value {
			return findPair(t, x, list, false, calling(t, same))
		}},
	{Name: "assq", Params: "key pairs", Doc: "Returns the first of the pairs whose car is eq? to key, or #f.", Fn2: assv},
	{Name: "assv", Params: "key pairs", Doc: "Returns the first of the pairs whose car is eqv? to key, or #f.", Fn2: assv},
	{Name: "assoc", Params: "key pairs [same?]", Effects: lisp.Calls2,
		Doc: "Returns the first of the pairs whose car is equal? to key, or for which (same? key car) holds, or #f.",
		Fn2: func(t *lisp.Thread, key, pairs lisp.Value) lisp.Value {
			return findPair(t, key, pairs, true, equalFor(t, key))
		},
		Fn3: func(t *lisp.Thread, key, pairs, same lisp.Value) lisp.Value {
			return findPair(t, key, pairs, true, calling(t, same))
		}},
}

func memv(t *lisp.Thread, x, list lisp.Value) lisp.Value {
	return findPair(t, x, list, false, eqvFor(x))
}

func assv(t *lisp.Thread, key, pairs lisp.Value) lisp.Value {
	return findPair(t, key, pairs, true, eqvFor(key))
}

// A sameness compares two values. nil stands for ==, which needs no call.
type sameness func(a, b lisp.Value) bool

func eqvFor(x lisp.Value) sameness {
	if x.IsSymbol() || x.IsInt() || x.IsChar() {
		return nil
	}
	return lisp.Eqv
}

func equalFor(t *lisp.Thread, x lisp.Value) sameness {
	switch {
	case x.IsSymbol() || x.IsChar():
		return nil
	case x.IsInt():
		return func(a, b lisp.Value) bool { return a == b || !b.IsInt() && lisp.Equal(a, b) }
	case x.IsString() && len(x.Str()) <= bytesPerStep:
		return func(a, b lisp.Value) bool { return b.IsString() && a.Str() == b.Str() }
	}
	return t.Equal
}

func calling(t *lisp.Thread, same lisp.Value) sameness {
	same.AsProcedure()
	return func(a, b lisp.Value) bool { return t.Call2(same, a, b).Truthy() }
}

// findPair returns the first pair whose car is the same as x, or #f. It looks at
// the elements of list if they are keyed, and otherwise at list's own pairs.
func findPair(t *lisp.Thread, x, list lisp.Value, keyed bool, same sameness) lisp.Value {
	rest := list
	for walk := (&listWalk{list: list}); rest.IsPair(); rest = walk.next(t, rest) {
		pair := rest
		if keyed {
			if pair = rest.Car(); !pair.IsPair() {
				panic(lisp.Expected("a pair", pair))
			}
		}
		if same == nil && pair.Car() == x || same != nil && same(x, pair.Car()) {
			return pair
		}
	}
	checkListEnd(list, rest)
	return lisp.False
}
