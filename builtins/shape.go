package builtins

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

const (
	maxShapeDepth = 20_000
	maxShapeSize  = 1_000_000 // names, constants and lists
	maxShared     = 64        // how many values are searched for an equal one
)

var quote = lisp.Symbol("quote")

func isQuotation(x lisp.Value) bool { return x.IsPair() && x.Car() == quote && x.Cdr().IsPair() }

func unquoted(x lisp.Value) lisp.Value {
	if isQuotation(x) {
		return x.Cdr().Car()
	}
	return x
}

// isConstant reports whether x is a part of a query that its shape has a placeholder for.
func isConstant(x lisp.Value) bool {
	switch x.Kind() {
	case lisp.KindPair:
		return isQuotation(x)
	case lisp.KindSymbol, lisp.KindBool, lisp.KindNil, lisp.KindEmpty:
		return false
	case lisp.KindBuiltin:
		return !x.Builtin().IsStandard()
	}
	return true
}

// A shaper takes the values out of a datum, and spells what is left as a key. The key
// holds each value's kind and each table's columns, so those need not be asked for.
type shaper struct {
	t      *lisp.Thread
	size   int
	key    []byte
	values []lisp.Value
}

// The marks in a key, which differ from every kind.
const (
	markEnd byte = 0xFF - iota
	markDot
	markValue
	markColumn
	markKey
	markTrue
)

var shapers = sync.Pool{New: func() any { return new(shaper) }}

// shapeOf returns the key and the values of a datum. The values outlast release.
func shapeOf(t *lisp.Thread, datum lisp.Value) *shaper {
	s := shapers.Get().(*shaper)
	s.t, s.values = t, make([]lisp.Value, 0, 4)
	s.walk(datum, 0)
	t.AllocN(len(s.values), lisp.ValueSize)
	return s
}

func (s *shaper) release() {
	*s = shaper{key: s.key[:0]}
	shapers.Put(s)
}

func (s *shaper) walk(x lisp.Value, depth int) {
	checkSize(&s.size, depth)
	s.key = append(s.key, byte(x.Kind()))
	switch {
	case x.IsSymbol():
		s.spell(x.SymbolName())
	case isConstant(x):
		s.take(unquoted(x))
	case x.IsPair():
		for ; x.IsPair(); x = x.Cdr() {
			s.walk(x.Car(), depth+1)
		}
		if !x.IsEmpty() {
			s.key = append(s.key, markDot)
			s.walk(x, depth)
		}
		s.key = append(s.key, markEnd)
	case x == lisp.True:
		s.key = append(s.key, markTrue)
	case x.Builtin() != nil:
		s.key = binary.AppendUvarint(append(s.key, 0), uint64(reflect.ValueOf(x.Builtin()).Pointer()))
	}
}

func (s *shaper) spell(name string) {
	s.key = append(binary.AppendUvarint(s.key, uint64(len(name))), name...)
}

// take gives v its place among the values, which it shares with those that are the same.
func (s *shaper) take(v lisp.Value) {
	i := sharedPlace(s.values, v)
	if i < 0 {
		i, s.values = len(s.values), append(s.values, v)
	}
	v = valueOf(v)
	s.key = binary.AppendUvarint(append(s.key, markValue, byte(v.Kind())), uint64(i))
	if !IsTable(v) {
		return
	}
	// A table that cannot be read may be one that the query only shares a name with.
	var columns []shard.ColumnDef
	_ = attempt(s.t, func() { columns = SessionOf(s.t).Source(s.t, v).Columns() })
	for i := range columns {
		s.key = append(s.key, markColumn, byte(columns[i].Type))
		if s.spell(columns[i].Name); columns[i].Key {
			s.key = append(s.key, markKey)
		}
	}
}

func sharedPlace(values []lisp.Value, v lisp.Value) int {
	return slices.IndexFunc(values[:min(len(values), maxShared)], func(w lisp.Value) bool { return sameConstant(v, w) })
}

func sameConstant(v, w lisp.Value) bool {
	return lisp.Eqv(v, w) || v.IsString() && w.IsString() && v.Str() == w.Str()
}

// shape returns the datum that v's values were taken from, with their placeholders.
func (v *variant) shape(t *lisp.Thread, datum lisp.Value) lisp.Value {
	var placeholders []lisp.Value
	return mapConstants(t, datum, func(constant lisp.Value) lisp.Value {
		i := sharedPlace(v.values[:len(placeholders)], unquoted(constant))
		if i < 0 {
			i, placeholders = len(placeholders), append(placeholders, lisp.NewObject(&placeholder{v, len(placeholders)}))
		}
		return placeholders[i]
	})
}

// fill returns a shape with an expression for its value in the place of each placeholder.
func fill(t *lisp.Thread, shape lisp.Value, values []lisp.Value) lisp.Value {
	return mapConstants(t, shape, func(constant lisp.Value) lisp.Value { return filled(t, constant, values) })
}

func filled(t *lisp.Thread, constant lisp.Value, values []lisp.Value) lisp.Value {
	if p, ok := constant.Object().(*placeholder); ok {
		return lisp.Quoted(t, values[count(p.index).AsIndex(len(values))])
	}
	return constant
}

// mapConstants returns a datum with f applied to its constants, in order. It shares the lists that stay the same.
func mapConstants(t *lisp.Thread, datum lisp.Value, f func(constant lisp.Value) lisp.Value) lisp.Value {
	size := 0
	var walk func(x lisp.Value, depth int) lisp.Value
	walk = func(x lisp.Value, depth int) lisp.Value {
		if checkSize(&size, depth); isConstant(x) {
			return f(x)
		}
		if !x.IsPair() {
			return x
		}
		var room [8]lisp.Value
		items, changed, unchanged, rest := room[:0], 0, x, x
		for ; rest.IsPair(); rest = rest.Cdr() {
			item := rest.Car()
			if !item.IsSymbol() {
				item = walk(item, depth+1)
			}
			if items = append(items, item); item != rest.Car() {
				changed, unchanged = len(items), rest.Cdr()
			}
		}
		if isConstant(rest) {
			changed, unchanged = len(items), f(rest)
		}
		t.AllocN(changed, lisp.PairSize)
		return lisp.ListOnto(items[:changed], unchanged)
	}
	return walk(datum, 0)
}

// checkSize counts one more part of a query.
func checkSize(size *int, depth int) {
	if *size++; *size > maxShapeSize || depth > maxShapeDepth {
		lisp.Fail("the query is too large, or nested too deeply")
	}
}
