package shard

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInterpolateAgreesWithBinarySearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		number := func() int64 {
			return []int64{r.Int64N(40), int64(r.Uint64()) >> r.IntN(64), math.MinInt64, math.MaxInt64}[r.IntN(16)/5]
		}
		numbers := make([]int64, 1+r.IntN(60))
		for i := range numbers {
			numbers[i] = number()
		}
		slices.Sort(numbers)
		for _, x := range slices.Concat(numbers, []int64{number(), number()}) {
			want, _ := slices.BinarySearch(numbers, x)
			if got := interpolate(len(numbers), x, func(i int) int64 { return numbers[i] }); got != want {
				t.Fatalf("%d in %v is at %d, want %d", x, numbers, got, want)
			}
		}
	}
}
