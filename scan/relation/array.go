package relation

import (
	"math"
	"sync"
	"sync/atomic"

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

// A Builder fills an Array with batches, in any order and from any goroutines.
type Builder struct {
	run *Run
	n   int

	mu     sync.Mutex
	array  Array // of the type of the first batch that had one
	hasNil atomic.Bool
	others []stray
}

// A stray is a batch of another type than the array.
type stray struct {
	first  int
	values []lisp.Value
}

// NewBuilder returns a builder for n values, each of which must be put once.
func (run *Run) NewBuilder(n int) *Builder {
	return &Builder{run: run, n: n, array: Array{Min: math.MaxInt64, Max: math.MinInt64}}
}

// Put copies a batch whose places are all live to the places from first on.
func (b *Builder) Put(t *lisp.Thread, first int, v *expr.Vec) {
	a, typ := &b.array, v.Type
	if v.Exact.Any() {
		typ = shard.Any
	}
	fits := b.admit(t, typ, v)
	for i := range v.Nils.All() {
		if i < v.Len() {
			atomic.OrUint64(&a.Nils[(first+i)/64], 1<<((first+i)%64))
			b.hasNil.Store(true)
		}
	}
	b.run.Hold(t, weigh(v))
	switch {
	case typ == 0:
	case !fits:
		b.run.Hold(t, v.Len()*lisp.ValueSize)
		values := append([]lisp.Value(nil), v.Values()...)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.others = append(b.others, stray{first, values})
	case typ == shard.Any:
		copy(a.Boxed[first:], v.Values())
	case typ == shard.Float:
		copy(a.Floats[first:], v.Floats())
	case typ == shard.String:
		copy(a.Strings[first:], v.Strings())
	default:
		copy(a.Ints[first:], v.Ints())
	}
}

// admit makes room at the first batch, and reports whether the array has the given type.
func (b *Builder) admit(t *lisp.Thread, typ shard.Type, v *expr.Vec) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := &b.array
	if a.Nils == nil {
		a.Nils = make(shard.Bitmap, shard.Words(b.n))
	}
	if a.Type == 0 && typ != 0 {
		b.allocate(t, a, typ)
	}
	if typ == a.Type && typ.UsesInts() {
		a.Min, a.Max = min(a.Min, v.Min), max(a.Max, v.Max)
	}
	return typ == a.Type
}

func (b *Builder) allocate(t *lisp.Thread, a *Array, typ shard.Type) {
	if b.run.Hold(t, 8*b.n); typ.UsesStrings() {
		b.run.Hold(t, 8*b.n)
	}
	switch a.Type = typ; typ {
	case shard.Any:
		a.Boxed = make([]lisp.Value, b.n)
	case shard.Float:
		a.Floats = make([]float64, b.n)
	case shard.String:
		a.Strings = make([]string, b.n)
	default:
		a.Ints = make([]int64, b.n)
	}
}

// Array returns the values, once all have been put.
func (b *Builder) Array(t *lisp.Thread) *Array {
	a := &b.array
	if !b.hasNil.Load() {
		a.Nils = nil
	}
	if a.Type == 0 {
		b.allocate(t, a, shard.Any)
	}
	if len(b.others) > 0 && a.Type != shard.Any {
		typed := a
		a = &Array{Vector: shard.Vector{Nils: a.Nils}}
		b.allocate(t, a, shard.Any)
		for i := range a.Boxed {
			if a.Boxed[i] = typed.At(i); i%shard.MaxRows == 0 {
				t.Poll()
			}
		}
	}
	for _, other := range b.others {
		copy(a.Boxed[other.first:], other.values)
	}
	return a
}

// weigh returns about how much memory the strings, lists and vectors of a batch take, beside a dictionary.
func weigh(v *expr.Vec) (bytes int) {
	if !v.Type.UsesStrings() {
		return 0
	}
	if column, _ := v.Codes(); column != nil {
		return 0
	}
	if v.Type == shard.String {
		return totalLength(v.Strings())
	}
	for _, x := range v.Values() {
		switch {
		case x.IsString():
			bytes += len(x.Str())
		case x.IsVector():
			bytes += lisp.ValueSize * len(x.Vector())
		case x.IsPair():
			n, _ := x.ListLength()
			bytes += lisp.PairSize * max(n, 1)
		}
	}
	return bytes
}

func totalLength(strings []string) (bytes int) {
	for _, s := range strings {
		bytes += len(s)
	}
	return bytes
}
