package shard

import "math"

// The Decimal coding keeps floats that were written with few decimal places as
// offsets of scaled integers:
//
//	values  1.25 1.5 3.0     Scale 2, Base 125
//	codes      0  25 175

// Scaled integers stay below maxScaled, so that each stands for another float.
const maxScaled = 1e15

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// scaled returns f times power, if that integer gives f back bit for bit.
func scaled(f, power float64) (int64, bool) {
	k := int64(math.RoundToEven(f * power))
	return k, math.Float64bits(float64(k)/power) == math.Float64bits(f) && k > -maxScaled && k < maxScaled
}

// findScale fills out with the values as integers, at the least scale that
// loses nothing.
func findScale(values []float64, out []int64) (scale int, ok bool) {
	out = out[:len(values)]
	for scale < len(powersOfTen) {
		failed, power := -1, powersOfTen[scale]
		for i, f := range values {
			if out[i], ok = scaled(f, power); !ok {
				failed = i
				break
			}
		}
		if failed < 0 {
			return scale, true
		}
		// Start again only at a scale that suits the value that failed.
		for scale++; scale < len(powersOfTen); scale++ {
			if _, ok = scaled(values[failed], powersOfTen[scale]); ok {
				break
			}
		}
	}
	return 0, false
}
