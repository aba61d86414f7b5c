package lisp

import (
	"hash/fnv"
	"hash/maphash"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

var (
	hashSeed = maphash.MakeSeed()
	wordSeed = [2]uint64{rand.Uint64(), rand.Uint64()}
)

// hashedParts bounds how much of a value is hashed, which ends cycles.
const hashedParts = 1 << 13

// Hash returns a hash of v on which values that are Equal agree. It differs
// from one process to the next, so that input cannot be made to collide.
func Hash(v Value) uint64 { return (&hasher{}).whole(v) }

// StableHash is a slower Hash that is the same in every process. It counts its steps.
func StableHash(t *Thread, v Value) uint64 { return (&hasher{thread: t, stable: true}).whole(v) }

type hasher struct {
	thread *Thread // which counts the work; it may be nil
	budget int
	stable bool
}

func (w *hasher) whole(v Value) uint64 {
	w.budget = hashedParts
	h := w.hash(v)
	if w.thread != nil {
		w.thread.Step((hashedParts - w.budget) / partsPerStep)
	}
	return h
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}

func (w *hasher) hash(v Value) uint64 {
	var h uint64
	for ; v.IsPair() && w.budget > 0; v = v.Cdr() {
		w.budget--
		h = mix(h, w.hash(v.Car()))
	}
	if !v.isContainer() {
		return h ^ w.atom(v)
	}
	if v.IsHashTable() {
		return h ^ w.entries(v.HashTable())
	}
	for _, part := range v.parts() {
		if w.budget <= 0 {
			break
		}
		w.budget--
		h = mix(h, w.hash(part))
	}
	return h
}

// entries gives each entry the same budget, so that their order does not matter.
func (w *hasher) entries(table *HashTable) uint64 {
	h, kept := uint64(table.Len()), w.budget/2
	if share := kept / (table.Len() + 1); share > 0 {
		for i := 0; i < len(table.items); i += 2 {
			if w.budget = share; table.items[i] != vacant {
				h += mix(w.hash(table.items[i]), w.hash(table.items[i+1]))
			}
		}
	}
	w.budget = kept
	return h
}

func (w *hasher) atom(v Value) uint64 {
	if w.thread != nil {
		w.thread.StepOver(v)
	}
	switch v.Kind() {
	case KindString:
		return w.text(v.Str())
	case KindBytevector:
		return w.text(frozenBytes(v.Bytevector()))
	case KindFloat:
		if i, ok := floatAsInt(v.Float()); ok {
			v = Int(i)
		}
	case KindBig:
		if f, accuracy := v.Big().Float64(); accuracy == big.Exact {
			v = Float(f)
		}
	}
	switch k := v.Kind(); {
	case !w.stable, k == KindBig, k == KindDuration, v.isNaN():
		return HashIdentity(v)
	case k == KindSymbol:
		return w.text(v.SymbolName())
	}
	return mix(uint64(v.Kind()), v.bits)
}

func (w *hasher) text(s string) uint64 {
	if !w.stable {
		return hashText(s)
	}
	h := fnv.New64a()
	h.Write([]byte(s))
	return mix(0, h.Sum64())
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
	return hashWords(v)
}

func hashWords(v Value) uint64 {
	return mix(0, mix(uint64(uintptr(v.ptr))^wordSeed[0], v.bits^wordSeed[1]))
}

// shortText is the longest text that textWords covers.
const shortText = 16

// textWords reads short text as two words, which may overlap.
func textWords(p unsafe.Pointer, n int) (first, last uint64) {
	switch {
	case n >= 8:
		return *(*uint64)(p), *(*uint64)(unsafe.Add(p, n-8))
	case n >= 4:
		return uint64(*(*uint32)(p)), uint64(*(*uint32)(unsafe.Add(p, n-4)))
	}
	return uint64(*(*byte)(p))<<8 | uint64(*(*byte)(unsafe.Add(p, n>>1))), uint64(*(*byte)(unsafe.Add(p, n-1)))
}

func hashShortText(n int, first, last uint64) uint64 {
	return mix(uint64(n), mix(first^wordSeed[0], last^wordSeed[1]))
}

func hashText(s string) uint64 {
	if s == "" || len(s) > shortText {
		return maphash.String(hashSeed, s)
	}
	first, last := textWords(unsafe.Pointer(unsafe.StringData(s)), len(s))
	return hashShortText(len(s), first, last)
}

// isShortText reports whether v is a string of 1 to shortText bytes, outside any buffer.
func (v Value) isShortText() bool {
	return v.bits-(uint64(KindString)<<kindShift+1) < shortText && v.tag() >= uintptr(kindCount)
}

// floatAsInt returns the int64 that equals f, if there is one.
func floatAsInt(f float64) (int64, bool) {
	return int64(f), f == math.Trunc(f) && -1<<63 <= f && f < 1<<63
}
