package memo

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
)

// Reach says who may be given a copy of a value in the place of a newly computed one.
type Reach uint8

// The reaches, from the widest to none.
const (
	Anywhere  Reach = iota // it is plain data
	OneInterp              // it holds records, tables or other objects
	Nobody                 // it holds a procedure, whose state a copy would share, or is circular
)

// Weigh returns about how many bytes a value takes, and its reach.
func Weigh(t *lisp.Thread, v lisp.Value) (bytes int, reach Reach) {
	s := scale{t: t}
	s.add(v, 0)
	return s.bytes, s.reach
}

type scale struct {
	t     *lisp.Thread
	bytes int
	reach Reach
}

func (s *scale) add(v lisp.Value, depth int) {
	const maxDepth, maxBytes = 1000, 256 << 20
	for ; v.IsPair() && s.reach != Nobody; v = v.Cdr() {
		s.bytes += lisp.ValueSize
		s.addAll(depth, v.Car())
	}
	if s.bytes += lisp.ValueSize; depth > maxDepth || s.bytes > maxBytes {
		s.reach = Nobody
	}
	switch {
	case s.reach == Nobody:
	case v.IsString():
		s.bytes += len(v.Str())
	case v.IsBig():
		s.bytes += v.Big().BitLen() / 8
	case effects.IsAtom(v):
	case v.IsBytevector():
		s.bytes += len(v.Bytevector())
	case v.IsVector():
		s.addAll(depth, v.Vector()...)
	case v.IsHashTable():
		s.bytes += lisp.HashTableSize + v.HashTable().Len()*lisp.ValueSize
		for key, value := range v.HashTable().All {
			s.addAll(depth, key, value)
		}
		if !v.HashTable().Rule.IsNil() {
			s.reach = max(s.reach, OneInterp)
		}
	case v.IsRecord():
		s.reach = OneInterp
		s.addAll(depth, v.RecordFields()...)
	case v.IsObject():
		if holder, ok := v.Object().(lisp.Holder); ok {
			s.bytes += int(holder.Holds(func(lisp.Value) {}))
		}
		s.reach = OneInterp
	default:
		s.reach = Nobody
	}
}

func (s *scale) addAll(depth int, parts ...lisp.Value) {
	s.t.Poll()
	for _, part := range parts {
		s.add(part, depth+1)
	}
}
