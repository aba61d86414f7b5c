package codec

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/lisp"
)

var env = lisp.NewEnvironment(lisp.Definitions{})

func try(tb testing.TB, f func(th *lisp.Thread)) error {
	return env.NewInterp(lisp.Config{}).Do(tb.Context(), f)
}

func randomValue(r *rand.Rand, depth int) lisp.Value {
	n := int64(r.Uint64()) >> r.IntN(64)
	scalars := []lisp.Value{
		lisp.Nil, lisp.True, lisp.False, lisp.Empty, lisp.Int(n), lisp.Big(new(big.Int).Lsh(big.NewInt(n), r.UintN(70))),
		lisp.Float(math.Float64frombits(r.Uint64())), lisp.Char(r.Int32N(0xd800)), lisp.String("é\xff"[:r.IntN(4)]),
		lisp.Symbol("a b"), lisp.Bytevector([]byte{byte(n)}), lisp.Date(n % 700_000), lisp.Timestamp(n >> 8), lisp.Duration(n%3, n),
	}
	if depth == 0 || r.IntN(3) == 0 {
		return scalars[r.IntN(len(scalars))]
	}
	items := make([]lisp.Value, r.IntN(5))
	for i := range items {
		items[i] = randomValue(r, depth-1)
	}
	table := lisp.NewHashTable(0)
	switch r.IntN(5) {
	case 0:
		return lisp.List(items...)
	case 1:
		return lisp.ListOnto(items, randomValue(r, depth-1))
	case 2:
		return lisp.Vector(items)
	case 3:
		table = lisp.NewStrictHashTable()
	}
	for _, item := range items {
		table.Set(randomValue(r, 0), item)
	}
	return table.Value()
}

func TestValuesComeBackExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		v := randomValue(r, 4)
		err := try(t, func(th *lisp.Thread) {
			cell := Encode(th, v)
			back := Decode(th, cell)
			if lisp.Text(th, back, lisp.Write) != lisp.Text(th, v, lisp.Write) || Encode(th, back) != cell {
				t.Errorf("%v came back as %v", v, back)
			}
		})
		if err != nil {
			t.Fatalf("%v: %v", v, err)
		}
	}
}

func TestFloatsKeepEveryBit(t *testing.T) {
	for _, bits := range []uint64{1 << 63, 0x7ff8000000000123, 0xfff0000000000000, 1} {
		var back lisp.Value
		err := try(t, func(th *lisp.Thread) { back = Decode(th, Encode(th, lisp.Float(math.Float64frombits(bits)))) })
		if err != nil || math.Float64bits(back.Float()) != bits {
			t.Errorf("%x came back as %v, %v", bits, back, err)
		}
	}
}

func nested(depth int) lisp.Value {
	v := lisp.Nil
	for range depth {
		v = lisp.List(v)
	}
	return v
}

func TestWhatCannotBeStoredIsRefused(t *testing.T) {
	ring, knot := lisp.List(lisp.Int(1)), lisp.Vector(make([]lisp.Value, 100_000))
	ring.Pair().Cdr = ring
	knot.Vector()[99_999] = lisp.List(lisp.List(knot))
	for v, want := range map[lisp.Value]string{
		ring:                       "not circular",
		lisp.List(knot):            "not circular",
		nested(datum.MaxDepth + 1): "nested more than",
		lisp.List(lisp.NewBuiltin(lisp.Builtin{Name: "f"})): "written and read back, got #<",
	} {
		if err := try(t, func(th *lisp.Thread) { Encode(th, v) }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if err := try(t, func(th *lisp.Thread) { Decode(th, Encode(th, nested(datum.MaxDepth))) }); err != nil {
		t.Errorf("the deepest value gave %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 20 {
		if err := try(f, func(th *lisp.Thread) { f.Add(Encode(th, randomValue(r, 3))) }); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, cell string) {
		err := try(t, func(th *lisp.Thread) {
			normal := Encode(th, Decode(th, cell))
			if again := Encode(th, Decode(th, normal)); again != normal {
				t.Errorf("%x became %x and then %x", cell, normal, again)
			}
		})
		if err != nil && !errors.Is(err, datum.ErrDamaged) && !errors.Is(err, datum.ErrTooDeep) {
			t.Errorf("%x gave %v", cell, err)
		}
	})
}
