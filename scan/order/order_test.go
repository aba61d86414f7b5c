package order

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
)

var makers = map[string]func(r *rand.Rand) lisp.Value{
	"narrow integers": func(r *rand.Rand) lisp.Value { return lisp.Int(r.Int64N(5) - 2) },
	"wide integers":   func(r *rand.Rand) lisp.Value { return lisp.Int(int64(r.Uint64()) >> r.IntN(64)) },
	"floats": func(r *rand.Rand) lisp.Value {
		return lisp.Float([]float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(-1), r.NormFloat64(), 1 + float64(r.IntN(99))/(1<<52)}[r.IntN(6)])
	},
	"strings": func(r *rand.Rand) lisp.Value {
		return lisp.String(fmt.Sprint("a\x00long common prefix"[:r.IntN(20)], r.IntN(30))[1:])
	},
}

// The larger size takes the parallel passes, which the tables of the scan tests never reach.
func TestSortedEqualsAStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{700, stretchItems * 5 / 4} {
		for name, first := range makers {
			descending, keys := []bool{r.IntN(2) == 0, true}, make([][]lisp.Value, n)
			for i := range keys {
				if keys[i] = []lisp.Value{first(r), lisp.Int(r.Int64N(3))}; r.IntN(20) == 0 {
					keys[i][r.IntN(2)] = lisp.Nil
				}
			}
			var got []Position
			if err := lisp.NewEnvironment(lisp.Definitions{}).NewInterp(lisp.Config{}).Do(t.Context(), func(th *lisp.Thread) {
				rows := NewRows(descending)
				for i := range keys {
					rows.Add(th, Position(i), keys[i])
				}
				got = rows.Sorted(th, parallel.Pool{Workers: 3})
			}); err != nil {
				t.Fatal(err)
			}
			// Positions differ, so rows that ascend strictly are each there once.
			for i := 1; i < n; i++ {
				if order := compareRows(keys[got[i-1]], keys[got[i]], descending); order > 0 || order == 0 && got[i-1] >= got[i] {
					t.Fatalf("%d %s: %v stands before %v", n, name, keys[got[i-1]], keys[got[i]])
				}
			}
		}
	}
}

func compareRows(a, b []lisp.Value, descending []bool) int {
	a, b = slices.Clone(a), slices.Clone(b)
	for i, down := range descending {
		if down && !a[i].IsNil() && !b[i].IsNil() {
			a[i], b[i] = b[i], a[i]
		}
	}
	return slices.CompareFunc(a, b, lisp.SortCompare)
}
