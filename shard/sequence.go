package shard

// The Sequence layout keeps the first two slots of integers that advance by a
// fixed step and have no nils:
//
//	rows   10 13 16 19
//	slots  10 13

// isSequence reports whether the values differ, and by a fixed step that never
// wraps around.
func isSequence(values []int64) bool {
	if len(values) < 3 || values[0] == values[1] {
		return false
	}
	step, ascending := values[1]-values[0], values[1] > values[0]
	for i, v := range values[1:] {
		if v-values[i] != step || (v > values[i]) != ascending {
			return false
		}
	}
	return true
}

// sequence returns the first slot and the step.
func (c *Column) sequence() (start, step int64) {
	if c.coding == Plain {
		return c.values.Ints[0], c.values.Ints[1] - c.values.Ints[0]
	}
	start = int64(c.codes.At(0))
	return start, int64(c.codes.At(1)) - start
}

// A falling step wraps around in an unsigned lane, which gives the right codes.
func expandSequence[T number](slots []T, from int, out []T) {
	step := slots[1] - slots[0]
	slot := slots[0] + step*T(from)
	for i := range out {
		out[i] = slot
		slot += step
	}
}

func gatherSequence[T number](slots []T, rows []uint16, out []T) {
	start, step := slots[0], slots[1]-slots[0]
	for i, row := range rows {
		out[i] = start + step*T(row)
	}
}
