package group

import (
	"math/bits"
	"runtime"
)

// A slot is a place in the hash table of an IntIndex. A key lies in the first free one from its home on.
type slot struct {
	key   int64
	entry uint32
}

const (
	lookAhead   = 256     // the keys whose slots are fetched together
	cachedSlots = 1 << 15 // the most that a core's own cache holds
)

func mix(key int64) uint64 {
	high, low := bits.Mul64(uint64(key), 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xff51afd7ed558ccd
}

// home takes the high bits, so that growing writes the new slots in order.
func (x *IntIndex) home(key int64) uint64 { return mix(key) >> (x.shift & 63) }

// probe returns the slot that holds a key, or else the free one where it belongs.
func probe(slots []slot, home uint64, key int64) *slot {
	for ; ; home++ {
		if s := &slots[home&uint64(len(slots)-1)]; s.entry == 0 || s.key == key {
			return s
		}
	}
}

// slotBits returns the logarithm of the slots that so many keys need, which fill at most five in eight.
func slotBits(keys int) int { return bits.Len(uint(max(keys, 8) * 8 / 5)) }

// Reset makes the index an empty hash table with room for so many keys.
func (x *IntIndex) Reset(keys int) {
	if size := slotBits(keys); len(x.slots) == 1<<size {
		clear(x.slots)
	} else {
		x.slots, x.shift = make([]slot, 1<<size), 64-size
	}
	x.places, x.used, x.runs = nil, 0, 0
}

// reserve makes room for so many keys in all.
func (x *IntIndex) reserve(keys int) {
	if keys*8/5 < len(x.slots) {
		return
	}
	old, used, runs := x.slots, x.used, x.runs
	x.Reset(keys)
	for _, s := range old {
		if s.entry != 0 {
			*probe(x.slots, x.home(s.key), s.key) = s
		}
	}
	x.used, x.runs = used, runs
}

// numberByHashing looks long runs of equal keys up once.
func (x *IntIndex) numberByHashing(keys []int64, out []uint32, add func(key int64) uint32) {
	last, previous := uint32(0), keys[0]
	for i, key := range keys {
		last += differs(key, previous)
		out[i], previous = last, key
	}
	x.runs += int(last) + 1
	// A table that stays in the cache anyway is kept emptier, so that few keys have to look further.
	x.reserve(x.used + int(last) + 1 + min(2*x.used, cachedSlots/4))
	if 2*int(last) > len(keys) {
		x.numberEach(keys, out, add)
		return
	}
	var runs [lookAhead]int64
	var numbers [lookAhead]uint32
	for i, key := range keys {
		runs[out[i]%lookAhead] = key
	}
	x.numberEach(runs[:last+1], numbers[:], add)
	for i, run := range out[:len(keys)] {
		out[i] = numbers[run%lookAhead]
	}
}

// differs returns 1 or 0, without a branch.
func differs(a, b int64) uint32 { return uint32(uint64((a^b)|-(a^b)) >> 63) }

// entryIn returns the entry of a key if it lies in one of two slots, or else zero. It has no branch.
func entryIn(a, b slot, key int64) uint32 {
	if a.key != key {
		a.entry = 0
	}
	if b.key != key {
		b.entry = 0
	}
	return a.entry | b.entry
}

// numberEach settles the keys that lie at home or next to it, and then comes back for the others, for which there is room.
func (x *IntIndex) numberEach(keys []int64, out []uint32, add func(key int64) uint32) {
	var homes [lookAhead]uint32
	var later [lookAhead]uint16
	slots, n, out := x.slots, uint32(0), out[:len(keys)]
	for i, key := range keys {
		homes[i] = uint32(x.home(key))
	}
	x.warm(homes[:len(keys)])
	for i, key := range keys {
		entry := entryIn(slots[homes[i]], slots[int(homes[i]+1)&(len(slots)-1)], key)
		out[i], later[n%lookAhead] = entry-1, uint16(i)
		n += uint32((uint64(entry) - 1) >> 63)
	}
	for _, i := range later[:n] {
		s := probe(slots, uint64(homes[i]), keys[i])
		if s.entry == 0 {
			*s = slot{keys[i], add(keys[i]) + 1}
			x.used++
		}
		out[i] = s.entry - 1
	}
}

// Runs counts the runs of equal keys that Number has looked up in the hash table since Reset.
func (x *IntIndex) Runs() int { return x.runs }

// warm reads some slots in a loop without branches, so that their cache misses overlap.
func (x *IntIndex) warm(homes []uint32) {
	if len(x.slots) <= cachedSlots {
		return
	}
	slots, sum := x.slots, uint32(0)
	for _, home := range homes {
		sum += slots[home].entry
	}
	runtime.KeepAlive(sum)
}

// Claim is Number for a hashed index, where a new key gets the number that is offered with it.
// It returns how many keys the index then has.
func (x *IntIndex) Claim(keys []int64, offers, out []uint32) int {
	var homes [lookAhead]uint32
	for from := 0; from < len(keys); from += lookAhead {
		some, offers, out := keys[from:min(from+lookAhead, len(keys))], offers[from:], out[from:]
		x.reserve(x.used + len(some))
		for i, key := range some {
			homes[i] = uint32(x.home(key))
		}
		x.warm(homes[:len(some)])
		slots, used := x.slots, x.used
		for i, key := range some {
			s := probe(slots, uint64(homes[i]), key)
			if s.entry == 0 {
				*s = slot{key, offers[i] + 1}
				used++
			}
			out[i] = s.entry - 1
		}
		x.used = used
	}
	return x.used
}

// Renumber replaces each number in a hashed index by what f makes of it.
func (x *IntIndex) Renumber(f func(number uint32) uint32) {
	for i := range x.slots {
		if s := &x.slots[i]; s.entry != 0 {
			s.entry = f(s.entry-1) + 1
		}
	}
}
