package reshape

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// Crosstab returns a row for each combination of the breaks, with a column of values for each
// value of across. The rows are sorted by the breaks, and no two agree in those and in across.
func Crosstab(t *lisp.Thread, breaks relation.Result, across, value *relation.Column) relation.Result {
	r, run := breaks.Rows, breaks.Rows.Run
	heads, keys := tabulate.Table(t, r, []*relation.Column{across}, nil)
	out := relation.Result{Names: withHeadings(t, breaks.Names, heads, keys[0])}
	out.Rows, out.Columns = tabulate.Table(t, r, breaks.Columns, nil)
	height, width := out.Rows.Len(t), heads.Len(t)
	run.Hold(t, 4*height*width)
	cells := slices.Repeat([]int32{-1}, height*width)
	lines, places := ranks(t, r, breaks.Columns), ranks(t, r, []*relation.Column{across})
	for row := range r.Len(t) {
		cells[int(places[row])*height+int(lines[row])] = int32(row)
	}
	values := r.Values(t, value)
	for i := range width {
		out.Columns = append(out.Columns, run.Lookup(values, out.Rows.SpreadNumbers(t, cells[i*height:][:height], r.Len(t))))
	}
	return out
}

// ranks returns the place of each row's keys among the distinct ones.
func ranks(t *lisp.Thread, r *relation.Relation, keys []*relation.Column) []int32 {
	code := tabulate.Ascending(t, r, keys...)
	numbers, before := relation.Numbers[int32](t, r, code), relation.Allocate[int32](t, r.Run, code.Size+1)
	for _, g := range numbers {
		before[g+1] = 1
	}
	for g := range code.Size {
		before[g+1] += before[g]
	}
	relation.LookUp(numbers, before, numbers)
	return numbers
}

// withHeadings returns the names, and then one for each value of a column, as it displays.
func withHeadings(t *lisp.Thread, names []string, r *relation.Relation, c *relation.Column) []string {
	if n := len(names) + r.Len(t); n > shard.MaxColumns {
		lisp.Fail("the result would have %d columns, and the most is %d", n, shard.MaxColumns)
	}
	names, values, taken := slices.Clone(names), r.Collect(t, c), map[string]bool{}
	for i := range values.Len() {
		name := lisp.Text(t, values.At(i), lisp.Display)
		if name == "" {
			name = `""` // a column must have a name
		}
		names = append(names, name)
	}
	for _, name := range names {
		if taken[name] {
			lisp.Fail("the result would have two columns named %q", name)
		}
		taken[name] = true
	}
	return names
}

// Transpose swaps rows and columns. The first column holds the names, before and after.
func Transpose(t *lisp.Thread, in relation.Result) relation.Result {
	r, run := in.Rows, in.Rows.Run
	out := relation.Result{Names: withHeadings(t, in.Names[:1], r, in.Columns[0]), Rows: run.Rows(len(in.Names) - 1)}
	arrays := r.ValuesOf(t, in.Columns[1:])
	add := func(value func(i int) lisp.Value) {
		out.Columns = append(out.Columns, out.Rows.Spread(run.Boxed(t, len(arrays), value)))
	}
	add(func(i int) lisp.Value { return lisp.String(in.Names[i+1]) })
	for row := range r.Len(t) {
		add(func(i int) lisp.Value { return arrays[i].At(row) })
	}
	return out
}
