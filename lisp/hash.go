package lisp

import (
	"hash/maphash"
	"math"
	"math/big"
	"math/bits"
)

var hashSeed = maphash.MakeSeed()

// hashedParts bounds how much of a value is hashed, which ends cycles.
const hashedParts = 1 << 13

// Hash returns a hash of v on which values that are Equal agree. It differs
// from one process to the next, so it must not be stored.
func Hash(v Value) uint64 {
	budget := hashedParts
	return hashWithin(v, &budget)
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}

func hashWithin(v Value, budget *int) uint64 {
	var h uint64
	for ; v.IsPair() && *budget > 0; v = v.Cdr() {
		*budget--
		h = mix(h, hashWithin(v.Car(), budget))
	}
	if !v.isContainer() {
		return h ^ hashAtom(v)
	}
	if v.IsHashTable() {
		return h ^ hashEntries(v.HashTable(), budget)
	}
	for _, part := range v.parts() {
		if *budget <= 0 {
			break
		}
		*budget--
		h = mix(h, hashWithin(part, budget))
	}
	return h
}

// hashEntries gives each entry the same budget, so that their order does not matter.
func hashEntries(table *HashTable, budget *int) uint64 {
	h := uint64(table.Len())
	*budget /= 2
	if share := *budget / (table.Len() + 1); share > 0 {
		for key, value := range table.All {
			left := share
			h += mix(hashWithin(key, &left), hashWithin(value, &left))
		}
	}
	return h
}

func hashAtom(v Value) uint64 {
	switch v.Kind() {
	case KindString:
		return maphash.String(hashSeed, v.Str())
	case KindBytevector:
		return maphash.Bytes(hashSeed, v.Bytevector())
	case KindFloat:
		if i, ok := floatAsInt(v.Float()); ok {
			v = Int(i)
		}
	case KindBig:
		if f, accuracy := v.Big().Float64(); accuracy == big.Exact {
			v = Float(f)
		}
	}
	return HashIdentity(v)
}

// HashIdentity returns a hash on which values that are Eqv agree. The garbage
// collector does not move what a Value points to.
func HashIdentity(v Value) uint64 {
	switch v.Kind() {
	case KindFloat:
		if v.isNaN() {
			return 0
		}
	case KindBig:
		var h uint64
		for _, word := range v.Big().Bits() {
			h = mix(h, uint64(word))
		}
		return h
	case KindDuration:
		months, micros := v.Duration()
		return mix(uint64(months), uint64(micros))
	case KindObject:
		return maphash.Comparable(hashSeed, v.Object())
	case KindString, KindVector, KindBytevector, KindPair:
		v.bits &= lengthMask
	}
	return mix(uint64(uintptr(v.ptr)), v.bits)
}

// floatAsInt returns the int64 that equals f, if there is one.
func floatAsInt(f float64) (int64, bool) {
	return int64(f), f == math.Trunc(f) && -1<<63 <= f && f < 1<<63
}
