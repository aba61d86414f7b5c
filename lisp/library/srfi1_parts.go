package library

import (
	"fmt"

	"github.com/memlisp/memlisp/lisp"
)

// listParts are the procedures of SRFI 1 that make lists and take them apart.
var listParts = []lisp.Builtin{
	{Name: "iota", Params: "count [start step]", Effects: lisp.Fresh, Fn: iotaList,
		Doc: "Returns a list of count numbers or dates from start (0), each step (1) more than the last."},
	{Name: "list-tabulate", Params: "count procedure", Effects: lisp.Fresh | lisp.Calls1, Collects: true,
		Doc: "Returns the list of (procedure i) for each i from 0 below count.",
		Fn2: func(t *lisp.Thread, count, proc lisp.Value) lisp.Value {
			var out listBuilder
			for i := range count.AsCount() {
				t.Step(1)
				out.add(t, t.Call1(proc, lisp.Int(int64(i))))
			}
			return out.list()
		}},
	{Name: "cons*", Params: "x x ...", Effects: lisp.Fresh, Doc: "Is list, but the last argument is the tail.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			last := len(args) - 1
			t.AllocN(last, lisp.PairSize)
			return lisp.ListOnto(args[:last], args[last])
		}},
	{Name: "circular-list", Params: "x x ...", Effects: lisp.Fresh, Doc: "Returns a list that repeats its arguments without end.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			list := t.List(args...)
			lastPair(t, list).Pair().Cdr = list
			return list
		}},
	{Name: "circular-list?", Params: "x", Doc: "Returns whether x is a list without an end.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(isCircular(t, x)) }},
	{Name: "dotted-list?", Params: "x", Doc: "Returns whether following the cdrs of x ends in something other than '().",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(!isProper(t, x) && !isCircular(t, x)) }},

	{Name: "first", Params: "list", Doc: "Returns the first element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 1) }},
	{Name: "third", Params: "list", Doc: "Returns the third element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 3) }},
	{Name: "fourth", Params: "list", Doc: "Returns the fourth element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 4) }},
	{Name: "fifth", Params: "list", Doc: "Returns the fifth element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 5) }},
	{Name: "sixth", Params: "list", Doc: "Returns the sixth element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 6) }},
	{Name: "seventh", Params: "list", Doc: "Returns the seventh element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 7) }},
	{Name: "eighth", Params: "list", Doc: "Returns the eighth element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 8) }},
	{Name: "ninth", Params: "list", Doc: "Returns the ninth element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 9) }},
	{Name: "tenth", Params: "list", Doc: "Returns the tenth element.",
		Fn1: func(_ *lisp.Thread, list lisp.Value) lisp.Value { return nthElement(list, 10) }},
	{Name: "last", Params: "list", Doc: "Returns the last element.",
		Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value { return lastPair(t, list).Car() }},
	{Name: "last-pair", Params: "list", Doc: "Returns the last pair.", Fn1: lastPair},

	{Name: "take", Params: "list n", Effects: lisp.Fresh, Doc: "Returns the first n elements.",
		Fn2: func(t *lisp.Thread, list, n lisp.Value) lisp.Value { return takeFirst(t, list, n.AsCount()) }},
	{Name: "drop", Params: "list n", Doc: "Returns the list without its first n elements.",
		Fn2: func(t *lisp.Thread, list, n lisp.Value) lisp.Value { return dropFirst(t, list, n.AsCount()) }},
	{Name: "take-right", Params: "list n", Doc: "Returns the last n elements.",
		Fn2: func(t *lisp.Thread, list, n lisp.Value) lisp.Value { return dropFirst(t, list, allBut(t, list, n)) }},
	{Name: "drop-right", Params: "list n", Effects: lisp.Fresh, Doc: "Returns the list without its last n elements.",
		Fn2: func(t *lisp.Thread, list, n lisp.Value) lisp.Value { return takeFirst(t, list, allBut(t, list, n)) }},
	{Name: "split-at", Params: "list n", Effects: lisp.Fresh, Doc: "Returns two values: the first n elements, and the rest.",
		Fn2: func(t *lisp.Thread, list, n lisp.Value) lisp.Value {
			return lisp.Values(takeFirst(t, list, n.AsCount()), dropFirst(t, list, n.AsCount()))
		}},

	{Name: "concatenate", Params: "lists", Effects: lisp.Fresh, Doc: "Returns the elements of the lists in a list.",
		Fn1: func(t *lisp.Thread, lists lisp.Value) lisp.Value {
			var out listBuilder
			for pair := range pairsOf(t, lists) {
				checkListEnd(pair.Car(), out.addAll(t, pair.Car()))
			}
			return out.list()
		}},
	{Name: "append-reverse", Params: "list tail", Effects: lisp.Fresh, Doc: "Returns the elements of list, reversed, in front of tail.",
		Fn2: func(t *lisp.Thread, list, tail lisp.Value) lisp.Value {
			for pair := range pairsOf(t, list) {
				tail = t.Cons(pair.Car(), tail)
			}
			return tail
		}},
	{Name: "zip", Params: "list list ...", Effects: lisp.Fresh, Doc: "Returns a list of the first elements, a list of the second ones, and so on.",
		Fn: func(t *lisp.Thread, lists []lisp.Value) lisp.Value {
			var out listBuilder
			for row := range inStep(t, lists) {
				out.add(t, t.List(row...))
			}
			return out.list()
		}},
	{Name: "alist-copy", Params: "alist", Effects: lisp.Fresh, Doc: "Copies an association list and each of its pairs.",
		Fn1: func(t *lisp.Thread, alist lisp.Value) lisp.Value {
			var out listBuilder
			for pair := range pairsOf(t, alist) {
				entry := pair.Car().AsPair()
				out.add(t, t.Cons(entry.Car, entry.Cdr))
			}
			return out.list()
		}},
}

func iotaList(t *lisp.Thread, args []lisp.Value) lisp.Value {
	count, start, step := args[0].AsCount(), lisp.Optional(args, 1, lisp.Int(0)), lisp.Optional(args, 2, lisp.Int(1))
	t.AllocN(count, lisp.PairSize)
	list := lisp.Empty
	for i := count - 1; i >= 0; i-- {
		t.Step(1)
		list = lisp.Cons(lisp.Add(t, start, lisp.Mul(t, lisp.Int(int64(i)), step)), list)
	}
	return list
}

func tooShort(list lisp.Value, n int) *lisp.Error {
	if n == 1 {
		return lisp.Expected("a list that is not empty", list)
	}
	return lisp.Expected(fmt.Sprintf("a list of at least %d elements", n), list)
}

// nthElement counts from 1.
func nthElement(list lisp.Value, n int) lisp.Value {
	rest := list
	for i := 1; i < n && rest.IsPair(); i++ {
		rest = rest.Cdr()
	}
	if !rest.IsPair() {
		panic(tooShort(list, n))
	}
	return rest.Car()
}

func dropFirst(t *lisp.Thread, list lisp.Value, n int) lisp.Value {
	rest := list
	for range n {
		if !rest.IsPair() {
			panic(tooShort(list, n))
		}
		t.Step(1)
		rest = rest.Cdr()
	}
	return rest
}

func takeFirst(t *lisp.Thread, list lisp.Value, n int) lisp.Value {
	var out listBuilder
	rest := list
	for range n {
		if !rest.IsPair() {
			panic(tooShort(list, n))
		}
		t.Step(1)
		out.add(t, rest.Car())
		rest = rest.Cdr()
	}
	return out.list()
}

// allBut returns how many pairs of a list, which may be dotted, come before its last n.
func allBut(t *lisp.Thread, list, n lisp.Value) int {
	length, proper := list.ListLength()
	t.Step(length)
	switch {
	case !proper && isCircular(t, list):
		panic(lisp.Expected("a list that is not circular", list))
	case length < n.AsCount():
		panic(tooShort(list, n.AsCount()))
	}
	return length - n.AsCount()
}

func lastPair(t *lisp.Thread, list lisp.Value) lisp.Value {
	return dropFirst(t, list, allBut(t, list, lisp.Int(1)))
}
