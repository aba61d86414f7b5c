package delta

import (
	"github.com/tidwall/btree"

	"github.com/memlisp/memlisp/lisp"
)

// none is the ordinal of no row.
const none = -1

const bucketBytes, rowBytes = 200, 16

// An index holds the ordinals of the rows of a chain, by key.
type index struct {
	*chain
	keys    []register
	key     []byte // of the row in the registers
	buckets map[string]*bucket
	touched []*shift
}

// A bucket is the rows that have one key. It is not empty.
type bucket struct {
	btree.Set[int64]
	key   string
	shift *shift
}

// A shift is what the present change does to a bucket.
type shift struct {
	key            string
	first          int64 // before the change
	lostFirst      bool  // perhaps only for an update
	removed, added []int64
}

func newIndex(c *chain, keys []register) *index {
	return &index{chain: c, keys: keys, buckets: map[string]*bucket{}}
}

func (b *bucket) first() int64 {
	if b == nil || b.Len() == 0 {
		return none
	}
	first, _ := b.Min()
	return first
}

// each calls f with the ordinals in ascending order.
func (b *bucket) each(f func(ordinal int64)) {
	if b != nil {
		b.Scan(func(ordinal int64) bool { f(ordinal); return true })
	}
}

// file adds or removes a row under x.key. If asked to watch, it returns the bucket's shift.
func (x *index) file(t *lisp.Thread, ordinal int64, sign int, watch bool) *shift {
	account(t, sign*rowBytes)
	b := x.buckets[string(x.key)]
	if b == nil {
		account(t, bucketBytes+len(x.key))
		b = &bucket{key: string(x.key)}
		x.buckets[b.key] = b
	}
	if watch && b.shift == nil {
		b.shift = &shift{key: b.key, first: b.first()}
		x.touched = append(x.touched, b.shift)
	}
	if sign == added {
		b.Load(ordinal)
		return b.shift
	}
	if b.Delete(ordinal); watch {
		b.shift.lostFirst = b.shift.lostFirst || ordinal == b.shift.first
	} else if b.Len() == 0 {
		x.drop(t, b)
	}
	return b.shift
}

func (x *index) drop(t *lisp.Thread, b *bucket) {
	account(t, -bucketBytes-len(b.key))
	delete(x.buckets, b.key)
}

// settle calls f with each shift, and the first row that its bucket has now.
func (x *index) settle(t *lisp.Thread, f func(s *shift, first int64)) {
	for _, s := range x.touched {
		b := x.buckets[s.key]
		if b.shift = nil; b.Len() == 0 {
			x.drop(t, b)
		}
		f(s, b.first())
	}
	x.touched = nil
}

// distinct gives the first row of each key.
type distinct struct {
	*index
	place []byte
}

func (d *distinct) changes(t *lisp.Thread, pass receiver) {
	d.chain.changes(t, func(t *lisp.Thread, place []byte, sign int) {
		d.key = appendKeys(d.key[:0], d.keys)
		d.file(t, ordinalOf(place), sign, true)
	})
	give := func(ordinal int64, sign int) {
		if ordinal != none {
			d.read(t, ordinal, sign)
			d.place = appendOrdinal(d.place[:0], ordinal)
			pass(t, d.place, sign)
		}
	}
	// An updated row may be the first of one key before, and of another after.
	var firsts []int64
	d.settle(t, func(s *shift, first int64) {
		if s.lostFirst || s.first != first {
			give(s.first, removed)
			firsts = append(firsts, first)
		}
	})
	for _, first := range firsts {
		give(first, added)
	}
}
