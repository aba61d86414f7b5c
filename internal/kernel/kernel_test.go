package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// trials runs check on seeded lengths around and between the block size.
func trials(check func(r *rand.Rand, n int)) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		check(r, []int{1, 63, 64, 65, 128, 1 + r.IntN(700)}[r.IntN(6)])
	}
}

func generate[T any](n int, next func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func marks(n int, holds func(i int) bool) []uint64 {
	mask := make([]uint64, (n+63)/64)
	for i := range n {
		mask[i/64] |= bit(holds(i)) << (i % 64)
	}
	return mask
}

func checkMask(t *testing.T, name string, n int, fill func(out []uint64), holds func(i int) bool) {
	t.Helper()
	want := marks(n, holds)
	got := slices.Repeat([]uint64{math.MaxUint64}, len(want))
	if fill(got); !slices.Equal(got, want) {
		t.Fatalf("%s of %d elements = %x, want %x", name, n, got, want)
	}
}

func checkRange[T Lane | Number](t *testing.T, values []T, low, high T) {
	t.Helper()
	checkMask(t, "InRange", len(values), func(out []uint64) { InRange(values, low, high, out) },
		func(i int) bool { return low <= values[i] && values[i] <= high })
}

func TestCodes(t *testing.T) {
	checkCodes[uint8](t)
	checkCodes[uint16](t)
	checkCodes[uint32](t)
}

func checkCodes[L Lane](t *testing.T) {
	trials(func(r *rand.Rand, n int) {
		next := func() L { return []L{0, ^L(0), L(r.Uint32()), L(r.Uint32())}[r.IntN(4)] }
		codes := generate(n, next)
		checkRange(t, codes, next(), next())

		base, power := r.Int64N(1<<r.IntN(53))*int64(1-2*r.IntN(2)), math.Pow10(r.IntN(16))
		ints, floats := Widen(codes, base, make([]int64, n)), Unscale(codes, base, power, make([]float64, n))
		rebased := make([]uint32, n)
		Rebase(codes, uint32(base), rebased)
		var sum uint64
		for i, code := range codes {
			if want := uint32(base) + uint32(code); rebased[i] != want {
				t.Fatalf("%d is rebased to %d, want %d", code, rebased[i], want)
			}
			sum += uint64(code)
			v := base + int64(code)
			if ints[i] != v || math.Float64bits(floats[i]) != math.Float64bits(float64(v)/power) {
				t.Fatalf("%d over %g decodes as %d and %g", v, power, ints[i], floats[i])
			}
		}
		if got := SumCodes(codes); got != sum {
			t.Fatalf("SumCodes = %d, want %d", got, sum)
		}
	})
}

func TestNumbers(t *testing.T) {
	checkNumbers(t, Mul, []int64{math.MinInt64, -1, 0, 1, 7, math.MaxInt64})
	checkNumbers(t, Div, []float64{math.Inf(-1), -2.5, math.Copysign(0, -1), 0, 0.1, 1e300, math.Inf(1), math.NaN()})
}

func checkNumbers[T Number](t *testing.T, last Op, pool []T) {
	trials(func(r *rand.Rand, n int) {
		next := func() T { return pool[r.IntN(len(pool))] }
		a, b := generate(n, next), generate(n, next)
		checkRange(t, a, next(), next())
		checkMask(t, "Less", n, func(out []uint64) { Less(a, b, out) }, func(i int) bool { return a[i] < b[i] })
		checkMask(t, "Equal", n, func(out []uint64) { Equal(a, b, out) }, func(i int) bool { return a[i] == b[i] })
		for op := range last + 1 {
			for i, got := range Arithmetic(op, a, b, make([]T, n)) {
				want := []T{a[i] + b[i], a[i] - b[i], a[i] * b[i], 0}[op]
				if op == Div {
					want = a[i] / b[i]
				}
				if got != want && !(math.IsNaN(float64(got)) && math.IsNaN(float64(want))) {
					t.Fatalf("operation %d of %v and %v = %v, want %v", op, a[i], b[i], got, want)
				}
			}
		}
		var sum T
		whole := generate(n, func() T { v := T(r.IntN(100)); sum += v; return v })
		if got := Sum(whole); got != sum {
			t.Fatalf("Sum = %v, want %v", got, sum)
		}
	})
}

func TestSets(t *testing.T) {
	trials(func(r *rand.Rand, n int) {
		var set ByteSet
		table := generate(256, func() uint8 { return uint8(r.IntN(4)) })
		for code, flags := range table {
			if flags&2 != 0 {
				set.Add(uint8(code))
			}
		}
		codes := generate(n, func() uint8 { return uint8(r.Uint32()) })
		holds := func(i int) bool { return table[codes[i]]&2 != 0 }
		checkMask(t, "InSet", n, func(out []uint64) { InSet(codes, &set, out) }, holds)
		checkMask(t, "InTable", n, func(out []uint64) { InTable(codes, table, 2, out) }, holds)
		flags := make([]uint8, len(table))
		for code := range flags {
			flags[code] = table[code] >> 1
		}
		checkMask(t, "Flagged", n, func(out []uint64) { Flagged(codes, flags, out) }, holds)
	})
}

func TestText(t *testing.T) {
	trials(func(r *rand.Rand, n int) {
		const letters = "@AZ[`az{\xc1\xfa"
		gap, kinds := r.IntN(40), len(letters)-2*r.IntN(2)
		bytes := generate(n+gap, func() byte { return letters[r.IntN(kinds)] })
		text := string(bytes)
		checkMask(t, "Pairs", n, func(out []uint64) { Pairs(text, 'a', 'Z', gap, out) }, func(i int) bool { return text[i] == 'a' && text[i+gap] == 'Z' })
		if IsASCII(text) != (slices.Max(bytes) < 128) {
			t.Fatalf("IsASCII(%q) is wrong", text)
		}
		if FlipCase(bytes, 'a'); string(bytes) != strings.NewReplacer("a", "A", "z", "Z").Replace(text) {
			t.Fatalf("%q in upper case is %q", text, bytes)
		}
	})
}

func TestRows(t *testing.T) {
	trials(func(r *rand.Rand, n int) {
		var want []uint16
		first, density := 64*r.IntN(1000), r.Float64()*r.Float64()*1.2
		mask := marks(n, func(i int) bool {
			hit := r.Float64() < density
			if hit {
				want = append(want, uint16(first+i))
			}
			return hit
		})
		if got := Rows(mask, len(want), first, make([]uint16, len(want)+RowsSlack)); !slices.Equal(got, want) {
			t.Fatalf("Rows(%x) = %v, want %v", mask, got, want)
		}
	})
}

func TestLookUpStopsAtTheFirstZero(t *testing.T) {
	trials(func(r *rand.Rand, n int) {
		table := generate(50, func() uint32 { return uint32(r.IntN(200)) })
		keys, out := generate(n, func() int64 { return r.Int64N(50) - 7 }), make([]uint32, n)
		var want []uint32
		for i := 0; i < n && table[keys[i]+7] != 0; i++ {
			want = append(want, table[keys[i]+7]-1)
		}
		if got := out[:LookUp(keys, -7, table, out)]; !slices.Equal(got, want) {
			t.Fatalf("LookUp = %v, want %v", got, want)
		}
	})
}
