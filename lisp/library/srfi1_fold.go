package library

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// listFolds are the procedures of SRFI 1 that fold and map.
var listFolds = []lisp.Builtin{
	{Name: "fold", Params: "procedure initial list list ...", Effects: lisp.Calls0,
		Doc: "Calls (procedure element … result) from left to right, where result starts as initial.",
		Fn3: foldList,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			proc, result := args[0].AsProcedure(), args[1]
			for row := range inStep(t, args[2:]) {
				result = t.Call(proc, append(row, result)...)
			}
			return result
		}},
	{Name: "fold-left", Params: "procedure initial list list ...", Effects: lisp.Calls0,
		Doc: "Is fold, but calls (procedure result element …).",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			proc, result := args[0].AsProcedure(), args[1]
			for row := range inStep(t, args[2:]) {
				result = t.Call(proc, slices.Insert(row, 0, result)...)
			}
			return result
		}},
	{Name: "fold-right", Params: "procedure initial list list ...", Effects: lisp.Calls0,
		Doc: "Is fold, but from right to left.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			proc, result, lists := args[0].AsProcedure(), args[1], args[2:]
			n := shortestLength(t, lists)
			for i, list := range lists {
				lists[i] = reverseFirst(t, list, n)
			}
			for row := range inStep(t, lists) {
				result = t.Call(proc, append(row, result)...)
			}
			return result
		}},
	{Name: "reduce", Params: "procedure default list", Effects: lisp.Calls0,
		Doc: "Is fold that starts from the first element. It returns default for an empty list.", Fn3: reduceList},
	{Name: "reduce-right", Params: "procedure default list", Effects: lisp.Calls0, Doc: "Is reduce, but from right to left.",
		Fn3: func(t *lisp.Thread, proc, otherwise, list lisp.Value) lisp.Value {
			return reduceList(t, proc, otherwise, reverseFirst(t, list, list.AsListLength()))
		}},
	{Name: "append-map", Params: "procedure list list ...", Effects: lisp.Fresh | lisp.Calls0, Collects: true,
		Doc: "Maps procedure over the lists, and appends the lists that it returns.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			var out listBuilder
			for result := range resultsOf(t, args) {
				checkListEnd(result, out.addAll(t, result))
			}
			return out.list()
		}},
	{Name: "filter-map", Params: "procedure list list ...", Effects: lisp.Fresh | lisp.Calls0, Collects: true,
		Doc: "Maps procedure over the lists, and keeps the results that are true.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			var out listBuilder
			for result := range resultsOf(t, args) {
				if result.Truthy() {
					out.add(t, result)
				}
			}
			return out.list()
		}},
	{Name: "count", Params: "predicate list list ...", Effects: lisp.Calls0, Doc: "Returns how many elements satisfy predicate.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			var n int64
			for result := range resultsOf(t, args) {
				if result.Truthy() {
					n++
				}
			}
			return lisp.Int(n)
		}},
}

func foldList(t *lisp.Thread, proc, result, list lisp.Value) lisp.Value {
	proc.AsProcedure()
	for pair := range pairsOf(t, list) {
		result = t.Call2(proc, pair.Car(), result)
	}
	return result
}

func reduceList(t *lisp.Thread, proc, otherwise, list lisp.Value) lisp.Value {
	if !list.IsPair() {
		return foldList(t, proc, otherwise, list)
	}
	return foldList(t, proc, list.Car(), list.Cdr())
}

// reverseFirst reverses the first n elements of a list that has that many.
func reverseFirst(t *lisp.Thread, list lisp.Value, n int) lisp.Value {
	reversed := lisp.Empty
	for range n {
		t.Step(1)
		reversed, list = t.Cons(list.Car(), reversed), list.Cdr()
	}
	return reversed
}
