package library

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

var dates = []lisp.Builtin{
	predicate("date?", "Returns whether x is a date.", lisp.Value.IsDate),
	predicate("timestamp?", "Returns whether x is a timestamp.", lisp.Value.IsTimestamp),
	{Name: "date", Params: "x [zone-or-month day]", Fn: newDate,
		Doc: `Returns a date: (date "2024-03-01"), (date 2024 3 1), or (date t [zone]) for the day of a timestamp.`},
	{Name: "timestamp", Params: "x [zone-or-month day hour minute second zone]", Fn: newTimestamp,
		Doc: `Returns a timestamp from an ISO string or a date, as in (timestamp "2024-03-01 09:30" [zone]), or from ` +
			"parts, as in (timestamp 2024 3 1 [hour minute second zone]). Times without an offset are in zone, or UTC."},
	{Name: "now", Effects: lisp.Clock, Doc: "Returns the current timestamp.",
		Fn: func(*lisp.Thread, []lisp.Value) lisp.Value { return lisp.Timestamp(time.Now().UnixMicro()) }},
	{Name: "today", Params: "[zone]", Effects: lisp.Clock, Doc: "Returns the current date in zone, or in UTC.",
		Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
			if anyNil(args) {
				return lisp.Nil
			}
			return lisp.Date(int64(toWall(calendar.Timestamp(time.Now().UnixMicro()), zoneAt(args, 0)).Date()))
		}},
	{Name: "parse-date", Params: "string pattern", Fn: parseDate,
		Doc: `Reads a date by a pattern of format-date: (parse-date "1 Mar 2024" "%d %b %Y").`},
	{Name: "parse-timestamp", Params: "string pattern [zone]", Fn: parseTimestamp,
		Doc: "Reads a timestamp by a pattern of format-date. A time without %z is in zone, or UTC."},
	{Name: "format-date", Params: "t pattern [zone]", Fn: formatDate,
		Doc: "Spells a date or timestamp by a pattern: %Y %y year; %m %b %B month; %d %j day; %a %A weekday; " +
			"%H %I %p hour; %M minute; %S second; %f microseconds; %z offset; %F date; %T time. %-d drops leading zeros."},
	{Name: "timestamp->unix", Params: "t", Doc: "Returns the seconds from the start of 1970 to t, as a float if they are not whole.",
		Fn1: func(_ *lisp.Thread, t lisp.Value) lisp.Value {
			if t.IsNil() {
				return t
			}
			micros := int64(asMoment(t, time.UTC).instant)
			if micros%calendar.Second == 0 {
				return lisp.Int(micros / calendar.Second)
			}
			return lisp.Float(float64(micros) / calendar.Second)
		}},
	{Name: "unix->timestamp", Params: "seconds", Doc: "Returns the timestamp that is this many seconds after the start of 1970.",
		Fn1: func(_ *lisp.Thread, seconds lisp.Value) lisp.Value {
			if seconds.IsNil() {
				return seconds
			}
			return lisp.Timestamp(int64(inRange(calendar.Timestamp(asMicros(seconds, calendar.Second)))))
		}},
}

// A moment is a date or timestamp argument. A date stands for its midnight in the zone of the call.
type moment struct {
	instant calendar.Timestamp
	isDate  bool
}

func asMoment(v lisp.Value, zone *time.Location) moment {
	switch {
	case v.IsTimestamp():
		return moment{calendar.Timestamp(v.Timestamp()), false}
	case v.IsDate():
		return moment{fromWall(calendar.Date(v.Date()).Timestamp(), zone), true}
	case v.IsString():
		text := strings.TrimSpace(v.Str())
		if day, ok := calendar.ParseDate(text); ok {
			return moment{fromWall(day.Timestamp(), zone), true}
		}
		t, ok := calendar.ParseTimestamp(text)
		if !ok {
			text = strictSpelling(text)
			t, ok = calendar.ParseTimestamp(text)
		}
		if ok {
			if !strings.ContainsAny(text[len("2024-03-01"):], "Zz+-") {
				t = fromWall(t, zone)
			}
			return moment{t, false}
		}
		panic(lisp.Expected(`a valid ISO date or timestamp such as "2024-03-01" (parse-date reads other forms)`, v))
	}
	panic(lisp.Expected("a date or a timestamp", v))
}

