package relation

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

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
		ends := asked.Len(t)
		if route.source.array(column) != nil || column.over == route.source {
			ends = MaxRows // all values are at hand
		} else if column.stored {
			ends *= 8 // decoding all costs less than finding that many
		}
		source, at := route.Reach(t, asked, ends)
		var c *Column
		if column.stored && source.Len(t) > shard.MaxRows/16 && source.Code(t, column) != nil {
			c = source.unpacked(t, source.Code(t, column), at)
			c.Type, c.borrows = column.Type, true
		} else {
			c = run.Lookup(source.Values(t, column), at)
		}
		c.fetch = &fetch{source, column, at}
		return c
	})
	c.Type = column.Type
	return c
}

// Reach returns rows of the source among which are all that some rows lead to, and the column of their numbers
// there. It singles them out only if there can be fewer such ends than the source has rows.
func (route *Route) Reach(t *lisp.Thread, asked *Relation, ends int) (source *Relation, at *Column) {
	if ends >= route.source.Len(t) {
		return route.source, route.at
	}
	route.narrow(t, asked)
	return route.reached, route.within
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
	c.Type, c.borrows = a.knownType(), true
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
	Fill(*room, &void, 0)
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
		if n >= 0 {
			marks[n/64] |= 1 << (n % 64)
		}
	}
	t.Poll()
	for w, word := range marks {
		for before[w] = int32(len(distinct)); word != 0; word &= word - 1 {
			distinct = append(distinct, int32(64*w+bits.TrailingZeros64(word)))
		}
	}
	for i, n := range numbers {
		if n >= 0 {
			numbers[i] = before[n/64] + int32(bits.OnesCount64(marks[n/64]&(1<<(n%64)-1)))
		}
	}
	return distinct
}
