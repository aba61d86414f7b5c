package group

import "github.com/memlisp/memlisp/internal/kernel"

// An IntIndex maps integers to numbers. While they lie close together it is an array
// with a place for each, and after that a hash table. Entries hold a number plus one.
type IntIndex struct {
	limit int // the most places for the array

	low    int64
	places []uint32

	slots []slot
	used  int
	runs  int
	shift int // leaves as many of a hash's bits as number the slots

	filter []uint64 // see Seal
}

// widestArray returns the limit of an index for about so many keys.
func widestArray(keys int) int { return min(4*keys+256, 1<<25) }

// NewIntIndex returns an index for about so many keys.
func NewIntIndex(keys int) IntIndex { return IntIndex{limit: widestArray(keys)} }

// IsHashed reports whether the index has given up its array.
func (x *IntIndex) IsHashed() bool { return x.slots != nil }

// Array returns an entry for each key from low on, unless the index is hashed.
func (x *IntIndex) Array() (low int64, entries []uint32) { return x.low, x.places }

// Cover makes the array reach from low to high, and reports whether it can.
func (x *IntIndex) Cover(low, high int64) bool {
	if x.slots != nil {
		return false
	}
	if len(x.places) > 0 {
		top := x.low + int64(len(x.places)-1)
		if x.low <= low && high <= top {
			return true
		}
		low, high = min(low, x.low), max(high, top)
	}
	const farthest = 1 << 62 // leaves room for the slack
	if uint64(high-low) >= uint64(x.limit) || low < -farthest || high > farthest {
		x.switchToHashing()
		return false
	}
	// The slack goes where the keys are heading, and keeps growth linear.
	slack := (high-low)/64 + 8
	if len(x.places) > 0 && low < x.low {
		low -= int64(len(x.places))
	} else {
		high += int64(len(x.places))
	}
	places := make([]uint32, high-low+1+2*slack)
	if low -= slack; len(x.places) > 0 {
		copy(places[x.low-low:], x.places)
	}
	x.low, x.places = low, places
	return true
}

func (x *IntIndex) switchToHashing() {
	places := x.places
	x.Reset(0)
	for i, entry := range places {
		if entry != 0 {
			*x.entry(x.low + int64(i)) = entry
		}
	}
}

// entry returns the entry of key, which the caller must fill in if it is zero.
func (x *IntIndex) entry(key int64) *uint32 {
	if x.Cover(key, key) {
		return &x.places[key-x.low]
	}
	x.reserve(x.used + x.used/4 + 1)
	s := probe(x.slots, x.home(key), key)
	if s.entry == 0 {
		s.key = key
		x.used++
	}
	return &s.entry
}

// Number sets out[i] to the number of keys[i], which lies between low and high. It
// gets the number of a new key from add.
func (x *IntIndex) Number(keys []int64, low, high int64, out []uint32, add func(key int64) uint32) {
	out = out[:len(keys)]
	if x.Cover(low, high) {
		for i := 0; i < len(keys); i++ {
			if i += kernel.LookUp(keys[i:], x.low, x.places, out[i:]); i < len(keys) {
				out[i] = add(keys[i])
				x.places[keys[i]-x.low] = out[i] + 1
			}
		}
		return
	}
	for from := 0; from < len(keys); from += lookAhead {
		x.numberByHashing(keys[from:min(from+lookAhead, len(keys))], out[from:], add)
	}
}

// Bytes returns about how much memory the index takes.
func (x *IntIndex) Bytes() int { return 4*len(x.places) + 16*len(x.slots) + 8*len(x.filter) }
