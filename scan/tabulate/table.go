package tabulate

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Table returns a row for each group that has rows, sorted by the keys, or exactly one
// if there are no keys. Its columns are the keys and then the results of the calls.
func Table(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, calls []Call) (*relation.Relation, []*relation.Column) {
	return table(t, rows, keys, calls, true)
}

// UnsortedTable is Table in any order, which a sort by the columns in unsorted would make that of Table.
func UnsortedTable(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, calls []Call) (
	groups *relation.Relation, columns, unsorted []*relation.Column,
) {
	if groups, columns = table(t, rows, keys, calls, false); By(t, rows, keys).code.order != nil {
		unsorted = columns[:len(keys)]
	}
	return groups, columns, unsorted
}

func table(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, calls []Call, sorted bool) (*relation.Relation, []*relation.Column) {
	passes := [][]*relation.Column{keys, nil}
	for _, call := range calls {
		if slices.Contains(wholeAggregates, call.Name) {
			passes = slices.AppendSeq(passes, slices.Chunk(call.Inputs, 1))
		} else {
			passes[1] = append(passes[1], call.Inputs...)
		}
	}
	rows.Share(t, passes...)
	run, groups := rows.Run, By(t, rows, keys)
	j := newJob(t, rows, groups)
	arrays := j.aggregate(calls, len(keys) > 0)
	t.Poll()
	all := run.Rows(groups.Count)
	if sorted && len(keys) > 0 && groups.code.sorted(t) != nil {
		used := inUse(t, run, groups.code.sorted(t), j.touched())
		some := run.Rows(len(used))
		numbers := some.SpreadNumbers(t, used, groups.Count)
		columns, route := keysOf(t, rows, keys, numbers), all.Through(numbers)
		for _, a := range arrays {
			columns = append(columns, route.Fetch(all.Spread(a)))
		}
		return some, columns
	}
	columns := keysOf(t, rows, keys, all.Numbers(t))
	for _, a := range arrays {
		columns = append(columns, all.Spread(a))
	}
	if len(keys) == 0 {
		return all, columns
	}
	return all.Marked(t, j.touched()), columns
}

// inUse returns those of the numbers of all groups that have rows.
func inUse(t *lisp.Thread, run *relation.Run, numbers []int32, touched shard.Bitmap) []int32 {
	n := touched.Count()
	if n == len(numbers) {
		return numbers
	}
	used := relation.Allocate[int32](t, run, n)[:0]
	for from, to := range parallel.Spans(t, len(numbers)) {
		for _, number := range numbers[from:to] {
			if touched.Has(int(number)) {
				used = append(used, number)
			}
		}
	}
	return used
}

// keysOf returns the keys of the groups that have the given numbers, as they are in the first row of each.
func keysOf(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, numbers *relation.Column) []*relation.Column {
	groups := By(t, rows, keys)
	if !groups.code.blurred {
		return groups.code.keys(numbers)
	}
	firsts, places := Distinct(t, rows, keys), relation.Allocate[int64](t, rows.Run, groups.Count)
	for place, number := range relation.Numbers[uint32](t, firsts, groups.code.Code) {
		places[number] = int64(place)
	}
	route := firsts.Through(rows.Run.Lookup(relation.Ints(shard.Int, places, nil), numbers))
	columns := make([]*relation.Column, len(keys))
	for i, key := range keys {
		columns[i] = route.Fetch(key)
	}
	return columns
}
