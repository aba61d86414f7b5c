package builtins

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

func summarize(t *lisp.Thread, source lisp.Value) lisp.Value {
	table := SessionOf(t).Source(t, source)
	result := newDraft("column", "type", "count", "nils", "distinct", "min", "max", "mean")
	for column, def := range table.Columns() {
		s := summaryOf(t, table, column)
		mean := lisp.Nil
		if s.count > 0 && (def.Type == shard.Int || def.Type == shard.Float || def.Type == shard.Bool) {
			mean = lisp.Float(s.sum / float64(s.count))
		}
		if def.Type == shard.Any { // its values have no order
			s.least, s.greatest = shard.Cell{}, shard.Cell{}
		}
		result.add(lisp.String(def.Name), lisp.String(def.Type.String()), count(s.count), count(table.Len()-s.count),
			count(s.distinct), cell.Value(t, s.least), cell.Value(t, s.greatest), mean)
	}
	return TableValue(t, result.table(t))
}

// A summary describes the values of a column that are not nil.
type summary struct {
	count, distinct int
	least, greatest shard.Cell
	sum             float64
}

func summaryOf(t *lisp.Thread, table *shard.Table, column int) summary {
	var s summary
	seen := newValueSet(t, table, column)
	defer func() { t.Release(seen.held) }()
	eachValue(t, table, column, table.Len(), func(values *shard.Vector) {
		sum := 0.0 // summing by batch keeps rounding errors small
		for row := range values.Len() {
			if values.Nils.Has(row) {
				continue
			}
			s.count++
			if values.Type == shard.Float {
				sum += values.Floats[row]
			} else if values.Type.UsesInts() {
				sum += float64(values.Ints[row])
			}
			if seen.add(values, row) {
				s.addDistinct(values.Get(row))
			}
		}
		s.sum += sum
		seen.charge(t)
	})
	return s
}

func (s *summary) addDistinct(c shard.Cell) {
	if s.distinct == 0 || c.Compare(s.least) < 0 {
		s.least = c
	}
	if s.distinct == 0 || c.Compare(s.greatest) > 0 {
		s.greatest = c
	}
	s.distinct++
}

// A valueSet remembers the values of one column.
type valueSet struct {
	// Integers in a narrow range, such as identifiers, take a bit each.
	bits shard.Bitmap
	base int64

	numbers map[uint64]struct{}
	strings map[string]struct{}
	held    int
}

func newValueSet(t *lisp.Thread, table *shard.Table, column int) *valueSet {
	set := &valueSet{numbers: map[uint64]struct{}{}, strings: map[string]struct{}{}}
	if !table.Columns()[column].Type.UsesInts() {
		return set
	}
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, s := range table.Shards() {
		if bounds := s.Bounds(column); !bounds.Min.IsNil() {
			low, high = min(low, bounds.Min.Int), max(high, bounds.Max.Int)
		}
	}
	if words := uint64(high-low)/64 + 1; low <= high && words <= uint64(table.Len()) {
		t.Hold(8 * int(words))
		set.bits, set.base, set.held = make(shard.Bitmap, words), low, 8*int(words)
	}
	return set
}

// add reports whether a value is new. All NaNs are one value, and so are 0.0 and -0.0.
func (set *valueSet) add(values *shard.Vector, row int) bool {
	switch {
	case set.bits != nil:
		place := int(values.Ints[row] - set.base)
		isNew := !set.bits.Has(place)
		set.bits.Set(place)
		return isNew
	case values.Type.UsesStrings():
		return addKey(set.strings, values.Strings[row])
	case values.Type != shard.Float:
		return addKey(set.numbers, uint64(values.Ints[row]))
	case math.IsNaN(values.Floats[row]):
		return addKey(set.numbers, math.Float64bits(math.NaN()))
	}
	return addKey(set.numbers, math.Float64bits(values.Floats[row]+0))
}

func addKey[K comparable](set map[K]struct{}, key K) bool {
	before := len(set)
	set[key] = struct{}{}
	return len(set) > before
}

// charge counts the growth of the set against the memory limit.
func (set *valueSet) charge(t *lisp.Thread) {
	const entryBytes = 40
	more := 8*len(set.bits) + entryBytes*(len(set.numbers)+len(set.strings)) - set.held
	t.Hold(more)
	set.held += more
}
