package library

import "github.com/memlisp/memlisp/lisp"

// listFilters are the procedures of SRFI 1 that search and filter.
var listFilters = []lisp.Builtin{
	{Name: "filter", Params: "predicate list", Effects: lisp.Fresh | lisp.Calls0, Doc: "Returns the elements that satisfy predicate.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			return selectWhere(t, predicate, list, true)
		}},
	{Name: "remove", Params: "predicate list", Effects: lisp.Fresh | lisp.Calls0, Doc: "Returns the elements that do not satisfy predicate.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			return selectWhere(t, predicate, list, false)
		}},
	{Name: "partition", Params: "predicate list", Effects: lisp.Fresh | lisp.Calls0,
		Doc: "Returns two values: the elements that satisfy predicate, and the others.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			var in, out listBuilder
			for pair := range pairsOf(t, list) {
				if x := pair.Car(); t.Call1(predicate, x).Truthy() {
					in.add(t, x)
				} else {
					out.add(t, x)
				}
			}
			return lisp.Values(in.list(), out.list())
		}},
	{Name: "delete", Params: "x list [same?]", Effects: lisp.Fresh | lisp.Calls2,
		Doc: "Returns the list without the elements that are equal? to x, or the same by same?.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return deleteByKey(t, args, func(element lisp.Value) lisp.Value { return element })
		}},
	{Name: "alist-delete", Params: "key alist [same?]", Effects: lisp.Fresh | lisp.Calls2,
		Doc: "Returns the association list without the entries for key.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return deleteByKey(t, args, func(entry lisp.Value) lisp.Value { return entry.AsPair().Car })
		}},
	{Name: "delete-duplicates", Params: "list [same?]", Effects: lisp.Fresh | lisp.Calls1,
		Doc: "Keeps the first of each set of equal? elements, in linear time. With a same? other than eq?, eqv? or equal?, it compares every pair.",
		Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value { return deleteSeen(t, list, new(lisp.HashTable)) },
		Fn2: deleteDuplicates},

	{Name: "find", Params: "predicate list", Effects: lisp.Calls0, Doc: "Returns the first element that satisfies predicate, or #f.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			if _, rest := firstWhere(t, predicate, list, true); rest.IsPair() {
				return rest.Car()
			}
			return lisp.False
		}},
	{Name: "find-tail", Params: "predicate list", Effects: lisp.Calls0,
		Doc: "Returns the list from the first element that satisfies predicate, or #f.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			if _, rest := firstWhere(t, predicate, list, true); rest.IsPair() {
				return rest
			}
			return lisp.False
		}},
	{Name: "take-while", Params: "predicate list", Effects: lisp.Fresh | lisp.Calls0,
		Doc: "Returns the elements before the first that does not satisfy predicate.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			n, _ := firstWhere(t, predicate, list, false)
			return takeFirst(t, list, n)
		}},
	{Name: "drop-while", Params: "predicate list", Effects: lisp.Calls0,
		Doc: "Returns the list from the first element that does not satisfy predicate.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			_, rest := firstWhere(t, predicate, list, false)
			return rest
		}},
	{Name: "span", Params: "predicate list", Effects: lisp.Fresh | lisp.Calls0, Doc: "Returns two values: those of take-while and drop-while.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			n, rest := firstWhere(t, predicate, list, false)
			return lisp.Values(takeFirst(t, list, n), rest)
		}},
	{Name: "break", Params: "predicate list", Effects: lisp.Fresh | lisp.Calls0,
		Doc: "Returns two values: the elements before the first that satisfies predicate, and the rest.",
		Fn2: func(t *lisp.Thread, predicate, list lisp.Value) lisp.Value {
			n, rest := firstWhere(t, predicate, list, true)
			return lisp.Values(takeFirst(t, list, n), rest)
		}},

	{Name: "any", Params: "predicate list list ...", Effects: lisp.Calls0, Doc: "Returns the first true result of predicate, or #f.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			for result := range resultsOf(t, args) {
				if result.Truthy() {
					return result
				}
			}
			return lisp.False
		}},
	{Name: "every", Params: "predicate list list ...", Effects: lisp.Calls0,
		Doc: "Returns the first false result of predicate, or else its last result, or #t for an empty list.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			result := lisp.True
			for result = range resultsOf(t, args) {
				if !result.Truthy() {
					break
				}
			}
			return result
		}},
	{Name: "list-index", Params: "predicate list list ...", Effects: lisp.Calls0,
		Doc: "Returns the position, from 0, of the first element that satisfies predicate, or #f.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			var i int64
			for result := range resultsOf(t, args) {
				if result.Truthy() {
					return lisp.Int(i)
				}
				i++
			}
			return lisp.False
		}},
}

func selectWhere(t *lisp.Thread, predicate, list lisp.Value, want bool) lisp.Value {
	predicate.AsProcedure()
	var out listBuilder
	for pair := range pairsOf(t, list) {
		if x := pair.Car(); t.Call1(predicate, x).Truthy() == want {
			out.add(t, x)
		}
	}
	return out.list()
}

// firstWhere splits a list before the first element for which predicate is want.
func firstWhere(t *lisp.Thread, predicate, list lisp.Value, want bool) (before int, rest lisp.Value) {
	predicate.AsProcedure()
	for pair := range pairsOf(t, list) {
		if t.Call1(predicate, pair.Car()).Truthy() == want {
			return before, pair
		}
		before++
	}
	return before, lisp.Empty
}

func deleteByKey(t *lisp.Thread, args []lisp.Value, keyOf func(lisp.Value) lisp.Value) lisp.Value {
	x, same := args[0], lisp.Optional(args, 2, lisp.Nil)
	var out listBuilder
	for pair := range pairsOf(t, args[1]) {
		key := keyOf(pair.Car())
		if same.IsNil() && !t.Equal(x, key) || !same.IsNil() && !t.Call2(same, x, key).Truthy() {
			out.add(t, pair.Car())
		}
	}
	return out.list()
}

func deleteSeen(t *lisp.Thread, list lisp.Value, seen *lisp.HashTable) lisp.Value {
	var out listBuilder
	for pair := range pairsOf(t, list) {
		if t.Set(seen, pair.Car(), lisp.True) {
			out.add(t, pair.Car())
		}
	}
	return out.list()
}

func deleteDuplicates(t *lisp.Thread, list, same lisp.Value) lisp.Value {
	if b := same.Builtin(); b != nil && b.IsStandard() && (b.Name == "equal?" || b.Name == "eqv?" || b.Name == "eq?") {
		return deleteSeen(t, list, makeHashTable(t, []lisp.Value{same}).HashTable())
	}
	var out listBuilder
elements:
	for pair := range pairsOf(t, list) {
		for kept := range pairsOf(t, out.list()) {
			if t.Call2(same, kept.Car(), pair.Car()).Truthy() {
				continue elements
			}
		}
		out.add(t, pair.Car())
	}
	return out.list()
}
