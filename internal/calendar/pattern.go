package calendar

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// nextDirective cuts one directive from a pattern that starts with %.
func nextDirective(pattern string) (letter byte, padded bool, rest string) {
	rest, unpadded := strings.CutPrefix(pattern[1:], "-")
	if rest == "" {
		return 0, false, ""
	}
	return rest[0], !unpadded, rest[1:]
}

func unknownDirective(letter byte) error {
	if letter == 0 {
		return fmt.Errorf("the pattern ends in %%; write %%%% for a percent sign")
	}
	return fmt.Errorf("the pattern has the unknown directive %q", []byte{'%', letter})
}

var shorthands = map[byte]string{'F': "%Y-%m-%d", 'T': "%H:%M:%S"}

// AppendPattern appends t, in its own zone and in English, by a strftime pattern:
//
//	%Y %y  year, in four or two digits    %H %I  hour, of 24 or 12    %F  %Y-%m-%d
//	%m     month                          %p     AM or PM             %T  %H:%M:%S
//	%b %B  its short or full name         %M %S  minute, second       %z  +0100
//	%d %j  day of the month or year       %f     microseconds         %%  %
//	%a %A  short or full weekday
//
// A minus, as in %-d, drops leading zeros.
func AppendPattern(b []byte, t time.Time, pattern string) ([]byte, error) {
	for {
		i := strings.IndexByte(pattern, '%')
		if i < 0 {
			return append(b, pattern...), nil
		}
		b = append(b, pattern[:i]...)
		letter, padded, rest := nextDirective(pattern[i:])
		pattern = rest
		if n, width := numericField(t, letter); width > 0 {
			for limit := 10; padded && width > 1; width, limit = width-1, limit*10 {
				if n < limit {
					b = append(b, '0')
				}
			}
			b = strconv.AppendInt(b, int64(n), 10)
			continue
		}
		switch letter {
		case 'b':
			b = append(b, t.Month().String()[:3]...)
		case 'B':
			b = append(b, t.Month().String()...)
		case 'a':
			b = append(b, t.Weekday().String()[:3]...)
		case 'A':
			b = append(b, t.Weekday().String()...)
		case 'p':
			b = t.AppendFormat(b, "PM")
		case 'z':
			b = t.AppendFormat(b, "-0700")
		case 'F', 'T':
			b, _ = AppendPattern(b, t, shorthands[letter])
		case '%':
			b = append(b, '%')
		default:
			return nil, unknownDirective(letter)
		}
	}
}

func numericField(t time.Time, letter byte) (n, width int) {
	switch letter {
	case 'Y':
		return t.Year(), 4
	case 'y':
		return t.Year() % 100, 2
	case 'm':
		return int(t.Month()), 2
	case 'd':
		return t.Day(), 2
	case 'j':
		return t.YearDay(), 3
	case 'H':
		return t.Hour(), 2
	case 'I':
		return (t.Hour()+11)%12 + 1, 2
	case 'M':
		return t.Minute(), 2
	case 'S':
		return t.Second(), 2
	case 'f':
		return t.Nanosecond() / 1000, 6
	}
	return 0, 0
}
