package calendar

import (
	"errors"
	"strings"
	"time"
)

// ErrMismatch reports text that does not spell a valid time in a pattern.
var ErrMismatch = errors.New("the text does not match the pattern")

// A Reading is what text says of a time.
type Reading struct {
	Wall      Timestamp // the date and time as spelled, as if in UTC
	Offset    int64     // of the zone, in microseconds ahead of UTC
	HasOffset bool
	HasTime   bool
}

// ParsePattern reads all of s by a strftime pattern; see [AppendPattern].
// Leading zeros and letter case are free, a space stands for any run of spaces,
// and %y is a year from 1969 to 2068. Absent parts are those of 1970-01-01T00:00.
// The error is ErrMismatch, unless the pattern itself is wrong.
func ParsePattern(s, pattern string) (Reading, error) {
	p := patternParser{rest: s, year: 1970, month: 1, day: 1}
	if err := p.read(pattern); err != nil {
		return Reading{}, err
	}
	day, ok := NewDate(p.year, p.month, p.day)
	if p.dayOfYear > 0 {
		start, startOK := NewDate(p.year, 1, 1)
		day = start + Date(p.dayOfYear-1)
		year, _, _ := day.Civil()
		ok = startOK && year == p.year
	}
	if p.half > 0 {
		ok = ok && p.hour >= 1 && p.hour <= 12
		p.hour = p.hour%12 + 12*(p.half-1)
	}
	if !ok || p.mismatch || p.rest != "" {
		return Reading{}, ErrMismatch
	}
	p.Wall = day.Timestamp() + Timestamp((p.hour*60+p.minute)*60+p.second)*Second + Timestamp(p.micros)
	return p.Reading, nil
}

type patternParser struct {
	Reading
	rest     string
	mismatch bool

	year, month, day, dayOfYear int
	hour, minute, second        int
	half                        int // 1 for AM, 2 for PM
	micros                      int64
}

// read goes on after a mismatch, so that a wrong pattern is always reported.
func (p *patternParser) read(pattern string) error {
	for pattern != "" {
		switch pattern[0] {
		case '%':
			letter, _, rest := nextDirective(pattern)
			if err := p.directive(letter); err != nil {
				return err
			}
			pattern = rest
		case ' ':
			p.rest, pattern = strings.TrimLeft(p.rest, " "), pattern[1:]
		default:
			p.require(p.word(pattern[:1]))
			pattern = pattern[1:]
		}
	}
	return nil
}

func (p *patternParser) directive(letter byte) error {
	p.HasTime = p.HasTime || strings.IndexByte("HIMSf", letter) >= 0
	switch letter {
	case 'Y':
		before := len(p.rest)
		p.year = p.number(4, minYear, maxYear)
		p.require(before-len(p.rest) == 4) // or 1/2/24 would be in the year 24
	case 'y':
		p.year = 1969 + (p.number(2, 0, 99)+31)%100
	case 'm':
		p.month = p.number(2, 1, 12)
	case 'b', 'B':
		p.month = 1 + p.name(12, func(i int) string { return time.Month(i + 1).String() })
	case 'a', 'A':
		p.name(7, func(i int) string { return time.Weekday(i).String() })
	case 'd':
		p.day = p.number(2, 1, 31)
	case 'j':
		p.dayOfYear = p.number(3, 1, 366)
	case 'H':
		p.hour = p.number(2, 0, 23)
	case 'I':
		p.hour = p.number(2, 1, 12)
	case 'p':
		p.half = 1 + p.name(2, func(i int) string { return [...]string{"AM", "PM"}[i] })
	case 'M':
		p.minute = p.number(2, 0, 59)
	case 'S':
		p.second = p.number(2, 0, 59)
	case 'f':
		p.fraction()
	case 'z':
		p.offset()
	case 'F', 'T':
		return p.read(shorthands[letter])
	case '%':
		p.require(p.word("%"))
	default:
		return unknownDirective(letter)
	}
	return nil
}

func (p *patternParser) require(ok bool) { p.mismatch = p.mismatch || !ok }

func (p *patternParser) number(width, least, most int) int {
	count, n := readCount(p.rest[:min(width, len(p.rest))])
	p.rest = p.rest[n:]
	p.require(n > 0 && least <= int(count) && int(count) <= most)
	return int(count)
}

func (p *patternParser) fraction() {
	const mostDigits = 9
	micros, n := readFraction("." + p.rest[:min(mostDigits, len(p.rest))])
	p.require(n > 0)
	p.micros, p.rest = micros, p.rest[max(n-1, 0):]
}

func (p *patternParser) word(w string) bool {
	if len(p.rest) < len(w) {
		return false
	}
	// One byte of a longer character is not valid text, and all such fold alike.
	found := p.rest[:len(w)] == w || w[0] < 0x80 && strings.EqualFold(p.rest[:len(w)], w)
	if found {
		p.rest = p.rest[len(w):]
	}
	return found
}

// name reads one of n names, or its first three letters, and returns which.
func (p *patternParser) name(n int, names func(int) string) int {
	for i := range n {
		if name := names(i); p.word(name) || p.word(name[:min(3, len(name))]) {
			return i
		}
	}
	p.mismatch = true
	return 0
}

func (p *patternParser) offset() {
	for n := min(len("+01:00"), len(p.rest)); n > 0; n-- {
		if p.Offset, p.HasOffset = ParseOffset(p.rest[:n]); p.HasOffset {
			p.rest = p.rest[n:]
			return
		}
	}
	p.mismatch = true
}
