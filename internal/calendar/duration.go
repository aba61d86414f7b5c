package calendar

import (
	"math"
	"math/bits"
)

// Duration is a number of months and a number of microseconds. A day is always
// 24 hours, because timestamps are in UTC.
type Duration struct {
	Months int32
	Micros int64
}

// WholeDays reports whether adding d to a midnight gives a midnight.
func (d Duration) WholeDays() bool { return d.Micros%Day == 0 }

// Add returns d + e, or false on overflow.
func (d Duration) Add(e Duration) (Duration, bool) {
	months, micros := int64(d.Months)+int64(e.Months), d.Micros+e.Micros
	ok := months == int64(int32(months)) && (micros > d.Micros) == (e.Micros > 0)
	return Duration{int32(months), micros}, ok
}

// Mul returns d times n, or false on overflow. d.Mul(-1) negates.
func (d Duration) Mul(n int64) (Duration, bool) {
	months, monthsOK := multiply(int64(d.Months), n)
	micros, microsOK := multiply(d.Micros, n)
	return Duration{int32(months), micros}, monthsOK && microsOK && months == int64(int32(months))
}

func multiply(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	limit := uint64(math.MaxInt64)
	if (a < 0) != (b < 0) {
		limit++
	}
	return a * b, high == 0 && low <= limit
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}
