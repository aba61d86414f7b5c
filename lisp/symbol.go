package lisp

import (
	"unique"
	"unsafe"
)

// A symbol points to its name. Package unique interns that pointer for the
// whole process and forgets it once nothing refers to it.
var _ [unsafe.Sizeof(unique.Handle[string]{})]byte = [unsafe.Sizeof(new(string))]byte{}

// SymbolSize is the memory that an interned symbol takes beside its name.
const SymbolSize = 160

// Symbol returns the symbol with the given name. Symbols compare with ==.
func Symbol(name string) Value {
	handle := unique.Make(name)
	return reference(KindSymbol, *(*unsafe.Pointer)(unsafe.Pointer(&handle)), 0)
}

// FreshSymbol returns a symbol that differs from every other, whatever its name.
func FreshSymbol(name string) Value { return reference(KindSymbol, unsafe.Pointer(&name), 0) }

// IsSymbol reports whether v is a symbol.
func (v Value) IsSymbol() bool { return v.is(KindSymbol) }

// SymbolName returns the name of the symbol v.
func (v Value) SymbolName() string { return *(*string)(v.ptr) }
