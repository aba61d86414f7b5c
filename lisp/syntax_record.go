package lisp

import (
	"slices"
	"strings"
	"unsafe"
)

// A recordOp is the predicate of a record type, or an accessor or modifier.
type recordOp struct {
	Builtin // first, so that an instruction's builtin leads here
	opcode  opcode
	typ     *RecordType
	slot    uint64 // of the field, after the type
}

func (pc *instr) recordOp() *recordOp { return (*recordOp)(unsafe.Pointer(pc.builtin)) }

// isCurrent reports whether the variable that pc calls still holds op.
func (op *recordOp) isCurrent(pc *instr) bool { return pc.cell().value.ptr == unsafe.Pointer(op) }

func (op *recordOp) accepts(v Value) bool { return v.IsRecord() && v.RecordType() == op.typ }

func (op *recordOp) field(v Value) *Value {
	if !op.accepts(v) {
		panic(Expected("a record of type "+op.typ.Name, v))
	}
	return v.element(op.slot)
}

func newRecordOp(code opcode, name Value, typ *RecordType, field int) Value {
	op := &recordOp{opcode: code, typ: typ, slot: uint64(1 + field)}
	op.Name, op.Params, op.Data = name.SymbolName(), "record", op
	switch code {
	case opIsRecord:
		op.Fn1 = func(_ *Thread, v Value) Value { return Bool(op.accepts(v)) }
	case opField:
		op.Fn1 = func(_ *Thread, v Value) Value { return *op.field(v) }
	default:
		op.Params, op.Effects = "record value", Mutates0
		op.Fn2 = func(_ *Thread, v, value Value) Value {
			*op.field(v) = value
			return Unspecified
		}
	}
	op.parseParams()
	return op.value()
}

func newConstructor(name Value, typ *RecordType, fields []int) Value {
	b := &Builtin{Name: name.SymbolName(), Effects: Fresh, minArgs: int32(len(fields)), maxArgs: int32(len(fields))}
	var params []string
	for _, field := range fields {
		params = append(params, typ.Fields[field])
	}
	b.Params = strings.Join(params, " ")
	b.Fn = func(t *Thread, args []Value) Value {
		t.Alloc((1 + len(typ.Fields)) * ValueSize)
		record := NewRecord(typ)
		values := record.RecordFields()
		for i, field := range fields {
			values[field] = args[i]
		}
		return record
	}
	return b.value()
}

// defineRecordType makes the type while it expands, so that the procedures are
// constants which the compiler can inline.
func (u *use) defineRecordType() []definition {
	var definitions []definition
	define := func(id, v Value) {
		definitions = append(definitions, definition{id: id, pos: u.pos, value: u.later(func() Node { return u.constant(v) })})
	}
	name := u.identifier(u.args[0].Datum)
	typ := &RecordType{Name: strings.TrimSuffix(strings.TrimPrefix(name.SymbolName(), "<"), ">")}
	define(name, NewObject(typ))
	var fields []Value
	for i, f := range u.args[3:] {
		parts := []Form{f}
		if !f.Datum.IsSymbol() {
			parts = u.list(f.Datum, 1, 3)
		}
		field := u.identifier(parts[0].Datum)
		if u.spend(i / 16); slices.Contains(fields, field) {
			u.fail("a field is named twice:", field)
		}
		fields, typ.Fields = append(fields, field), append(typ.Fields, field.SymbolName())
		for j, proc := range parts[1:] {
			define(proc.Datum, newRecordOp(opField+opcode(j), u.identifier(proc.Datum), typ, i))
		}
	}
	if spec := u.args[1].Datum; spec != False {
		id, given := u.constructor(spec, fields)
		define(id, newConstructor(id, typ, given))
	}
	if id := u.args[2].Datum; id != False {
		define(id, newRecordOp(opIsRecord, u.identifier(id), typ, 0))
	}
	return definitions
}

// constructor returns the name in spec and the fields that it takes. A bare name
// takes them all.
func (u *use) constructor(spec Value, fields []Value) (id Value, given []int) {
	if spec.IsSymbol() {
		spec = Cons(spec, List(fields...))
	}
	parts := u.list(spec, 1, variadic)
	for _, f := range parts[1:] {
		i := slices.Index(fields, f.Datum)
		if i < 0 {
			u.fail("the constructor names something that is not a field:", f.Datum)
		}
		given = append(given, i)
	}
	return u.identifier(parts[0].Datum), given
}
