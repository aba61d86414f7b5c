package infer

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// These read numbers eight digits at a time. The text has Padding bytes after them.

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// wordValue reads the first n bytes of w, from 1 to 8, as decimal digits.
func wordValue(w uint64, n int32) (uint64, bool) {
	w = (w ^ '0'*ones) << (uint(64-8*n) & 63)
	ok := (w+(0x7f-9)*ones|w)&highs == 0
	w = (w * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32, ok
}

func word(text []byte, at int32) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// cutSign returns the n bytes at a place without their minus, and 1 or -1.
func cutSign(text []byte, at, n int32) (_, _ int32, sign int64) {
	if text[at] == '-' {
		return at + 1, n - 1, -1
	}
	return at, n, 1
}

// skipDigits returns the place of the first byte from at on that is no digit, or
// a place within the padding.
func skipDigits(text []byte, at int32) int32 {
	for ; int(at)+8 < len(text); at += 8 {
		w := word(text, at) ^ '0'*ones
		if found := (w + (0x7f-9)*ones | w) & highs; found != 0 {
			return at + int32(bits.TrailingZeros64(found)/8)
		}
	}
	return at
}

// longValue reads n digits, from 0 to 16.
func longValue(text []byte, at, n int32) (uint64, bool) {
	switch {
	case n == 0:
		return 0, true
	case n <= 8:
		return wordValue(word(text, at), n)
	}
	high, highOK := wordValue(word(text, at), n-8)
	low, lowOK := wordValue(word(text, at+n-8), 8)
	return high*1e8 + low, highOK && lowOK
}

// leastOf[n] is the least number that is written with n digits.
var leastOf = [16]uint64{0, 0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// findByte returns the place of the first c in w, or 8.
func findByte(w uint64, c byte) int32 {
	w ^= uint64(c) * ones
	return int32(bits.TrailingZeros64((w-ones)&^w&highs) / 8)
}

// decimal reads a float with the given decimal mark, or with none.
func decimal(text []byte, at, n int32, mark byte) (f float64, ok bool) {
	at, n, sign := cutSign(text, at, n)
	w := word(text, at)
	if whole := min(findByte(w, mark), n); uint32(n-1) < 8 && mark != 0 {
		// Closing the gap of the mark leaves an integer.
		low := uint64(1)<<(8*uint(whole)) - 1
		fraction := max(n-whole-1, 0)
		var digits uint64
		digits, ok = wordValue(w&low|w>>8&^low, whole+fraction)
		ok = ok && whole > 0 && whole != n-1 && (byte(w) != '0' || whole == 1)
		f = float64(int64(digits)) / float64(int64(powersOfTen[fraction&15]))
	} else {
		f, ok = longDecimal(text, at, n, mark)
	}
	if !ok && mark != 0 {
		f, ok = scientific(text, at, n, mark)
	}
	return float64(sign) * f, ok
}

// longDecimal reads a number without sign or exponent that keptBy would accept
// unchecked.
func longDecimal(text []byte, at, n int32, mark byte) (float64, bool) {
	digits, fraction, ok := decimalDigits(text, at, n, mark)
	if !ok {
		return 0, false
	}
	return divide(digits, powersOfTen[fraction]), true
}

// scientific is longDecimal for a number with an exponent, as programs print it.
func scientific(text []byte, at, n int32, mark byte) (float64, bool) {
	const longest = int32(len("e-308"))
	end, e := at+n, at+n-2
	for e > at && end-e < longest && text[e]|0x20 != 'e' {
		e--
	}
	if e <= at || text[e]|0x20 != 'e' {
		return 0, false
	}
	from := e + 1
	if from+1 < end && (text[from] == '-' || text[from] == '+') {
		from++
	}
	size, isPower := wordValue(word(text, from), end-from)
	digits, fraction, ok := decimalDigits(text, at, e-at, mark)
	if !ok || !isPower || e-at > printedDigits+1 {
		return 0, false
	}
	power := int(size) - int(fraction)
	if text[e+1] == '-' {
		power = -int(size) - int(fraction)
	}
	// Where both factors are exact, one operation rounds once.
	const exactPower = 22
	switch short := e-at <= exactDigits; {
	case short && power >= 0 && power <= exactPower:
		return float64(int64(digits)) * math.Pow10(power), true
	case short && power < 0 && power >= -exactPower:
		return float64(int64(digits)) / math.Pow10(-power), true
	case power < 0 && -power < len(powersOfTen):
		f := divide(digits, powersOfTen[-power])
		return f, isModest(f)
	}
	f, err := strconv.ParseFloat(string(text[at:end]), 64)
	return f, err == nil && mark == '.' && isModest(f)
}

// decimalDigits returns a number's digits without their mark, and how many follow it.
func decimalDigits(text []byte, at, n int32, mark byte) (digits uint64, fraction int32, ok bool) {
	if n == 0 {
		return 0, 0, false
	}
	whole := n
	if mark != 0 {
		if whole = findByte(word(text, at), mark); whole == 8 {
			whole += findByte(word(text, at+8), mark)
		}
		whole = min(whole, n)
	}
	fraction = max(n-whole-1, 0)
	if whole == 0 || whole > 13 || whole+fraction >= int32(len(powersOfTen)) || whole == n-1 || text[at] == '0' && whole > 1 {
		return 0, 0, false
	}
	digits, ok = longValue(text, at, whole)
	for from := at + whole + 1; from < at+n; from += 8 {
		size := min(at+n-from, 8)
		part, isDigits := wordValue(word(text, from), size)
		digits, ok = digits*powersOfTen[size]+part, ok && isDigits
	}
	return digits, fraction, ok && digits < 1e17
}

// divide returns the float nearest to a / b.
func divide(a, b uint64) float64 {
	if a|b < 1<<53 || a == 0 {
		return float64(int64(a)) / float64(int64(b)) // both are exact, so this rounds once
	}
	// Shifted like this, the quotient has 62 or 63 bits. Its last one also stands
	// for the remainder, so that converting it rounds the right way.
	up, down := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<up, b<<down
	quotient, remainder := bits.Div64(a>>2, a<<62, b)
	scale := math.Float64frombits(uint64(1023+down-up-62) << 52)
	return float64(int64(quotient|min(remainder, 1))) * scale
}
