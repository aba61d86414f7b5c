package library

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
)

var sorts = []lisp.Builtin{
	{Name: "sort", Params: "sequence less? [key]", Effects: lisp.Fresh | lisp.Calls1 | lisp.Calls2, Collects: true,
		Doc: "Returns a list or vector in the order of less?, which compares the elements or their (key element). " +
			"Ties keep their order, and nil comes last.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return sortSequence(t, args[0], args[1], lisp.Optional(args, 2, lisp.Nil))
		}},
	{Name: "list-sort", Params: "less? list", Effects: lisp.Fresh | lisp.Calls0, Doc: "Is sort with less? first.", Fn2: sortWithLessFirst},
	{Name: "vector-sort", Params: "less? vector", Effects: lisp.Fresh | lisp.Calls0, Doc: "Is sort with less? first.", Fn2: sortWithLessFirst},
}

func sortWithLessFirst(t *lisp.Thread, less, sequence lisp.Value) lisp.Value {
	return sortSequence(t, sequence, less, lisp.Nil)
}

// sequenceItems copies the elements of a list or vector.
func sequenceItems(t *lisp.Thread, sequence lisp.Value) []lisp.Value {
	if sequence.IsVector() {
		t.AllocN(len(sequence.Vector()), lisp.ValueSize)
		return append([]lisp.Value(nil), sequence.Vector()...)
	}
	n, ok := sequence.ListLength()
	if !ok {
		panic(lisp.Expected("a list or a vector", sequence))
	}
	t.AllocN(n, lisp.ValueSize)
	return sequence.AsList()
}

// sequenceLike returns items as a list or vector, whichever model is.
func sequenceLike(t *lisp.Thread, model lisp.Value, items []lisp.Value) lisp.Value {
	if model.IsVector() {
		return lisp.Vector(items)
	}
	return t.List(items...)
}

func sortSequence(t *lisp.Thread, sequence, less, key lisp.Value) lisp.Value {
	return sequenceLike(t, sequence, sorted(t, sequenceItems(t, sequence), less, key))
}

// sorted finds the order of the items as a list of their positions, which is
// cheaper to move about than values, and then gathers them.
func sorted(t *lisp.Thread, items []lisp.Value, less, key lisp.Value) []lisp.Value {
	less.AsProcedure()
	if len(items) < 2 {
		return items
	}
	if len(items) > math.MaxInt32 {
		lisp.Fail("cannot sort more than %d elements", math.MaxInt32)
	}
	const workPerItem = 80
	t.Hold(len(items) * workPerItem)
	defer t.Release(len(items) * workPerItem)

	keys := items
	if !key.IsNil() {
		keys = mapped(t, items, func(item lisp.Value) lisp.Value { return t.Call1(key, item) })
	}
	var order []int32
	if rule, ok := analyseOrder(t, less); ok {
		if rule.key != nil {
			keys = mapped(t, keys, rule.key)
		}
		order = rule.sort(t, keys)
	} else {
		order = sortByCalls(t, keys, less)
	}
	result := make([]lisp.Value, len(items))
	for i, at := range order {
		result[i] = items[at]
	}
	return result
}

func mapped(t *lisp.Thread, items []lisp.Value, f func(lisp.Value) lisp.Value) []lisp.Value {
	results := make([]lisp.Value, len(items))
	for i, item := range items {
		t.Step(1)
		results[i] = f(item)
	}
	return results
}

func sortByCalls(t *lisp.Thread, keys []lisp.Value, less lisp.Value) []int32 {
	// Moving each key along with its position saves a cache miss a comparison.
	type placed struct {
		key lisp.Value
		at  int32
	}
	items := make([]placed, len(keys))
	for i, key := range keys {
		items[i] = placed{key, int32(i)}
	}
	// A comparison gives nil if either side is missing. Comparing each side with
	// itself tells which, even where less looks deep inside its arguments.
	missing := func(key lisp.Value) bool { return t.Call2(less, key, key).IsNil() }
	mergeSort(t, items, make([]placed, len(items)/2), func(a, b placed) bool {
		result := t.Call2(less, a.key, b.key)
		return result.Truthy() || result.IsNil() && missing(b.key) && !missing(a.key)
	})
	order := make([]int32, len(items))
	for i, item := range items {
		order[i] = item.at
	}
	return order
}

// mergeSort is stable, makes few comparisons, and makes n of them on sorted
// input. spare must hold half of the items.
func mergeSort[T any](t *lisp.Thread, items, spare []T, less func(a, b T) bool) {
	const short = 5
	if len(items) <= short {
		for i := 1; i < len(items); i++ {
			for j := i; j > 0 && less(items[j], items[j-1]); j-- {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
		return
	}
	middle := len(items) / 2
	mergeSort(t, items[:middle], spare, less)
	mergeSort(t, items[middle:], spare, less)
	if !less(items[middle], items[middle-1]) {
		return
	}
	left := spare[:copy(spare, items[:middle])]
	i, j := 0, middle
	for i < len(left) && j < len(items) {
		t.Step(1)
		if to := i + j - middle; less(items[j], left[i]) {
			items[to] = items[j]
			j++
		} else {
			items[to] = left[i]
			i++
		}
	}
	copy(items[i+j-middle:], left[i:])
}
