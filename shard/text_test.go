package shard

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestPatchedTextEqualsItsValues(t *testing.T) {
	const rows = 40
	r := rand.New(rand.NewPCG(1, 2))
	value := func(int) Cell {
		if r.IntN(8) == 0 {
			return Cell{}
		}
		return StringCell(strings.Repeat(strconv.Itoa(r.IntN(1e6)), r.IntN(8)))
	}
	want := vectorOf(String, rows, value)
	c := Encode(want)
	for range 200 {
		set := &patchSet{values: vectorOf(String, 1+r.IntN(rows/8), value)}
		for _, row := range r.Perm(rows)[:set.values.Len()] {
			set.rows = append(set.rows, uint16(row))
		}
		slices.Sort(set.rows)
		set.applyTo(&want)
		if c = c.recoded(set); c == nil {
			t.Fatal("the text is encoded afresh")
		}
		got, bounds := c.Decode(0, rows, new(Scratch)), c.Stats()
		if !slices.Equal(got.Strings, want.Strings) || !slices.Equal(c.Nils(), want.Nils.fitted(rows)) || bounds.Nils != want.Nils.Count() {
			t.Fatalf("got %v, want %v", got, want)
		}
		if exact := measure(&want, want.Nils); bounds.Min.Compare(exact.Min) > 0 || bounds.Max.Compare(exact.Max) < 0 || bounds.Sorted {
			t.Fatalf("the bounds %v do not cover %v", bounds, exact)
		}
	}
}
