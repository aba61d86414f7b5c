// Package codec turns Scheme data into the bytes of a cell of type any, and back.
//
// Whatever write prints and read takes comes back exactly: floats bit for bit,
// and hash tables in their order. The same value always gives the same bytes.
// Structure that is shared comes back as separate copies, and nothing comes
// back constant. Package internal/datum describes the bytes.
//
// The functions here raise errors as builtins do.
package codec

import (
	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/lisp"
)

// maxCell bounds a cell, since a little shared structure can spell a vast one.
const maxCell = 1 << 30

// Encode returns the cell for v. It raises an error if v is circular, or holds
// a procedure, record, port or anything else that cannot be read back.
func Encode(t *lisp.Thread, v lisp.Value) string { return string(EncodeWith(t, v, nil)) }

// An Extension carries records and objects, as their parts.
//
// With one, each vector of the encoding starts with an extra element: nil if
// it is a vector, and otherwise the label of a value that was split.
type Extension interface {
	// Split returns a label, which is not nil, and the parts of v, or raises an error.
	Split(t *lisp.Thread, v lisp.Value) (label lisp.Value, parts []lisp.Value)
	// Join undoes Split. It must not keep the slice.
	Join(t *lisp.Thread, label lisp.Value, parts []lisp.Value) lisp.Value
}

// EncodeWith is Encode with an extension. Its result is for DecodeWith, not for a cell.
func EncodeWith(t *lisp.Thread, v lisp.Value, extension Extension) []byte {
	e := encoder{t: t, extension: extension, out: make([]byte, 0, 64)}
	defer e.release()
	e.value(v, 1, lisp.Nil)
	return e.out
}

type encoder struct {
	budget
	extension Extension
	out       []byte
}

// value appends v. mark is the container at the last depth that was a power of
// two: a walk around a cycle repeats itself, and so soon comes to its mark again.
func (e *encoder) value(v lisp.Value, depth int, mark lisp.Value) {
	e.t.Step(1)
	switch {
	case v.IsPair(), v.IsEmpty(), v.IsVector(), v.IsHashTable(), e.splits(v):
		if v == mark {
			failCircular(v)
		}
		if depth > datum.MaxDepth {
			lisp.Check(datum.ErrTooDeep)
		}
		if depth&(depth-1) == 0 {
			mark = v
		}
		e.container(v, depth+1, mark)
	default:
		e.scalar(v)
	}
	if len(e.out) > maxCell {
		lisp.Fail("the value takes more than %d MiB", maxCell>>20)
	}
	e.reach(len(e.out))
}

func (e *encoder) splits(v lisp.Value) bool {
	return e.extension != nil && (v.IsRecord() || v.IsObject())
}

func failCircular(v lisp.Value) { panic(lisp.Expected("data that is not circular", v)) }

func (e *encoder) container(v lisp.Value, depth int, mark lisp.Value) {
	switch {
	case v.IsVector():
		e.vector(lisp.Nil, v.Vector(), depth, mark)
	case e.splits(v):
		label, parts := e.extension.Split(e.t, v)
		e.vector(label, parts, depth, mark)
	case v.IsHashTable():
		e.out = datum.AppendKind(e.out, tableKind(v))
		for key, value := range v.HashTable().All {
			e.value(key, depth, mark)
			e.value(value, depth, mark)
		}
	default:
		e.list(v, depth, mark)
	}
	e.out = datum.AppendKind(e.out, datum.End)
}

func (e *encoder) vector(label lisp.Value, items []lisp.Value, depth int, mark lisp.Value) {
	e.out = datum.AppendKind(e.out, datum.Vector)
	if e.extension != nil {
		e.value(label, depth, mark)
	}
	for _, item := range items {
		e.value(item, depth, mark)
	}
}

func tableKind(v lisp.Value) datum.Kind {
	switch table := v.HashTable(); {
	case !table.Rule.IsNil():
		panic(lisp.Expected("a hash table that compares its keys with equal? or eqv?", v))
	case table.IsStrict():
		return datum.StrictObject
	}
	return datum.Object
}

func (e *encoder) list(list lisp.Value, depth int, mark lisp.Value) {
	e.out = datum.AppendKind(e.out, datum.List)
	n, _ := list.ListLength()
	rest := list
	for range n {
		e.value(rest.Car(), depth, mark)
		rest = rest.Cdr()
	}
	if rest.IsPair() {
		failCircular(list)
	}
	if !rest.IsEmpty() {
		e.out = datum.AppendKind(e.out, datum.Dot)
		e.value(rest, depth, mark)
	}
}

func (e *encoder) scalar(v lisp.Value) {
	switch v.Kind() {
	case lisp.KindNil:
		e.out = datum.AppendKind(e.out, datum.Nil)
	case lisp.KindBool:
		e.out = datum.AppendBool(e.out, v.Bool())
	case lisp.KindInt:
		e.out = datum.AppendInt(e.out, datum.Int, v.Int())
	case lisp.KindBig:
		e.out = datum.AppendBig(e.out, v.Big())
	case lisp.KindFloat:
		e.out = datum.AppendFloat(e.out, v.Float())
	case lisp.KindChar:
		e.out = datum.AppendInt(e.out, datum.Char, int64(v.Char()))
	case lisp.KindString:
		e.reach(len(e.out) + len(v.Str()))
		e.out = datum.AppendText(e.out, datum.String, v.Str())
	case lisp.KindSymbol:
		e.out = datum.AppendText(e.out, datum.Symbol, v.SymbolName())
	case lisp.KindBytevector:
		e.reach(len(e.out) + len(v.Bytevector()))
		e.out = datum.AppendText(e.out, datum.Bytes, v.Bytevector())
	case lisp.KindDate:
		e.out = datum.AppendInt(e.out, datum.Date, v.Date())
	case lisp.KindTimestamp:
		e.out = datum.AppendInt(e.out, datum.Timestamp, v.Timestamp())
	case lisp.KindDuration:
		months, micros := v.Duration()
		e.out = datum.AppendDuration(e.out, calendar.Duration{Months: int32(months), Micros: micros})
	default:
		panic(lisp.Expected("data that can be written and read back", v))
	}
}
