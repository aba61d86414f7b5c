package reshape

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Merge returns the rows of ours and then those of theirs. Each pair holds a column of
// either, or nil where that side lacks it, and becomes one column.
func Merge(t *lisp.Thread, ours, theirs *relation.Relation, pairs [][2]*relation.Column) (*relation.Relation, []*relation.Column) {
	run, sides := ours.Run, [2]*relation.Relation{ours, theirs}
	rows := run.Rows(ours.Len(t) + theirs.Len(t))
	numbers := rows.Numbers(t)
	routes := [2]*relation.Route{
		ours.Through(run.Within(numbers, 0, ours.Len(t))),
		theirs.Through(run.Within(numbers, ours.Len(t), theirs.Len(t))),
	}
	columns := make([]*relation.Column, len(pairs))
	for i, pair := range pairs {
		switch {
		case pair[0] == nil:
			columns[i] = routes[1].Fetch(pair[1])
		case pair[1] == nil:
			columns[i] = routes[0].Fetch(pair[0])
		default:
			options := alike(t, sides[:], pair[:])
			options[0], options[1] = routes[0].Fetch(options[0]), routes[1].Fetch(options[1])
			split := int64(ours.Len(t))
			columns[i] = choose(run, numbers, options, func(numbers []int64, picks []int32) {
				for i, number := range numbers {
					picks[i] = 1 - int32(uint64(number-split)>>63)
				}
			})
		}
	}
	return rows, columns
}

// alike returns columns that are to become one, each of some rows. If they are of integers
// and floats, and no integer would change, those become floats.
func alike(t *lisp.Thread, rows []*relation.Relation, columns []*relation.Column) []*relation.Column {
	out := append([]*relation.Column(nil), columns...)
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
		ints := rows[i].Values(t, c)
		rows[i].Run.Hold(t, 8*ints.Len())
		floats := make([]float64, ints.Len())
		for row := range floats {
			f, exact := cell.Exact(ints.At(row), shard.Float)
			if floats[row] = f.Float; !exact {
				return append(out[:0], columns...)
			}
		}
		out[i] = rows[i].Spread(relation.Floats(floats, ints.Nils))
	}
	return out
}

// choose returns the column that takes each row's value from the option that which picks for its number.
func choose(run *relation.Run, numbers *relation.Column, options []*relation.Column, which func(numbers []int64, picks []int32)) *relation.Column {
	c := run.Derive(append(slices.Clip(options), numbers), func(*relation.Reader) relation.Kernel {
		var picks []int32
		var vecs []*expr.Vec
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			picks = slices.Grow(picks[:0], r.Batch.Len())[:r.Batch.Len()]
			if which(r.Read(numbers).Ints(), picks); !slices.ContainsFunc(picks, func(pick int32) bool { return pick != picks[0] }) {
				return r.Read(options[picks[0]])
			}
			vecs = r.ReadAll(options, vecs)
			return interleave(vecs, picks, r.Live, out)
		}
	})
	c.Type = options[0].Type
	for _, option := range options {
		if option.Type != c.Type {
			c.Type = 0
		}
	}
	return c
}

// interleave makes out the values that the picked vecs have in each place.
func interleave(vecs []*expr.Vec, picks []int32, live *expr.Mask, out *expr.Vec) *expr.Vec {
	typ, low, high := vecs[0].Type, vecs[0].Min, vecs[0].Max
	for _, v := range vecs {
		if low, high = min(low, v.Min), max(high, v.Max); v.Type != typ || v.Exact != nil {
			typ = shard.Any
		}
	}
	switch n := len(picks); typ {
	case 0, shard.Any:
		return out.SetValues(pickFrom(vecs, (*expr.Vec).Values, picks, out.NewValues(n)), live)
	case shard.Float:
		pickFrom(vecs, (*expr.Vec).Floats, picks, out.NewFloats(n))
	case shard.String:
		pickFrom(vecs, (*expr.Vec).Strings, picks, out.NewStrings(n))
	default:
		pickFrom(vecs, (*expr.Vec).Ints, picks, out.NewInts(typ, n, low, high))
	}
	for option, v := range vecs {
		for i := range v.Nils.All() {
			if i < len(picks) && int(picks[i]) == option {
				out.SetNil(i)
			}
		}
	}
	return out
}

