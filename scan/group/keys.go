// Package group folds batches of rows by group.
//
// Keys gives each distinct key a number, in the order of first appearance. An
// Accumulator keeps one running result for each number, in typed arrays. Both belong
// to one goroutine; work is spread by giving each stretch of rows its own, and
// merging those in row order.
package group

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
)

// Keys numbers the distinct combinations of the values of some expressions.
type Keys struct {
	nodes []*expr.Node
	parts []*Index
	pairs []pairing // pairs[i] joins part i+1 to those before it

	numbers, partNumbers []uint32
	joined               []int64
}

// NewKeys returns the keys of one or more nodes, for about the given number of rows.
func NewKeys(nodes []*expr.Node, rows int) *Keys {
	k := &Keys{nodes: nodes, parts: make([]*Index, len(nodes)), pairs: make([]pairing, len(nodes)-1)}
	for i := range k.parts {
		k.parts[i] = NewIndex(rows)
	}
	for i := range k.pairs {
		k.pairs[i].index.limit = widestArray(rows)
	}
	return k
}

// Len returns the number of groups.
func (k *Keys) Len() int {
	if n := len(k.pairs); n > 0 {
		return len(k.pairs[n-1].left)
	}
	return len(k.parts[0].values)
}

// Key sets parts to the values of a group's key.
func (k *Keys) Key(group int, parts []lisp.Value) {
	for i := range slices.Backward(k.pairs) {
		parts[i+1] = k.parts[i+1].values[k.pairs[i].right[group]]
		group = int(k.pairs[i].left[group])
	}
	parts[0] = k.parts[0].values[group]
}

// Number returns the group of each place of m's batch, all of which are in all.
// The slice is valid until the next call.
func (k *Keys) Number(m *expr.Machine, all *expr.Mask) []uint32 {
	n := all.Count()
	k.numbers = resized(k.numbers, n)
	k.parts[0].numberBatch(m, k.nodes[0], all, k.numbers)
	for i := range k.pairs {
		k.partNumbers = resized(k.partNumbers, n)
		k.parts[i+1].numberBatch(m, k.nodes[i+1], all, k.partNumbers)
		k.join(i, k.numbers, k.partNumbers)
	}
	k.checkParts()
	return k.numbers
}

// checkParts gives up, so that the scan runs plainly, if Key could take a part from another group's row.
func (k *Keys) checkParts() {
	if len(k.parts) > 1 && slices.ContainsFunc(k.parts, (*Index).blurs) {
		lisp.Fail("a part of the key has values that are equal but not the same")
	}
}

// Merge adds the groups of other, and returns the number that each has here.
func (k *Keys) Merge(t *lisp.Thread, other *Keys) []uint32 {
	numbers := k.parts[0].merge(t, other.parts[0])
	for i := range k.pairs {
		theirs := &other.pairs[i]
		left, right := renumber(theirs.left, numbers), renumber(theirs.right, k.parts[i+1].merge(t, other.parts[i+1]))
		k.join(i, left, right)
		numbers = left
	}
	k.checkParts()
	return numbers
}

func renumber(old, numbers []uint32) []uint32 {
	out := make([]uint32, len(old))
	for i, number := range old {
		out[i] = numbers[number]
	}
	return out
}

// Bytes returns about how much memory the keys take.
func (k *Keys) Bytes() int {
	bytes := 0
	for i := range k.parts {
		bytes += k.parts[i].Bytes()
	}
	for i := range k.pairs {
		bytes += k.pairs[i].index.Bytes() + 8*cap(k.pairs[i].left)
	}
	return bytes
}

// A pairing numbers pairs of numbers, by the key left<<shift | right.
type pairing struct {
	left, right []uint32
	shift       int
	index       IntIndex
}

// join replaces each of left by the number of its pair with right, a number of part i+1.
func (k *Keys) join(i int, left, right []uint32) {
	p, lefts := &k.pairs[i], len(k.parts[0].values)
	if i > 0 {
		lefts = len(k.pairs[i-1].left)
	}
	if shift := bits.Len(uint(len(k.parts[i+1].values))); shift > p.shift {
		p.shift, p.index = shift, IntIndex{limit: p.index.limit}
		for number := range p.left {
			*p.index.entry(int64(p.left[number])<<shift | int64(p.right[number])) = uint32(number + 1)
		}
	}
	k.joined = resized(k.joined, len(left))
	for j := range left {
		k.joined[j] = int64(left[j])<<(p.shift&63) | int64(right[j])
	}
	p.index.Number(k.joined, 0, int64(lefts)<<p.shift, left, func(key int64) uint32 {
		p.left, p.right = append(p.left, uint32(key>>p.shift)), append(p.right, uint32(key&(1<<p.shift-1)))
		return uint32(len(p.left) - 1)
	})
}

func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
