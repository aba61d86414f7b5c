package expr

import (
	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/shard"
)

// clock is the kernel for the hour, minute or second of timestamps: which of count
// units of so many seconds they fall in.
func clock(unit, count int64) kernelFunc {
	return func(r *register, _ *Mask, args []*Vec) bool {
		a := args[0]
		if a.Type != shard.Timestamp {
			return false
		}
		out := r.NewInts(shard.Int, a.n, 0, count-1)
		mapValues(a.Ints(), out, func(x int64) int64 { return calendar.Timestamp(x).TimeOfDay() / calendar.Second })
		if unit > 1 {
			divideByConstant(out, unit, quotient, out)
		}
		if unit*count*calendar.Second < calendar.Day {
			divideByConstant(out, count, remainder, out)
		}
		r.Nils = a.Nils
		return true
	}
}

// instants bounds the timestamps of v, by valid ones.
func (v *Vec) instants(live *Mask) (first, last calendar.Timestamp) {
	if first, last = calendar.Timestamp(v.Min), calendar.Timestamp(v.Max); first.Valid() && last.Valid() {
		return first, last
	}
	low, high := v.Measure(live)
	return calendar.Timestamp(low), calendar.Timestamp(high)
}

// setDays makes v the dates of timestamps.
func (v *Vec) setDays(timestamps *Vec, live *Mask) *Vec {
	first, last := timestamps.instants(live)
	out := v.NewInts(shard.Date, timestamps.n, int64(first.Date()), int64(last.Date()))
	mapValues(timestamps.Ints(), out, func(x int64) int64 { return int64(calendar.Timestamp(x).Date()) })
	v.Nils = timestamps.Nils
	return v
}

func dateOf(r *register, live *Mask, args []*Vec) bool {
	if args[0].Type == shard.Timestamp {
		r.setDays(args[0], live)
	}
	return args[0].Type == shard.Timestamp
}

// daily is the kernel of a builtin that gives for a timestamp, its last operand, what it
// gives for its date. It calls the builtin once for each day.
func daily(r *register, live *Mask, args []*Vec) bool {
	last := len(args) - 1
	return args[last].Type == shard.Timestamp && r.callForEachValue(1+last, r.spareVec().setDays(args[last], live), live)
}

func bucket(r *register, live *Mask, args []*Vec) bool {
	width, a := args[0], args[1]
	switch {
	case !width.constant || a.Type != shard.Timestamp:
		return false
	case width.Type != shard.Duration: // Months start at midnight.
		if !width.value.IsDuration() || !daily(r, live, args) || r.Type != shard.Date {
			return false
		}
		days, nils := r.Ints(), r.Nils
		mapValues(days, r.NewInts(shard.Timestamp, a.n, r.Min*calendar.Day, r.Max*calendar.Day), func(x int64) int64 { return x * calendar.Day })
		r.Nils = nils
		return true
	}
	first, last := a.instants(live)
	first, ok := first.Bucket(calendar.Duration{Micros: width.Min})
	if !ok || width.Min < 2 {
		return false
	}
	out := r.NewInts(shard.Timestamp, a.n, int64(first), int64(last))
	mapValues(a.Ints(), out, func(x int64) int64 { return x - int64(first) })
	divideByConstant(out, width.Min, remainder, out)
	kernel.Arithmetic(kernel.Sub, a.Ints(), out, out)
	r.Nils = a.Nils
	return true
}

// shift adds durations to timestamps, or takes them away, if all results are sure to be valid.
func (r *register) shift(op kernel.Op, live *Mask, a, b *Vec) bool {
	return r.intArithmetic(op, shard.Timestamp, live, a, b) && calendar.Timestamp(r.Min).Valid() && calendar.Timestamp(r.Max).Valid()
}
