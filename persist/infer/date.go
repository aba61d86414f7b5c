package infer

import (
	"bytes"
	"strings"
	"time"

	"github.com/memlisp/memlisp/internal/calendar"
)

// A moment is a cell as one convention reads it.
type moment struct {
	at      calendar.Timestamp
	ok      bool
	hasTime bool
}

// parseMoment reads a date and an optional time of day, once with the day
// first and once with the month first. The two agree unless the order matters.
func parseMoment(text []byte, rules *Rules, spec Spec) (day, month moment) {
	if rules.DateFormat != "" {
		if day = parsePattern(text, rules.DateFormat, spec.Round); day.ok {
			return day, day
		}
	}
	const shortest, longest = len("1/1/2024"), 64
	if len(text) < shortest || len(text) > longest {
		return day, month
	}
	if at, ok := calendar.ParseTimestamp(text); ok {
		return moment{at, true, true}, moment{at, true, true}
	}
	var parts [3]datePart
	for i := range parts {
		if parts[i], text = cutDatePart(text, i > 0); parts[i].width == 0 {
			return day, month
		}
	}
	clock, ok := parseClock(text, spec.Round)
	on := func(year, month, day datePart) moment {
		date, exists := calendar.NewDate(year.value, month.value, day.value)
		at := date.Timestamp() + calendar.Timestamp(clock)
		shaped := year.width == 4 && day.width <= 2 && (month.width <= 2 || month.width == named)
		return moment{at, ok && exists && shaped && at.Valid(), len(text) > 0}
	}
	switch a, b, c := parts[0], parts[1], parts[2]; {
	case a.width == named:
		day = on(c, a, b)
	case b.width == named && a.width != 4:
		day = on(c, b, a)
	case b.before != c.before || b.before == ' ' && b.width != named:
	case a.width == 4:
		day = on(a, b, c)
	case rules.DateFormat == "": // a given format is the only one with day and month in numbers
		return on(c, b, a), on(c, a, b)
	}
	return day, day
}

// parsePattern lets a time of day follow a pattern that has none, so that one
// pattern serves a file's dates and its timestamps.
func parsePattern(text []byte, pattern string, round bool) moment {
	read, err := calendar.ParsePattern(string(text), pattern)
	if err == nil {
		at := read.Wall - calendar.Timestamp(read.Offset)
		return moment{at, at.Valid(), read.HasTime}
	}
	end := bytes.LastIndexByte(text[:max(bytes.IndexByte(text, ':'), 0)], ' ')
	if end < 0 {
		return moment{}
	}
	read, err = calendar.ParsePattern(string(text[:end]), pattern)
	clock, ok := parseClock(text[end:], round)
	at := read.Wall + calendar.Timestamp(clock)
	return moment{at, err == nil && !read.HasTime && ok && at.Valid(), true}
}

// A datePart is a number, or the name of a month, and the mark before it.
type datePart struct {
	value  int
	width  int // in digits; named for a name, and 0 for neither
	before byte
}

const named = 99

func cutDatePart(text []byte, afterMark bool) (part datePart, rest []byte) {
	if afterMark {
		if len(text) == 0 || strings.IndexByte("-/., ", text[0]) < 0 {
			return part, nil
		}
		part.before, text = text[0], bytes.TrimPrefix(text[1:], []byte(" "))
	}
	if n := countDigits(text); n > 0 && n <= 4 {
		for _, c := range text[:n] {
			part.value = part.value*10 + int(c-'0')
		}
		part.width = n
		return part, text[n:]
	}
	n := 0
	for n < len(text) && text[n]|0x20-'a' < 26 {
		n++
	}
	for m := time.January; m <= time.December && n >= 3; m++ {
		if name := m.String(); n <= len(name) && spells(text[:n], name[:n]) {
			part.value, part.width = int(m), named
		}
	}
	return part, text[n:]
}

// parseClock reads what follows a date, such as " 9:30 PM" or "T21:30:00+01:00",
// as microseconds after that date's midnight in UTC.
func parseClock(text []byte, round bool) (int64, bool) {
	if len(text) == 0 {
		return 0, true
	}
	text = bytes.TrimPrefix(text, []byte(","))
	if len(text) == 0 || text[0] != ' ' && text[0] != 'T' {
		return 0, false
	}
	text = bytes.TrimLeft(text[1:], " ")
	var room [96]byte
	iso := append(room[:0], "1970-01-01T"...)
	if countDigits(text) == 1 {
		iso = append(iso, '0')
	}
	zone := bytes.TrimLeft(text, "0123456789:.")
	clock := text[:len(text)-len(zone)]
	if point := bytes.IndexByte(clock, '.'); round && point >= 0 {
		clock = clock[:min(len(clock), point+len(".000001"))]
	}
	at, ok := calendar.ParseTimestamp(append(iso, clock...))
	micros := int64(at)

	zone = bytes.TrimLeft(zone, " \u202f")
	if half := zone[:min(len(zone), 2)]; spells(half, "am") || spells(half, "pm") {
		ok = ok && micros >= calendar.Hour && micros < 13*calendar.Hour
		if micros %= 12 * calendar.Hour; spells(half, "pm") {
			micros += 12 * calendar.Hour
		}
		zone = bytes.TrimLeft(zone[2:], " ")
	}
	offset, known := calendar.ParseOffset(zone)
	if spells(zone, "utc") || spells(zone, "gmt") {
		offset, known = 0, true
	}
	return micros - offset, ok && known
}
