package relation

import (
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Builder fills an Array with batches, in any order and from any goroutines.
type Builder struct {
	// Borrowed says that the memory of the strings is counted elsewhere.
	Borrowed bool

	run  *Run
	n    int
	nils *Marks

	mu      sync.Mutex
	arrays  [shard.Any + 1]*Array // one for each type that a batch has had
	batches []placed
	exact   *Marks // the integers in batches of floats
}

// A placed is where a batch of some type went.
type placed struct {
	first, n int
	typ      shard.Type
}

// NewBuilder returns a builder for n values, each of which must be put once.
func (run *Run) NewBuilder(t *lisp.Thread, n int) *Builder {
	return &Builder{run: run, n: n, nils: run.NewMarks(t, n)}
}

// Put copies a batch whose places are all live to the places from first on.
func (b *Builder) Put(t *lisp.Thread, first int, v *expr.Vec) {
	if b.nils.Put(first, v.Len(), v.Nils); v.Type == 0 {
		return
	}
	if !b.Borrowed {
		b.run.Hold(t, weigh(v))
	}
	switch a := b.admit(t, first, v); v.Type {
	case shard.Any:
		copy(a.Boxed[first:], v.Values())
	case shard.Float:
		copy(a.Floats[first:], v.Floats())
	case shard.String:
		copy(a.Strings[first:], v.Strings())
	default:
		copy(a.Ints[first:], v.Ints())
	}
}

// admit notes a batch, and returns the array for its type.
func (b *Builder) admit(t *lisp.Thread, first int, v *expr.Vec) *Array {
	low, high := v.Min, v.Max
	if v.Type == shard.Float {
		low, high = exactBounds(v)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.arrays[v.Type]
	if a == nil {
		a = b.run.NewArray(t, v.Type, b.n)
		b.arrays[v.Type], a.Min, a.Max = a, low, high
	}
	if a.Min, a.Max = min(a.Min, low), max(a.Max, high); v.Exact.Any() {
		b.exactMarks(t).Put(first, v.Len(), v.Exact)
	}
	b.batches = append(b.batches, placed{first, v.Len(), v.Type})
	return a
}

// exactBounds returns bounds on the integers among floats, and on zero.
func exactBounds(v *expr.Vec) (low, high int64) {
	if v.Exact == nil {
		return 0, 0
	}
	var exact expr.Mask
	exact.Fill(v.Len())
	floats := v.Floats()
	for i := range exact.Without(exact.And(&exact, v.Exact), v.Nils).All() {
		low, high = min(low, int64(floats[i])), max(high, int64(floats[i]))
	}
	return low, high
}

func (b *Builder) exactMarks(t *lisp.Thread) *Marks {
	if b.exact == nil {
		b.exact = b.run.NewMarks(t, b.n)
	}
	return b.exact
}

// Array returns the values, once all have been put.
func (b *Builder) Array(t *lisp.Thread) *Array {
	if ints, floats := b.arrays[shard.Int], b.arrays[shard.Float]; ints != nil && floats != nil && -MaxExact <= ints.Min && ints.Max <= MaxExact {
		b.moveAmongFloats(t, ints, floats)
	}
	var all *Array
	mixed := false
	for _, a := range b.arrays {
		if a != nil {
			all, mixed, a.Nils = a, all != nil, b.nils.Bitmap()
		}
	}
	if b.exact != nil {
		b.arrays[shard.Float].Exact = b.exact.Bitmap()
	}
	if all == nil || mixed && all.Type != shard.Any {
		all = b.run.NewArray(t, shard.Any, b.n)
		all.Nils = b.nils.Bitmap()
	}
	for _, batch := range b.batches {
		if from := b.arrays[batch.typ]; from != all {
			t.Poll()
			for i := batch.first; i < batch.first+batch.n; i++ {
				all.Boxed[i] = from.At(i)
			}
		}
	}
	return all
}

// MaxExact bounds the integers that a float holds exactly.
const MaxExact = 1 << 53

func (b *Builder) moveAmongFloats(t *lisp.Thread, ints, floats *Array) {
	var all expr.Mask
	all.Fill(expr.BatchSize)
	for i, batch := range b.batches {
		if batch.typ == shard.Int {
			t.Poll()
			for j, x := range ints.Ints[batch.first:][:batch.n] {
				floats.Floats[batch.first+j] = float64(x)
			}
			b.exactMarks(t).Put(batch.first, batch.n, &all)
			b.batches[i].typ = shard.Float
		}
	}
	b.arrays[shard.Int], floats.Min, floats.Max = nil, min(floats.Min, ints.Min), max(floats.Max, ints.Max)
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
