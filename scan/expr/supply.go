package expr

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// SetConstant makes v n times x.
func (v *Vec) SetConstant(x lisp.Value, n int) *Vec { return v.setConstant(x, n) }

// SetBools makes v true in truth, nil in nils and false elsewhere.
func (v *Vec) SetBools(n int, truth, nils *Mask) *Vec { return v.setBools(n, truth, nils) }

// NewInts makes v n values of type t between low and high, for the caller to fill in.
func (v *Vec) NewInts(t shard.Type, n int, low, high int64) []int64 {
	return v.newInts(t, n, low, high)
}

// NewFloats makes v n floats, for the caller to fill in.
func (v *Vec) NewFloats(n int) []float64 { return v.newFloats(n) }

// NewStrings makes v n strings, for the caller to fill in.
func (v *Vec) NewStrings(n int) []string { return v.newStrings(n) }

// NewValues returns room for n values, to be filled in and given to SetValues.
func (v *Vec) NewValues(n int) []lisp.Value { return sized(&v.valueRoom, n) }

// SetNil makes place i nil, in a Vec that is being filled in.
func (v *Vec) SetNil(i int) {
	if v.Nils == nil {
		v.Nils, v.nilRoom = &v.nilRoom, Mask{}
	}
	v.Nils.Set(i)
}

// View makes v the given values, which it keeps. Their type is not shard.Any and, if it
// uses Ints, they lie between low and high.
func (v *Vec) View(values shard.Vector, low, high int64) *Vec {
	return v.adopt(nil, values, &shard.Stats{Min: shard.IntCell(low), Max: shard.IntCell(high)})
}
