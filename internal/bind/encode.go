package bind

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

// Encode returns a copy of x as a Scheme value. If x is a function, the
// procedure gets the given name.
func Encode(t *lisp.Thread, name string, x any) lisp.Value {
	if v, ok := encodeScalar(t, x); ok {
		return v
	}
	return encoder{t, name}.encode(reflect.ValueOf(x), place{})
}

// EncodeTyped is Encode without the allocation that puts a scalar into an interface.
func EncodeTyped[T any](t *lisp.Thread, x T) lisp.Value {
	if v, ok := encodeScalar(t, x); ok {
		return v
	}
	return Encode(t, "", x)
}

func encodeScalar(t *lisp.Thread, x any) (lisp.Value, bool) {
	switch x := x.(type) {
	case int:
		return lisp.Int(int64(x)), true
	case int64:
		return lisp.Int(x), true
	case float64:
		return lisp.Float(x), true
	case string:
		return encodeString(t, x), true
	}
	return lisp.Nil, false
}

func encodeString(t *lisp.Thread, s string) lisp.Value {
	t.Alloc(len(s))
	return lisp.String(s)
}

type encoder struct {
	t    *lisp.Thread
	name string
}

func (e encoder) encode(x reflect.Value, at place) lisp.Value {
	e.t.Step(1)
	switch kind := x.Kind(); {
	case kind == reflect.Invalid:
		return lisp.Nil
	case x.Type() == durationType:
		return encodeDuration(time.Duration(x.Int()), at)
	case x.CanInt():
		return lisp.Int(x.Int())
	case x.CanUint() && x.Uint() <= math.MaxInt64:
		return lisp.Int(int64(x.Uint()))
	case x.CanUint():
		return lisp.Big(new(big.Int).SetUint64(x.Uint()))
	case x.CanFloat():
		return lisp.Float(x.Float())
	case kind == reflect.Bool:
		return lisp.Bool(x.Bool())
	case kind == reflect.String:
		return encodeString(e.t, x.String())
	case kind == reflect.Pointer || kind == reflect.Interface:
		return e.encode(x.Elem(), at.inside())
	case kind == reflect.Slice || kind == reflect.Array:
		return e.encodeSequence(x, at.inside())
	case kind == reflect.Map:
		return e.encodeMap(x, at.inside())
	case kind == reflect.Struct:
		return e.encodeStruct(x, at.inside())
	case kind == reflect.Func:
		return e.encodeFunc(x.Interface(), lisp.Unknown, at)
	}
	at.fail("cannot convert a Go %v", x.Type())
	return lisp.Nil
}

func (e encoder) encodeSequence(x reflect.Value, at place) lisp.Value {
	if x.Kind() == reflect.Slice && x.Type().Elem().Kind() == reflect.Uint8 {
		e.t.Alloc(x.Len())
		return lisp.Bytevector(slices.Clone(x.Bytes()))
	}
	// The list is held, since no variable of the script refers to it yet.
	size := x.Len() * lisp.PairSize
	e.t.Hold(size)
	defer e.t.Release(size)
	list := lisp.Empty
	for i := x.Len() - 1; i >= 0; i-- {
		list = e.t.Cons(e.encode(x.Index(i), at), list)
	}
	return list
}

// encodeMap sorts the keys, because scripts can see the order of a hash table.
func (e encoder) encodeMap(x reflect.Value, at place) lisp.Value {
	type entry struct{ key, value reflect.Value }
	entries := make([]entry, 0, x.Len())
	for key, value := range x.Seq2() {
		entries = append(entries, entry{key, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return compareKeys(a.key, b.key) })
	e.t.Alloc(lisp.HashTableSize + len(entries)*lisp.HashEntrySize)
	table := lisp.NewHashTable(len(entries))
	for _, item := range entries {
		key := e.encode(item.key, at)
		if !table.Set(key, e.encode(item.value, at)) {
			at.fail("two keys of a Go %v are equal in Scheme: %v", x.Type(), key)
		}
	}
	return table.Value()
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

func (e encoder) encodeStruct(x reflect.Value, at place) lisp.Value {
	if !isRecord(x.Type()) {
		switch x := x.Interface().(type) {
		case lisp.Value:
			return x
		case time.Time:
			return encodeTime(x, at)
		case big.Int:
			e.t.Alloc(x.BitLen() / 8)
			return lisp.Big(new(big.Int).Set(&x))
		case Pure:
			return e.encodeFunc(x.Func, 0, at)
		}
	}
	fields := fieldsOf(x.Type())
	e.t.Alloc(lisp.HashTableSize + len(fields)*lisp.HashEntrySize)
	items := make([]lisp.Value, 0, 2*len(fields))
	for _, f := range fields {
		items = append(items, lisp.String(f.Name), e.encode(x.FieldByIndex(f.Index), at.in(f.Name)))
	}
	table := lisp.HashTableOf(items)
	table.MatchFieldNames()
	return table.Value()
}

const tooFine = "%v is finer than a microsecond; use its Truncate(time.Microsecond)"

func encodeTime(x time.Time, at place) lisp.Value {
	stamp, ok := calendar.FromTime(x)
	if !ok {
		at.fail("%v is outside the years 1 to 9999", x)
	}
	if x.Nanosecond()%int(time.Microsecond) != 0 {
		at.fail(tooFine, x.Format(time.RFC3339Nano))
	}
	return lisp.Timestamp(int64(stamp))
}

func encodeDuration(x time.Duration, at place) lisp.Value {
	if x%time.Microsecond != 0 {
		at.fail(tooFine, x)
	}
	return lisp.Duration(0, x.Microseconds())
}
