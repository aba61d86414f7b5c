package lisp

import "slices"

// A RecordRecipe says which procedure of a record type a builtin is.
type RecordRecipe struct {
	Type   *RecordType
	name   string
	opcode opcode
	fields []Value
}

// RecordRecipe returns the recipe of b, or nil if it is no procedure of a record type.
func (b *Builtin) RecordRecipe() *RecordRecipe {
	switch data := b.Data.(type) {
	case *RecordRecipe:
		return data
	case *recordOp:
		recipe := &RecordRecipe{Type: data.typ, name: b.Name, opcode: data.opcode}
		if data.slot > 0 {
			recipe.fields = []Value{Int(int64(data.slot - 1))}
		}
		return recipe
	}
	return nil
}

// Constructor returns the recipe for a procedure that takes all fields.
func (rt *RecordType) Constructor() *RecordRecipe {
	recipe := &RecordRecipe{Type: rt, name: rt.Name, opcode: opCall}
	for i := range rt.Fields {
		recipe.fields = append(recipe.fields, Int(int64(i)))
	}
	return recipe
}

// Spec returns what the syntax helper record-procedure takes after the type.
func (r *RecordRecipe) Spec() Value { return recordSpec(Symbol(r.name), r.opcode, r.fields) }

// recordKinds lists the procedures of a record type. Stored queries hold places in it, and not opcodes.
var recordKinds = []opcode{opCall, opIsRecord, opField, opField + 1}

func recordSpec(name Value, code opcode, fields []Value) Value {
	return Vector(append([]Value{name, Int(int64(slices.Index(recordKinds, code)))}, fields...))
}
