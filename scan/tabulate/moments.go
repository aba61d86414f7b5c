package tabulate

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
)

// A numbers reads a column as floats.
type numbers struct {
	column *relation.Column
	room   expr.Vec
	floats []float64
}

// read returns the floats of a batch, and takes the nils out of live.
func (n *numbers) read(r *relation.Reader, live *expr.Mask) []float64 {
	v := AsNumbers(r.Read(n.column), r.Live, &n.room)
	if live.Without(live, v.Nils); v.IsNumber() {
		return v.Floats()
	}
	n.floats = append(n.floats[:0], make([]float64, v.Len())...)
	for i := range live.All() {
		n.floats[i] = v.At(i).AsFloat()
	}
	return n.floats
}

// pairs reads two columns as floats, in the rows where neither is nil.
type pairs struct {
	x, y   numbers
	xs, ys []float64
	kept   []uint32 // their groups
}

// read returns only those rows, with their groups.
func (p *pairs) read(r *relation.Reader, groups []uint32) (xs, ys []float64, _ []uint32) {
	live := *r.Live
	xs = p.x.read(r, &live)
	if ys = xs; p.y.column != p.x.column {
		ys = p.y.read(r, &live)
	}
	if groups == nil {
		groups = oneGroup[:len(xs)]
	}
	if live.Count() == len(xs) {
		return xs, ys, groups
	}
	p.xs, p.ys, p.kept = p.xs[:0], p.ys[:0], p.kept[:0]
	for i := range live.All() {
		p.xs, p.ys, p.kept = append(p.xs, xs[i]), append(p.ys, ys[i]), append(p.kept, groups[i])
	}
	return p.xs, p.ys, p.kept
}

var oneGroup [expr.BatchSize]uint32

// A moment sums up the distances of a group's pairs from its first pair. Those stay
// small, so their squares keep the digits that the squares of the values would lose.
type moment struct {
	n, x0, y0        float64
	x, y, xx, yy, xy float64
}

type moments struct {
	pairs
	groups []moment
}

func (m *moments) add(r *relation.Reader, groups []uint32) {
	xs, ys, groups := m.read(r, groups)
	all, ys, groups := m.groups, ys[:len(xs)], groups[:len(xs)]
	if m.x.column == m.y.column { // then only x counts
		for i, x := range xs {
			g := &all[groups[i]]
			if g.n == 0 {
				g.x0 = x
			}
			x -= g.x0
			g.n, g.x, g.xx = g.n+1, g.x+x, g.xx+float64(x*x)
		}
		return
	}
	for i, x := range xs {
		g := &all[groups[i]]
		if g.n == 0 {
			g.x0, g.y0 = x, ys[i]
		}
		x, y := x-g.x0, ys[i]-g.y0
		g.n, g.x, g.y = g.n+1, g.x+x, g.y+y
		g.xx, g.yy, g.xy = g.xx+float64(x*x), g.yy+float64(y*y), g.xy+float64(x*y)
	}
}

func (m *moments) merge(_ *lisp.Thread, later tally) {
	for i, o := range later.(*moments).groups {
		switch g := &m.groups[i]; {
		case g.n == 0:
			*g = o
		case o.n > 0:
			dx, dy := o.x0-g.x0, o.y0-g.y0
			x, y := o.x+float64(o.n*dx), o.y+float64(o.n*dy)
			g.xx += o.xx + float64(dx*(o.x+x))
			g.yy += o.yy + float64(dy*(o.y+y))
			g.xy += o.xy + float64(dx*y) + float64(dy*o.x)
			g.n, g.x, g.y = g.n+o.n, g.x+x, g.y+y
		}
	}
}

// spreads returns the sums of the squares and products of the distances from the means.
func (g *moment) spreads() (xx, yy, xy float64) {
	return max(g.xx-g.x*g.x/g.n, 0), max(g.yy-g.y*g.y/g.n, 0), g.xy - g.x*g.y/g.n
}

// ofMoments returns the aggregate whose result follows from the spreads of at least two pairs.
func ofMoments(result func(n, xx, yy, xy float64) (float64, bool)) aggregate {
	return func(j *job, call Call) func() *relation.Array {
		x, y := call.Inputs[0], call.Inputs[len(call.Inputs)-1]
		tally := need(j, tallyKey{kind: "moments", x: x, y: y}, 64, func() *moments {
			return &moments{pairs{x: numbers{column: x}, y: numbers{column: y}}, make([]moment, j.groups.Count)}
		})
		return func() *relation.Array {
			groups := tally().groups
			return j.floats(func(g int) (float64, bool) {
				xx, yy, xy := groups[g].spreads()
				if x == y {
					yy, xy = xx, xx
				}
				x, ok := result(groups[g].n, xx, yy, xy)
				return x, ok && groups[g].n > 1
			})
		}
	}
}

var (
	variance    = ofMoments(func(n, xx, _, _ float64) (float64, bool) { return xx / (n - 1), true })
	deviation   = ofMoments(func(n, xx, _, _ float64) (float64, bool) { return math.Sqrt(xx / (n - 1)), true })
	correlation = ofMoments(func(_, xx, yy, xy float64) (float64, bool) {
		scale := math.Sqrt(xx * yy) // one root rounds less than two, but the product may leave the range of floats
		if scale < 1e-150 || math.IsInf(scale, 0) {
			scale = math.Sqrt(xx) * math.Sqrt(yy)
		}
		return max(-1, min(xy/scale, 1)), xx != 0 && yy != 0
	})
)

// weighted sums up the weights and the weighted values of each group.
type weighted struct {
	pairs
	groups []struct{ weights, total float64 }
}

func (w *weighted) add(r *relation.Reader, groups []uint32) {
	weights, xs, groups := w.read(r, groups)
	for i := range xs {
		g := &w.groups[groups[i]]
		g.weights, g.total = g.weights+weights[i], g.total+float64(weights[i]*xs[i])
	}
}

func (w *weighted) merge(_ *lisp.Thread, later tally) {
	for i, o := range later.(*weighted).groups {
		w.groups[i].weights += o.weights
		w.groups[i].total += o.total
	}
}

func weightedAverage(j *job, call Call) func() *relation.Array {
	weight, x := call.Inputs[0], call.Inputs[1]
	tally := need(j, tallyKey{kind: "wavg", x: weight, y: x}, 16, func() *weighted {
		return &weighted{pairs{x: numbers{column: weight}, y: numbers{column: x}}, make([]struct{ weights, total float64 }, j.groups.Count)}
	})
	return func() *relation.Array {
		groups := tally().groups
		return j.floats(func(g int) (float64, bool) { return groups[g].total / groups[g].weights, groups[g].weights != 0 })
	}
}
