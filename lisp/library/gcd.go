package library

import (
	"math/big"

	"github.com/memlisp/memlisp/lisp"
)

func gcd(t *lisp.Thread, a, b lisp.Value) lisp.Value {
	if a.IsBig() || b.IsBig() {
		return t.Integer(bigGCD(t, a.AsBig(), b.AsBig()))
	}
	x, y := a.Int(), b.Int()
	for y != 0 {
		x, y = y, x%y
	}
	return absolute(t, lisp.Int(x))
}

// gcdBits is the size up to which big.Int.GCD, which cannot be cancelled, takes about a millisecond.
const gcdBits = 1 << 14

// bigGCD shrinks larger integers in rounds first. As in Lehmer's method, each round applies
// to the whole numbers the steps of Euclid's algorithm that their leading bits suggest.
// Whatever those steps are, they keep the common divisors.
func bigGCD(t *lisp.Thread, a, b *big.Int) *big.Int {
	const leadingBits = 2048
	a, b = new(big.Int).Abs(a), new(big.Int).Abs(b)
	for {
		if a.Cmp(b) < 0 {
			a, b = b, a
		}
		if b.BitLen() <= gcdBits {
			return a.GCD(nil, nil, a, b)
		}
		t.Step(len(a.Bits()))
		shift := uint(a.BitLen() - leadingBits)
		x, y := new(big.Int).Rsh(a, shift), new(big.Int).Rsh(b, shift)
		// x and y lead the sums of a and b with these factors.
		xa, xb, ya, yb := big.NewInt(1), new(big.Int), new(big.Int), big.NewInt(1)
		for quotient, product := new(big.Int), new(big.Int); y.BitLen() > leadingBits/2+64; {
			quotient.QuoRem(x, y, x)
			xa.Sub(xa, product.Mul(quotient, ya))
			xb.Sub(xb, product.Mul(quotient, yb))
			x, xa, xb, y, ya, yb = y, ya, yb, x, xa, xb
		}
		x.Add(xa.Mul(xa, a), xb.Mul(xb, b))
		y.Add(ya.Mul(ya, a), yb.Mul(yb, b))
		if a, b = x.Abs(x), y.Abs(y); b.Sign() != 0 {
			a.Rem(a, b) // This makes progress where the leading bits gave no step.
		}
	}
}
