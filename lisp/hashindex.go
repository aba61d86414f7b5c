package lisp

import "math/bits"

// A hashIndex finds the place of a key among the items of a HashTable.
//
// Small integers index an array. Every other key goes by its hash, and where two
// keys share a hash the later one takes the next free number. Deleting an entry
// leaves the index alone: its slot now leads to a vacancy, and can be reused.
type hashIndex struct {
	direct []uint32 // for the key i: its place + 1, or 0
	hashed slotMap
	strays bool // hashed holds integers that a longer direct would cover
}

// directSpread is how much greater than the number of entries a key may be and
// still make the array grow.
const directSpread = 8

func newHashIndex(h *HashTable) *hashIndex {
	x := new(hashIndex)
	others, largest := h.count, -1
	for i := 0; i < len(h.items); i += 2 {
		if n, ok := h.smallInt(h.items[i]); ok && n < h.directLimit() {
			others, largest = others-1, max(largest, int(n))
		}
	}
	x.direct = make([]uint32, largest+1)
	x.hashed = newSlotMap(others + others/2)
	for i := 0; i < len(h.items); i += 2 {
		key := h.items[i]
		if key == vacant {
			continue
		}
		var free slot
		if n, ok := h.smallInt(key); !ok || n >= uint64(len(x.direct)) {
			free = h.firstSlot(key, nil)
			for x.hashed.get(free) >= 0 {
				free++
			}
		}
		x.add(h, i, free)
	}
	return x
}

// smallInt returns the integer that key is the same as, if that could index an array.
func (h *HashTable) smallInt(key Value) (uint64, bool) {
	if key.IsFloat() && !h.strict {
		i, ok := floatAsInt(key.Float())
		return uint64(i), ok && uint64(i) < 1<<31
	}
	return key.bits, key.IsInt() && key.bits < 1<<31
}

func (h *HashTable) directLimit() uint64 { return uint64(directSpread*h.count + 256) }

func (h *HashTable) firstSlot(key Value, t *Thread) slot {
	switch {
	case key.IsInt(), key.IsSymbol():
		return slot(hashWords(key))
	case h.strict:
		return slot(HashIdentity(key))
	}
	return slot((&hasher{thread: t}).whole(key))
}

// find returns the place of key in items, or -1 and the slot that it would take.
func (h *HashTable) find(key Value, p probe) (place int, free slot) {
	x := h.index.Load()
	if x == nil {
		if len(h.items) <= unindexedItems {
			return h.search(key, p), 0
		}
		x = h.buildIndex()
	}
	var s slot
	switch {
	case key.IsInt() && key.bits < uint64(len(x.direct)):
		return x.directPlace(h, key.bits), 0
	case key.IsInt():
		s = slot(hashWords(key))
	case key.IsString() && !h.strict && key.length() < bulkBytes:
		s = slot(hashText(key.Str()))
	default:
		if n, small := h.smallInt(key); small && n < uint64(len(x.direct)) {
			return x.directPlace(h, n), 0
		}
		s = h.firstSlot(key, p.thread)
	}
	for reusable := false; ; s++ {
		if e := x.hashed.entry(s); e != nil {
			place = int(e.end) - 1
		} else {
			place = x.hashed.get(s)
		}
		if !reusable {
			free = s
		}
		if place < 0 {
			return h.findField(key), free
		}
		switch stored := h.items[place]; {
		case stored == key:
			return place, 0
		case stored == vacant:
			reusable = true
		case h.same(key, stored, p):
			return place, 0
		}
	}
}

func (x *hashIndex) directPlace(h *HashTable, n uint64) int {
	if place := int(x.direct[n]) - 1; place >= 0 && h.items[place] != vacant {
		return place
	}
	return -1
}

// add enters the key at place, for which find has returned the slot free.
func (x *hashIndex) add(h *HashTable, place int, free slot) {
	if n, ok := h.smallInt(h.items[place]); ok {
		if n >= uint64(len(x.direct)) && n < h.directLimit() {
			x.growDirect(h, 1<<bits.Len64(n))
		}
		if n < uint64(len(x.direct)) {
			x.direct[n] = uint32(place + 1)
			return
		}
		x.strays = true
	}
	x.hashed.put(free, place)
}

func (x *hashIndex) growDirect(h *HashTable, size int) {
	direct := make([]uint32, size)
	copy(direct, x.direct)
	x.direct = direct
	for i := 0; x.strays && i < len(h.items); i += 2 {
		if n, ok := h.smallInt(h.items[i]); ok && n < uint64(size) {
			direct[n] = uint32(i + 1)
		}
	}
}

func (x *hashIndex) size() int { return 4*len(x.direct) + x.hashed.size() }
