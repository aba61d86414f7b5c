package grid

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Escape spells out what a terminal would obey instead of showing: control
// characters, changes of writing direction and bytes that are not UTF-8.
func Escape(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if (r == utf8.RuneError && size == 1) || unicode.In(r,
			unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			quoted := strconv.Quote(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Width returns the number of terminal cells that s fills.
func Width(s string) int { return uniseg.StringWidth(s) }

// Clip shortens s to at most width cells, ending it with an ellipsis if it was cut.
func Clip(s string, width int) string {
	used, fits, state := 0, 0, -1
	for rest := s; rest != ""; {
		var cells int
		_, rest, cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += cells; used > width {
			return s[:fits] + "…"
		}
		if used < width {
			fits = len(s) - len(rest)
		}
	}
	return s
}

// Pad clips s to width cells and fills it up with spaces, on the left if alignRight.
func Pad(s string, width int, alignRight bool) string {
	s = Clip(s, width)
	fill := strings.Repeat(" ", max(0, width-Width(s)))
	if alignRight {
		return fill + s
	}
	return s + fill
}

// Wrap breaks s at spaces into lines of at most width cells, where its words allow.
func Wrap(s string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(s) {
		if last := len(lines) - 1; last >= 0 && Width(lines[last])+1+Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Count returns n with thousands marks and the noun in the right number.
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}