func pickFrom[T any](vecs []*expr.Vec, values func(*expr.Vec) []T, picks []int32, out []T) []T {
	options := make([][]T, len(vecs))
	for i, v := range vecs {
		options[i] = values(v)
	}
	for i, pick := range picks {
		out[i] = options[pick][i]
	}
	return out
}

// Unpivot returns a row for each of r's rows and each named column, the route to the row
// that it came from, and the columns of the names and the values.
func Unpivot(t *lisp.Thread, r *relation.Relation, names []string, columns []*relation.Column) (
	rows *relation.Relation, route *relation.Route, name, value *relation.Column,
) {
	run, width := r.Run, len(columns)
	relation.CheckRows(r.Len(t) * width)
	run.Hold(t, 4*r.Len(t)*width)
	rows, route = r.Take(t, relation.Counting(r.Len(t)*width, width))
	options := alike(t, slices.Repeat([]*relation.Relation{r}, width), columns)
	for i, c := range options {
		options[i] = route.Fetch(c)
	}
	// The names are rows of their own, so that grouping by them is as quick as by any short list.
	labels := run.Rows(width)
	name = labels.Spread(&relation.Array{Vector: shard.Vector{Type: shard.String, Strings: names}})
	place := run.Digit(rows.Numbers(t), 1, int64(width))
	value = choose(run, place, options, func(places []int64, picks []int32) {
		for i, place := range places {
			picks[i] = int32(place)
		}
	})
	return rows, route, labels.Through(place).Fetch(name), value
}

// Flatten returns a row for each element of the lists in each of r's rows, and the columns for those rows.
func Flatten(t *lisp.Thread, r *relation.Relation, columns []*relation.Column) (*relation.Relation, []*relation.Column) {
	run, lists := r.Run, make([][]lisp.Value, len(columns)) // the cells of the columns that may have lists
	var untyped []*relation.Column
	for _, c := range columns {
		if c.Type == 0 || c.Type == shard.Any {
			untyped = append(untyped, c)
		}
	}
	r.ValuesOf(t, untyped)
	for i, c := range columns {
		if c.Type == 0 || c.Type == shard.Any {
			lists[i] = r.Values(t, c).Boxed
		}
	}
	run.Hold(t, 8*r.Len(t))
	lengths, total := make([]int, r.Len(t)), 0
	for row := range lengths {
		lengths[row] = lengthOf(t, lists, row)
		total += lengths[row]
	}
	relation.CheckRows(total)
	run.Hold(t, 4*total)
	numbers := make([]int32, 0, total)
	for row, n := range lengths {
		for range n {
			numbers = append(numbers, int32(row))
		}
	}
	rows, route := r.Take(t, numbers)
	out := make([]*relation.Column, len(columns))
	for i, cells := range lists {
		if out[i] = route.Fetch(columns[i]); cells != nil && total > 0 {
			out[i] = rows.Spread(elements(t, run, cells, numbers))
		}
	}
	return rows, out
}

// lengthOf returns the length of the lists in a row, or 1 if it has none.
func lengthOf(t *lisp.Thread, lists [][]lisp.Value, row int) int {
	length, found := 1, false
	for _, cells := range lists {
		if cells == nil {
			continue
		}
		n, isList := cells[row].ListLength()
		if t.Step(1); isList && found && n != length {
			lisp.Fail("the lists in row %d differ in length: %d and %d", row+1, length, n)
		}
		if isList {
			length, found = n, true
		}
	}
	return length
}

// elements returns the elements of the cells that are lists, and the others repeated, for the given rows.
func elements(t *lisp.Thread, run *relation.Run, cells []lisp.Value, rows []int32) *relation.Array {
	var rest lisp.Value
	var isList bool
	return run.Boxed(t, len(rows), func(i int) lisp.Value {
		if i == 0 || rows[i] != rows[i-1] {
			rest = cells[rows[i]]
			_, isList = rest.ListLength()
		}
		x := rest
		if isList {
			x, rest = rest.Car(), rest.Cdr()
		}
		return x
	})
}
