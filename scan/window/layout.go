package window

import (
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// The keys under which the rows keep their layout, and columns laid out.
type (
	layoutOf struct {
		groups *tabulate.Groups
		order  *ordering
	}
	laidOut struct {
		layout *group.Layout
		column *relation.Column
	}
)

// layout returns the places of the rows, one group after the other. With one group in row order, Places is nil.
func (f frame) layout() *group.Layout {
	return relation.Keep(f.rows, layoutOf{f.groups, f.order}, func() *group.Layout {
		if f.order != nil {
			return f.sortedLayout()
		}
		if f.groups.Count == 1 {
			return &group.Layout{Starts: []int32{0, int32(f.len())}}
		}
		return f.groups.Layout(f.t, f.rows)
	})
}

// typed returns x as a column that is quick to read on one goroutine, and an array that
// tells its type and bounds.
func (f frame) typed(x *relation.Column) (*relation.Column, relation.Array) {
	if _, stored := x.Stored(); !stored || x.Type == shard.Any {
		a := f.rows.Values(f.t, x)
		return f.rows.Spread(a), relation.Array{Vector: shard.Vector{Type: a.Type}, Min: a.Min, Max: a.Max}
	}
	bounds := f.rows.Bounds(f.t, x)
	return x, relation.Array{Vector: shard.Vector{Type: x.Type}, Min: bounds.Min.Int, Max: bounds.Max.Int}
}

// layOut returns the values of x by place. Callers must not change them.
func (f frame) layOut(x *relation.Column) *relation.Array {
	places := f.layout().Places
	if places == nil {
		return f.rows.Values(f.t, x)
	}
	return relation.Keep(f.rows, laidOut{f.layout(), x}, func() *relation.Array {
		var a relation.Array
		if a.Type = x.Type; a.Type != shard.Float && a.Type != shard.String { // which have no bounds to find
			x, a = f.typed(x)
		}
		switch a.Type {
		case shard.Any:
			a.Boxed = allocate[lisp.Value](f, len(places), lisp.ValueSize)
		case shard.String:
			a.Strings = allocate[string](f, len(places), 16)
		case shard.Float:
			a.Floats = allocate[float64](f, len(places), 8)
		default:
			a.Ints = allocate[int64](f, len(places), 8)
		}
		nils, w := f.newNils(), f.rows.Walk(f.t, x)
		stretches := w.Stretches(len(w.Parts)/16 + 1) // long ones keep workers off each other's cache lines
		w.Tasks(f.t, len(stretches), func(r *relation.Reader, task int) {
			for i := range stretches[task] {
				for n := range r.Batches(&stretches[task][i]) {
					scatterBatch(r.Read(x), places[r.First:][:n], &a, nils)
				}
			}
		})
		a.Nils = nils.bitmap()
		return &a
	})
}

func scatterBatch(v *expr.Vec, places []int32, a *relation.Array, nils *nilMarks) {
	switch {
	case v.Type == 0:
	case a.Type == shard.Any:
		scatter(v.Values(), places, a.Boxed)
	case a.Type == shard.String:
		scatter(v.Strings(), places, a.Strings)
	case a.Type == shard.Float:
		scatter(v.Floats(), places, a.Floats)
	default:
		scatter(v.Ints(), places, a.Ints)
	}
	for i := range v.Nils.All() {
		if i < len(places) {
			nils.set(int(places[i]))
		}
	}
}

func scatter[T any](values []T, places []int32, out []T) {
	for i, place := range places[:len(values)] {
		out[place] = values[i]
	}
}

// byPlace returns the column that gives each row the value in its place.
func (f frame) byPlace(a *relation.Array) *relation.Column {
	if places := f.layout().Places; places != nil {
		return f.rows.Run.Lookup(a, f.rows.SpreadNumbers(f.t, places, len(places)))
	}
	return f.rows.Spread(a)
}

// nilMarks is a bitmap that goroutines fill in together.
type nilMarks struct {
	words shard.Bitmap
	used  atomic.Bool
}

func (f frame) newNils() *nilMarks {
	return &nilMarks{words: allocate[uint64](f, shard.Words(f.len()), 8)}
}

func (n *nilMarks) set(i int) {
	if atomic.OrUint64(&n.words[i/64], 1<<(i%64)); !n.used.Load() {
		n.used.Store(true)
	}
}

func (n *nilMarks) bitmap() shard.Bitmap {
	if !n.used.Load() {
		return nil
	}
	return n.words
}
