package relation

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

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

// Pick returns the values at the given places of an array.
func (run *Run) Pick(t *lisp.Thread, a *Array, places []int32) *Array {
	b := run.NewBuilder(len(places))
	b.fill(t, 0, len(places), func(from, to int, out *expr.Vec) *expr.Vec { return Gather(a, places[from:to], nil, out) })
	return b.Array(t)
}

// Concat returns the values of one array after the other.
func (run *Run) Concat(t *lisp.Thread, arrays []*Array) *Array {
	if len(arrays) == 1 {
		return arrays[0]
	}
	total, first := 0, 0
	for _, a := range arrays {
		total += a.Len()
	}
	b := run.NewBuilder(total)
	for _, a := range arrays {
		b.fill(t, first, a.Len(), func(from, to int, out *expr.Vec) *expr.Vec { return a.View(from, to-from, out) })
		first += a.Len()
	}
	return b.Array(t)
}

// fill puts n values from first on, a batch at a time and in parallel.
func (b *Builder) fill(t *lisp.Thread, first, n int, batch func(from, to int, out *expr.Vec) *expr.Vec) {
	b.run.Engine.Pool.EachSpan(t, n, func(t *lisp.Thread, from, to int) {
		s := states.Get().(*state)
		defer states.Put(s)
		for ; from < to; from += expr.BatchSize {
			b.Put(t, first+from, batch(from, min(from+expr.BatchSize, to), &s.room))
		}
	})
}
