package tabulate

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// The keys under which rows keep their layouts, and columns laid out.
type (
	layoutOf struct{ groups *Groups }
	laidOut  struct {
		layout *group.Layout
		column *relation.Column
	}
)

// Layout returns the places of the rows that were grouped, or of some of them, one group
// after the other. If there is only one group, Places is nil.
func (g *Groups) Layout(t *lisp.Thread, r *relation.Relation) *group.Layout {
	return relation.Keep(r, layoutOf{g}, func() *group.Layout {
		if g.Count == 1 {
			return &group.Layout{Starts: []int32{0, int32(r.Len(t))}}
		}
		r.Run.Hold(t, group.LayoutBytes(r.Len(t), g.Count))
		return group.NewLayout(t, r.Run.Engine.Pool, relation.Numbers[int32](t, r, g.code.Code), g.Count)
	})
}

// Typed returns x as a column that is quick to read, and an array that tells its type and
// bounds. If it has integers among floats, that array holds its values.
func Typed(t *lisp.Thread, r *relation.Relation, x *relation.Column) (*relation.Column, *relation.Array) {
	if _, stored := x.Stored(); !stored || x.Type == shard.Any {
		a := r.Values(t, x)
		return r.Spread(a), a
	}
	bounds := r.Bounds(t, x)
	return x, &relation.Array{Type: x.Type, Min: bounds.Min.Int, Max: bounds.Max.Int}
}

// LayOut returns the values of x by their places in a layout of r. Callers must not change them.
func LayOut(t *lisp.Thread, r *relation.Relation, layout *group.Layout, x *relation.Column) *relation.Array {
	if layout.Places == nil {
		return r.Values(t, x)
	}
	return relation.Keep(r, laidOut{layout, x}, func() *relation.Array {
		about := &relation.Array{Type: x.Type}
		if x.Type != shard.Float && (x.Type != shard.String || !r.Borrows(t, x)) { // floats and strings have no bounds to find
			x, about = Typed(t, r, x)
		}
		n := len(layout.Places)
		a, nils, exact := r.Run.NewArray(t, about.Type, n), r.Run.NewMarks(t, n), r.Run.NewMarks(t, n)
		deal(t, r, layout, x, func() func(*relation.Reader, []int32) {
			return func(in *relation.Reader, places []int32) {
				v := in.Read(x)
				scatterBatch(v, places, a)
				nils.Scatter(places, v.Nils)
				exact.Scatter(places, v.Exact)
			}
		})
		a.Nils, a.Exact, a.Min, a.Max = nils.Bitmap(), exact.Bitmap(), about.Min, about.Max
		return a
	})
}

// deal hands each batch of a walk that reads x, with its places, to a function that open has made for its task.
func deal(t *lisp.Thread, r *relation.Relation, layout *group.Layout, x *relation.Column, open func() func(in *relation.Reader, places []int32)) {
	w := r.Walk(t, x)
	stretches := w.Stretches(len(w.Parts)/16 + 1) // long ones keep workers off each other's cache lines
	w.Tasks(t, len(stretches), func(in *relation.Reader, task int) {
		do := open()
		for i := range stretches[task] {
			for n := range in.Batches(&stretches[task][i]) {
				do(in, layout.Places[in.First:][:n])
			}
		}
	})
}

func scatterBatch(v *expr.Vec, places []int32, a *relation.Array) {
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
}

func scatter[T any](values []T, places []int32, out []T) {
	for i, place := range places[:len(values)] {
		out[place] = values[i]
	}
}
