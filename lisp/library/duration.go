package library

import (
	"math"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

var durations = []lisp.Builtin{
	predicate("duration?", "Returns whether x is a duration.", lisp.Value.IsDuration),
	{Name: "duration", Params: "string", Doc: `Reads an ISO duration such as "P1M" or "PT1H30M".`,
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value {
			if x.IsNil() || x.IsDuration() {
				return x
			}
			d, ok := calendar.ParseDuration(x.AsString())
			if !ok {
				panic(lisp.Expected(`an ISO duration such as "PT1H30M"`, x))
			}
			return lisp.Duration(int64(d.Months), d.Micros)
		}},
	{Name: "years", Params: "n", Doc: "Returns a duration of n years, which is 12n months.",
		Fn1: func(t *lisp.Thread, n lisp.Value) lisp.Value { return monthsOf(t, n, 12) }},
	{Name: "months", Params: "n", Doc: "Returns a duration of n months. Adding it keeps the day of the month, or gives the last day of a shorter month.",
		Fn1: func(t *lisp.Thread, n lisp.Value) lisp.Value { return monthsOf(t, n, 1) }},
	{Name: "weeks", Params: "n", Doc: "Returns a duration of n weeks.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, calendar.Week) }},
	{Name: "days", Params: "n", Doc: "Returns a duration of n days of 24 hours.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, calendar.Day) }},
	{Name: "hours", Params: "n", Doc: "Returns a duration of n hours.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, calendar.Hour) }},
	{Name: "minutes", Params: "n", Doc: "Returns a duration of n minutes.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, calendar.Minute) }},
	{Name: "seconds", Params: "n", Doc: "Returns a duration of n seconds.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, calendar.Second) }},
	{Name: "milliseconds", Params: "n", Doc: "Returns a duration of n milliseconds.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, calendar.Millisecond) }},
	{Name: "microseconds", Params: "n", Doc: "Returns a duration of n microseconds.",
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lengthOf(n, 1) }},
	{Name: "bucket", Params: "width t [zone]", Fn: bucket,
		Doc: "Rounds a date or timestamp down to a multiple of the duration width, on the clocks of zone or of UTC. " +
			"Weeks start on Monday. A number is rounded down to a multiple of a number."},
}

func lengthOf(n lisp.Value, unit int64) lisp.Value {
	if n.IsNil() {
		return n
	}
	return lisp.Duration(0, asMicros(n, unit))
}

func monthsOf(t *lisp.Thread, n lisp.Value, unit float64) lisp.Value {
	if n.IsNil() {
		return n
	}
	months := n.AsFloat() * unit
	if months != float64(int32(months)) {
		panic(lisp.Expected("a whole number of months, below 2^31", n))
	}
	t.Alloc(lisp.ValueSize)
	return lisp.Duration(int64(months), 0)
}

func bucket(_ *lisp.Thread, args []lisp.Value) lisp.Value {
	switch {
	case anyNil(args):
		return lisp.Nil
	case len(args) == 2 && args[0].IsNumber() && args[1].IsNumber():
		return bucketNumber(args[0], args[1])
	}
	months, micros := args[0].As(lisp.KindDuration).Duration()
	if months < 0 || micros < 0 || (months == 0) == (micros == 0) {
		panic(lisp.Expected("a positive width, of months or of a fixed length but not both", args[0]))
	}
	width, zone := calendar.Duration{Months: int32(months), Micros: micros}, zoneAt(args, 2)
	m := asMoment(args[1], zone)
	wall := toWall(m.instant, zone)
	start, ok := wall.Bucket(width)
	if !ok {
		failYears()
	}
	if m.isDate && width.WholeDays() {
		return lisp.Date(int64(start.Date()))
	}
	// In the hour that clocks repeat, a short bucket stays in the same pass.
	if same := m.instant - (wall - start); !width.WholeDays() && offsetAt(same, zone) == wall-m.instant {
		return lisp.Timestamp(int64(inRange(same)))
	}
	return lisp.Timestamp(int64(fromWall(start, zone)))
}

func bucketNumber(width, x lisp.Value) lisp.Value {
	w := width.AsFloat()
	if !(w > 0) {
		panic(lisp.Expected("a positive width", width))
	}
	if width.IsFloat() || x.IsFloat() {
		return lisp.Float(math.Floor(x.AsFloat()/w) * w)
	}
	n, size := x.AsInt(), width.AsInt()
	start := n - n%size
	if start > n {
		if start < math.MinInt64+size {
			panic(lisp.Expected("an integer whose bucket fits in 64 bits", x))
		}
		start -= size
	}
	return lisp.Int(start)
}
