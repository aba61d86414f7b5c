package lisp

import "slices"

// visitSize is the working memory that it takes to remember a container.
const visitSize = 64

// Copy returns a copy of v that shares no pair, vector, bytevector, record or
// hash table with it, and of which no part is constant. Sharing and cycles
// within v are kept. Procedures, ports and objects are not copied.
func Copy(t *Thread, v Value) Value {
	if !v.isContainer() && !v.IsBytevector() {
		return v
	}
	copies := map[Value]Value{}
	defer func() { t.Release(visitSize * len(copies)) }()
	// Each slot on the stack is in a new container, but still refers to an old one.
	slots := []*Value{&v}
	for len(slots) > 0 {
		t.Step(1)
		slot := slots[len(slots)-1]
		slots = slots[:len(slots)-1]
		fresh, done := copies[*slot]
		if !done {
			fresh = shallowCopy(t, *slot)
			t.Hold(visitSize)
			copies[*slot] = fresh
			parts := fresh.parts()
			for i, part := range parts {
				if part.isContainer() || part.IsBytevector() {
					slots = append(slots, &parts[i])
				}
			}
			if fresh.IsHashTable() && fresh.HashTable().Rule.isContainer() {
				slots = append(slots, &fresh.HashTable().Rule)
			}
		}
		*slot = fresh
	}
	return v
}

func shallowCopy(t *Thread, v Value) Value {
	switch k := v.Kind(); k {
	case KindPair:
		return t.Cons(v.Car(), v.Cdr())
	case KindBytevector:
		t.Alloc(v.length())
		return Bytevector(slices.Clone(v.Bytevector()))
	case KindHashTable:
		t.Alloc(HashTableSize + HashEntrySize*v.HashTable().Len())
		return v.HashTable().Clone().Value()
	default:
		t.Alloc(ValueSize * v.length())
		return sequence(k, slices.Clone(v.Vector()))
	}
}
