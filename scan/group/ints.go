package group

import (
	"math/bits"

	"github.com/memlisp/memlisp/internal/kernel"
)

// An intIndex maps integers to numbers. While they lie close together it is an array
// with a place for each, and after that a hash table. Entries hold a number plus one.
type intIndex struct {
	limit int // the most places for the array

	low    int64
	places []uint32

	slots  []slot
	used   int
	shift  int    // leaves as many of a hash's bits as number the slots
	warmed uint32 // keeps the compiler from dropping the reads of warm
}

type slot struct {
	key   int64
	entry uint32
}

// widestArray returns the limit of an index for about so many keys.
func widestArray(keys int) int { return min(4*keys+256, 1<<25) }

// cover makes the array reach from low to high, and reports whether it can.
func (x *intIndex) cover(low, high int64) bool {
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

func (x *intIndex) switchToHashing() {
	x.slots, x.shift = make([]slot, 64), 64-6
	for i, entry := range x.places {
		if entry != 0 {
			*x.hashed(x.low + int64(i)) = entry
		}
	}
	x.places = nil
}

// entry returns the entry of key, which the caller must fill in if it is zero.
func (x *intIndex) entry(key int64) *uint32 {
	if x.cover(key, key) {
		return &x.places[key-x.low]
	}
	return x.hashed(key)
}

// home takes the high bits, so that growing writes the new slots in order.
func (x *intIndex) home(key int64) uint64 {
	high, low := bits.Mul64(uint64(key), 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xff51afd7ed558ccd >> (x.shift & 63)
}

func (x *intIndex) hashed(key int64) *uint32 {
	mask := uint64(len(x.slots) - 1)
	for i := x.home(key); ; i++ {
		switch s := &x.slots[i&mask]; {
		case s.entry != 0 && s.key == key:
			return &s.entry
		case s.entry != 0:
		case 2*x.used >= len(x.slots):
			x.grow()
			return x.hashed(key)
		default:
			x.used++
			s.key = key
			return &s.entry
		}
	}
}

func (x *intIndex) grow() {
	old := x.slots
	x.slots, x.shift = make([]slot, 2*len(old)), x.shift-1
	mask := uint64(len(x.slots) - 1)
	for _, s := range old {
		if s.entry != 0 {
			i := x.home(s.key)
			for x.slots[i&mask].entry != 0 {
				i++
			}
			x.slots[i&mask] = s
		}
	}
}

// number sets out[i] to the number of keys[i], which lies between low and high. It
// gets the number of a new key from add.
func (x *intIndex) number(keys []int64, low, high int64, out []uint32, add func(key int64) uint32) {
	out = out[:len(keys)]
	if x.cover(low, high) {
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

const lookAhead, cachedSlots = 256, 1 << 15

// numberByHashing looks each run of equal keys up once.
func (x *intIndex) numberByHashing(keys []int64, out []uint32, add func(key int64) uint32) {
	var runs [lookAhead]int64
	var numbers [lookAhead]uint32
	last, previous := uint32(0), keys[0]
	for i, key := range keys {
		if key != previous {
			last++
		}
		runs[last%lookAhead], out[i], previous = key, last, key
	}
	if len(x.slots) > cachedSlots {
		x.warm(runs[:last+1])
	}
	for i, key := range runs[:last+1] {
		entry := x.hashed(key)
		if *entry == 0 {
			*entry = add(key) + 1
		}
		numbers[i] = *entry - 1
	}
	for i, run := range out[:len(keys)] {
		out[i] = numbers[run%lookAhead]
	}
}

// warm reads the slots of some keys in a loop without branches, so that their cache misses overlap.
func (x *intIndex) warm(keys []int64) {
	slots, sum := x.slots, uint32(0)
	for _, key := range keys {
		sum += slots[x.home(key)].entry
	}
	x.warmed = sum
}

func (x *intIndex) bytes() int { return 4*len(x.places) + 16*len(x.slots) }
