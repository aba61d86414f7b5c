package lisp

import (
	"math"

	"github.com/memlisp/memlisp/internal/calendar"
)

// Arithmetic on dates, timestamps and durations:
//
//	date ± integer          date, by days
//	date ± duration         date, or a timestamp unless the duration is whole days
//	timestamp ± duration    timestamp
//	date - date             integer
//	timestamp - timestamp   duration; a date counts as its midnight
//	duration ± duration     duration; exact 0 is the empty duration, so sums can start from it
//	duration × ÷ number     duration, to the nearest microsecond
//	duration ÷ duration     number

func (v Value) isMoment() bool { return v.IsDate() || v.IsTimestamp() }

// instant returns the timestamp v, or the midnight that starts the date v.
func (v Value) instant() calendar.Timestamp {
	if v.IsDate() {
		return calendar.Date(v.Date()).Timestamp()
	}
	return calendar.Timestamp(v.Timestamp())
}

func (v Value) span() calendar.Duration {
	months, micros := v.Duration()
	return calendar.Duration{Months: int32(months), Micros: micros}
}

// fixedLength returns the microseconds of the duration v, which must have no months.
func (v Value) fixedLength() int64 {
	months, micros := v.Duration()
	if months != 0 {
		panic(Expected("a duration without months, which differ in length", v))
	}
	return micros
}

func spanValue(d calendar.Duration, ok bool) Value {
	if !ok {
		Fail("the duration is too long")
	}
	return Duration(int64(d.Months), d.Micros)
}

// parseMoment reads an ISO date or timestamp.
func parseMoment(text string) (Value, bool) {
	if d, ok := calendar.ParseDate(text); ok {
		return Date(int64(d)), true
	}
	ts, ok := calendar.ParseTimestamp(text)
	return Timestamp(int64(ts)), ok
}

// readMoments reads a string that stands beside a date or timestamp as one.
func readMoments(a, b Value) (Value, Value) {
	read := func(v, beside Value) Value {
		if !v.IsString() || !beside.isMoment() {
			return v
		}
		moment, ok := parseMoment(v.Str())
		if !ok {
			panic(Expected("an ISO date or timestamp such as \"2024-03-01\"", v))
		}
		return moment
	}
	return read(a, b), read(b, a)
}

func addTemporal(a, b Value) Value {
	switch {
	case a.IsDuration() && b.IsDuration():
		return spanValue(a.span().Add(b.span()))
	case a.IsDuration() && b == Int(0):
		return a
	case b.IsDuration() && a == Int(0):
		return b
	case a.isMoment() && b.IsDuration(), a.IsDate() && b.IsInt():
		return shift(a, b, 1)
	case b.isMoment() && a.IsDuration(), b.IsDate() && a.IsInt():
		return shift(b, a, 1)
	}
	panic(badOperands("add %v and %v", a, b))
}

func subTemporal(a, b Value) Value {
	switch a, b := readMoments(a, b); {
	case a.IsDate() && b.IsDate():
		return Int(a.Date() - b.Date())
	case a.isMoment() && b.isMoment():
		return Duration(0, int64(a.instant()-b.instant()))
	case a.isMoment() && b.IsDuration(), a.IsDate() && b.IsInt():
		return shift(a, b, -1)
	case b.IsDuration() && (a.IsDuration() || a == Int(0)):
		return addTemporal(a, spanValue(b.span().Mul(-1)))
	case a.IsDuration() && b == Int(0):
		return a
	}
	panic(badOperands("subtract %[2]v from %[1]v", a, b))
}

// shift moves a date or timestamp by a duration or a number of days, forward
// if sign is 1 and back if it is -1.
func shift(moment, by Value, sign int64) Value {
	if by.IsInt() {
		if d, ok := calendar.Date(moment.Date()).AddDays(sign * by.Int()); ok {
			return Date(int64(d))
		}
	} else if span, ok := by.span().Mul(sign); ok {
		if ts, ok := moment.instant().Add(span); ok {
			if moment.IsDate() && span.WholeDays() {
				return Date(int64(ts.Date()))
			}
			return Timestamp(int64(ts))
		}
	}
	panic(Errorf("moving %v by %v leaves the years 1 to 9999", moment, by))
}

func mulTemporal(t *Thread, a, b Value) Value {
	if b.IsDuration() && a.IsNumber() {
		a, b = b, a
	}
	switch {
	case a.IsDuration() && b.IsInt():
		return spanValue(a.span().Mul(b.Int()))
	case a.IsDuration() && b.IsNumber():
		return roundedDuration(Mul(t, Int(a.fixedLength()), b))
	}
	panic(badOperands("multiply %v by %v", a, b))
}

func divTemporal(t *Thread, a, b Value) Value {
	switch {
	case a.IsDuration() && b.IsDuration():
		return Div(t, Int(a.fixedLength()), Int(b.fixedLength()))
	case a.IsDuration() && b.IsNumber():
		if b.AsFloat() == 0 {
			panic(DivisionByZero(a))
		}
		return roundedDuration(Div(t, Int(a.fixedLength()), b))
	}
	panic(badOperands("divide %v by %v", a, b))
}

func roundedDuration(micros Value) Value {
	if micros.IsInt() {
		return Duration(0, micros.Int())
	}
	f := math.RoundToEven(micros.AsFloat())
	return spanValue(calendar.Duration{Micros: int64(f)}, math.Abs(f) < 1<<63)
}

// badOperands names the operand that has no arithmetic at all, or else the pair.
func badOperands(action string, a, b Value) *Error {
	for _, v := range []Value{a, b} {
		if !v.IsNumber() && !v.isMoment() && !v.IsDuration() {
			return Expected("a number", v)
		}
	}
	return Errorf("cannot "+action, a, b)
}

// AsMoment returns the date or timestamp that v is or, as an ISO string, spells.
func (v Value) AsMoment() Value {
	if v, _ = readMoments(v, Date(0)); !v.isMoment() {
		panic(Expected("a date or timestamp", v))
	}
	return v
}
