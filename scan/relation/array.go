package relation

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/shard"
)

// An Array is a list of values, in the slice that its Type uses. Values of several or
// other types have type shard.Any, and are in Boxed instead. Nils marks the nils either way.
type Array struct {
	shard.Vector
	Boxed []lisp.Value
	// Exact marks the integers among floats, as in a batch.
	Exact shard.Bitmap
	// Min and Max bound those, or the values of a type that uses Ints.
	Min, Max int64
}

// NewArray returns n zero values of a type, and holds their memory.
func (run *Run) NewArray(t *lisp.Thread, typ shard.Type, n int) *Array {
	a := &Array{Type: typ}
	switch typ {
	case shard.Any:
		a.Boxed = Allocate[lisp.Value](t, run, n)
	case shard.Float:
		a.Floats = Allocate[float64](t, run, n)
	case shard.String:
		a.Strings = Allocate[string](t, run, n)
	default:
		a.Ints = Allocate[int64](t, run, n)
	}
	return a
}

// knownType returns the type of all values, or 0 if they have several.
func (a *Array) knownType() shard.Type {
	if a.Type == shard.Any || a.Exact != nil {
		return 0
	}
	return a.Type
}

// Ints returns an array of a type that uses Ints, and measures its bounds.
func Ints(typ shard.Type, values []int64, nils shard.Bitmap) *Array {
	a := &Array{Type: typ, Ints: values, Nils: nils, Min: math.MaxInt64, Max: math.MinInt64}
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
	return &Array{Type: shard.Float, Floats: values, Nils: nils}
}

// Boxed returns an array of the values that value gives, typed if they have one type.
func (run *Run) Boxed(t *lisp.Thread, n int, value func(i int) lisp.Value) *Array {
	b := run.NewBuilder(t, n)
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
	if a.Exact.Has(i) && !a.Nils.Has(i) {
		return lisp.Int(int64(a.Floats[i]))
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
	out.View(view, a.Min, a.Max)
	if a.Nils != nil {
		nils := marksFrom(a.Nils, from, n)
		addNils(out, &nils)
	}
	if a.Exact != nil {
		setExact(out, marksFrom(a.Exact, from, n))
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
		values := out.NewValues(n)
		LookUp(places, a.Boxed, values)
		var all expr.Mask
		all.Fill(n)
		for i := range new(expr.Mask).And(&all, missing).All() {
			values[i] = lisp.Nil
		}
		return out.SetValues(values, &all)
	case a.Type == shard.Float:
		LookUp(places, a.Floats, out.NewFloats(n))
	case a.Type == shard.String:
		LookUp(places, a.Strings, out.NewStrings(n))
	default:
		LookUp(places, a.Ints, out.NewInts(a.Type, n, a.Min, a.Max))
	}
	if addNils(out, missing); a.Nils != nil {
		nils := marksAt(a.Nils, places)
		addNils(out, &nils)
	}
	if a.Exact != nil {
		setExact(out, marksAt(a.Exact, places))
	}
	return out
}

// Sort returns the places of the values in the stable order of one or more arrays, or nil if they are in that order.
func (run *Run) Sort(t *lisp.Thread, keys []*Array, descending []bool) []int32 {
	n, sorter := keys[0].Len(), run.Sorter(keys, descending)
	if sorter.InOrder(t, 0, n) {
		return nil
	}
	run.Hold(t, 20*n)
	defer run.Release(t, 16*n)
	return sorter.Sort(t, 0, n)
}

// Sorter returns a sorter by one or more arrays.
func (run *Run) Sorter(keys []*Array, descending []bool) *order.Sorter {
	columns := make([]order.Column, len(keys))
	for i, a := range keys {
		columns[i] = order.Column{Vector: a.Vector, Boxed: a.Boxed, Descending: descending[i]}
	}
	return order.NewSorter(run.Engine.Pool, columns)
}
