package tabulate

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
)

// Table returns a row for each group that has rows, sorted by the keys, or exactly one
// if there are no keys. Its columns are the keys and then the results of the calls.
func Table(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, calls []Call) (*relation.Relation, []*relation.Column) {
	passes := [][]*relation.Column{keys, nil}
	for _, call := range calls {
		if call.Name == "count-distinct" {
			passes = append(passes, call.Inputs)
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
	columns := keysOf(t, rows, keys, all)
	for _, a := range arrays {
		columns = append(columns, all.Spread(a))
	}
	if len(keys) == 0 {
		return all, columns
	}
	return all.Marked(t, j.touched()), columns
}

// keysOf returns the keys as columns of all, which has a row for each group number.
// They are as in the first row of the group.
func keysOf(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, all *relation.Relation) []*relation.Column {
	groups := By(t, rows, keys)
	if !groups.code.blurred || rows.Len(t) == 0 {
		return groups.code.keys(all.Numbers(t))
	}
	rows.Run.Hold(t, 4*groups.Count)
	firsts, places := Distinct(t, rows, keys), slices.Repeat([]int32{-1}, groups.Count)
	for place, number := range relation.Numbers[uint32](t, firsts, groups.code.Code) {
		places[number] = int32(place)
	}
	route := firsts.Through(all.SpreadNumbers(t, places, firsts.Len(t)))
	columns := make([]*relation.Column, len(keys))
	for i, key := range keys {
		columns[i] = route.Fetch(key)
	}
	return columns
}
