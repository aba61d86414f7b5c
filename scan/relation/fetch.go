package relation

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// Values returns a column's value for each row, and keeps them for the run.
func (r *Relation) Values(t *lisp.Thread, c *Column) *Array {
	if a := r.arrays[c]; a != nil {
		return a
	}
	a := r.Collect(t, c)
	if r.arrays == nil {
		r.arrays = map[*Column]*Array{}
	}
	r.arrays[c] = a
	return a
}

// Collect is Values for values that nobody will ask for again.
func (r *Relation) Collect(t *lisp.Thread, c *Column) *Array {
	b := r.Run.NewBuilder(r.Len(t))
	if r.rows > 0 {
		if c = r.Resolve(t, c); c.over == r {
			return c.array
		}
	}
	r.Walk(t, c).Each(t, func(in *Reader) { b.Put(in.Thread, in.First, in.Read(c)) })
	return b.Array(t)
}

// Spread returns the column that gives each row of r the value that has its number.
// The rows must have been worked out.
func (r *Relation) Spread(a *Array) *Column {
	c := r.Run.Derive(nil, func(*Reader) Kernel {
		n := numberer{rows: r}
		return func(in *Reader, out *expr.Vec) *expr.Vec {
			first, numbers := n.number(in)
			if numbers == nil {
				return a.View(first, in.Batch.Len(), out)
			}
			return Gather(a, numbers, nil, out)
		}
	})
	c.over, c.array = r, a
	if a.Type != shard.Any {
		c.Type = a.Type
	}
	return c
}

// Array returns the array that the column is spread from, or nil.
func (c *Column) Array() *Array { return c.array }

// Numbers returns the column that gives each row of r its number.
func (r *Relation) Numbers(t *lisp.Thread) *Column {
	return r.SpreadNumbers(t, nil, r.Len(t))
}

// SpreadNumbers is Spread for integers below a bound, where a negative one stands for nil.
// Without any, it gives each row its own number.
func (r *Relation) SpreadNumbers(t *lisp.Thread, values []int32, bound int) *Column {
	r.Parts(t)
	c := r.Run.Derive(nil, func(*Reader) Kernel {
		n := numberer{rows: r}
		return func(in *Reader, out *expr.Vec) *expr.Vec {
			first, numbers := n.number(in)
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
			for i := 0; signs < 0 && i < len(ints); i++ {
				if ints[i] < 0 {
					ints[i] = 0
					out.SetNil(i)
				}
			}
			return out
		}
	})
	c.Type = shard.Int
	return c
}

// A numberer finds the numbers that the rows of a batch have in a relation.
type numberer struct {
	rows       *Relation
	part       *Part
	list, room []uint16
	ranks      []uint16 // by row, if the part is large enough for that to pay
	numbers    []int32
}

