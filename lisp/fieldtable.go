package lisp

import "strings"

// FieldTableOf is HashTableOf for the fields of a host's struct, whose keys are
// strings. A string or symbol finds one of them in any letter case.
func FieldTableOf(items []Value) *HashTable {
	h := HashTableOf(items)
	h.fields = true
	return h
}

// mostFields bounds the search for a spelling in a table that a script has filled.
const mostFields = 256

// spelling returns the stored key that key is a spelling of, or else key.
func (h *HashTable) spelling(key Value) Value {
	if !key.IsString() && !key.IsSymbol() {
		return key
	}
	name := key.AsName()
	for i := 0; i < min(len(h.items), 2*mostFields); i += 2 {
		if stored := h.items[i]; stored.IsString() && strings.EqualFold(stored.Str(), name) {
			return stored
		}
	}
	return key
}