// strictSpelling rewrites what logs and other programs often print: a space
// before the zone, UTC for Z, and digits beyond the microsecond.
func strictSpelling(timestamp string) string {
	if i := strings.LastIndexByte(timestamp, ' '); i > len("2024-03-01") && strings.ContainsAny(timestamp[i:], "+-UZ") {
		timestamp = timestamp[:i] + strings.Replace(timestamp[i+1:], "UTC", "Z", 1)
	}
	whole, fraction, _ := strings.Cut(timestamp, ".")
	if zone := strings.TrimLeft(fraction, "0123456789"); len(fraction)-len(zone) > 6 {
		return whole + "." + fraction[:6] + zone
	}
	return timestamp
}

// wallOf returns what clocks show for the arguments "t [zone]".
func wallOf(args []lisp.Value) calendar.Timestamp {
	zone := zoneAt(args, 1)
	return toWall(asMoment(args[0], zone).instant, zone)
}

func dateFromParts(args []lisp.Value) calendar.Date {
	day, ok := calendar.NewDate(int(args[0].AsInt()), int(args[1].AsInt()), int(args[2].AsInt()))
	if !ok {
		lisp.Fail("there is no date with year %v, month %v and day %v", args[0], args[1], args[2])
	}
	return day
}

func newDate(_ *lisp.Thread, args []lisp.Value) lisp.Value {
	switch {
	case anyNil(args):
		return lisp.Nil
	case len(args) == 3:
		return lisp.Date(int64(dateFromParts(args)))
	}
	return lisp.Date(int64(wallOf(args).Date()))
}

func newTimestamp(_ *lisp.Thread, args []lisp.Value) lisp.Value {
	switch {
	case anyNil(args):
		return lisp.Nil
	case len(args) < 3:
		return lisp.Timestamp(int64(asMoment(args[0], zoneAt(args, 1)).instant))
	}
	wall, zone := dateFromParts(args).Timestamp(), time.UTC
	clock := args[3:]
	if last := len(clock) - 1; last == 3 || last >= 0 && clock[last].IsString() {
		zone, clock = zoneAt(clock, last), clock[:last]
	}
	units := [...]int64{calendar.Day, calendar.Hour, calendar.Minute, calendar.Second}
	for i, part := range clock {
		micros := asMicros(part, units[i+1])
		if micros < 0 || micros >= units[i] {
			panic(lisp.Expected([...]string{"an hour from 0 to 23", "a minute from 0 to 59", "a second from 0 to 59"}[i], part))
		}
		wall += calendar.Timestamp(micros)
	}
	return lisp.Timestamp(int64(fromWall(wall, zone)))
}

// asMicros returns the number n times unit, rounded to a microsecond.
func asMicros(n lisp.Value, unit int64) int64 {
	if n.IsInt() {
		if d, ok := (calendar.Duration{Micros: unit}).Mul(n.Int()); ok {
			return d.Micros
		}
	} else if micros := math.Round(n.AsFloat() * float64(unit)); math.Abs(micros) < 1<<63 {
		return int64(micros)
	}
	panic(lisp.Expected("a length of time below 292,000 years", n))
}

func readByPattern(t *lisp.Thread, args []lisp.Value) calendar.Reading {
	text, pattern := args[0].AsString(), args[1].AsString()
	t.Step(len(pattern) / bytesPerStep)
	reading, err := calendar.ParsePattern(strings.TrimSpace(text), pattern)
	if errors.Is(err, calendar.ErrMismatch) {
		lisp.Fail("%v is not a valid date of the form %v", args[0], args[1])
	}
	lisp.Check(err)
	return reading
}

func parseDate(t *lisp.Thread, args []lisp.Value) lisp.Value {
	if anyNil(args) {
		return lisp.Nil
	}
	return lisp.Date(int64(readByPattern(t, args).Wall.Date()))
}

func parseTimestamp(t *lisp.Thread, args []lisp.Value) lisp.Value {
	if anyNil(args) {
		return lisp.Nil
	}
	reading, zone := readByPattern(t, args), zoneAt(args, 2)
	if reading.HasOffset {
		return lisp.Timestamp(int64(inRange(reading.Wall - calendar.Timestamp(reading.Offset))))
	}
	return lisp.Timestamp(int64(fromWall(reading.Wall, zone)))
}

func formatDate(t *lisp.Thread, args []lisp.Value) lisp.Value {
	if anyNil(args) {
		return lisp.Nil
	}
	const mostGrowth = len("2024-03-01") / len("%F")
	pattern, zone := args[1].AsString(), zoneAt(args, 2)
	t.AllocN(len(pattern), mostGrowth)
	text, err := calendar.AppendPattern(make([]byte, 0, 64), asMoment(args[0], zone).instant.Time().In(zone), pattern)
	lisp.Check(err)
	return lisp.String(string(text))
}
