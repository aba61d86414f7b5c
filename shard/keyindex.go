package shard

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// A keyIndex finds rows by key. Versions of a table share one, to which the
// writer adds while readers look, so it holds more than any one version needs:
// each hit is checked against the row itself. It is built at its first use,
// and until then only versions with the same keys share it.
type keyIndex struct {
	building sync.Mutex
	built    atomic.Bool

	// An entry is a tag from the key's hash above the row's ordinal plus one.
	// Zero is a free place. Collisions go to the next place. Once the index is
	// built, entries are read and written atomically.
	entries []uint64
	used    int // only the writer looks at it

	// displaced lists the entries of vanished keys that were overwritten, for the
	// older versions that still have those keys.
	displaced atomic.Pointer[[]uint64]
}

const (
	ordinalBits = 44
	ordinalMask = 1<<ordinalBits - 1
)

func entryOf(hash uint64, ordinal int64) uint64 { return hash&^ordinalMask | uint64(ordinal+1) }
func ordinalOf(entry uint64) int64              { return int64(entry&ordinalMask) - 1 }
func sameTag(a, b uint64) bool                  { return (a^b)>>ordinalBits == 0 }

// entry returns what is at a place, which wraps around.
func (x *keyIndex) entry(place uint64) uint64 { return atomic.LoadUint64(x.at(place)) }

func (x *keyIndex) at(place uint64) *uint64 { return &x.entries[place&uint64(len(x.entries)-1)] }

// ready builds the index from t, unless it is built, with room for extra more keys.
func (x *keyIndex) ready(t *Table, extra int) error {
	if x.built.Load() {
		return nil
	}
	x.building.Lock()
	defer x.building.Unlock()
	if x.built.Load() {
		return nil
	}
	x.entries, x.used = make([]uint64, 1<<bits.Len(uint((t.live+extra)*3/2+16))), t.live
	x.displaced.Store(new([]uint64))
	keys, scratch := make([]*Vector, len(t.def.key)), make([]Scratch, len(t.def.key))
	var hashes keyHasher
	for s, rows := range t.Batches(maxTailRows) {
		for i, column := range t.def.key {
			v, err := s.Gather(column, rows, &scratch[i])
			if err != nil {
				return err
			}
			keys[i] = &v
		}
		for i, row := range rows {
			hash := hashes.at(keys, i, x)
			place := hash
			for *x.at(place) != 0 {
				place++
			}
			*x.at(place) = entryOf(hash, s.Ordinal(int(row)))
		}
	}
	x.built.Store(true)
	return nil
}

func (x *keyIndex) hasRoom(extra int) bool { return (x.used+extra)*5 <= len(x.entries)*4 }

// add enters a row of t under its key, and reports whether another row has that
// key too. It overwrites an entry that has gone stale, so that a key that comes
// and goes does not leave an ever longer chain.
func (x *keyIndex) add(t *Table, key []Cell, hash uint64, ordinal int64) (repeated bool, err error) {
	wanted, present := entryOf(hash, ordinal), false
	var stale *uint64
	var few [4]Cell
	place := hash
	for ; x.entry(place) != 0; place++ {
		entry := x.entry(place)
		if present = present || entry == wanted; entry == wanted || !sameTag(entry, hash) {
			continue
		}
		s, row, ok := t.Locate(ordinalOf(entry))
		if ok {
			if err := s.ready(t.def.key); err != nil {
				return false, err
			}
			repeated = repeated || s.compareKey(t.def.key, row, key) == 0
		}
		if !ok || !sameTag(hashKey(s.cells(t.def.key, row, few[:0])), hash) {
			stale = x.at(place)
		}
	}
	switch {
	case present:
	case stale == nil:
		atomic.StoreUint64(x.at(place), wanted)
		x.used++
	default:
		displaced := append(*x.displaced.Load(), *stale)
		x.displaced.Store(&displaced)
		atomic.StoreUint64(stale, wanted)
		x.used, t.displaced = x.used+1, len(displaced)
	}
	return repeated, nil
}

// find appends the rows of t that have the key. There are several only in the
// middle of a statement.
func (x *keyIndex) find(t *Table, key []Cell, hash uint64, found []Position) ([]Position, error) {
	start := len(found)
	var err error
	for place := hash; err == nil; place++ {
		entry := x.entry(place)
		if entry == 0 {
			break
		}
		if sameTag(entry, hash) {
			found, err = t.appendIfKey(found, start, ordinalOf(entry), key)
		}
	}
	for _, entry := range (*x.displaced.Load())[t.displaced:] {
		if err == nil && sameTag(entry, hash) {
			found, err = t.appendIfKey(found, start, ordinalOf(entry), key)
		}
	}
	return found, err
}
