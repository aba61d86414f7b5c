package library

import (
	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

var dateParts = []lisp.Builtin{
	{Name: "year", Params: "t [zone]", Doc: "Returns the year of a date or timestamp.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { year, _, _ := t.Date().Civil(); return year })
		}},
	{Name: "quarter", Params: "t [zone]", Doc: "Returns the quarter of a date or timestamp, from 1 to 4.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { _, month, _ := t.Date().Civil(); return (month + 2) / 3 })
		}},
	{Name: "month", Params: "t [zone]", Doc: "Returns the month of a date or timestamp, from 1 to 12.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { _, month, _ := t.Date().Civil(); return month })
		}},
	{Name: "week", Params: "t [zone]", Doc: "Returns the ISO week of a date or timestamp, from 1 to 53. Week 1 holds 4 January.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { _, week := t.Time().ISOWeek(); return week })
		}},
	{Name: "day", Params: "t [zone]", Doc: "Returns the day of the month of a date or timestamp.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { _, _, day := t.Date().Civil(); return day })
		}},
	{Name: "day-of-year", Params: "t [zone]", Doc: "Returns the day of the year of a date or timestamp, from 1 to 366.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { return t.Time().YearDay() })
		}},
	{Name: "weekday", Params: "t [zone]", Doc: "Returns 1 for a Monday up to 7 for a Sunday.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { return t.Date().Weekday() })
		}},
	{Name: "hour", Params: "t [zone]", Doc: "Returns the hour of a timestamp, from 0 to 23.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { hour, _, _ := t.Clock(); return hour })
		}},
	{Name: "minute", Params: "t [zone]", Doc: "Returns the minute of a timestamp, from 0 to 59.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			return datePart(args, func(t calendar.Timestamp) int { _, minute, _ := t.Clock(); return minute })
		}},
	{Name: "second", Params: "t-or-list [zone]", Doc: "Returns the second of a timestamp, from 0 to 59, or the second element of a list.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			if x := args[0]; len(args) == 1 && (x.IsPair() || x.IsEmpty()) {
				return nthElement(x, 2)
			}
			return datePart(args, func(t calendar.Timestamp) int { _, _, second := t.Clock(); return second })
		}},
}

func datePart(args []lisp.Value, part func(wall calendar.Timestamp) int) lisp.Value {
	switch t := args[0]; {
	case len(args) == 1 && t.IsDate():
		return lisp.Int(int64(part(calendar.Date(t.Date()).Timestamp())))
	case len(args) == 1 && t.IsTimestamp():
		return lisp.Int(int64(part(calendar.Timestamp(t.Timestamp()))))
	case anyNil(args):
		return lisp.Nil
	}
	return lisp.Int(int64(part(wallOf(args))))
}
