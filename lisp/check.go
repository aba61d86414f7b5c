package lisp

import (
	"fmt"
	"math"
	"math/big"
)

// The methods in this file check the arguments of builtins. Each raises an
// error such as `car: expected a pair, got 5`.

// Expected returns the error for a value that is not what is wanted, for use
// as panic(lisp.Expected("a pair", v)).
func Expected(want string, got Value) *Error {
	return &Error{Message: "expected " + want + ", got", Irritants: []Value{got}}
}

// AsInt returns the exact integer v.
func (v Value) AsInt() int64 {
	if !v.IsInt() {
		v.failInt()
	}
	return v.Int()
}

func (v Value) failInt() {
	if v.IsBig() {
		panic(Expected("an integer that fits in 64 bits", v))
	}
	panic(Expected("an integer", v))
}

// AsCount returns v, an exact integer that is not negative.
func (v Value) AsCount() int {
	if !v.IsInt() || v.bits > math.MaxInt {
		panic(Expected("an integer that is not negative", v))
	}
	return int(v.bits)
}

// AsIndex returns v, an index into a sequence of length n.
func (v Value) AsIndex(n int) int {
	if !v.IsInt() || v.bits >= uint64(n) {
		v.failIndex(n)
	}
	return int(v.bits)
}

func (v Value) failIndex(n int) {
	v.AsInt()
	panic(&Error{Message: fmt.Sprintf("index out of range for length %d:", n), Irritants: []Value{v}})
}

// AsRange returns the optional start and end at args[i] and args[i+1], which
// select part of a sequence of length n.
func AsRange(args []Value, i, n int) (start, end int) {
	from, to := Optional(args, i, Int(0)).AsInt(), Optional(args, i+1, Int(int64(n))).AsInt()
	if from < 0 || from > to || to > int64(n) {
		Fail("range %d to %d is out of range for length %d", from, to, n)
	}
	return int(from), int(to)
}

// Optional returns args[i], or otherwise if there are not that many.
func Optional(args []Value, i int, otherwise Value) Value {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}

// AsFloat returns any number v as a float.
func (v Value) AsFloat() float64 {
	switch {
	case v.IsFloat():
		return v.Float()
	case v.IsInt():
		return float64(v.Int())
	case v.IsBig():
		f, _ := new(big.Float).SetInt(v.Big()).Float64()
		return f
	}
	panic(Expected("a number", v))
}

// AsBool returns the boolean v.
func (v Value) AsBool() bool { return v.As(KindBool).Bool() }

// AsChar returns the character v.
func (v Value) AsChar() rune { return v.As(KindChar).Char() }

// AsString returns the text of the string v.
func (v Value) AsString() string { return v.As(KindString).Str() }

// AsSymbol returns the name of the symbol v.
func (v Value) AsSymbol() string { return v.As(KindSymbol).SymbolName() }

// AsName returns the text of v, a string or a symbol.
func (v Value) AsName() string {
	switch {
	case v.IsString():
		return v.Str()
	case v.IsSymbol():
		return v.SymbolName()
	}
	panic(Expected("a string or a symbol", v))
}

// AsPair returns the cell of the pair v.
func (v Value) AsPair() *Pair { return v.As(KindPair).Pair() }

// AsVector returns the elements of the vector v.
func (v Value) AsVector() []Value { return v.As(KindVector).Vector() }

// AsBytevector returns the elements of the bytevector v.
func (v Value) AsBytevector() []byte { return v.As(KindBytevector).Bytevector() }

// AsHashTable returns the hash table v.
func (v Value) AsHashTable() *HashTable { return v.As(KindHashTable).HashTable() }

// AsPort returns the port v.
func (v Value) AsPort() *Port { return v.As(KindPort).Port() }

// As returns v, which must be of kind k.
func (v Value) As(k Kind) Value {
	if v.Kind() != k {
		v.failKind(k)
	}
	return v
}

func (v Value) failKind(k Kind) {
	if k == KindInt {
		v.failInt()
	}
	panic(Expected("a "+k.String(), v))
}

// AsProcedure returns v, which must be a procedure.
func (v Value) AsProcedure() Value {
	if !v.IsProcedure() {
		panic(Expected("a procedure", v))
	}
	return v
}

// AsMutable returns v, which must not be part of a literal:
// v.AsMutable().AsPair().Car = x.
func (v Value) AsMutable() Value {
	if v.IsConstant() {
		panic(&Error{Message: "cannot change a constant:", Irritants: []Value{v}})
	}
	return v
}

// AsListLength returns the length of v, which must be a proper list.
func (v Value) AsListLength() int {
	n, ok := v.ListLength()
	if !ok {
		panic(Expected("a list", v))
	}
	return n
}

// AsList returns the elements of v, which must be a proper list, in a new slice.
func (v Value) AsList() []Value {
	items := make([]Value, v.AsListLength())
	for i := range items {
		items[i], v = v.Car(), v.Cdr()
	}
	return items
}

// AsObject returns the object of type T in v. want describes it: "a table".
func AsObject[T Object](v Value, want string) T {
	o, ok := v.Object().(T)
	if !ok {
		panic(Expected(want, v))
	}
	return o
}
