package shard

import (
	"math/bits"
	"slices"
	"strings"
)

// sortRows sorts all the rows of a column by its values, stably, with nil last.
func sortRows(rows []uint16, c *Column, descending bool) {
	if c.nils != nil {
		var nils []uint16
		present := slices.DeleteFunc(rows, func(row uint16) bool {
			if c.nils.Has(int(row)) {
				nils = append(nils, row)
				return true
			}
			return false
		})
		copy(rows[len(present):], nils)
		rows = present
	}
	e := encoders.Get().(*encoder)
	defer e.release()
	keys := room(&e.filled, c.rows)
	switch {
	case len(rows) < 2:
		return
	case c.coding != Plain:
		codes := c.Codes(0, c.rows, &e.Scratch)
		for row := range keys {
			keys[row] = int64(codes.At(row))
		}
	case c.typ.UsesStrings():
		sortRowsByText(rows, c.Decode(0, c.rows, &e.Scratch).Strings, descending, keys, room(&e.ids, len(rows)))
		return
	default:
		v := c.Decode(0, c.rows, &e.Scratch)
		copy(keys, v.Ints)
		for row, f := range v.Floats {
			keys[row] = int64(sortKey(FloatCell(f), false) ^ signBit)
		}
	}
	for row := 0; descending && row < len(keys); row++ {
		keys[row] = ^keys[row]
	}
	radixSort(rows, keys, room(&e.ids, len(rows)))
}

// sortRowsByText sorts rows stably by texts[row]: by the first bytes in which any
// differ, as a number, and then each run of rows that share those.
func sortRowsByText(rows []uint16, texts []string, descending bool, keys []int64, spare []uint16) {
	const keyBytes, fewRows, maxRounds = 3, 24, 32
	var sortFrom func(rows []uint16, shared, round int)
	sortFrom = func(rows []uint16, shared, round int) {
		if len(rows) <= fewRows || round == maxRounds {
			slices.SortStableFunc(rows, func(a, b uint16) int {
				if descending {
					a, b = b, a
				}
				return strings.Compare(texts[a][shared:], texts[b][shared:])
			})
			return
		}
		prefix := texts[rows[0]][shared:]
		for _, row := range rows[1:] {
			if text := texts[row][shared:]; !strings.HasPrefix(text, prefix) {
				prefix = commonPrefix(prefix, text)
			}
		}
		shared += len(prefix)
		for _, row := range rows {
			// The length tells a text that has ended from one that goes on with zeros.
			text := texts[row][shared:min(shared+keyBytes, len(texts[row]))]
			key := int64(len(text))
			for i := range len(text) {
				key |= int64(text[i]) << (2 + 8*(keyBytes-1-i))
			}
			if keys[row] = key; descending {
				keys[row] = ^key
			}
		}
		radixSort(rows, keys, spare[:len(rows)])
		for from, to := 0, 1; from < len(rows); from, to = to, to+1 {
			for to < len(rows) && keys[rows[to]] == keys[rows[from]] {
				to++
			}
			if to-from > 1 && len(texts[rows[from]]) >= shared+keyBytes {
				sortFrom(rows[from:to], shared+keyBytes, round+1)
			}
		}
	}
	sortFrom(rows, 0, 0)
}

func commonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// radixSort sorts one or more rows stably by keys[row].
func radixSort[P uint16 | int](rows []P, keys []int64, spare []P) {
	const digit = 9
	low, high := keys[rows[0]], keys[rows[0]]
	for _, row := range rows {
		low, high = min(low, keys[row]), max(high, keys[row])
	}
	from, to := rows, spare
	for shift := 0; shift < bits.Len64(uint64(high-low)); shift += digit {
		var starts [1 << digit]int
		for _, row := range rows {
			starts[uint64(keys[row]-low)>>(shift&63)%(1<<digit)]++
		}
		var sum int
		for i, count := range &starts {
			starts[i], sum = sum, sum+count
		}
		for _, row := range from {
			start := &starts[uint64(keys[row]-low)>>(shift&63)%(1<<digit)]
			to[*start] = row
			*start++
		}
		from, to = to, from
	}
	copy(rows, from)
}

// lastOfEach returns, in order, the last place of each distinct key, by ascending key.
// Both order and spare are as long as keys.
func lastOfEach[P uint16 | int](keys []int64, order, spare []P) []P {
	for place := range order {
		order[place] = P(place)
	}
	if !slices.IsSorted(keys) {
		radixSort(order, keys, spare)
	}
	last := order[:0]
	for i, place := range order {
		if i == len(order)-1 || keys[order[i+1]] != keys[place] {
			last = append(last, place)
		}
	}
	return last
}
