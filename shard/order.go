package shard

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"weak"
)

// fenceStride is the number of rows from one fence of an order to the next.
const fenceStride = 32

// An order is one shard's share of an index: its rows, sorted by the values that
// some sources hold. Nil comes last and ties keep row order. It is kept with the
// first source, so it serves every version of the shard until that is replaced.
type order struct {
	columns    []int
	descending bool // applies to the last column
	// others tells which sources the later columns had. They may have been replaced
	// since, and keep orders of their own, so holding them would chain old versions.
	others []weak.Pointer[Source]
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

const signBit = 1 << 63

// sortKey maps a cell to a number that never falls as the cell moves back in
// the given order. Only strings, and nil and an extreme integer, share numbers.
func sortKey(c Cell, descending bool) uint64 {
	key := uint64(c.Int) ^ signBit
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
		key = math.Float64bits(c.Float) | signBit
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
	o := &order{columns: columns, descending: descending, size: size}
	for _, source := range sources[1:] {
		o.others = append(o.others, weak.Make(source))
	}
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

// locate returns -1 if the row at a place comes before those that the probe
// finds, 0 if it is one of them, and 1 if it comes after.
func (x *indexedShard) locate(place int, p probe) int {
	o := x.order
	row := o.row(place)
	for i := range p {
		value := x.parts[i].source.get(row)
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
func (x *indexedShard) find(p probe) (from, to int) {
	o := x.order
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
	from += sort.Search(to-from, func(i int) bool { return x.locate(from+i, p) >= 0 })
	return from, from + gallop(to-from, func(i int) bool { return x.locate(from+i, p) > 0 })
}
