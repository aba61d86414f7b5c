package relation

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// An Array is a list of values, in the slice that its Type uses. Values of several or
// other types have type shard.Any, and are in Boxed instead. Nils marks the nils either way.
type Array struct {
	shard.Vector
	Boxed []lisp.Value
	// Min and Max bound the values of a type that uses Ints.
	Min, Max int64
}

// Ints returns an array of a type that uses Ints, and measures its bounds.
func Ints(typ shard.Type, values []int64, nils shard.Bitmap) *Array {
	a := &Array{Vector: shard.Vector{Type: typ, Ints: values, Nils: nils}, Min: math.MaxInt64, Max: math.MinInt64}
	for i, x := range values {
		if nils == nil || !nils.Has(i) {
			a.Min, a.Max = min(a.Min, x), max(a.Max, x)
		}
	}
	if a.Min > a.Max {
		a.Min, a.Max = 0, 0
	}
	return a
}

// Floats returns an array of floats.
func Floats(values []float64, nils shard.Bitmap) *Array {
	return &Array{Vector: shard.Vector{Type: shard.Float, Floats: values, Nils: nils}}
}

// Boxed returns an array of the values that value gives, typed if they have one type.
func (run *Run) Boxed(t *lisp.Thread, n int, value func(i int) lisp.Value) *Array {
	b := run.NewBuilder(n)
	s := states.Get().(*state)
	defer states.Put(s)
	var all expr.Mask
	for from := 0; from < n; from += expr.BatchSize {
		t.Poll()
		values := s.room.NewValues(min(expr.BatchSize, n-from))
		for i := range values {
			values[i] = value(from + i)
		}
		all.Fill(len(values))
		b.Put(t, from, s.room.SetValues(values, &all))
	}
	return b.Array(t)
}

// Len returns the number of values.
func (a *Array) Len() int { return a.Vector.Len() + len(a.Boxed) }

// At returns value i.
func (a *Array) At(i int) lisp.Value {
	if a.Type == shard.Any {
		return a.Boxed[i]
	}
	return cell.At(nil, &a.Vector, i) // only an any cell needs a thread
}

// View makes out the n values that start at from.
func (a *Array) View(from, n int, out *expr.Vec) *expr.Vec {
	view := shard.Vector{Type: a.Type}
	switch a.Type {
	case shard.Any:
		var all expr.Mask
		all.Fill(n)
		return out.SetValues(a.Boxed[from:from+n], &all)
	case shard.Float:
		view.Floats = a.Floats[from : from+n]
	case shard.String:
		view.Strings = a.Strings[from : from+n]
	default:
		view.Ints = a.Ints[from : from+n]
	}
	if from%64 == 0 && n%64 == 0 {
		view.Nils = a.Nils[min(from/64, len(a.Nils)):min((from+n)/64, len(a.Nils))]
		return out.View(view, a.Min, a.Max)
	}
	out.View(view, a.Min, a.Max)
	for i := 0; a.Nils != nil && i < n; i++ {
		if a.Nils.Has(from + i) {
			out.SetNil(i)
		}
	}
	return out
}

// Gather makes out the values at some places of a, or nil where missing says so.
// All places must exist, unless a is empty.
func Gather[N int32 | uint32 | int64](a *Array, places []N, missing *expr.Mask, out *expr.Vec) *expr.Vec {
	switch n := len(places); {
	case a.Len() == 0:
		return out.SetConstant(lisp.Nil, n)
	case a.Type == shard.Any:
		values := pick(a.Boxed, places, out.NewValues(n))
		var all expr.Mask
		all.Fill(n)
		for i := range new(expr.Mask).And(&all, missing).All() {
			values[i] = lisp.Nil
		}
		return out.SetValues(values, &all)
	case a.Type == shard.Float:
		pick(a.Floats, places, out.NewFloats(n))
	case a.Type == shard.String:
		pick(a.Strings, places, out.NewStrings(n))
	default:
		pick(a.Ints, places, out.NewInts(a.Type, n, a.Min, a.Max))
	}
	for i := 0; a.Nils != nil && i < len(places); i++ {
		if a.Nils.Has(int(places[i])) {
			out.SetNil(i)
		}
	}
	for i := range missing.All() {
		if i < len(places) {
			out.SetNil(i)
		}
	}
	return out
}

func pick[T any, N int32 | uint32 | int64](values []T, places []N, out []T) []T {
	out = out[:len(places)]
	for i, place := range places {
		out[i] = values[place]
	}
	return out
}
