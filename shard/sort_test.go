package shard

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTextsSortAsByComparison(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		pieces := []string{"", "\x00", "a", "\xff", "https://", "ab"}[:2+r.IntN(5)]
		longest, descending := []int{3, 12, 200}[r.IntN(3)], r.IntN(2) == 0
		texts := make([]string, 2+r.IntN(1500))
		for i := range texts {
			texts[i] = strings.Repeat("x", r.IntN(longest))
			for range r.IntN(6) {
				texts[i] += pieces[r.IntN(len(pieces))]
			}
		}
		got := slices.Clone(everyRow()[:len(texts)])
		r.Shuffle(len(got), func(i, j int) { got[i], got[j] = got[j], got[i] })
		want := slices.Clone(got)
		sortRows(got, Wrap(Vector{Type: String, Strings: texts}), descending)
		slices.SortStableFunc(want, func(a, b uint16) int {
			if descending {
				a, b = b, a
			}
			return strings.Compare(texts[a], texts[b])
		})
		if !slices.Equal(got, want) {
			t.Fatalf("%q sorts as %v, want %v", texts, got, want)
		}
	}
}
