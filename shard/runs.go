package shard

// The Runs layout keeps one slot, and the last row, of each run of equal slots:
//
//	rows   7 7 7 2 2 9
//	slots  7     2   9
//	marks  2     4   5

// Runs returns the last row and the code of each run of a coded column in the
// Runs layout. Runs take no notice of nils, which count as code 0.
func (c *Column) Runs() (lastRows []uint16, codes Lanes) { return c.marks, c.codes }

// countRuns counts the runs, but gives up soon after passing limit.
func countRuns[T number](slots []T, limit int) int {
	runs := min(len(slots), 1)
	for from := 1; from < len(slots) && runs <= limit; from += 1024 {
		previous := slots[from-1]
		for _, slot := range slots[from:min(from+1024, len(slots))] {
			if slot != previous {
				runs++
			}
			previous = slot
		}
	}
	return runs
}

// packRuns writes every row to the place of its run, so that short runs cost no mispredicted branch.
func packRuns[T number](c *Column, slots []T, runs int) []T {
	packed, marks := make([]T, runs), make([]uint16, runs)
	run, previous := 0, slots[0]
	packed[0] = previous
	for i, slot := range slots[1:] {
		if slot != previous {
			run++
		}
		packed[run], marks[run], previous = slot, uint16(i+1), slot
	}
	c.layout, c.marks = Runs, marks
	return packed
}

// expandRuns writes in strides that may overshoot a run, which the next run or
// the slack behind out absorbs. Short runs then cost no mispredicted branch.
func expandRuns[T number](marks []uint16, slots []T, from int, out []T) {
	n := len(out)
	out = out[:n+slack]
	for run, at := findMark(marks, from), 0; at < n; run++ {
		slot, end := slots[run], min(int(marks[run])+1-from, n)
		if end-at > 16*slack {
			fill(out[at:end], slot)
			at = end
		}
		for ; at < end; at += slack {
			p := (*[slack]T)(out[at:])
			p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7] = slot, slot, slot, slot, slot, slot, slot, slot
		}
		at = end
	}
}

func gatherRuns[T number](marks []uint16, slots []T, rows []uint16, out []T) {
	run, first := 0, uint16(0)
	for i, row := range rows {
		if row > marks[run] || row < first {
			run, first = seekMark(marks, run, row), row
		}
		out[i] = slots[run]
	}
}
