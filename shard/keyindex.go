package shard

import (
	"hash/maphash"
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

	seed maphash.Seed
	// An entry is a tag from the key's hash above the row's ordinal plus one.
	// Zero is a free place. Collisions go to the next place.
	entries []atomic.Uint64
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

func (x *keyIndex) hash(key []Cell) uint64 { return hashKey(x.seed, key) }

func hashKey(seed maphash.Seed, key []Cell) (hash uint64) {
	for i := range key {
		hash = hashCell(seed, &key[i], hash)
	}
	return hash
}

// hashCell mixes c into a hash. Cells that compare as equal hash alike.
func hashCell(seed maphash.Seed, c *Cell, hash uint64) uint64 {
	if c.Type.UsesStrings() {
		return maphash.String(seed, c.Str) + 31*hash
	}
	return maphash.Comparable(seed, sortKey(*c, false)^hash)
}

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
	x.seed, x.used = maphash.MakeSeed(), 0
	x.entries = make([]atomic.Uint64, 1<<bits.Len(uint((t.live+extra)*3/2+16)))
	x.displaced.Store(new([]uint64))
	key, hashes := make([]Cell, len(t.def.key)), make([]uint64, 0, min(t.live, MaxRows))
	for _, s := range t.Shards() {
		if err := s.ready(t.def.key); err != nil {
			return err
		}
		// Hashing first lets the cache misses of the second loop overlap.
		rows := s.liveRows()
		hashes = hashes[:0]
		for _, row := range rows {
			hashes = append(hashes, x.hash(s.cells(t.def.key, int(row), key[:0])))
		}
		for i, row := range rows {
			x.put(hashes[i], s.Ordinal(int(row)))
		}
	}
	x.built.Store(true)
	return nil
}

func (x *keyIndex) hasRoom(extra int) bool { return (x.used+extra)*5 <= len(x.entries)*4 }

// put adds an entry at the first free place.
func (x *keyIndex) put(hash uint64, ordinal int64) {
	mask := uint64(len(x.entries) - 1)
	place := hash & mask
	for x.entries[place].Load() != 0 {
		place = (place + 1) & mask
	}
	x.entries[place].Store(entryOf(hash, ordinal))
	x.used++
}

// add enters a row of t under its key, and reports whether another row has that
// key too. It overwrites an entry that has gone stale, so that a key that comes
// and goes does not leave an ever longer chain.
func (x *keyIndex) add(t *Table, key []Cell, ordinal int64) (repeated bool, err error) {
	hash, mask := x.hash(key), uint64(len(x.entries)-1)
	wanted, present := entryOf(hash, ordinal), false
	var stale *atomic.Uint64
	var few [4]Cell
	for place := hash & mask; ; place = (place + 1) & mask {
		entry := x.entries[place].Load()
		if entry == 0 {
			break
		}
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
		if !ok || !sameTag(x.hash(s.cells(t.def.key, row, few[:0])), hash) {
			stale = &x.entries[place]
		}
	}
	switch {
	case present:
	case stale == nil:
		x.put(hash, ordinal)
	default:
		displaced := append(*x.displaced.Load(), stale.Load())
		x.displaced.Store(&displaced)
		stale.Store(wanted)
		x.used, t.displaced = x.used+1, len(displaced)
	}
	return repeated, nil
}

// find appends the rows of t that have the key. There are several only in the
// middle of a statement.
func (x *keyIndex) find(t *Table, key []Cell, found []Position) ([]Position, error) {
	hash, mask, start := x.hash(key), uint64(len(x.entries)-1), len(found)
	var err error
	for place := hash & mask; err == nil; place = (place + 1) & mask {
		entry := x.entries[place].Load()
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
