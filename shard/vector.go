package shard

import "slices"

// A Vector is a growable list of values of one type, held in the one slice
// that its Type uses. It is the form in which values enter and leave columns.
type Vector struct {
	Type    Type
	Ints    []int64
	Floats  []float64
	Strings []string
	// Nils marks the missing values, whose places hold zero. It is nil if there
	// are none, and may be shorter than the vector.
	Nils Bitmap
}

// Len returns the number of values.
func (v *Vector) Len() int { return len(v.Ints) + len(v.Floats) + len(v.Strings) }

// Get returns value i.
func (v *Vector) Get(i int) Cell {
	switch {
	case v.Nils.Has(i):
		return Cell{}
	case v.Type == Float:
		return Cell{Type: Float, Float: v.Floats[i]}
	case v.Type.UsesStrings():
		return Cell{Type: v.Type, Str: v.Strings[i]}
	}
	return Cell{Type: v.Type, Int: v.Ints[i]}
}

// Set replaces value i by c, which is nil or of the vector's type.
func (v *Vector) Set(i int, c Cell) {
	if c.IsNil() {
		v.Nils.Set(i)
	} else {
		v.Nils.Clear(i)
	}
	switch {
	case v.Type == Float:
		v.Floats[i] = c.Float
	case v.Type.UsesStrings():
		v.Strings[i] = c.Str
	default:
		v.Ints[i] = c.Int
	}
}

// Append adds c, which is nil or of the vector's type.
func (v *Vector) Append(c Cell) {
	if c.IsNil() {
		v.Nils.Set(v.Len())
	}
	switch {
	case v.Type == Float:
		v.Floats = append(v.Floats, c.Float)
	case v.Type.UsesStrings():
		v.Strings = append(v.Strings, c.Str)
	default:
		v.Ints = append(v.Ints, c.Int)
	}
}

// AppendNil adds a missing value.
func (v *Vector) AppendNil() { v.Append(Cell{}) }

// AppendRange adds values from to to-1 of src, which has the same type.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	if src.Nils != nil {
		v.Nils.setRange(v.Len(), src.Nils, from, to)
	}
	switch {
	case v.Type == Float:
		v.Floats = append(v.Floats, src.Floats[from:to]...)
	case v.Type.UsesStrings():
		v.Strings = append(v.Strings, src.Strings[from:to]...)
	default:
		v.Ints = append(v.Ints, src.Ints[from:to]...)
	}
}

// AppendAt adds the values that src, which has the same type, has at the given
// places. The places of its nils need not hold zero.
func (v *Vector) AppendAt(src *Vector, places []uint16) { appendAt(v, src, places) }

func appendAt[P uint16 | int](v, src *Vector, places []P) {
	start := v.Len()
	switch {
	case v.Type == Float:
		v.Floats = appendPicked(v.Floats, src.Floats, places)
	case v.Type.UsesStrings():
		v.Strings = appendPicked(v.Strings, src.Strings, places)
	default:
		v.Ints = appendPicked(v.Ints, src.Ints, places)
	}
	for i := 0; src.Nils != nil && i < len(places); i++ {
		if src.Nils.Has(int(places[i])) {
			v.Set(start+i, Cell{})
		}
	}
}

func appendPicked[T any, P uint16 | int](out, values []T, places []P) []T {
	out = slices.Grow(out, len(places))
	lookUp(values, places, out[len(out):cap(out)])
	return out[:len(out)+len(places)]
}

// Grow makes room for n more values.
func (v *Vector) Grow(n int) {
	switch {
	case v.Type == Float:
		v.Floats = slices.Grow(v.Floats, n)
	case v.Type.UsesStrings():
		v.Strings = slices.Grow(v.Strings, n)
	default:
		v.Ints = slices.Grow(v.Ints, n)
	}
}

// Truncate drops all but the first n values.
func (v *Vector) Truncate(n int) {
	v.Ints, v.Floats, v.Strings = v.Ints[:min(n, len(v.Ints))], v.Floats[:min(n, len(v.Floats))], v.Strings[:min(n, len(v.Strings))]
	v.Nils = v.Nils.fitted(n)
}

// Reset empties the vector and keeps its room.
func (v *Vector) Reset() {
	v.Ints, v.Floats, v.Strings, v.Nils = v.Ints[:0], v.Floats[:0], v.Strings[:0], nil
}

// Bytes returns about how much memory the values take.
func (v *Vector) Bytes() int {
	n := 8*(len(v.Ints)+len(v.Floats)+len(v.Nils)) + 16*len(v.Strings)
	for _, s := range v.Strings {
		n += len(s)
	}
	return n
}

// Clone returns a copy that shares only the bytes of strings.
func (v *Vector) Clone() Vector {
	return Vector{v.Type, slices.Clone(v.Ints), slices.Clone(v.Floats), slices.Clone(v.Strings), v.Nils.fitted(v.Len())}
}

// slice returns values from to to-1, sharing their memory.
func (v *Vector) slice(from, to int) Vector {
	out := Vector{Type: v.Type}
	switch {
	case v.Type == Float:
		out.Floats = v.Floats[from:to:to]
	case v.Type.UsesStrings():
		out.Strings = v.Strings[from:to:to]
	default:
		out.Ints = v.Ints[from:to:to]
	}
	out.Nils.setRange(0, v.Nils, from, to)
	return out
}

// pick returns the values at the given places.
func (v *Vector) pick(places []int) Vector {
	out := Vector{Type: v.Type}
	appendAt(&out, v, places)
	return out
}

// resize makes an empty vector hold n zeros.
func (v *Vector) resize(n int) {
	v.Grow(n)
	*v = v.slice(0, n)
}

// firstNil returns the place of the first missing value, or -1.
func (v *Vector) firstNil() int {
	for i := range v.Nils.All() {
		if i < v.Len() {
			return i
		}
		break
	}
	return -1
}
