package lisp

// A script that changes an entry has most often just looked it up. So a thread
// remembers the place of its latest find, and tries that before it hashes again.

// Get is h.Get, and counts its steps.
func (t *Thread) Get(h *HashTable, key Value) (Value, bool) {
	// Most keys are short strings that lie at their first slot. This finds them without a call.
	if x := h.index.Load(); x != nil && key.isShortText() && !h.strict {
		first, last := textWords(key.ptr, key.length())
		s := slot(hashShortText(key.length(), first, last))
		if e := x.hashed.entry(s); e != nil && e.end != 0 {
			if stored := h.items[e.end-1]; stored.bits == key.bits && stored.isShortText() {
				if a, b := textWords(stored.ptr, key.length()); a == first && b == last {
					t.foundAt = uint(e.end - 1)
					return h.items[e.end], true
				}
			}
		}
	}
	place, _ := h.find(key, probe{thread: t})
	if place < 0 {
		return Nil, false
	}
	t.foundAt = uint(place)
	return h.items[place+1], true
}

// Set is h.Set, and counts its steps and memory.
func (t *Thread) Set(h *HashTable, key, value Value) (added bool) {
	if t.hasFound(h, key) {
		h.items[t.foundAt+1] = value
		return false
	}
	if added = h.set(key, value, probe{thread: t}); added {
		t.Alloc(HashEntrySize)
	}
	return added
}

// Delete is h.Delete, and counts its steps.
func (t *Thread) Delete(h *HashTable, key Value) {
	place := int(t.foundAt)
	if !t.hasFound(h, key) {
		h.checkMutable()
		place, _ = h.find(key, probe{thread: t})
	}
	h.vacate(place)
}

func (t *Thread) hasFound(h *HashTable, key Value) bool {
	if t.foundAt >= uint(len(h.items)) || h.frozen {
		return false
	}
	stored := h.items[t.foundAt]
	switch {
	case stored.bits != key.bits && !key.IsPair():
		return false
	case key.isShortText() && stored.isShortText() && !h.strict:
		first, last := textWords(key.ptr, key.length())
		a, b := textWords(stored.ptr, key.length())
		return a == first && b == last
	}
	return stored == key || h.same(key, stored, probe{thread: t})
}
