package shard

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// fenceStride is the number of rows from one fence of an order to the next.
const fenceStride = 32

// An order is one shard's share of an index: its rows, sorted by the values that
// some sources hold. Nil comes last and ties keep row order. It is kept with the
// first source, so it serves every version of the shard until that is replaced.
type order struct {
	columns    []int
	descending bool // applies to the last column
	sources    []*Source
	// size is the number of rows. Those of a tail may go on beyond it.
	size int
	// rows is nil if they are in order as they stand.
	rows []uint16
	// fences samples the first column's sort keys, so that a search reads
	// little of the column itself.
	fences  []uint64
	present presence // of the first column
}

func (o *order) row(place int) int {
	if o.rows == nil {
		return place
	}
	return int(o.rows[place])
}

func (o *order) descends(i int) bool { return o.descending && i == len(o.columns)-1 }

// sortKey maps a cell to a number that never falls as the cell moves back in
// the given order. Only strings, and nil and an extreme integer, share numbers.
func sortKey(c Cell, descending bool) uint64 {
	const sign = 1 << 63
	key := uint64(c.Int) ^ sign
	switch {
	case c.IsNil():
		return math.MaxUint64
	case c.Type.UsesStrings():
		var prefix [8]byte
		copy(prefix[:], c.Str)
		key = binary.BigEndian.Uint64(prefix[:])
	case c.IsNaN():
		key = math.MaxUint64 - 1
	case c.Float > 0:
		key = math.Float64bits(c.Float) | sign
	case c.Float < 0:
		key = ^math.Float64bits(c.Float)
	}
	if descending {
		return ^key
	}
	return key
}

// newOrder sorts the first size rows of the sources, which are ready.
func newOrder(columns []int, descending bool, sources []*Source, size int) *order {
	o := &order{columns: columns, descending: descending, sources: sources, size: size}
	if len(sources) > 1 || descending || !sources[0].stats(size).Sorted {
		o.rows = cloneExact(everyRow()[:size])
		for i, source := range slices.Backward(sources) {
			sortRows(o.rows, source.view(size), o.descends(i))
		}
	}
	o.present = newPresence(sources[0].view(size))
	o.fences = make([]uint64, (size+fenceStride-1)/fenceStride)
	for i := range o.fences {
		o.fences[i] = sortKey(sources[0].get(o.row(i*fenceStride)), o.descends(0))
	}
	return o
}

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
		sortRowsByText(rows, c.Decode(0, c.rows, new(Scratch)).Strings, descending)
		return
	default:
		v := c.Decode(0, c.rows, &e.Scratch)
		copy(keys, v.Ints)
		for row, f := range v.Floats {
			keys[row] = int64(sortKey(FloatCell(f), false) ^ 1<<63)
		}
	}
	for row := 0; descending && row < len(keys); row++ {
		keys[row] = ^keys[row]
	}
	radixSort(rows, keys, room(&e.ids, len(rows)))
}

func sortRowsByText(rows []uint16, texts []string, descending bool) {
	type item struct {
		text       string
		place, row uint16
	}
	items := make([]item, len(rows))
	for place, row := range rows {
		items[place] = item{texts[row], uint16(place), row}
	}
	slices.SortFunc(items, func(a, b item) int {
		if descending {
			a.text, b.text = b.text, a.text
		}
		return cmp.Or(strings.Compare(a.text, b.text), int(a.place)-int(b.place))
	})
	for place := range items {
		rows[place] = items[place].row
	}
}

// radixSort sorts rows stably by keys[row].
func radixSort(rows []uint16, keys []int64, spare []uint16) {
	const digit = 9
	low, high := intBounds(keys)
	from, to := rows, spare
	for shift := 0; shift < bits.Len64(uint64(high-low)); shift += digit {
		var starts [1 << digit]int32
		for _, row := range rows {
			starts[uint64(keys[row]-low)>>(shift&63)%(1<<digit)]++
		}
		var sum int32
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

// locate returns -1 if the row at a place comes before those that the probe
// finds, 0 if it is one of them, and 1 if it comes after.
func (o *order) locate(place int, p probe) int {
	row := o.row(place)
	for i := range p {
		value := o.sources[i].get(row)
		side := p[i].locate(value)
		if o.descends(i) && !value.IsNil() && !p[i].isNil {
			side = -side
		}
		if side != 0 {
			return side
		}
	}
	return 0
}

// find returns the places of the rows that the probe finds.
func (o *order) find(p probe) (from, to int) {
	if len(p) == 0 {
		return 0, o.size
	}
	first, last := p[0].low, p[0].high
	if !p[0].isNil && p[0].isPoint() && !o.present.mayHave(first) {
		return 0, 0
	}
	if o.descends(0) {
		first, last = last, first
	}
	from, to = 0, o.size
	if !first.IsNil() {
		fence, _ := slices.BinarySearch(o.fences, sortKey(first, o.descends(0)))
		from = max(fence-1, 0) * fenceStride
	}
	if !last.IsNil() {
		key, start := sortKey(last, o.descends(0)), from/fenceStride
		fence := start + gallop(len(o.fences)-start, func(i int) bool { return o.fences[start+i] > key })
		to = min(fence*fenceStride, o.size)
	}
	from += sort.Search(to-from, func(i int) bool { return o.locate(from+i, p) >= 0 })
	return from, from + gallop(to-from, func(i int) bool { return o.locate(from+i, p) > 0 })
}
