package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Lengths that are not whole blocks run both the assembly and its twin.
func TestJoins(t *testing.T) {
	checkJoin(t, 2, Join16)
	checkJoin(t, 4, Join32)
}

func checkJoin[L Lane](t *testing.T, width int, join func([]uint8, []L) L) {
	trials(func(r *rand.Rand, n int) {
		want := generate(n, func() L { return L(r.Uint32()) })
		var planes []uint8
		for k := range width {
			for _, code := range want {
				planes = append(planes, uint8(code>>(8*k)))
			}
		}
		got := make([]L, n)
		if most := join(planes, got); !slices.Equal(got, want) || most != slices.Max(want) {
			t.Fatalf("joined %v up to %d, want %v", got, most, want)
		}
	})
}
