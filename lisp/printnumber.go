package lisp

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
)

// AppendNumber appends the number v. radix is from 2 to 36, and for a float must have fractions.
func AppendNumber(b []byte, v Value, radix int) []byte {
	switch {
	case v.IsInt():
		return strconv.AppendInt(b, v.Int(), radix)
	case v.IsBig():
		return v.Big().Append(b, radix)
	case radix != 10 && math.Abs(v.AsFloat()) <= math.MaxFloat64:
		return appendBinaryFraction(b, v.Float(), radix)
	}
	return appendFloat(b, v.AsFloat())
}

// appendBinaryFraction appends all the digits of the finite f, in a radix that is a power of two.
func appendBinaryFraction(b []byte, f float64, radix int) []byte {
	if math.Signbit(f) {
		b = append(b, '-')
	}
	whole, fraction := math.Modf(math.Abs(f))
	digits, _ := big.NewFloat(whole).Int(nil)
	for b = append(digits.Append(b, radix), '.'); ; {
		whole, fraction = math.Modf(fraction * float64(radix))
		if b = strconv.AppendInt(b, int64(whole), radix); fraction == 0 {
			return b
		}
	}
}

// appendFloat appends the shortest text that reads back as f, always with a point.
func appendFloat(b []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(b, "+nan.0"...)
	case math.IsInf(f, 1):
		return append(b, "+inf.0"...)
	case math.IsInf(f, -1):
		return append(b, "-inf.0"...)
	case size == 0 || 1e-6 <= size && size < 1e21:
		if b = strconv.AppendFloat(b, f, 'f', -1, 64); f == math.Trunc(f) {
			b = append(b, ".0"...)
		}
		return b
	}
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(nil, f, 'e', -1, 64), []byte("e"))
	if b = append(b, mantissa...); bytes.IndexByte(mantissa, '.') < 0 {
		b = append(b, ".0"...)
	}
	power, _ := strconv.Atoi(string(exponent))
	return strconv.AppendInt(append(b, 'e'), int64(power), 10)
}
