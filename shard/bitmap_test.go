package shard

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBitmapsAgreeWithSingleBits(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		var set, moved Bitmap
		share := r.Float64() * 1.1
		for row := range r.IntN(300) {
			if r.Float64() < share {
				set.Set(row)
			}
		}
		at, from := r.IntN(200), r.IntN(200)
		to := from + r.IntN(200)
		moved.setRange(at, set, from, to)
		values, others := make([]bool, to), set.Others(to)
		setAt(values, set, true)
		for row := range 600 {
			if moved.Has(row) != (row >= at && row-at < to-from && set.Has(row-at+from)) {
				t.Fatalf("rows %d to %d of %x give %x at %d", from, to, set, moved, at)
			}
			if row < to && (values[row] != set.Has(row) || slices.Contains(others, uint16(row)) == set.Has(row)) {
				t.Fatalf("row %d of %x: set %v, others %v", row, set, values[row], others)
			}
		}
	}
}
