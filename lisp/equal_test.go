package lisp_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

// randomGraph returns pairs that refer to each other and to two atoms at random.
func randomGraph(random *rand.Rand, size int) []lisp.Value {
	nodes := make([]lisp.Value, size)
	for i := range nodes {
		nodes[i] = lisp.Cons(lisp.Nil, lisp.Nil)
	}
	pick := func() lisp.Value {
		if n := random.IntN(size + 2); n < size {
			return nodes[n]
		}
		return lisp.Int(random.Int64N(2))
	}
	for _, node := range nodes {
		*node.Pair() = lisp.Pair{Car: pick(), Cdr: pick()}
	}
	return nodes
}

// unfoldAlike is the plain way to compare circular data.
func unfoldAlike(a, b lisp.Value, assumed map[[2]lisp.Value]bool) bool {
	if !a.IsPair() || !b.IsPair() || assumed[[2]lisp.Value{a, b}] {
		return a == b || assumed[[2]lisp.Value{a, b}]
	}
	assumed[[2]lisp.Value{a, b}] = true
	return unfoldAlike(a.Car(), b.Car(), assumed) && unfoldAlike(a.Cdr(), b.Cdr(), assumed)
}

func TestCircularData(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	onThread(t, func(th *lisp.Thread) {
		for range 1000 {
			nodes := randomGraph(random, 2+random.IntN(6))
			a, b := nodes[0], nodes[1]
			want := unfoldAlike(a, b, map[[2]lisp.Value]bool{})
			if lisp.Equal(a, b) != want || (lisp.SortCompare(a, b) == 0) != want || want && lisp.Hash(a) != lisp.Hash(b) {
				t.Fatalf("%v and %v: want equal = %t", a, b, want)
			}
			if back := datumOf(th, lisp.Text(th, a, lisp.Write)); !lisp.Equal(a, back) {
				t.Fatalf("%v reads back as %v", a, back)
			}
			if c := lisp.Copy(th, a); c == a || lisp.Text(th, c, lisp.WriteShared) != lisp.Text(th, a, lisp.WriteShared) {
				t.Fatalf("the copy of %v is %v", a, c)
			}
		}
	})
}

func TestDeepData(t *testing.T) {
	const depth = 300_000
	onThread(t, func(th *lisp.Thread) {
		text := strings.Repeat("(#(", depth/2) + strings.Repeat(") 1)", depth/2)
		deep := datumOf(th, text)
		if lisp.Text(th, deep, lisp.Write) != text {
			t.Error("deep data is not written as it was read")
		}
		if twin := lisp.Copy(th, deep); !lisp.Equal(deep, twin) || lisp.Hash(deep) != lisp.Hash(twin) {
			t.Error("deep data differs from its copy")
		}
		if len(deep.String()) > 300 {
			t.Error("String does not shorten")
		}
	})
}

func TestSharingDoesNotMultiplyWork(t *testing.T) {
	a, b := lisp.Empty, lisp.Empty
	for range 200 {
		a, b = lisp.Cons(a, a), lisp.Cons(b, b)
	}
	if !lisp.Equal(a, b) || lisp.Hash(a) != lisp.Hash(b) {
		t.Error("two towers of 2^200 leaves differ")
	}
	repeating := func() lisp.Value {
		text, vector, list := lisp.String(strings.Repeat("x", 1<<24)), lisp.Vector(make([]lisp.Value, 1<<20)), lisp.Empty
		for range 10_000 {
			list = lisp.ListOnto(append(make([]lisp.Value, 30), text, vector), list)
		}
		return list
	}
	if !lisp.Equal(repeating(), repeating()) {
		t.Error("two lists that repeat a long string and a long vector differ")
	}
}

func TestSortOrderAndGrouping(t *testing.T) {
	// Groups of equal values, in ascending order.
	const ascending = `((#f) (#t) (-inf.0) (-9223372036854775809) (-9223372036854775808 -9223372036854775808.0)
		(0 0.0 -0.0) (0.5) (10 10.0) (9007199254740992 9007199254740992.0) (9007199254740993) (9223372036854775807)
		(9223372036854775808 9223372036854775808.0) (9223372036854775809) (+inf.0) (+nan.0 -nan.0)
		(#\a) ("") ("B") ("a" "a") (a) (()) ((1) (1.0)) ((1 2)) ((2)) (#(9)) (#(1 2) #(1 2.0)) (#u8(1) #u8(1))
		(#@2024-02-29T23:00:00Z) (#@2024-03-01) (#@2024-03-01T00:00:00Z) (#@PT1H #@PT60M) (#@P1Y #@P12M)
		(#hash((a . 1) (b . 2)) #hash((b . 2.0) (a . 1))) (nil))`
	onThread(t, func(th *lisp.Thread) {
		groups := datumOf(th, ascending).AsList()
		groups[14] = lisp.Cons(lisp.Float(math.Float64frombits(0xFFF8_0000_0000_0123)), groups[14])
		for i, g := range groups {
			for j, h := range groups {
				for a := range g.Items() {
					for b := range h.Items() {
						if got := lisp.SortCompare(a, b); got != max(min(i-j, 1), -1) {
							t.Errorf("SortCompare(%v, %v) = %d", a, b, got)
						}
						if lisp.Equal(a, b) != (i == j) || i == j && (lisp.Hash(a) != lisp.Hash(b) || lisp.StableHash(nil, a) != lisp.StableHash(nil, b)) {
							t.Errorf("%v and %v: want equal = %t, with hashes to match", a, b, i == j)
						}
					}
				}
			}
		}
	})
}
