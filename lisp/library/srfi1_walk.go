package library

import (
	"iter"
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// pairsOf yields the pairs of list. It raises an error when it comes to an
// improper end or finds a cycle, so a search that stops early costs no more
// than the part it saw.
func pairsOf(t *lisp.Thread, list lisp.Value) iter.Seq[lisp.Value] {
	return func(yield func(lisp.Value) bool) {
		rest := list
		for walk := (listWalk{list: list}); rest.IsPair(); rest = walk.next(t, rest) {
			if !yield(rest) {
				return
			}
		}
		checkListEnd(list, rest)
	}
}

// inStep yields the first elements of lists, then the second ones, to the end of
// the shortest. It reuses one slice, which has room for one more value.
func inStep(t *lisp.Thread, lists []lisp.Value) iter.Seq[[]lisp.Value] {
	return func(yield func([]lisp.Value) bool) {
		rests, row := slices.Clone(lists), make([]lisp.Value, len(lists), len(lists)+1)
		for range shortestLength(t, lists) {
			t.Step(len(rests))
			for i, rest := range rests {
				pair := rest.AsPair()
				row[i], rests[i] = pair.Car, pair.Cdr
			}
			if !yield(row) {
				return
			}
		}
	}
}

// shortestLength allows circular lists, as long as one list is finite.
func shortestLength(t *lisp.Thread, lists []lisp.Value) int {
	shortest := math.MaxInt
	for _, list := range lists {
		if !isCircular(t, list) {
			shortest = min(shortest, list.AsListLength())
		}
	}
	if shortest == math.MaxInt {
		panic(lisp.Expected("a list that is not circular", lists[0]))
	}
	return shortest
}

func isCircular(t *lisp.Thread, v lisp.Value) bool {
	n, proper := v.ListLength()
	t.Step(n / stepsPerCheck)
	if proper {
		return false
	}
	for range n {
		v = v.Cdr()
	}
	return v.IsPair()
}

// resultsOf yields what the arguments "procedure list list ..." would map to.
func resultsOf(t *lisp.Thread, args []lisp.Value) iter.Seq[lisp.Value] {
	return func(yield func(lisp.Value) bool) {
		proc := args[0].AsProcedure()
		if len(args) == 2 {
			for pair := range pairsOf(t, args[1]) {
				if !yield(t.Call1(proc, pair.Car())) {
					return
				}
			}
			return
		}
		for row := range inStep(t, args[1:]) {
			if !yield(t.Call(proc, row...)) {
				return
			}
		}
	}
}