// number returns the number in each place or, if they simply count up, only the first.
// Places that are not live get that of some row.
func (n *numberer) number(in *Reader) (first int, numbers []int32) {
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

// A Route leads from some rows to the rows of a source that they take values from.
type Route struct {
	source *Relation
	at     *Column

	// For the last rows that asked for only some of the source's: those, and their numbers there.
	asked, reached *Relation
	within         *Column
}

// Through returns the route to r by a column of row numbers, with nil for no row.
func (r *Relation) Through(at *Column) *Route { return &Route{source: r, at: at} }

// Take returns new rows, and the route by which each leads to the row of r that has the
// given number, or to none if that is negative.
func (r *Relation) Take(t *lisp.Thread, numbers []int32) (*Relation, *Route) {
	taken := r.Run.Rows(len(numbers))
	return taken, r.Through(taken.SpreadNumbers(t, numbers, r.Len(t)))
}

// A fetch is a column of another relation, and the numbers by which it is read.
type fetch struct {
	source     *Relation
	column, at *Column
}

// Fetched returns the parts of a resolved column that is fetched, or nils.
func (c *Column) Fetched() (source *Relation, column, at *Column) {
	if c.fetch == nil {
		return nil, nil, nil
	}
	return c.fetch.source, c.fetch.column, c.fetch.at
}

// Fetch returns the lazy column of the values that a column of the source has at the route's ends.
func (route *Route) Fetch(column *Column) *Column {
	run := route.source.Run
	c := run.Lazy(func(t *lisp.Thread, asked *Relation) *Column {
		source, at := route.source, route.at
		wanted := asked.Len(t)
		if column.stored {
			wanted *= 8 // decoding all costs less than finding that many
		}
		if wanted < source.Len(t) && source.arrays[column] == nil && column.over != source {
			route.narrow(t, asked)
			source, at = route.reached, route.within
		}
		c := run.Lookup(source.Values(t, column), at)
		c.fetch = &fetch{source, column, at}
		return c
	})
	c.Type = column.Type
	return c
}

// Lookup returns the column of the values of a at the places that a column of integers names, or nil for nil.
func (run *Run) Lookup(a *Array, at *Column) *Column {
	c := run.Derive([]*Column{at}, func(*Reader) Kernel {
		var room []int64
		return func(in *Reader, out *expr.Vec) *expr.Vec {
			v := in.Read(at)
			if v.Type == 0 {
				return v
			}
			return Gather(a, in.Places(v, &room), v.Nils, out)
		}
	})
	if a.Type != shard.Any {
		c.Type = a.Type
	}
	return c
}

// Places returns the integers of v, with 0 where it is nil or not live. It may use the room.
func (r *Reader) Places(v *expr.Vec, room *[]int64) []int64 {
	var all, void expr.Mask
	all.Fill(v.Len())
	if !void.Without(&all, void.Without(r.Live, v.Nils)).Any() {
		return v.Ints()
	}
	*room = append((*room)[:0], v.Ints()...)
	for i := range void.All() {
		(*room)[i] = 0
	}
	return *room
}

// narrow finds the rows of the source that some rows lead to.
func (route *Route) narrow(t *lisp.Thread, asked *Relation) {
	if route.asked == asked {
		return
	}
	at := asked.Collect(t, route.at)
	asked.Run.Hold(t, 8*at.Len())
	numbers := make([]int32, at.Len())
	for i := range numbers {
		if numbers[i] = -1; !at.Nils.Has(i) {
			numbers[i] = int32(at.Ints[i])
		}
	}
	distinct := renumber(t, numbers, route.source.Len(t))
	route.reached, route.within = route.source.Subset(t, distinct), asked.SpreadNumbers(t, numbers, len(distinct))
	route.asked = asked
}

// renumber returns the distinct numbers that are not negative, ascending, and replaces each by its place among them.
func renumber(t *lisp.Thread, numbers []int32, bound int) (distinct []int32) {
	if len(numbers) < bound/1024 {
		distinct = slices.Compact(slices.Sorted(slices.Values(numbers)))
		distinct = slices.DeleteFunc(distinct, func(n int32) bool { return n < 0 })
		for i, n := range numbers {
			if place, found := slices.BinarySearch(distinct, n); found {
				numbers[i] = int32(place)
			}
		}
		return distinct
	}
	marks, before := make(shard.Bitmap, shard.Words(bound)), make([]int32, shard.Words(bound))
	for _, n := range numbers {
		if t.Poll(); n >= 0 {
			marks[n/64] |= 1 << (n % 64)
		}
	}
	for w, word := range marks {
		for before[w] = int32(len(distinct)); word != 0; word &= word - 1 {
			distinct = append(distinct, int32(64*w+bits.TrailingZeros64(word)))
		}
	}
	for i, n := range numbers {
		if t.Poll(); n >= 0 {
			numbers[i] = before[n/64] + int32(bits.OnesCount64(marks[n/64]&(1<<(n%64)-1)))
		}
	}
	return distinct
}
