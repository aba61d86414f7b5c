package shard

import "slices"

// A number is what a slot holds, in every layout.
type number interface{ Lane | int64 | float64 }

// arrange picks the layout for one slot a row, each width bytes wide, and
// returns a copy of the slots that the layout keeps. Kernels are fastest on
// dense lanes, so another layout has to save a good deal.
func arrange[T number](c *Column, slots []T, width int) []T {
	n := len(slots)
	// The most slots, each with its two-byte mark, that still save 1.4 bytes a row.
	limit := max(n/32, n*(10*width-14)/(10*(width+2)), 1)
	runs := countRuns(slots, limit)
	present := n - c.nils.Count()
	switch {
	case runs == 1:
		c.layout = Constant
		return []T{slots[0]}
	case present > 0 && present <= limit && present < runs:
		return packSparse(c, slots)
	case runs > 1 && runs <= limit:
		return packRuns(c, slots, runs)
	}
	return slices.Clone(slots)
}

// expandNumbers returns the slot of each of rows from to to-1.
func expandNumbers[T number](c *Column, slots []T, from, to int, buf *[]T) []T {
	if c.layout == Dense {
		return slots[from:to:to]
	}
	out := room(buf, to-from)
	switch c.layout {
	case Constant:
		fill(out, slots[0])
	case Sequence:
		expandSequence(slots, from, out)
	case Runs:
		expandRuns(c.marks, slots, from, out)
	default:
		expandSparse(c.marks, slots, from, out)
	}
	return out
}

// gatherNumbers fills out with the slot of each of the rows.
func gatherNumbers[T number](c *Column, slots []T, rows []uint16, out []T) []T {
	switch c.layout {
	case Dense:
		lookUp(slots, rows, out)
	case Constant:
		fill(out, slots[0])
	case Sequence:
		gatherSequence(slots, rows, out)
	case Runs:
		gatherRuns(c.marks, slots, rows, out)
	case Sparse:
		gatherSparse(c.marks, slots, rows, out)
	}
	return out
}

// lookUp sets out[i] to table[places[i]].
func lookUp[T any, L Lane | int](table []T, places []L, out []T) []T {
	out = out[:len(places)]
	for i, place := range places {
		out[i] = table[place]
	}
	return out
}

func fill[T any](out []T, value T) {
	if len(out) == 0 {
		return
	}
	out[0] = value
	for done := 1; done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// findMark returns the place of the first mark that is at least row.
func findMark(marks []uint16, row int) int {
	low, high := 0, len(marks)
	for low < high {
		if mid := int(uint(low+high) / 2); int(marks[mid]) < row {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// seekMark is findMark for a row that is likely at or soon after place.
func seekMark(marks []uint16, place int, row uint16) int {
	if place > 0 && marks[place-1] >= row {
		return findMark(marks[:place], int(row))
	}
	for stride := 8; place < len(marks); stride *= 4 {
		end := min(place+stride, len(marks))
		if marks[end-1] >= row {
			if stride > 8 {
				return place + findMark(marks[place:end], int(row))
			}
			for marks[place] < row {
				place++
			}
			break
		}
		place = end
	}
	return place
}
