package library_test

import (
	"math/big"
	"math/rand"
	"testing"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
)

func TestLargeIntegersAgreeWithMathBig(t *testing.T) {
	in := lisp.NewEnvironment(lisp.Definitions{Builtins: library.Builtins()}).NewInterp(lisp.Config{})
	random := rand.New(rand.NewSource(1))
	number := func(mostBits int) *big.Int {
		n := new(big.Int).Rand(random, new(big.Int).Lsh(big.NewInt(1), uint(1+random.Intn(mostBits))))
		if n.Add(n, big.NewInt(1)); random.Intn(2) == 0 {
			n.Neg(n)
		}
		return n
	}
	compare := func(name string, a, b, want *big.Int) {
		t.Helper()
		err := in.Do(t.Context(), func(th *lisp.Thread) {
			if got := th.Call2(th.Lookup(name), lisp.Big(a), lisp.Big(b)); got.AsBig().Cmp(want) != 0 {
				t.Errorf("(%s %v %v) gives %v", name, lisp.Big(a), lisp.Big(b), got)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for range 20 {
		common := number(25_000)
		a, b := new(big.Int).Mul(number(30_000), common), new(big.Int).Mul(number(30_000), common)
		compare("gcd", a, b, new(big.Int).GCD(nil, nil, a, b))
		compare("gcd", a, a, new(big.Int).Abs(a))
	}
	for range 2000 {
		a, b := number(200), number(80)
		quotient, rest := new(big.Int).QuoRem(a, b, new(big.Int))
		compare("quotient", a, b, quotient)
		compare("remainder", a, b, rest)
		if rest.Sign()*b.Sign() < 0 {
			rest.Add(rest, b)
		}
		compare("modulo", a, b, rest)
		compare("-", b, a, new(big.Int).Sub(b, a))
	}
}
