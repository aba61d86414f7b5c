package relation

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// Spread returns the column that gives each row of r the value that has its number.
// The rows must have been worked out.
func (r *Relation) Spread(a *Array) *Column {
	c := r.Run.Derive(nil, func(*Reader) Kernel {
		n := r.Locator()
		return func(in *Reader, out *expr.Vec) *expr.Vec {
			first, numbers := n.Locate(in)
			if numbers == nil {
				return a.View(first, in.Batch.Len(), out)
			}
			return Gather(a, numbers, nil, out)
		}
	})
	c.over, c.array, c.Type, c.borrows = r, a, a.knownType(), true
	return c
}

// Numbers returns the column that gives each row of r its number.
func (r *Relation) Numbers(t *lisp.Thread) *Column {
	return r.SpreadNumbers(t, nil, r.Len(t))
}

// SpreadNumbers is Spread for integers below a bound, where a negative one stands for nil.
// Without any, it gives each row its own number.
func (r *Relation) SpreadNumbers(t *lisp.Thread, values []int32, bound int) *Column {
	r.Parts(t)
	c := r.Run.Derive(nil, func(*Reader) Kernel {
		n := r.Locator()
		return func(in *Reader, out *expr.Vec) *expr.Vec {
			first, numbers := n.Locate(in)
			ints, signs := out.NewInts(shard.Int, in.Batch.Len(), 0, int64(max(bound-1, 0))), int32(0)
			switch {
			case numbers == nil && values == nil:
				for i := range ints {
					ints[i] = int64(first + i)
				}
			case numbers == nil:
				for i, x := range values[first : first+len(ints)] {
					ints[i], signs = int64(x), signs|x
				}
			default:
				for i, x := range numbers {
					if values != nil {
						x = values[x]
					}
					ints[i], signs = int64(x), signs|x
				}
			}
			if signs < 0 {
				var nils expr.Mask
				kernel.InRange(ints, math.MinInt64, -1, nils[:])
				Fill(ints, &nils, 0)
				addNils(out, &nils)
			}
			return out
		}
	})
	c.Type = shard.Int
	return c
}

// A Locator finds the numbers that the rows of a batch have in a relation.
type Locator struct {
	rows       *Relation
	part       *Part
	list, room []uint16
	ranks      []uint16 // by row, if the part is large enough for that to pay
	numbers    []int32
}

// Locator returns a locator for one reader. The rows must have been worked out.
func (r *Relation) Locator() *Locator { return &Locator{rows: r} }

// Locate returns the number in each place or, if they simply count up, only the first.
// Places that are not live get that of some row.
func (n *Locator) Locate(in *Reader) (first int, numbers []int32) {
	const fewRows = 256
	b := &in.Batch
	if in.packed && in.walk.rows == n.rows {
		return in.First, nil
	}
	if n.part == nil || n.part.Shard != b.Shard {
		n.part, n.list, n.ranks = n.rows.partOf(b.Shard), nil, n.ranks[:0]
		if n.part.Count < b.Shard.Len() {
			n.list = n.part.List(&n.room)
		}
		if len(n.list) > fewRows {
			n.ranks = append(n.ranks, make([]uint16, b.Shard.Len())...)
			for rank, row := range n.list {
				n.ranks[row] = uint16(rank)
			}
		}
	}
	if n.list == nil && b.Rows == nil {
		return n.part.First + b.From, nil
	}
	n.numbers = slices.Grow(n.numbers[:0], b.Len())[:b.Len()]
	for i := range n.numbers {
		rank := b.Row(i)
		if len(n.ranks) > 0 {
			rank = int(n.ranks[rank])
		} else if n.list != nil {
			rank, _ = slices.BinarySearch(n.list[:len(n.list)-1], uint16(rank))
		}
		n.numbers[i] = int32(n.part.First + rank)
	}
	return 0, n.numbers
}

// Listed returns the code that gives each row of r the number that is listed for it.
func (r *Relation) Listed(numbers []uint32, size int, nilLast bool) *Code {
	return &Code{Size: size, NilLast: nilLast, Open: func() func(*Reader, []uint32) {
		locator := r.Locator()
		return func(in *Reader, out []uint32) {
			if first, rows := locator.Locate(in); rows == nil {
				copy(out, numbers[first:])
			} else {
				LookUp(rows, numbers, out)
			}
		}
	}}
}

// Within returns the column of numbers less first, with nil outside the n from first on.
func (run *Run) Within(numbers *Column, first, n int) *Column {
	return run.Derive([]*Column{numbers}, func(*Reader) Kernel {
		return func(r *Reader, out *expr.Vec) *expr.Vec {
			ints := out.NewInts(shard.Int, r.Batch.Len(), 0, int64(max(n-1, 0)))
			for i, number := range r.Read(numbers).Ints() {
				if ints[i] = number - int64(first); uint64(ints[i]) >= uint64(n) {
					ints[i] = 0
					out.SetNil(i)
				}
			}
			return out
		}
	})
}

// Counting returns the numbers below n.
func Counting(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
