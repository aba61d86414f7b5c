package lisp

// This file serves scans, which work out what a reduce does to its data and then do that in bulk.

// RecordFields returns the record type that define-record-type made b for, or nil, and the
// fields that b is about. The effects of b tell a constructor, accessor and modifier apart.
func (b *Builtin) RecordFields() (typ *RecordType, fields []int) {
	switch data := b.Data.(type) {
	case *RecordRecipe:
		for _, field := range data.fields {
			fields = append(fields, int(field.Int()))
		}
		return data.Type, fields
	case *recordOp:
		if data.opcode != opIsRecord {
			return data.typ, []int{int(data.slot) - 1}
		}
	}
	return nil, nil
}

// IsPlain reports whether h can be changed, and finds its keys by Equal alone.
func (h *HashTable) IsPlain() bool { return !h.strict && !h.frozen && !h.fields && h.Rule.IsNil() }

// Adopt makes h, which must be plain and empty, the table that HashTableOf would return.
func (h *HashTable) Adopt(items []Value) {
	h.Clear()
	h.items, h.count = items, len(items)/2
}
