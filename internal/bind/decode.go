package bind

import (
	"math/big"
	"reflect"
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// maxDecodedBytes bounds one copy. Lists may share their parts and copies may
// not, so a small value can stand for more than any machine holds.
const maxDecodedBytes = 256 << 20

// decode stores a copy of v in out, which must hold its zero value.
func decode(v lisp.Value, out reflect.Value) { new(decoder).decode(v, out, place{}) }

type decoder struct{ bytes int }

func (d *decoder) charge(n int, typ reflect.Type) {
	const overhead = 48
	if d.bytes += overhead + n*max(1, int(typ.Size())); d.bytes > maxDecodedBytes {
		lisp.Fail("cannot convert a value that would take more than %d MiB in Go", maxDecodedBytes>>20)
	}
}

func (d *decoder) decode(v lisp.Value, out reflect.Value, at place) {
	if !d.store(v, out, at) {
		at.raise(lisp.Expected("a value that a Go "+out.Type().String()+" can hold", v))
	}
}

// store reports false if v is of the wrong kind for out, or would change in it.
func (d *decoder) store(v lisp.Value, out reflect.Value, at place) bool {
	switch out.Type() {
	case valueType:
		out.Set(reflect.ValueOf(v))
		return true
	case timeType:
		return set(out, v, timeOf)
	case durationType:
		return set(out, v, durationOf)
	case bigType:
		d.charge(1, bigType)
		return set(out, v, bigOf)
	}
	switch kind := out.Kind(); kind {
	case reflect.Bool:
		out.SetBool(v.Truthy())
		return v.IsBool()
	case reflect.String:
		s, ok := stringOf(v)
		out.SetString(s)
		return ok
	case reflect.Array:
		return d.storeSequence(v, out, at.inside())
	case reflect.Struct:
		return d.storeStruct(v, out, at.inside())
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		return v.IsNil() || v == lisp.Unspecified || d.storeReference(v, out, at.inside())
	default:
		return storeNumber(v, out)
	}
}

func set[T any](out reflect.Value, v lisp.Value, convert func(lisp.Value) (T, bool)) (ok bool) {
	*out.Addr().Interface().(*T), ok = convert(v)
	return ok
}

func (d *decoder) storeReference(v lisp.Value, out reflect.Value, at place) bool {
	switch out.Kind() {
	case reflect.Pointer:
		d.charge(1, out.Type().Elem())
		out.Set(reflect.New(out.Type().Elem()))
		return d.store(v, out.Elem(), at)
	case reflect.Interface:
		typ := naturalType(v)
		if !typ.Implements(out.Type()) {
			return false
		}
		d.bytes += int(typ.Size())
		x := reflect.New(typ).Elem()
		d.decode(v, x, at)
		out.Set(x)
		return true
	case reflect.Map:
		return d.storeMap(v, out, at)
	default:
		return d.storeSequence(v, out, at)
	}
}

// naturalType returns the type that v takes in an interface.
func naturalType(v lisp.Value) reflect.Type {
	switch v.Kind() {
	case lisp.KindBool:
		return reflect.TypeFor[bool]()
	case lisp.KindInt:
		return reflect.TypeFor[int64]()
	case lisp.KindBig:
		return reflect.TypeFor[*big.Int]()
	case lisp.KindFloat:
		return reflect.TypeFor[float64]()
	case lisp.KindString, lisp.KindSymbol, lisp.KindChar:
		return reflect.TypeFor[string]()
	case lisp.KindDate, lisp.KindTimestamp:
		return timeType
	case lisp.KindDuration:
		return durationType
	case lisp.KindBytevector:
		return reflect.TypeFor[[]byte]()
	case lisp.KindEmpty, lisp.KindPair, lisp.KindVector, lisp.KindValues:
		return reflect.TypeFor[[]any]()
	case lisp.KindRecord:
		return reflect.TypeFor[map[string]any]()
	case lisp.KindHashTable:
		for key := range v.HashTable().All {
			if _, ok := stringOf(key); !ok {
				return reflect.TypeFor[map[any]any]()
			}
		}
		return reflect.TypeFor[map[string]any]()
	default:
		return valueType
	}
}

func (d *decoder) storeSequence(v lisp.Value, out reflect.Value, at place) bool {
	var items []lisp.Value
	switch n, isList := v.ListLength(); {
	case isList:
		items = slices.AppendSeq(make([]lisp.Value, 0, n), v.Items())
	case v.IsVector():
		items = v.Vector()
	case v.Kind() == lisp.KindValues:
		items = v.Values()
	case v.IsBytevector() && out.Kind() == reflect.Slice && out.Type().Elem().Kind() == reflect.Uint8:
		d.charge(len(v.Bytevector()), out.Type().Elem())
		out.SetBytes(slices.Clone(v.Bytevector()))
		return true
	default:
		return false
	}
	if out.Kind() == reflect.Slice {
		d.charge(len(items), out.Type().Elem())
		out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	} else if out.Len() != len(items) {
		return false
	}
	for i, item := range items {
		d.decode(item, out.Index(i), at)
	}
	return true
}

func (d *decoder) storeMap(v lisp.Value, out reflect.Value, at place) bool {
	entries, ok := entriesOf(v)
	if !ok {
		return false
	}
	typ := out.Type()
	// A map takes room for eight entries at the least.
	d.charge(max(8, len(entries)), typ.Key())
	d.charge(max(8, len(entries)), typ.Elem())
	out.Set(reflect.MakeMapWithSize(typ, len(entries)))
	for i, entry := range entries {
		key, value := reflect.New(typ.Key()).Elem(), reflect.New(typ.Elem()).Elem()
		d.decode(entry.Car, key, at)
		d.decode(entry.Cdr, value, at)
		if !key.Comparable() {
			at.fail("%v cannot be the key of a Go map", entry.Car)
		}
		if out.SetMapIndex(key, value); out.Len() == i {
			at.fail("the key %v would be repeated in a Go %v", entry.Car, typ)
		}
	}
	return true
}

func (d *decoder) storeStruct(v lisp.Value, out reflect.Value, at place) bool {
	entries, ok := entriesOf(v)
	if !ok {
		return false
	}
	fields := fieldsOf(out.Type())
	stored := make([]*Field, 0, 16)
	for _, entry := range entries {
		name, _ := stringOf(entry.Car)
		f := fieldNamed(fields, name)
		if f == nil {
			at.fail("%v has no field for the key %v", out.Type(), entry.Car)
		}
		if slices.Contains(stored, f) {
			at.in(f.Name).fail("it is given twice")
		}
		stored = append(stored, f)
		d.decode(entry.Cdr, out.FieldByIndex(f.Index), at.in(f.Name))
	}
	return true
}

// entriesOf returns the keys and values of a hash table, a record, an
// association list or a list in which they alternate.
func entriesOf(v lisp.Value) (entries []lisp.Pair, ok bool) {
	switch n, isList := v.ListLength(); {
	case v.IsHashTable():
		for key, value := range v.HashTable().All {
			entries = append(entries, lisp.Pair{Car: key, Cdr: value})
		}
	case v.IsRecord():
		for i, name := range v.RecordType().Fields {
			entries = append(entries, lisp.Pair{Car: lisp.String(name), Cdr: v.RecordFields()[i]})
		}
	case isList && n > 0 && v.Car().IsPair():
		for item := range v.Items() {
			if !item.IsPair() {
				return nil, false
			}
			entries = append(entries, *item.Pair())
		}
	case isList && n%2 == 0:
		for ; v.IsPair(); v = v.Cdr().Cdr() {
			entries = append(entries, lisp.Pair{Car: v.Car(), Cdr: v.Cdr().Car()})
		}
	default:
		return nil, false
	}
	return entries, true
}
