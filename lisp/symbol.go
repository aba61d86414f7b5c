package lisp

import (
	"sync/atomic"
	"unique"
	"unsafe"
)

// A symbol points to its name. Package unique interns that pointer for the
// whole process and forgets it once nothing refers to it.
var _ [unsafe.Sizeof(unique.Handle[string]{})]byte = [unsafe.Sizeof(new(string))]byte{}

// SymbolSize is the memory that an interned symbol takes beside its name.
const SymbolSize = 160

// recentSymbols spares most short names the search of package unique, and keeps
// it from forgetting them at each collection.
var recentSymbols [1 << 11]atomic.Pointer[string]

const longestRecentSymbol = 32

// Symbol returns the symbol with the given name. Symbols compare with ==.
func Symbol(name string) Value {
	recent := &recentSymbols[hashText(name)%uint64(len(recentSymbols))]
	interned := recent.Load()
	if interned == nil || *interned != name {
		handle := unique.Make(name)
		if interned = *(**string)(unsafe.Pointer(&handle)); len(name) <= longestRecentSymbol {
			recent.Store(interned)
		}
	}
	return reference(KindSymbol, unsafe.Pointer(interned), 0)
}

// FreshSymbol returns a symbol that differs from every other, whatever its name.
func FreshSymbol(name string) Value { return reference(KindSymbol, unsafe.Pointer(&name), 0) }

// IsSymbol reports whether v is a symbol.
func (v Value) IsSymbol() bool { return v.is(KindSymbol) }

// SymbolName returns the name of the symbol v.
func (v Value) SymbolName() string { return *(*string)(v.ptr) }
