package library

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
)

// With several sequences, each of these stops at the end of the shortest.
var mappings = []lisp.Builtin{
	{Name: "map", Params: "f list list ...", Effects: lisp.Fresh | lisp.Calls0, Collects: true, Fn2: mapList,
		Doc: "Returns a list of what f gives for the elements of the lists, taken in order up to the end of the shortest.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			var results listBuilder
			acrossLists(t, args, func(v lisp.Value) { results.add(t, v) })
			return results.list()
		}},
	{Name: "for-each", Params: "f list list ...", Effects: lisp.Calls0, Fn2: forEachInList,
		Doc: "Calls f on the elements of the lists, in order, up to the end of the shortest.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			acrossLists(t, args, func(lisp.Value) {})
			return lisp.Unspecified
		}},
	{Name: "vector-map", Params: "f vector vector ...", Doc: "Is map for vectors.", Effects: lisp.Fresh | lisp.Calls0, Collects: true,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			results := newElements(t, shortestVector(args[1:]))
			acrossVectors(t, args, func(i int, v lisp.Value) { results[i] = v })
			return lisp.Vector(results)
		}},
	{Name: "vector-for-each", Params: "f vector vector ...", Doc: "Is for-each for vectors.", Effects: lisp.Calls0,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			acrossVectors(t, args, func(int, lisp.Value) {})
			return lisp.Unspecified
		}},
	{Name: "string-map", Params: "f string string ...", Doc: "Is map for strings. f must give characters.", Effects: lisp.Calls0,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if anyNil(args[1:]) {
				return lisp.Nil
			}
			var text strings.Builder
			acrossStrings(t, args, func(c lisp.Value) { text.WriteRune(c.AsChar()) })
			return t.String(text.String())
		}},
	{Name: "string-for-each", Params: "f string string ...", Doc: "Is for-each for strings.", Effects: lisp.Calls0,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if anyNil(args[1:]) {
				return lisp.Nil
			}
			acrossStrings(t, args, func(lisp.Value) {})
			return lisp.Unspecified
		}},
}

func mapList(t *lisp.Thread, f, list lisp.Value) lisp.Value {
	f.AsProcedure()
	var results listBuilder
	rest := list
	for walk := (&listWalk{list: list}); rest.IsPair(); rest = walk.next(t, rest) {
		results.add(t, t.Call1(f, rest.Car()))
	}
	checkListEnd(list, rest)
	return results.list()
}

// forEachInList allows a circular list, from which f may escape.
func forEachInList(t *lisp.Thread, f, list lisp.Value) lisp.Value {
	f.AsProcedure()
	rest := list
	for ; rest.IsPair(); rest = rest.Cdr() {
		t.Step(1)
		t.Call1(f, rest.Car())
	}
	checkListEnd(list, rest)
	return lisp.Unspecified
}

// The across functions call args[0] on the elements of the sequences args[1:],
// and pass each result to emit.

func acrossLists(t *lisp.Thread, args []lisp.Value, emit func(lisp.Value)) {
	f, rests, elements := args[0].AsProcedure(), slices.Clone(args[1:]), make([]lisp.Value, len(args)-1)
	if !slices.ContainsFunc(rests, func(list lisp.Value) bool { return isProper(t, list) }) {
		panic(lisp.Expected("a list", args[1]))
	}
	for {
		for i, rest := range rests {
			if !rest.IsPair() {
				checkListEnd(args[1+i], rest)
				return
			}
			elements[i], rests[i] = rest.Car(), rest.Cdr()
		}
		t.Step(1)
		emit(t.Call(f, elements...))
	}
}

func shortestVector(vectors []lisp.Value) int {
	n := len(vectors[0].AsVector())
	for _, v := range vectors[1:] {
		n = min(n, len(v.AsVector()))
	}
	return n
}

func acrossVectors(t *lisp.Thread, args []lisp.Value, emit func(int, lisp.Value)) {
	f, vectors := args[0].AsProcedure(), args[1:]
	elements := make([]lisp.Value, len(vectors))
	for i := range shortestVector(vectors) {
		for k, v := range vectors {
			elements[k] = v.Vector()[i]
		}
		t.Step(1)
		emit(i, t.Call(f, elements...))
	}
}

func acrossStrings(t *lisp.Thread, args []lisp.Value, emit func(lisp.Value)) {
	f, rests, chars := args[0].AsProcedure(), make([]string, len(args)-1), make([]lisp.Value, len(args)-1)
	for i, s := range args[1:] {
		rests[i] = s.AsString()
	}
	for !slices.Contains(rests, "") {
		for i, rest := range rests {
			chars[i], rests[i] = cutChar(rest)
		}
		t.Step(1)
		emit(t.Call(f, chars...))
	}
}
