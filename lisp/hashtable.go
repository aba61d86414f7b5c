package lisp

import (
	"strings"
	"sync"
	"sync/atomic"
)

// A HashTable maps keys to values, and iterates in the order of insertion. Keys
// are the same if they are Equal or, in a strict table, Eqv. The zero HashTable
// is empty and ready to use. Goroutines may share a table that none changes.
//
// Its own methods count neither memory nor steps. Those of Thread that take a table do.
type HashTable struct {
	// Rule is for tables whose keys are compared by a script's procedure. It
	// is what package library needs to find the key that stands for a value.
	Rule Value

	items  []Value // key, value, key, value…; both are vacant once deleted
	count  int
	strict bool
	frozen bool // a literal
	fields bool // see MatchFieldNames

	// The index is built by the first look-up that needs it.
	index    atomic.Pointer[hashIndex]
	indexing sync.Mutex
}

// Sizes in bytes, for Thread.Alloc.
const (
	HashTableSize = 80
	HashEntrySize = 2*ValueSize + 32
)

const (
	unindexedItems = 2 * 8 // up to this size a table is searched from its start
	mostFields     = 256   // bounds the search for a field in a table that a script has filled
)

var vacant = immediate(kindUnassigned, 0)

// NewHashTable returns a table keyed by Equal, with room for capacity entries.
func NewHashTable(capacity int) *HashTable {
	return &HashTable{items: make([]Value, 0, 2*capacity)}
}

// NewStrictHashTable returns a table keyed by Eqv.
func NewStrictHashTable() *HashTable { return &HashTable{strict: true} }

// HashTableOf returns a table keyed by Equal. items holds keys and values in
// turn, and no two of the keys may be Equal. The table keeps the slice, and
// hashes nothing until the first look-up.
func HashTableOf(items []Value) *HashTable { return &HashTable{items: items, count: len(items) / 2} }

// MatchFieldNames makes h suit the fields of a struct: a string or a symbol that
// is not a key finds the first string key that spells it, in any letter case.
func (h *HashTable) MatchFieldNames() { h.fields = true }

// Len returns the number of entries.
func (h *HashTable) Len() int { return h.count }

// IsStrict reports whether keys are compared by Eqv.
func (h *HashTable) IsStrict() bool { return h.strict }

// Get returns the value of key, and whether there is one.
func (h *HashTable) Get(key Value) (Value, bool) {
	if place, _ := h.find(key, probe{}); place >= 0 {
		return h.items[place+1], true
	}
	return Nil, false
}

// Set gives key a value, and reports whether the key is new.
func (h *HashTable) Set(key, value Value) (added bool) { return h.set(key, value, probe{}) }

func (h *HashTable) set(key, value Value, p probe) (added bool) {
	h.checkMutable()
	place, free := h.find(key, p)
	if place >= 0 {
		h.items[place+1] = value
		return false
	}
	if len(h.items) == cap(h.items) {
		// Doubling at every size, where append would slow down to a quarter.
		h.items = append(make([]Value, 0, max(2*len(h.items), 8)), h.items...)
	}
	h.items = append(h.items, key, value)
	h.count++
	if x := h.index.Load(); x != nil {
		x.add(h, len(h.items)-2, free)
	}
	return true
}

// Update sets the value of key to what f returns for the present one, and
// reports whether the key is new. f may change the table.
func (h *HashTable) Update(key Value, f func(old Value, present bool) Value) (added bool) {
	h.checkMutable()
	place, _ := h.find(key, probe{})
	if place < 0 {
		return h.Set(key, f(Nil, false))
	}
	stored := h.items[place]
	value := f(h.items[place+1], true)
	if place >= len(h.items) || h.items[place] != stored {
		return h.Set(key, value)
	}
	h.items[place+1] = value
	return false
}

// Delete removes key, if it is there.
func (h *HashTable) Delete(key Value) {
	h.checkMutable()
	place, _ := h.find(key, probe{})
	h.vacate(place)
}

func (h *HashTable) vacate(place int) {
	if place < 0 {
		return
	}
	h.items[place], h.items[place+1] = vacant, vacant
	h.count--
	if len(h.items) > 6*h.count+unindexedItems/2 {
		h.items = h.liveItems(len(h.items))
		h.index.Store(nil)
	}
}

// Clear removes every entry.
func (h *HashTable) Clear() {
	h.checkMutable()
	h.items, h.count = nil, 0
	h.index.Store(nil)
}

// Clone returns a new table with the same keys, values and Rule.
func (h *HashTable) Clone() *HashTable {
	return &HashTable{Rule: h.Rule, items: h.liveItems(2 * h.count), count: h.count, strict: h.strict, fields: h.fields}
}

func (h *HashTable) liveItems(capacity int) []Value {
	items := make([]Value, 0, capacity)
	for i := 0; i < len(h.items); i += 2 {
		if h.items[i] != vacant {
			items = append(items, h.items[i], h.items[i+1])
		}
	}
	return items
}

// All yields the entries in order: for key, value := range h.All. The loop may
// change the table; it does not meet the keys that it adds.
func (h *HashTable) All(yield func(key, value Value) bool) {
	items := h.items
	for i := 0; i < len(items); i += 2 {
		key, value, present := items[i], items[i+1], items[i] != vacant
		if present && (len(h.items) == 0 || &h.items[0] != &items[0]) {
			value, present = h.Get(key) // the entries have moved since the loop began
		}
		if present && !yield(key, value) {
			return
		}
	}
}

// Holds implements Holder.
func (h *HashTable) Holds(visit func(Value)) int64 {
	visit(h.Rule)
	for _, v := range h.items {
		visit(v)
	}
	size := HashTableSize + ValueSize*cap(h.items)
	if x := h.index.Load(); x != nil {
		size += x.size()
	}
	return int64(size)
}

func (h *HashTable) checkMutable() {
	if h.frozen {
		h.failConstant()
	}
}

func (h *HashTable) failConstant() { Fail("cannot change a constant: %v", h.Value()) }

// findField is the last resort of a look-up.
func (h *HashTable) findField(key Value) int {
	if !h.fields {
		return -1
	}
	return h.searchFields(key)
}

func (h *HashTable) searchFields(key Value) int {
	for i := 0; i < min(len(h.items), 2*mostFields) && (key.IsString() || key.IsSymbol()); i += 2 {
		if h.items[i].IsString() && strings.EqualFold(h.items[i].Str(), key.AsName()) {
			return i
		}
	}
	return -1
}

func (h *HashTable) search(key Value, p probe) int {
	unique := key.IsSymbol() || key.IsChar()
	for i := 0; i < len(h.items); i += 2 {
		stored := h.items[i]
		if stored == key {
			return i
		}
		if !unique && (!key.IsInt() || !stored.IsInt()) && h.same(key, stored, p) {
			return i
		}
	}
	return h.findField(key)
}

func (h *HashTable) same(key, stored Value, p probe) bool {
	switch {
	case key.IsInt() && stored.IsInt():
		return key == stored
	case h.strict:
		return Eqv(key, stored)
	case key.IsString() && key.length() < bulkBytes:
		return stored.IsString() && key.Str() == stored.Str()
	}
	return p.equal(key, stored)
}

func (h *HashTable) buildIndex() *hashIndex {
	h.indexing.Lock()
	defer h.indexing.Unlock()
	if h.index.Load() == nil {
		h.index.Store(newHashIndex(h))
	}
	return h.index.Load()
}
