package distinct

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// makers give the value that stands for a number, in a row.
var makers = map[string]func(k, row int) lisp.Value{
	"close integers": func(k, _ int) lisp.Value { return lisp.Int(int64(k - 7)) },
	"far integers":   func(k, _ int) lisp.Value { return lisp.Int(int64(k) * 0x1234567890ab) },
	"strings":        func(k, _ int) lisp.Value { return lisp.String(strings.Repeat("-", k%7*2) + strconv.Itoa(k)) },
	"floats": func(k, row int) lisp.Value {
		if k < 2 {
			return lisp.Float(math.Copysign([]float64{0, math.NaN()}[k], float64(row%2)-0.5))
		}
		return lisp.Float(float64(k) / 3)
	},
	"integers, then floats": func(k, row int) lisp.Value {
		if row < 2*expr.BatchSize {
			return lisp.Int(int64(k))
		}
		return lisp.Float(float64(k))
	},
	"several types": func(k, _ int) lisp.Value {
		if k%2 == 0 {
			return lisp.Date(int64(k / 2))
		}
		return lisp.Int(int64(k / 2))
	},
}

// draw returns numbers below a bound, in runs now and then, with -1 for nil.
func draw(r *rand.Rand, rows, bound int) []int {
	keys := make([]int, rows)
	for i := range keys {
		switch keys[i] = r.IntN(bound); {
		case i > 0 && r.IntN(8) == 0:
			keys[i] = keys[i-1]
		case i/5000%2 == 1 && r.IntN(16) == 0:
			keys[i] = -1
		}
	}
	return keys
}

// byFirstAppearance is the plain way to number keys.
func byFirstAppearance(keys []int) map[int]uint32 {
	numbers := map[int]uint32{}
	for _, k := range keys {
		if _, known := numbers[k]; !known && k >= 0 {
			numbers[k] = uint32(len(numbers))
		}
	}
	if slices.Contains(keys, -1) {
		numbers[-1] = uint32(len(numbers))
	}
	return numbers
}

// check compares the set of what maker makes of some keys with the plain way.
func check(t *testing.T, keys []int, maker func(k, row int) lisp.Value, workers, lookUps int) {
	t.Helper()
	value := func(k, row int) lisp.Value {
		if k < 0 {
			return lisp.Nil
		}
		return maker(k, row)
	}
	want := byFirstAppearance(keys)
	err := lisp.NewEnvironment(lisp.Definitions{}).NewInterp(lisp.Config{}).Do(t.Context(), func(th *lisp.Thread) {
		run := relation.NewRun(&scan.Engine{Pool: parallel.Pool{Workers: workers}})
		defer run.Close(th)
		rows := run.Rows(len(keys))
		column := run.Derive(nil, func(*relation.Reader) relation.Kernel {
			return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
				values := out.NewValues(r.Batch.Len())
				for i := range values {
					values[i] = value(keys[r.First+i], r.First+i)
				}
				return out.SetValues(values, r.Live)
			}
		})
		set := Of(th, rows, column, lookUps*len(keys))
		if set.Len != len(want) {
			t.Fatalf("got %d values, want %d", set.Len, len(want))
		}
		for row, k := range keys {
			if got := set.Numbers[row]; got != want[k] || lisp.SortCompare(set.Values(th).At(int(got)), value(k, row)) != 0 {
				t.Fatalf("row %d, %v, has the number %d, which stands for %v; want %d", row, value(k, row), got, set.Values(th).At(int(got)), want[k])
			}
		}
		if lookUps > 0 {
			checkFind(t, set, value, want)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func checkFind(t *testing.T, set *Set, value func(k, row int) lisp.Value, want map[int]uint32) {
	t.Helper()
	var all expr.Mask
	all.Fill(expr.BatchSize)
	for _, row := range []int{0, 1 << 20} {
		values, found := make([]lisp.Value, expr.BatchSize), make([]int64, expr.BatchSize)
		for i := range values {
			values[i] = value(i-1, row)
		}
		set.Find(new(expr.Vec).SetValues(values, &all), &all, found)
		for i, x := range values {
			number, has := want[i-1]
			if has = has && !x.IsNil() && !(x.IsFloat() && math.IsNaN(x.Float())); has && found[i] != int64(number) || !has && found[i] != -1 {
				t.Fatalf("found %v under %d; want %d if %v", x, found[i], number, has)
			}
		}
	}
}

// The sizes give one piece, a few with tables, a table that grows on, and pieces without any.
func TestSetsNumberByFirstAppearance(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, size := range []struct{ rows, bound, workers int }{{0, 1, 1}, {900, 40, 1}, {70_000, 3000, 3}, {330_000, 66_000, 1}, {170_000, 1 << 22, 1}} {
		keys := draw(r, size.rows, size.bound)
		for _, name := range slices.Sorted(maps.Keys(makers)) {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				t.Parallel()
				check(t, keys, makers[name], size.workers, len(name)%2)
				if size.rows < 100_000 {
					check(t, keys, makers[name], size.workers, 1-len(name)%2)
				}
			})
		}
	}
}

func TestStringsWithTheSameHashStayApart(t *testing.T) {
	good := newHash
	defer func() { newHash = good }()
	for _, prefix := range []string{"short one ", "one that is not short "} {
		maker := func(k, _ int) lisp.Value { return lisp.String(prefix + strconv.Itoa(k)) }
		// Two strings collide: within a piece, across pieces, or when the second is looked up.
		for _, rowOfSecond := range []int{1, shard.MaxRows, -1} {
			keys, draws := make([]int, shard.MaxRows+1), 0
			if rowOfSecond >= 0 {
				keys[rowOfSecond] = 1
			}
			newHash = func() hash {
				if draws++; draws > 1 {
					return good()
				}
				return func(_ []string, words []int64) { clear(words) }
			}
			check(t, slices.Concat(keys, slices.Repeat(keys[shard.MaxRows:], shard.MaxRows-1)), maker, 2, 1)
			if collided := draws > 1; collided != (rowOfSecond >= 0) {
				t.Errorf("with the second string in row %d, %d hashes were drawn", rowOfSecond, draws)
			}
		}
	}
}

func TestEachByteOfAShortStringIsInItsHeadOrTail(t *testing.T) {
	seen := map[[2]uint64]string{}
	for length := range shortString + 1 {
		for place := range length + 1 {
			text := make([]byte, length+1)
			text[place] = 1
			s := string(text[:length])
			key := [2]uint64{headOf(s), tailOf(s)}
			if other, taken := seen[key]; taken {
				t.Errorf("%q passes for %q", s, other)
			}
			seen[key] = s
		}
	}
}
