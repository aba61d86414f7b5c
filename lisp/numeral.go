package lisp

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// Reasons for which text is not a number.
var (
	ErrNotNumber = errors.New("not a number")
	ErrRational  = errors.New("rationals are not supported")
	ErrComplex   = errors.New("complex numbers are not supported")
)

func integerTooLarge(maxBits int) error {
	return fmt.Errorf("integer too large: the limit is %d bits", maxBits)
}

// ParseNumber reads a number as the reader does. radix, from 2 to 36, applies
// unless the text has a prefix such as #x. An integer may have up to maxBits bits.
func ParseNumber(text string, radix, maxBits int) (Value, error) {
	if digits := text[signLength(text):]; radix == 10 && digits != "" && digitsLength(digits, 10) == len(digits) {
		return parseInteger(text, 10, maxBits)
	}
	var exactness byte
	for radixSeen := false; len(text) > 2 && text[0] == '#'; text = text[2:] {
		letter := text[1] | 0x20
		if i := strings.IndexByte("bodx", letter); i >= 0 && !radixSeen {
			radix, radixSeen = [...]int{2, 8, 10, 16}[i], true
		} else if (letter == 'e' || letter == 'i') && exactness == 0 {
			exactness = letter
		} else {
			return Nil, ErrNotNumber
		}
	}
	switch n := realLength(text, radix); {
	case n == 0 || n < len(text):
		if isComplex(text, n, radix) {
			return Nil, ErrComplex
		}
		return Nil, ErrNotNumber
	case isInfOrNaN(text):
		if exactness == 'e' {
			return Nil, ErrNotNumber
		}
		if text[1]|0x20 == 'n' {
			return Float(math.NaN()), nil
		}
		return Float(math.Inf(1 - 2*strings.Count(text, "-"))), nil
	case strings.Contains(text, "/"):
		return parseFraction(text, radix, maxBits, exactness == 'i')
	case signLength(text)+digitsLength(text[signLength(text):], radix) < n:
		if radix != 10 {
			return parseBinaryFraction(text, radix, maxBits, exactness == 'e')
		}
		return parseDecimal(text, maxBits, exactness == 'e')
	}
	v, err := parseInteger(text, radix, maxBits)
	if err == nil && exactness == 'i' {
		v = Float(v.AsFloat())
	}
	return v, err
}

func signLength(s string) int {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return 1
	}
	return 0
}

func digitsLength(s string, radix int) int {
	for i := range len(s) {
		digit, letter := int(s[i]-'0'), int(s[i]|0x20-'a')
		if digit >= min(radix, 10) && letter >= radix-10 {
			return i
		}
	}
	return len(s)
}

func isInfOrNaN(s string) bool {
	return len(s) == 6 && signLength(s) == 1 && (strings.EqualFold(s[1:], "inf.0") || strings.EqualFold(s[1:], "nan.0"))
}

// realLength returns the length of the real number that s starts with, or 0.
func realLength(s string, radix int) int {
	if len(s) >= 6 && isInfOrNaN(s[:6]) {
		return 6
	}
	n := signLength(s)
	digits := digitsLength(s[n:], radix)
	n += digits
	if digits > 0 && strings.HasPrefix(s[n:], "/") {
		if below := digitsLength(s[n+1:], radix); below > 0 {
			return n + 1 + below
		}
	}
	if HasFractions(radix) && strings.HasPrefix(s[n:], ".") {
		fraction := digitsLength(s[n+1:], radix)
		n, digits = n+1+fraction, digits+fraction
	}
	if digits == 0 {
		return 0
	}
	if radix == 10 && n < len(s) && s[n]|0x20 == 'e' {
		sign := signLength(s[n+1:])
		if exponent := digitsLength(s[n+1+sign:], 10); exponent > 0 {
			n += 1 + sign + exponent
		}
	}
	return n
}

// isComplex reports whether s, which starts with a real of length n, is a complex number.
func isComplex(s string, n, radix int) bool {
	imaginary := func(s string) bool {
		rest := s[max(realLength(s, radix), signLength(s)):]
		return signLength(s) == 1 && (rest == "i" || rest == "I")
	}
	angle, polar := strings.CutPrefix(s[n:], "@")
	return imaginary(s) || n > 0 && (imaginary(s[n:]) || polar && angle != "" && realLength(angle, radix) == len(angle))
}

func parseInteger(text string, radix, maxBits int) (Value, error) {
	if i, err := strconv.ParseInt(text, radix, 64); err == nil {
		return Int(i), nil
	}
	// A digit is worth at least a bit, so a huge numeral is refused unread.
	if len(strings.TrimLeft(text, "+-0")) <= maxBits {
		if b, _ := new(big.Int).SetString(text, radix); b.BitLen() <= maxBits {
			return Big(b), nil
		}
	}
	return Nil, integerTooLarge(maxBits)
}

func parseFraction(text string, radix, maxBits int, inexact bool) (Value, error) {
	above, below, _ := strings.Cut(text, "/")
	a, errAbove := parseInteger(above, radix, maxBits)
	b, errBelow := parseInteger(below, radix, maxBits)
	switch {
	case errAbove != nil || errBelow != nil:
		return Nil, integerTooLarge(maxBits)
	case inexact:
		return Float(a.AsFloat() / b.AsFloat()), nil
	case b != Int(0):
		if quotient, rest := new(big.Int).QuoRem(a.AsBig(), b.AsBig(), new(big.Int)); rest.Sign() == 0 {
			return Big(quotient), nil
		}
	}
	return Nil, ErrRational
}

func parseDecimal(text string, maxBits int, exact bool) (Value, error) {
	if !exact {
		f, _ := strconv.ParseFloat(text, 64) // out of range is an infinity
		return Float(f), nil
	}
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	scale, _ := strconv.ParseInt(exponent, 10, 32) // absent is 0, out of range the nearest
	digits := strings.TrimRight(whole+fraction, "0")
	zeros := int(scale) + len(whole) - len(digits)
	switch {
	case len(digits) == signLength(digits):
		return Int(0), nil
	case zeros < 0:
		return Nil, ErrRational
	case zeros > maxBits:
		return Nil, integerTooLarge(maxBits)
	}
	return parseInteger(digits+strings.Repeat("0", zeros), 10, maxBits)
}

// parseBinaryFraction reads digits with a point, in a radix that is a power of two.
func parseBinaryFraction(text string, radix, maxBits int, exact bool) (Value, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	if exact {
		return parseFraction(whole+fraction+"/1"+strings.Repeat("0", len(fraction)), radix, maxBits, false)
	}
	digits, err := parseInteger(whole+fraction, radix, maxBits)
	if err != nil {
		return Nil, err
	}
	x := new(big.Float).SetInt(digits.AsBig())
	f, _ := x.SetMantExp(x, -len(fraction)*bits.TrailingZeros(uint(radix))).Float64()
	if text[0] == '-' {
		f = math.Copysign(f, -1)
	}
	return Float(f), nil
}

// HasFractions reports whether floats are written and read in that radix: ten, and
// those in which each float has an end.
func HasFractions(radix int) bool { return radix == 10 || radix&(radix-1) == 0 }
