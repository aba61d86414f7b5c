package expr

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// typeOf returns the Type of a Vec that holds x and, if that uses Ints, x as one.
func typeOf(x lisp.Value) (shard.Type, int64) {
	switch {
	case x.IsInt():
		return shard.Int, x.Int()
	case x.IsFloat():
		return shard.Float, 0
	case x.IsString():
		return shard.String, 0
	}
	if c, ok := cell.Of(x); ok {
		return c.Type, c.Int
	}
	return shard.Any, 0
}

// Box returns an element of Vec.Ints as a value of its type.
func Box(t shard.Type, x int64) lisp.Value {
	if t == shard.Int {
		return lisp.Int(x)
	}
	return cell.Value(nil, shard.Cell{Type: t, Int: x}) // only an any cell needs a thread
}

// SetConstant makes v n times x. What it has filled in for x before stays.
func (v *Vec) SetConstant(x lisp.Value, n int) *Vec {
	if v.constant && v.value == x && v.n >= n {
		if v.n != n {
			v.n, v.has = n, v.has&^hasText
		}
		return v
	}
	t, i := typeOf(x)
	v.reset(t, n)
	v.constant, v.value, v.Min, v.Max = true, x, i, i
	if x.IsNil() {
		v.Nils = &everyPlace
	}
	return v
}

// SetBools makes v true in truth, nil in nils and false elsewhere.
func (v *Vec) SetBools(n int, truth, nils *Mask) *Vec {
	v.reset(shard.Bool, n)
	v.truth, v.Nils, v.has = v.truthRoom.Without(truth, nils), nils, hasTruth
	v.Min, v.Max = 0, 1
	return v
}

// NewInts makes v n values of type t between low and high, for the caller to fill in.
func (v *Vec) NewInts(t shard.Type, n int, low, high int64) []int64 {
	v.reset(t, n)
	v.ints, v.has, v.Min, v.Max = sized(&v.intRoom, n), hasInts, low, high
	return v.ints
}

// NewFloats makes v n floats, for the caller to fill in.
func (v *Vec) NewFloats(n int) []float64 {
	v.reset(shard.Float, n)
	v.floats, v.has = sized(&v.floatRoom, n), hasFloats
	return v.floats
}

// NewStrings makes v n strings, for the caller to fill in.
func (v *Vec) NewStrings(n int) []string {
	v.reset(shard.String, n)
	v.strings, v.has = sized(&v.stringRoom, n), hasStrings
	return v.strings
}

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

// SetValues makes v the given values, of which those in live count, in the
// narrowest type that holds them. It keeps the slice.
func (v *Vec) SetValues(values []lisp.Value, live *Mask) *Vec {
	if v.unboxUniform(values, live) {
		v.values, v.has = values, v.has|hasValues
		return v
	}
	n, nils := len(values), &v.nilRoom
	*nils = Mask{}
	var types uint16
	low, high, ints := int64(math.MaxInt64), int64(math.MinInt64), sized(&v.intRoom, n)
	for i := range live.All() {
		t, x := typeOf(values[i])
		types |= 1 << t
		if ints[i] = x; t == 0 {
			nils.Set(i)
		} else {
			low, high = min(low, x), max(high, x)
		}
	}
	const numbers = 1<<shard.Int | 1<<shard.Float
	switch present := types &^ 1; {
	case present == 0:
		return v.SetConstant(lisp.Nil, n)
	case present == 1<<shard.Float, present == numbers && -maxExact <= low && high <= maxExact:
		v.unboxNumbers(values, live)
	case present == 1<<shard.String:
		strings := v.NewStrings(n)
		for i := range live.All() {
			if !nils.Has(i) {
				strings[i] = values[i].Str()
			}
		}
	default:
		v.reset(shard.Any, n)
		for t := shard.Int; t < shard.Any; t++ {
			if present == 1<<t {
				v.NewInts(t, n, low, high)
			}
		}
	}
	v.values, v.has = values, v.has|hasValues
	if types&1 != 0 {
		v.Nils = nils
	}
	return v
}

// unboxUniform is the short way for values that all count, and are all integers or all floats.
func (v *Vec) unboxUniform(values []lisp.Value, live *Mask) bool {
	switch n := len(values); {
	case live.Count() < n:
		return false
	case values[0].IsFloat():
		floats := v.NewFloats(n)
		for i, x := range values {
			if floats[i] = x.Float(); !x.IsFloat() {
				return false
			}
		}
	default:
		low, high, ints := int64(math.MaxInt64), int64(math.MinInt64), sized(&v.intRoom, n)
		for i, x := range values {
			if ints[i] = x.Int(); !x.IsInt() {
				return false
			}
			low, high = min(low, x.Int()), max(high, x.Int())
		}
		v.NewInts(shard.Int, n, low, high)
	}
	return true
}

func (v *Vec) unboxNumbers(values []lisp.Value, live *Mask) {
	floats, exact := v.NewFloats(len(values)), &v.exactRoom
	*exact = Mask{}
	for i := range live.All() {
		if x := values[i]; x.IsInt() {
			floats[i], v.Exact = float64(x.Int()), exact
			exact.Set(i)
		} else {
			floats[i] = x.Float()
		}
	}
}

// blend makes v the values of a within where, and those of b in the rest of live.
func (v *Vec) blend(live, where *Mask, a, b *Vec) *Vec {
	n := a.n
	switch {
	case a.Type == 0 && b.Type == 0:
		return v.SetConstant(lisp.Nil, n)
	case (a.Type == shard.Bool || a.Type == 0) && (b.Type == shard.Bool || b.Type == 0):
		return v.SetBools(n, v.truthRoom.blend(where, a.Truth(), b.Truth()), v.nilRoom.blend(where, a.Nils, b.Nils))
	}
	x, y := a, b // a side that is all nil may have any values
	if x.Type == 0 {
		x = b
	} else if y.Type == 0 {
		y = a
	}
	switch {
	case x.Type == y.Type && x.Type.UsesInts():
		pick(v.NewInts(x.Type, n, min(x.Min, y.Min), max(x.Max, y.Max)), where, x.Ints(), y.Ints())
	case x.Type == shard.String && y.Type == shard.String:
		pick(v.NewStrings(n), where, x.Strings(), y.Strings())
	case x.fitsFloats() && y.fitsFloats():
		pick(v.NewFloats(n), where, x.Floats(), y.Floats())
		v.Exact = v.exactRoom.blend(where, x.exact(), y.exact())
	default:
		return v.SetValues(pick(sized(&v.valueRoom, n), where, a.Values(), b.Values()), live)
	}
	v.Nils = v.nilRoom.blend(where, a.Nils, b.Nils)
	return v
}

func pick[T any](out []T, where *Mask, a, b []T) []T {
	var rest Mask
	if rest.Fill(len(out)); 2*where.Count() > len(out) {
		a, b, where = b, a, rest.Without(&rest, where)
	}
	copy(out, b)
	for i := range where.All() {
		out[i] = a[i]
	}
	return out
}
