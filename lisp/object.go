package lisp

import "unsafe"

// An Object is a value defined by another package, such as a table or a
// regular expression. Its dynamic type must be comparable, usually a pointer:
// two objects are eq? when they are ==. It prints as #<TypeName>, or as its
// String method says if it has one.
type Object interface {
	TypeName() string
}

// A Holder keeps memory that counts against a script's limit. Objects, the
// Data of builtins, hash tables and ports may implement it.
type Holder interface {
	// Holds visits each Value that it refers to, and returns its own size in
	// bytes, without what those values refer to.
	Holds(visit func(Value)) int64
}

// NewObject returns o as a Scheme value.
func NewObject(o Object) Value { return reference(KindObject, unsafe.Pointer(&o), 0) }

// IsObject reports whether v holds an Object.
func (v Value) IsObject() bool { return v.is(KindObject) }

// Object returns the object in v, or nil if v is of another kind.
func (v Value) Object() Object {
	if !v.IsObject() {
		return nil
	}
	return *(*Object)(v.ptr)
}

// A RecordType describes the records made by one define-record-type.
type RecordType struct {
	Name   string
	Fields []string
}

// TypeName implements Object.
func (*RecordType) TypeName() string { return "record-type" }

// NewRecord returns a record whose fields are all nil.
func NewRecord(rt *RecordType) Value {
	// The type sits in front of the fields, so a record is one allocation.
	slots := make([]Value, 1+len(rt.Fields))
	slots[0].ptr = unsafe.Pointer(rt)
	return sequence(KindRecord, slots)
}

// IsRecord reports whether v is a record.
func (v Value) IsRecord() bool { return v.is(KindRecord) }

// RecordType returns the type of the record v.
func (v Value) RecordType() *RecordType { return (*RecordType)((*Value)(v.ptr).ptr) }

// RecordFields returns the fields of the record v, not a copy.
func (v Value) RecordFields() []Value { return v.Vector()[1:] }
