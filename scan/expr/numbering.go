package expr

import (
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A Numbering remembers which number a function gave to the value of a node, by
// the value of its column.
type Numbering struct {
	// Rows is about how many it will see.
	Rows int
	domain
	numbers []uint32 // each plus one
}

// Number sets out[i] to number(value of n in place i) for the whole batch, in order.
// It calls number only for values of n's column that are new to cache. It reports
// false, and does nothing, unless n reads just one narrow column.
func (m *Machine) Number(n *Node, cache *Numbering, number func(lisp.Value) uint32, out []uint32) bool {
	v := m.narrowColumn(n)
	const rowsPerComputation = 64
	if v == nil || n.kind != column && int(v.column.MaxCode()) > max(math.MaxUint8, cache.Rows/rowsPerComputation) {
		return false
	}
	if !cache.enter(v.column) {
		clear(sized(&cache.numbers, cache.size+1))
	}
	table, ofNil := cache.numbers[cache.offset:cache.size], &cache.numbers[:cache.size+1][cache.size]
	column, codes := v.Codes()
	from := 0
	present := func(to int) {
		for from < to {
			if from += lookUpNumbers(codes, table, from, to, out); from < to {
				code := codes.At(from)
				table[code] = 1 + number(m.compute(n, cell.Value(m.thread, column.Value(code))))
			}
		}
	}
	for i := range v.Nils.All() {
		if i >= v.n {
			break
		}
		if present(i); *ofNil == 0 {
			*ofNil = 1 + number(m.compute(n, lisp.Nil))
		}
		out[i], from = *ofNil-1, i+1
	}
	present(v.n)
	return true
}

// lookUpNumbers fills out until it meets a code that has no number, and returns how many it did.
func lookUpNumbers(codes shard.Lanes, table []uint32, from, to int, out []uint32) int {
	switch {
	case codes.U8 != nil:
		return kernel.LookUp(codes.U8[from:to], 0, table, out[from:to])
	case codes.U16 != nil:
		return kernel.LookUp(codes.U16[from:to], 0, table, out[from:to])
	}
	return kernel.LookUp(codes.U32[from:to], 0, table, out[from:to])
}
