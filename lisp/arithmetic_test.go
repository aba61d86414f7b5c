package lisp_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

func TestIntegersAgreeWithMathBig(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// Near a power of two, where overflow and rounding begin.
	edgy := func() *big.Int {
		n := new(big.Int).Lsh(big.NewInt(1-2*random.Int64N(2)), []uint{0, 1, 31, 32, 53, 62, 63, 64, 90}[random.IntN(9)])
		return n.Add(n, big.NewInt(random.Int64N(5)-2))
	}
	onThread(t, func(th *lisp.Thread) {
		for range 20_000 {
			x, y := edgy(), edgy()
			a, b := lisp.Big(x), lisp.Big(y)
			check := func(operator string, got, want lisp.Value) {
				if !lisp.Eqv(got, want) {
					t.Fatalf("(%s %v %v) = %v, want %v", operator, a, b, got, want)
				}
			}
			check("+", lisp.Add(th, a, b), lisp.Big(new(big.Int).Add(x, y)))
			check("-", lisp.Sub(th, a, b), lisp.Big(new(big.Int).Sub(x, y)))
			check("*", lisp.Mul(th, a, b), lisp.Big(new(big.Int).Mul(x, y)))
			check("<", lisp.Less.Holds(a, b), lisp.Bool(x.Cmp(y) < 0))
			rounded := b.AsFloat()
			check(">= inexact", (lisp.Greater|lisp.Same).Holds(a, lisp.Float(rounded)),
				lisp.Bool(new(big.Rat).SetInt(x).Cmp(new(big.Rat).SetFloat64(rounded)) >= 0))
			if y.Sign() == 0 {
				continue
			}
			if ratio := new(big.Rat).SetFrac(x, y); ratio.IsInt() {
				check("/", lisp.Div(th, a, b), lisp.Big(ratio.Num()))
			} else {
				nearest, _ := ratio.Float64()
				check("/", lisp.Div(th, a, b), lisp.Float(nearest))
			}
		}
	})
}

func TestFloatsReadBackBitForBit(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 20_000 {
		want := lisp.Float(math.Float64frombits(random.Uint64()))
		if got, err := lisp.ParseNumber(want.String(), 10, 64); err != nil || !lisp.Eqv(got, want) {
			t.Fatalf("%v reads back as %v, %v", want, got, err)
		}
	}
}
