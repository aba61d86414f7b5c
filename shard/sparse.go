package shard

// The Sparse layout keeps a slot, and the row, of each value that is not nil:
//
//	rows   nil 7 nil nil 9
//	slots      7         9
//	marks      1         4

func packSparse[T number](c *Column, slots []T, present int) []T {
	packed, marks := make([]T, 0, present), make([]uint16, 0, present)
	for row, slot := range slots {
		if !c.nils.Has(row) {
			packed, marks = append(packed, slot), append(marks, uint16(row))
		}
	}
	c.layout, c.marks = Sparse, marks
	return packed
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
