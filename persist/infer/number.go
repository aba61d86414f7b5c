package infer

import (
	"bytes"
	"math"
	"net/netip"
	"strconv"

	"github.com/memlisp/memlisp/shard"
)

const (
	// exactDigits is how many decimal digits a float64 always keeps.
	exactDigits = 15
	// printedDigits is how many a program needs to tell any two apart.
	printedDigits = 17
)

// A number is a cell as one convention reads it.
type number struct {
	int            int64
	float          float64
	isInt, isFloat bool // whether that field holds the cell with nothing lost
	marked         bool // it has a point or a comma, so conventions matter
}

// A numeral is the spelling of a number, taken apart.
type numeral struct {
	digits   []byte // as strconv reads them
	whole    int    // digits before the decimal mark
	fraction int    // digits after it
	decimal  bool   // it has a decimal mark
	exponent bool
	plus     bool
	group    byte // its thousands mark, if any: '.', ',', ' ', or '_' for the others
}

// Thousands marks that mean the same in both conventions.
var groupMarks = [...]string{"'", "’", "\u00a0", "\u202f", "\u2009"}

func isDigit(c byte) bool { return c-'0' <= 9 }

func countDigits(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// parseNumber reads text with mark as the decimal mark. Where the column's type
// is given, text need not look like a number so long as it is one.
func parseNumber(text []byte, mark byte, spec Spec) (n number) {
	var room [48]byte
	s, ok := scanNumeral(text, mark, room[:0])
	if !ok {
		n.float, n.isFloat = parseNonFinite(text)
		return n
	}
	if spec.Type == 0 && s.isCode(text) {
		return n
	}
	n.marked = s.decimal || s.group == '.' || s.group == ','
	if whole, fraction, _ := bytes.Cut(s.digits, []byte(".")); !s.exponent && (!s.decimal || spec.Type != 0 && len(bytes.Trim(fraction, "0")) == 0) {
		i, err := strconv.ParseInt(string(whole), 10, 64)
		n.int, n.isInt = i, err == nil
	}
	f, err := strconv.ParseFloat(string(s.digits), 64)
	switch {
	case err != nil:
	case spec.Round || spec.Type == shard.Float && s.decimal:
		n.float, n.isFloat = f, true
	case !s.decimal && !s.exponent:
		n.float, n.isFloat = f, n.isInt && fitsFloat(n.int)
	default:
		n.float, n.isFloat = f, s.keptBy(f)
	}
	if spec.Type != 0 && s.exponent && n.isFloat && s.keptBy(f) {
		n.int, n.isInt = wholeValue(f)
	}
	return n
}

func fitsFloat(i int64) bool { return float64(i) < 0x1p63 && int64(float64(i)) == i }

// wholeValue converts a whole float that cannot be the rounding of another integer.
func wholeValue(f float64) (int64, bool) {
	return int64(f), f == math.Trunc(f) && math.Abs(f) <= 0x1p53
}

func scanNumeral(text []byte, mark byte, digits []byte) (s numeral, ok bool) {
	if rest, found := cutMinus(text); found {
		text, digits = rest, append(digits, '-')
	} else {
		text, s.plus = bytes.CutPrefix(text, []byte("+"))
	}
	s.whole = countDigits(text)
	digits = append(digits, text[:s.whole]...)
	mayGroup := s.whole >= 1 && s.whole <= 3 && text[0] != '0'
	text = text[s.whole:]
	for last, indian := 3, s.whole < 3; mayGroup; indian = last == 2 {
		group, rest := cutGroupMark(text, mark)
		if group == 0 {
			if last != 3 {
				return s, false
			}
			break
		}
		// India groups by two, before a last group of three.
		last = countDigits(rest)
		if s.group != 0 && group != s.group || last != 3 && (last != 2 || group != ',' || !indian) {
			return s, false
		}
		s.group, s.whole = group, s.whole+last
		digits, text = append(digits, rest[:last]...), rest[last:]
	}
	if len(text) > 0 && text[0] == mark {
		s.decimal, s.fraction = true, countDigits(text[1:])
		digits, text = append(append(digits, '.'), text[1:1+s.fraction]...), text[1+s.fraction:]
		if mark == ',' && s.fraction == 0 {
			return s, false
		}
	}
	if len(text) > 1 && text[0]|0x20 == 'e' && s.group == 0 { // so 1.234e5 has one reading
		power := text[1:]
		if power[0] == '+' || power[0] == '-' {
			power = power[1:]
		}
		if s.exponent = len(power) > 0 && countDigits(power) == len(power); s.exponent {
			digits, text = append(digits, text...), nil
		}
	}
	s.digits = digits
	return s, len(text) == 0 && s.whole+s.fraction > 0
}

func cutMinus(text []byte) ([]byte, bool) {
	if len(text) > 0 && text[0] == '-' {
		return text[1:], true
	}
	return bytes.CutPrefix(text, []byte("−"))
}

func cutGroupMark(text []byte, decimal byte) (group byte, rest []byte) {
	switch {
	case len(text) == 0 || text[0] == decimal:
		return 0, text
	case text[0] == '.' || text[0] == ',' || text[0] == ' ':
		return text[0], text[1:]
	}
	for _, mark := range groupMarks {
		if rest, found := bytes.CutPrefix(text, []byte(mark)); found {
			return '_', rest
		}
	}
	return 0, text
}

// isCode reports whether the numeral is more likely a name than an amount: a
// postcode with its zeros, a telephone number or an IP address.
func (s *numeral) isCode(text []byte) bool {
	if s.whole > 1 && bytes.TrimPrefix(s.digits, []byte("-"))[0] == '0' {
		return true
	}
	if s.decimal || s.exponent {
		return false
	}
	if s.group == '.' && bytes.Count(text, []byte(".")) == 3 {
		_, err := netip.ParseAddr(string(text))
		return err == nil
	}
	return s.plus && s.whole >= 8 || s.group == ' ' && s.whole >= 9
}

// keptBy reports whether f, the float nearest to the numeral, has its digits.
func (s *numeral) keptBy(f float64) bool {
	if s.whole+s.fraction <= exactDigits && math.Abs(f) > 1e-300 || s.printed(f) {
		return true
	}
	var ours, theirs [48]byte
	want := significant(append(ours[:0], s.digits...))
	return len(want) == 0 || f != 0 &&
		(bytes.Equal(want, significant(strconv.AppendFloat(theirs[:0], f, 'e', -1, 64))) ||
			bytes.Equal(want, significant(strconv.AppendFloat(theirs[:0], f, 'e', len(want)-1, 64))))
}

// printed reports whether the numeral could be how a program printed f.
func (s *numeral) printed(f float64) bool {
	if s.exponent {
		return isModest(f) && s.whole+s.fraction <= printedDigits
	}
	return isModest(f) && len(bytes.TrimLeft(s.digits, "-0.")) <= printedDigits+min(int(math.Abs(f)), len("."))
}

// isModest reports whether f is neither a large amount, whose last digit is worth
// checking, nor so tiny that it has fewer digits.
func isModest(f float64) bool { return math.Abs(f) > 1e-300 && math.Abs(f) < 1e13 }

// significant reduces a number, in place, to its digits without outer zeros.
func significant(text []byte) []byte {
	digits := text[:0]
	for _, c := range text {
		if c|0x20 == 'e' {
			break
		}
		if isDigit(c) {
			digits = append(digits, c)
		}
	}
	return bytes.Trim(digits, "0")
}

// parseNonFinite reads NaN and infinity as other programs and Scheme spell them.
func parseNonFinite(text []byte) (float64, bool) {
	text, negative := cutMinus(text)
	text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("+")), []byte(".0"))
	switch {
	case spells(text, "nan"):
		return math.NaN(), true
	case !spells(text, "inf") && !spells(text, "infinity"):
		return 0, false
	case negative:
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// spells reports whether text is the word, in any letter case.
func spells(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}
