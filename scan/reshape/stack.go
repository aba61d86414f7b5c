package reshape

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// Merge returns the rows of ours and then those of theirs. Each pair holds a column of
// either, or nil where that side lacks it, and becomes one column.
func Merge(t *lisp.Thread, ours, theirs *relation.Relation, pairs [][2]*relation.Column) (*relation.Relation, []*relation.Column) {
	sides := []*relation.Relation{ours, theirs}
	chain, columns := ours.Run.Chain(t, sides...), make([]*relation.Column, len(pairs))
	for i, pair := range pairs {
		if missing := slices.Index(pair[:], nil); missing >= 0 {
			pair[missing] = ours.Run.Constant(lisp.Nil)
			pair[missing].Type = pair[1-missing].Type
		}
		columns[i] = chain.Column(alike(t, sides, pair[:]))
	}
	return chain.Rows, columns
}

// alike returns columns that are to become one, each of some rows. If they are of integers
// and floats, and no integer would change, those become floats.
func alike(t *lisp.Thread, rows []*relation.Relation, columns []*relation.Column) []*relation.Column {
	out := slices.Clone(columns)
	var types uint16
	for _, c := range columns {
		types |= 1 << c.Type
	}
	if types != 1<<shard.Int|1<<shard.Float {
		return out
	}
	for i, c := range columns {
		if c.Type == shard.Float {
			continue
		}
		if !fitsFloats(t, rows[i], c) {
			return columns
		}
		inexact, _ := t.Standard("inexact")
		out[i] = rows[i].Run.Compute(t, inexact, columns[i:i+1])
		out[i].Type = shard.Float
	}
	return out
}

// fitsFloats reports whether none of the integers in a column would change as a float.
func fitsFloats(t *lisp.Thread, r *relation.Relation, c *relation.Column) bool {
	if _, about := tabulate.Typed(t, r, c); -relation.MaxExact <= about.Min && about.Max <= relation.MaxExact {
		return true
	}
	ints := r.Values(t, c)
	for row := range ints.Len() {
		t.Step(1)
		if _, exact := cell.Exact(ints.At(row), shard.Float); !exact {
			return false
		}
	}
	return true
}

// Unpivot returns a row for each of r's rows and each named column, the route to the row
// that it came from, and the columns of the names and the values.
func Unpivot(t *lisp.Thread, r *relation.Relation, names []string, columns []*relation.Column) (
	rows *relation.Relation, route *relation.Route, name, value *relation.Column,
) {
	run, width := r.Run, len(columns)
	relation.CheckRows(r.Len(t) * width)
	rows = run.Rows(r.Len(t) * width)
	numbers := rows.Numbers(t)
	route, place := r.Through(run.Digit(numbers, int64(width), int64(max(r.Len(t), 1)))), run.Digit(numbers, 1, int64(width))
	columns = alike(t, slices.Repeat([]*relation.Relation{r}, width), columns)
	value = run.Lazy(func(t *lisp.Thread, asked *relation.Relation) *relation.Column {
		source, at := route.Reach(t, asked, asked.Len(t))
		return cells(run, source.ValuesOf(t, columns), place, at)
	})
	value.Type = relation.CommonType(columns)
	// The names are rows of their own, so that grouping by them is as quick as by any short list.
	labels := run.Rows(width)
	name = labels.Spread(&relation.Array{Type: shard.String, Strings: names})
	return rows, route, labels.Through(place).Fetch(name), value
}

// cells returns the column that takes each value from the array that which names, at the place in at.
func cells(run *relation.Run, arrays []*relation.Array, which, at *relation.Column) *relation.Column {
	typ, low, high := arrays[0].Type, arrays[0].Min, arrays[0].Max
	for _, a := range arrays {
		if low, high = min(low, a.Min), max(high, a.Max); a.Type != typ || a.Exact != nil {
			typ = shard.Any
		}
	}
	nils := slices.ContainsFunc(arrays, func(a *relation.Array) bool { return a.Nils != nil })
	c := run.Derive([]*relation.Column{which, at}, func(*relation.Reader) relation.Kernel {
		var rooms [2][]int64
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			columns, rows := r.Places(r.Read(which), &rooms[0]), r.Places(r.Read(at), &rooms[1])
			switch n := len(rows); typ {
			case shard.Any:
				return out.SetValues(pickCells(arrays, columns, rows, out.NewValues(n), (*relation.Array).At), r.Live)
			case shard.Float:
				pickCells(arrays, columns, rows, out.NewFloats(n), func(a *relation.Array, row int) float64 { return a.Floats[row] })
			case shard.String:
				pickCells(arrays, columns, rows, out.NewStrings(n), func(a *relation.Array, row int) string { return a.Strings[row] })
			default:
				pickCells(arrays, columns, rows, out.NewInts(typ, n, low, high), func(a *relation.Array, row int) int64 { return a.Ints[row] })
			}
			for i := 0; nils && i < len(rows); i++ {
				if arrays[columns[i]].Nils.Has(int(rows[i])) {
					out.SetNil(i)
				}
			}
			return out
		}
	})
	if typ != shard.Any {
		c.Type = typ
	}
	return c
}

// pickCells is small enough to be inlined, and get with it.
func pickCells[T any](arrays []*relation.Array, columns, rows []int64, out []T, get func(a *relation.Array, row int) T) []T {
	for i, row := range rows {
		out[i] = get(arrays[columns[i]], int(row))
	}
	return out
}
