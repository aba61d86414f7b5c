package shard

import "slices"

// The Sparse layout keeps a slot, and the row, of each value that is not nil:
//
//	rows   nil 7 nil nil 9
//	slots      7         9
//	marks      1         4

func packSparse[T number](c *Column, slots []T) []T {
	c.layout, c.marks = Sparse, slices.Clone(c.nils.Others(len(slots)))
	return lookUp(slots, c.marks, make([]T, len(c.marks)))
}

// encodeSparse encodes numbers that are nearly all nil, with no pass over the
// nils. It returns nil if the few others suggest another layout.
func encodeSparse(v *Vector, nils Bitmap) *Column {
	marks, present := slices.Clone(nils.Others(v.Len())), Vector{Type: v.Type}
	if v.Type == Float {
		present.Floats = lookUp(v.Floats, marks, make([]float64, len(marks)))
	} else {
		present.Ints = lookUp(v.Ints, marks, make([]int64, len(marks)))
	}
	c := Encode(present)
	if c.layout != Dense {
		return nil
	}
	c.rows, c.nils, c.layout, c.marks = v.Len(), nils, Sparse, marks
	c.stats.Nils, c.stats.Sorted = c.rows-len(marks), false
	return c
}

func expandSparse[T number](marks []uint16, slots []T, from int, out []T) {
	clear(out)
	for i := findMark(marks, from); i < len(marks) && int(marks[i]) < from+len(out); i++ {
		out[int(marks[i])-from] = slots[i]
	}
}

func gatherSparse[T number](marks []uint16, slots []T, rows []uint16, out []T) {
	clear(out)
	place := 0
	for i, row := range rows {
		if place = seekMark(marks, place, row); place < len(marks) && marks[place] == row {
			out[i] = slots[place]
		}
	}
}
