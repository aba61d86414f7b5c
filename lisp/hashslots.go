package lisp

import (
	"math/bits"

	"github.com/memlisp/memlisp/internal/swiss"
)

// A slot is the hash of a key, or one of the numbers after it.
type slot uint32

// A slotMap maps slots to places in a HashTable. Each slot has a short window in
// an array, which is read without a call and without hashing the hash again.
// The slots that find their window full go to a swiss map.
type slotMap struct {
	near  []slotEntry // a power of two of them, most of them unused
	far   swiss.Map[slot, uint32]
	count int
}

type slotEntry struct {
	slot slot
	end  uint32 // the place + 1, or 0 if the entry is unused
}

const slotWindow = 4

// roomFor returns the entries that n slots need. While the array fits the cache,
// a sparser one pays: most look-ups then end at their first entry.
func roomFor(n int) int { return 2*n + min(4*n, 1<<15) }

func newSlotMap(capacity int) slotMap {
	return slotMap{near: make([]slotEntry, 1<<bits.Len(uint(roomFor(capacity)+slotWindow)))}
}

// entry returns the entry of s or else the first unused one, or nil if the window has neither.
func (m *slotMap) entry(s slot) *slotEntry {
	for i := range slot(slotWindow) {
		if e := &m.near[int(s+i)&(len(m.near)-1)]; e.slot == s || e.end == 0 {
			return e
		}
	}
	return nil
}

// get returns the place of s, or -1.
func (m *slotMap) get(s slot) int {
	if e := m.entry(s); e != nil {
		return int(e.end) - 1
	}
	end, _ := m.far.Get(s)
	return int(end) - 1
}

func (m *slotMap) put(s slot, place int) {
	e := m.entry(s)
	if e == nil {
		m.far.Put(s, uint32(place+1))
		return
	}
	if e.end == 0 {
		m.count++
	}
	if *e = (slotEntry{s, uint32(place + 1)}); roomFor(m.count) > len(m.near) {
		m.grow()
	}
}

func (m *slotMap) grow() {
	larger := slotMap{near: make([]slotEntry, 2*len(m.near))}
	for _, e := range m.near {
		if e.end != 0 {
			larger.put(e.slot, int(e.end)-1)
		}
	}
	for s, end := range m.far.All {
		larger.put(s, int(end)-1)
	}
	*m = larger
}

func (m *slotMap) size() int { return 8*len(m.near) + 16*m.far.Len() }
