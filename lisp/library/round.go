package library

import (
	"math"
	"math/big"
	"strconv"

	"github.com/memlisp/memlisp/lisp"
)

func rounding(round func(float64) float64) func(*lisp.Thread, lisp.Value) lisp.Value {
	return func(_ *lisp.Thread, x lisp.Value) lisp.Value {
		if x.IsFloat() {
			return lisp.Float(round(x.Float()))
		}
		return asNumber(x)
	}
}

// roundToDigits rounds the decimal that x prints as, since that is the number
// its user sees: 2.675 is a tie, though the nearest float lies just below it.
func roundToDigits(t *lisp.Thread, x, digits lisp.Value) lisp.Value {
	n := digits.AsInt()
	if !isFinite(asNumber(x)) || x.IsExact() && n >= 0 {
		return x
	}
	if x.IsFloat() && 0 <= n && n <= 22 { // where a float holds the power of ten exactly
		scale := math.Pow10(int(n))
		scaled := x.Float() * scale
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1e12 && math.Abs(scaled-nearest) < 0.499 {
			return lisp.Float(nearest / scale)
		}
	}
	if x.IsExact() {
		places := min(-max(n, -math.MaxInt32), int64(x.AsBig().BitLen()/3+2)) // x has no digit further from the point
		unit := powerOfTen(places)
		return t.Integer(unit.Mul(unit, nearestQuotient(x.AsBig(), unit)))
	}
	const farthestDigit = 400
	n = max(min(n, farthestDigit), -farthestDigit)
	decimal, _ := new(big.Rat).SetString(strconv.FormatFloat(x.Float(), 'e', -1, 64))
	unit := new(big.Rat).SetInt(powerOfTen(max(n, -n)))
	if n > 0 {
		unit.Inv(unit)
	}
	decimal.Quo(decimal, unit)
	f, _ := decimal.Mul(decimal.SetInt(nearestQuotient(decimal.Num(), decimal.Denom())), unit).Float64()
	return lisp.Float(math.Copysign(f, x.Float()))
}

func powerOfTen(n int64) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(n), nil) }

// nearestQuotient divides by a positive d. A tie goes to the even neighbour.
func nearestQuotient(n, d *big.Int) *big.Int {
	quotient, rest := new(big.Int).DivMod(n, d, new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(d); side > 0 || side == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient
}
