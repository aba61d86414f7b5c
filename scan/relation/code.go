package relation

import (
	"math"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Code gives each row of a relation a number that stands for some of its values. Numbers are
// narrower than values, and can index arrays. Those from Relation.Code ascend with the values.
type Code struct {
	Size    int       // bounds the numbers, some of which no row may have
	NilLast bool      // the last number stands for nil
	Reads   []*Column // what its kernels read
	// Open returns a kernel for one reader, which sets the number in each place of a batch.
	Open func() func(r *Reader, out []uint32)
	// Decode, if it is set, makes out the values that numbers stand for, and no nils.
	Decode func(numbers []uint32, out *expr.Vec)
}

// A codeOf is the key under which a relation keeps the code of a column.
type codeOf struct{ column *Column }

// Code returns the code that follows from the bounds or the dictionaries of a column,
// or nil if it would take a look at all rows.
func (r *Relation) Code(t *lisp.Thread, c *Column) *Code {
	if r.Len(t) == 0 {
		return nil
	}
	return Keep(r, codeOf{c}, func() *Code {
		switch c := r.Resolve(t, c); {
		case c.array != nil && c.Type != 0 && c.Type.UsesInts():
			return rangeCode(c, c.array.Min, c.array.Max, c.array.Nils != nil, 0)
		case !c.stored || c.Type == shard.Any:
			return nil
		case c.Type == shard.String:
			return r.dictionaryCode(t, c)
		case c.Type == shard.Float:
			return r.decimalCode(t, c)
		default:
			bounds := r.Bounds(t, c)
			return rangeCode(c, bounds.Min.Int, bounds.Max.Int, bounds.Nils > 0, 0)
		}
	})
}

// Bounds sums up a stored column, and perhaps more rows than r has. Nils tells only whether there may be any.
func (r *Relation) Bounds(t *lisp.Thread, c *Column) (all shard.Stats) {
	for _, p := range r.Parts(t) {
		bounds := p.Shard.Bounds(c.index)
		all.Merge(&bounds)
	}
	return all
}

// column returns a stored column in one part.
func (p *Part) column(c *Column) *shard.Column {
	column, err := p.Shard.Column(c.index)
	lisp.Check(err)
	return column
}

// Numberer returns a function for one reader, which gives the number in each place of its batch.
// The slice is valid until the next call.
func (c *Code) Numberer() func(r *Reader) []uint32 {
	number := c.Open()
	var numbers []uint32
	return func(r *Reader) []uint32 {
		numbers = slices.Grow(numbers[:0], r.Batch.Len())[:r.Batch.Len()]
		number(r, numbers)
		return numbers
	}
}

// Values makes out the values that numbers stand for, nils included.
func (c *Code) Values(numbers []uint32, out *expr.Vec) *expr.Vec {
	if c.Decode(numbers, out); c.NilLast {
		var nils expr.Mask
		kernel.InRange(numbers, uint32(c.Size-1), uint32(c.Size-1), nils[:])
		addNils(out, &nils)
	}
	return out
}

// Reversed returns the code in which the values descend. Nil stays last.
func (c *Code) Reversed() *Code {
	greatest := uint32(c.Size - 1)
	if c.NilLast {
		greatest--
	}
	return &Code{Size: c.Size, NilLast: c.NilLast, Reads: c.Reads, Open: func() func(*Reader, []uint32) {
		number := c.Open()
		return func(r *Reader, out []uint32) {
			number(r, out)
			for i, n := range out {
				if n <= greatest {
					out[i] = greatest - n
				}
			}
		}
	}}
}

// Mapped returns the code that has table[n] in the place of each number n.
func (c *Code) Mapped(table []uint32, size int, nilLast bool) *Code {
	return &Code{Size: size, NilLast: nilLast, Reads: c.Reads, Open: func() func(*Reader, []uint32) {
		number := c.Open()
		return func(r *Reader, out []uint32) {
			number(r, out)
			LookUp(out, table, out)
		}
	}}
}

// rangeCode codes a value by its distance from low. A float is first multiplied by power, which must make it whole.
func rangeCode(c *Column, low, high int64, nils bool, power float64) *Code {
	if uint64(high-low) >= MaxRows-1 {
		return nil
	}
	ofNil := uint32(high - low + 1)
	code := &Code{Size: int(ofNil), NilLast: nils, Reads: []*Column{c}}
	if nils {
		code.Size++
	}
	number := func(r *Reader, out []uint32) {
		v := r.Read(c)
		column, lanes := v.Codes()
		switch {
		case column != nil && (column.Coding() == shard.Offset || column.Coding() == shard.Decimal && column.Power() == power):
			by := uint32(column.Base() - low)
			kernel.Rebase(lanes.U8, by, out)
			kernel.Rebase(lanes.U16, by, out)
			kernel.Rebase(lanes.U32, by, out)
		case v.Type == shard.Float:
			for i, x := range v.Floats() {
				out[i] = uint32(int64(math.Round(x*power)) - low)
			}
		default:
			for i, x := range v.Ints() {
				out[i] = uint32(x - low)
			}
		}
		Fill(out, v.Nils, ofNil)
	}
	code.Open = func() func(*Reader, []uint32) { return number }
	code.Decode = func(numbers []uint32, out *expr.Vec) {
		if c.Type == shard.Float {
			kernel.Unscale(numbers, low, power, out.NewFloats(len(numbers)))
		} else {
			kernel.Widen(numbers, low, out.NewInts(c.Type, len(numbers), low, high))
		}
	}
	return code
}

// Fill sets the given places of out, as far as it reaches.
func Fill[T any](out []T, places *expr.Mask, value T) {
	for w := 0; places != nil && 64*w < len(out); w++ {
		word, some := places[w], out[64*w:min(64*w+64, len(out))]
		if len(some) < 64 {
			word &= 1<<len(some) - 1
		} else if bits.OnesCount64(word) > 48 {
			fillMost((*[64]T)(some), word, value)
			continue
		}
		for ; word != 0; word &= word - 1 {
			some[bits.TrailingZeros64(word)] = value
		}
	}
}

// fillMost fills all places, and puts back the few that the word does not name.
func fillMost[T any](out *[64]T, word uint64, value T) {
	before := *out
	for i := 0; i < len(out); i += 4 {
		out[i], out[i+1], out[i+2], out[i+3] = value, value, value, value
	}
	for word = ^word; word != 0; word &= word - 1 {
		i := bits.TrailingZeros64(word) % 64
		out[i] = before[i]
	}
}

// LookUp sets out[i] to table[places[i]].
func LookUp[L shard.Lane | int32 | int64, T any](places []L, table, out []T) {
	for len(places) >= 4 && len(out) >= 4 {
		out[0], out[1], out[2], out[3] = table[places[0]], table[places[1]], table[places[2]], table[places[3]]
		places, out = places[4:], out[4:]
	}
	for i, place := range places {
		out[i] = table[place]
	}
}

// decimalCode codes floats that all have few decimal places.
func (r *Relation) decimalCode(t *lisp.Thread, c *Column) *Code {
	const exact = 1 << 50 // below this, multiplying by the power errs by less than a half
	power, unknown, bounds := 0.0, 0, r.Bounds(t, c)
	var others []*shard.Column
	for i := range r.parts {
		if column := r.parts[i].column(c); column.Coding() == shard.Decimal {
			power = max(power, column.Power())
		} else {
			others, unknown = append(others, column), unknown+column.Len()
		}
	}
	low, high := math.Round(bounds.Min.Float*power), math.Round(bounds.Max.Float*power)
	if power == 0 || unknown > r.rows/4 || !(-exact < low && high < exact) {
		return nil
	}
	var scratch shard.Scratch
	for _, column := range others {
		t.Poll()
		for _, x := range column.Decode(0, column.Len(), &scratch).Floats {
			if math.Float64bits(float64(int64(math.Round(x*power)))/power) != math.Float64bits(x) {
				return nil
			}
		}
	}
	return rangeCode(c, int64(low), int64(high), bounds.Nils > 0, power)
}
