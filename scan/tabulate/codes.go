package tabulate

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A codeOf is the key under which a relation keeps the code of a column.
type codeOf struct{ column *relation.Column }

// codeKey returns the code of one key.
func codeKey(t *lisp.Thread, r *relation.Relation, key *relation.Column) *code {
	return relation.Keep(r, codeOf{key}, func() *code {
		if r.Len(t) == 0 {
			return codeByHashing(t, r, key)
		}
		resolved := r.Resolve(t, key)
		if source, column, at := resolved.Fetched(); source != nil && 0 < source.Len(t) && source.Len(t) <= r.Len(t)/2 {
			return codeAtSource(t, source, column, at)
		}
		if low, high, nils, ok := intBounds(t, r, resolved); ok && uint64(high-low) < uint64(widest(r.Len(t))-1) {
			return codeByRange(r.Run, resolved, low, high, nils)
		}
		return codeByHashing(t, r, key)
	})
}

// intBounds returns the bounds of a column that uses Ints, if they are known without reading it.
func intBounds(t *lisp.Thread, r *relation.Relation, c *relation.Column) (low, high int64, nils, ok bool) {
	if c.Type == 0 || !c.Type.UsesInts() {
		return 0, 0, false, false
	}
	if a := c.Array(); a != nil {
		return a.Min, a.Max, a.Nils != nil, true
	}
	index, stored := c.Stored()
	if !stored {
		return 0, 0, false, false
	}
	low, high = math.MaxInt64, math.MinInt64
	for _, p := range r.Parts(t) {
		bounds := p.Shard.Bounds(index)
		if nils = nils || bounds.Nils > 0; !bounds.Min.IsNil() {
			low, high = min(low, bounds.Min.Int), max(high, bounds.Max.Int)
		}
	}
	return low, high, nils, low <= high
}

// codeByRange codes an integer by its distance from low.
func codeByRange(run *relation.Run, key *relation.Column, low, high int64, nils bool) *code {
	ofNil := uint32(high - low + 1)
	c := &code{size: int(ofNil), nilLast: nils, reads: []*relation.Column{key}}
	if nils {
		c.size++
	}
	c.open = func() func(*relation.Reader, []uint32) {
		return func(r *relation.Reader, out []uint32) {
			v := r.Read(key)
			switch column, codes := v.Codes(); {
			case column == nil || column.Coding() != shard.Offset:
				shift(v.Ints(), uint32(-low), out)
			case codes.U8 != nil:
				shift(codes.U8, uint32(column.Base()-low), out)
			case codes.U16 != nil:
				shift(codes.U16, uint32(column.Base()-low), out)
			default:
				shift(codes.U32, uint32(column.Base()-low), out)
			}
			fill(out, v.Nils, ofNil)
		}
	}
	c.keys = func(numbers *relation.Column) []*relation.Column {
		values := run.Derive([]*relation.Column{numbers}, func(*relation.Reader) relation.Kernel {
			return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
				v := r.Read(numbers)
				ints := out.NewInts(key.Type, v.Len(), low, high)
				for i, number := range v.Ints() {
					if ints[i] = low + number; number == int64(ofNil) {
						out.SetNil(i)
					}
				}
				return out
			}
		})
		values.Type = key.Type
		return []*relation.Column{values}
	}
	return c
}

func shift[T shard.Lane | int64](values []T, by uint32, out []uint32) {
	out = out[:len(values)]
	for i, x := range values {
		out[i] = uint32(x) + by
	}
}

// fill sets the given places of out, as far as it reaches.
func fill(out []uint32, places *expr.Mask, number uint32) {
	for i := range places.All() {
		if i >= len(out) {
			return
		}
		out[i] = number
	}
}

// codeAtSource codes a fetched column once for each row of its source.
func codeAtSource(t *lisp.Thread, source *relation.Relation, key, at *relation.Column) *code {
	run, inner := source.Run, codeKey(t, source, key)
	run.Hold(t, 4*source.Len(t))
	table := make([]uint32, source.Len(t))
	w := source.Walk(t, inner.reads...)
	w.Tasks(t, len(w.Parts), func(r *relation.Reader, task int) {
		kernel := inner.open()
		for n := range r.Batches(&w.Parts[task]) {
			kernel(r, table[r.First:r.First+n])
		}
	})
	c := &code{size: inner.size, nilLast: true, reads: []*relation.Column{at}, keys: inner.keys}
	if !inner.nilLast {
		c.size++
		c.keys = func(numbers *relation.Column) []*relation.Column {
			all := run.Rows(inner.size)
			known := codeByRange(run, all.Numbers(t), 0, int64(inner.size-1), true).keys(numbers)[0] // nil for the last
			return []*relation.Column{all.Through(known).Fetch(inner.keys(all.Numbers(t))[0])}
		}
	}
	c.open = func() func(*relation.Reader, []uint32) {
		var room []int64
		return func(r *relation.Reader, out []uint32) {
			v := r.Read(at)
			if v.Type != 0 {
				for i, place := range r.Places(v, &room) {
					out[i] = table[place]
				}
			}
			fill(out, v.Nils, uint32(c.size-1))
		}
	}
	return c
}
