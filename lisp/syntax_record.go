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

// recordProcedure returns one of the procedures of a record type, given those of
// its fields that the procedure is about.
func recordProcedure(name string, code opcode, typ *RecordType, fields []Value) Value {
	if code == opCall {
		return newConstructor(name, typ, fields)
	}
	op := &recordOp{opcode: code, typ: typ}
	op.Name, op.Params, op.Data = name, "record", op
	if len(fields) > 0 {
		op.slot = 1 + fields[0].bits
	}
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

func newConstructor(name string, typ *RecordType, fields []Value) Value {
	b := &Builtin{Name: name, Effects: Fresh, minArgs: int32(len(fields)), maxArgs: int32(len(fields))}
	b.Data = &RecordRecipe{typ, name, opCall, fields}
	var params []string
	for _, field := range fields {
		params = append(params, typ.Fields[field.bits])
	}
	b.Params = strings.Join(params, " ")
	b.Fn = func(t *Thread, args []Value) Value {
		t.Alloc((1 + len(typ.Fields)) * ValueSize)
		record := NewRecord(typ)
		for i, field := range fields {
			*record.element(1 + field.bits) = args[i]
		}
		return record
	}
	return b.value()
}

// defineRecordType makes a top-level type while it expands, so that its
// procedures are constants. In a body, each evaluation makes a new type.
func (u *use) defineRecordType() []definition {
	name, isLocal := u.identifier(u.args[0].Datum), u.scope.parent != nil
	typ := &RecordType{Name: strings.TrimSuffix(strings.TrimPrefix(name.SymbolName(), "<"), ">")}
	u.unrepeatable = u.unrepeatable || !isLocal
	var definitions []definition
	define := func(id Value, value func() Node) {
		definitions = append(definitions, definition{id: u.identifier(id), pos: u.pos, value: u.later(value)})
	}
	typeID := name
	if isLocal {
		typeID = FreshSymbol("type") // The constructor may take the type's name.
		define(typeID, func() Node { return u.helper("record-type", u.constant(NewObject(typ))) })
		define(name, func() Node { return u.variable(typeID, u.scope) })
	} else {
		define(name, func() Node { return u.constant(NewObject(typ)) })
	}
	defineProcedure := func(id Value, code opcode, fields ...Value) {
		define(id, func() Node {
			if isLocal {
				return u.helper("record-procedure", u.variable(typeID, u.scope), u.constant(recordSpec(id.bare(), code, fields).constant()))
			}
			return u.constant(recordProcedure(id.SymbolName(), code, typ, fields))
		})
	}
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
			defineProcedure(proc.Datum, opField+opcode(j), Int(int64(i)))
		}
	}
	if spec := u.args[1].Datum; spec != False {
		id, given := u.constructor(spec, fields)
		defineProcedure(id, opCall, given...)
	}
	if id := u.args[2].Datum; id != False {
		defineProcedure(id, opIsRecord)
	}
	return definitions
}

func newRecordType(t *Thread, like Value) Value {
	t.Alloc(int(unsafe.Sizeof(RecordType{})))
	return NewObject(new(*like.Object().(*RecordType)))
}

func newRecordProcedure(t *Thread, typ, spec Value) Value {
	t.Alloc(builtinSize)
	parts := spec.Vector()
	return recordProcedure(parts[0].SymbolName(), recordKinds[parts[1].Int()], typ.Object().(*RecordType), parts[2:])
}

// constructor returns the name in spec and the fields that it takes. A bare name
// takes them all.
func (u *use) constructor(spec Value, fields []Value) (id Value, given []Value) {
	if spec.IsSymbol() {
		spec = Cons(spec, List(fields...))
	}
	parts := u.list(spec, 1, variadic)
	for _, f := range parts[1:] {
		i := slices.Index(fields, f.Datum)
		if i < 0 {
			u.fail("the constructor names something that is not a field:", f.Datum)
		}
		given = append(given, Int(int64(i)))
	}
	return u.identifier(parts[0].Datum), given
}
