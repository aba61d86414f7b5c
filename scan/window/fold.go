package window

import (
	"math"
	"math/bits"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// A fold combines the values in a window, or in all rows so far, that are not nil.
type fold struct {
	op      group.Op
	average bool // it divides the sum by their number
}

// folding returns the function that is running without a parameter, moving with a count
// of rows, and by time with a second input.
func folding(d fold) func(frame, tabulate.Call) *relation.Column {
	var apply func(f frame, call tabulate.Call) *relation.Column
	apply = func(f frame, call tabulate.Call) *relation.Column {
		x := call.Inputs[0]
		switch {
		case len(call.Params) == 0:
			if a := f.running(d, x); a != nil {
				return d.finish(f, f.rows.Spread(a), a)
			}
			return f.moving(d, x, lastRows(relation.MaxRows))
		case len(call.Inputs) == 1:
			return f.moving(d, x, countWindow(call))
		}
		times := f.layOut(call.Inputs[1])
		if times.Nils.Count() > 0 { // a row without a time is in no window, and has none
			timed := f.test(call.Inputs[1], (*relation.Reader).Read, func(v *expr.Vec, live, found *expr.Mask) { found.Without(live, v.Nils) })
			return f.where(timed, func(f frame) *relation.Column { return apply(f, call) })
		}
		return f.moving(d, x, newTimeWindow(call, times))
	}
	return apply
}

// finish gives the rows without any values, which are nil in the results, the empty sum or product.
func (d fold) finish(f frame, c *relation.Column, results *relation.Array) *relation.Column {
	if results.Nils == nil || d.average || d.selects() {
		return c
	}
	empty := lisp.Int(0)
	if d.op == group.Product {
		empty = lisp.Int(1)
	}
	return f.call("coalesce", c, f.rows.Run.Constant(empty))
}

// call returns the column of a standard procedure applied to each row.
func (f frame) call(name string, args ...*relation.Column) *relation.Column {
	proc, _ := f.t.Standard(name)
	return f.rows.Run.Compute(f.t, proc, args)
}

// selects reports whether the result is one of the values.
func (d fold) selects() bool { return d.op == group.Min || d.op == group.Max }

// unboxed returns the type and bounds of the results for up to n values like those of a, or
// false if machine arithmetic could get them wrong.
func (d fold) unboxed(a *relation.Array, n int) (results relation.Array, ok bool) {
	results.Type, results.Min, results.Max = a.Type, a.Min, a.Max
	if a.Type == shard.Float && a.Exact == nil || d.selects() {
		return results, a.Type == shard.Float || a.Type.UsesInts()
	}
	if a.Type == shard.Bool {
		results.Type = shard.Int
	}
	over, greatest := bits.Mul64(max(uint64(max(a.Min, -a.Min)), uint64(max(a.Max, -a.Max))), uint64(n))
	if over != 0 || d.op == group.Product {
		return results, false
	}
	if d.average {
		ok, results.Type = (results.Type == shard.Int || a.Exact != nil) && greatest <= relation.MaxExact, shard.Float
		return results, ok
	}
	results.Min, results.Max = min(a.Min, 0)*int64(n), max(a.Max, 0)*int64(n)
	if a.Exact != nil {
		return results, greatest <= relation.MaxExact
	}
	return results, greatest <= math.MaxInt64 && (results.Type == shard.Int || a.Type == shard.Duration)
}

// An algebra is a fold for values of one type.
type algebra[T any] struct {
	identity T
	combine  func(a, b T) T
}

func algebraOf[T kernel.Number](op group.Op, least, greatest, zero T) algebra[T] {
	switch op {
	case group.Sum:
		return algebra[T]{zero, func(a, b T) T { return a + b }}
	case group.Product:
		return algebra[T]{1, func(a, b T) T { return a * b }}
	case group.Min:
		return algebra[T]{greatest, func(a, b T) T { return min(a, b) }}
	default:
		return algebra[T]{least, func(a, b T) T { return max(a, b) }}
	}
}

func (d fold) ints() algebra[int64] { return algebraOf[int64](d.op, math.MinInt64, math.MaxInt64, 0) }

func (d fold) floats() algebra[float64] {
	return algebraOf(d.op, math.Inf(-1), math.Inf(1), math.Copysign(0, -1))
}

// operand returns x as the fold takes it: sums and products count true as 1.
func (d fold) operand(x lisp.Value) lisp.Value {
	switch {
	case d.selects() || x.IsNumber() || x.IsNil() || x.IsDuration() && d.op == group.Sum:
		return x
	case x == lisp.True:
		return lisp.Int(1)
	case x == lisp.False:
		return lisp.Int(0)
	}
	panic(lisp.Expected("a number", x))
}
