package shard

import (
	"math"
	"testing"
)

func TestConstant(t *testing.T) {
	for _, c := range []Cell{IntCell(math.MinInt64), FloatCell(1.0 / 3), StringCell("x")} {
		wantEncoding(t, "constant", vectorOf(c.Type, 500, func(int) Cell { return c }))
		wantEncoding(t, "constant", vectorOf(c.Type, 500, func(i int) Cell { return []Cell{c, {}}[i%2] }))
		wantEncoding(t, "constant", vectorOf(c.Type, 500, func(int) Cell { return Cell{} }))
	}
}

func TestSequence(t *testing.T) {
	for _, step := range []int64{1, -1, 3, -700, 1 << 40} {
		wantEncoding(t, "sequence", vectorOf(Timestamp, MaxRows, func(i int) Cell { return Cell{Type: Timestamp, Int: 9 + step*int64(i)} }))
	}
	wantEncoding(t, "plain", ints(math.MaxInt64-1, math.MaxInt64, math.MinInt64))
}

func TestRunsOnlyWhereTheySaveMuch(t *testing.T) {
	runs := func(length, distinct int) Vector {
		return vectorOf(Int, MaxRows, func(i int) Cell { return IntCell(scatterOf(i/length, distinct)) })
	}
	wantEncoding(t, "offset8", runs(8, 200))
	wantEncoding(t, "offset32 runs", runs(8, 1_000_000))
	lastRows, codes := wantEncoding(t, "offset8 runs", runs(MaxRows/2, 200)).Runs()
	if len(lastRows) != 2 || lastRows[1] != MaxRows-1 || codes.Len() != 2 {
		t.Errorf("the runs end at %v", lastRows)
	}
}

func TestSparse(t *testing.T) {
	c := wantEncoding(t, "offset16 sparse", vectorOf(Int, MaxRows, func(i int) Cell {
		if i%100 != 35 {
			return Cell{}
		}
		return IntCell(int64(i))
	}))
	if c.Bytes() > MaxRows/5 {
		t.Errorf("it takes %d bytes", c.Bytes())
	}
}

func TestRunsMayStartWithNaN(t *testing.T) {
	v := vectorOf(Float, 300, func(i int) Cell { return FloatCell([]float64{math.NaN(), math.Pi}[min(i, 1)]) })
	if c := Encode(v); c.Layout() != Runs || !c.Get(0).IsNaN() || c.Get(1) != FloatCell(math.Pi) {
		t.Errorf("%s starts with %v and %v", c.Encoding(), c.Get(0), c.Get(1))
	}
}
