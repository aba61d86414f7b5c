package shard

import (
	"math"
	"testing"
)

func TestOffsetsTakeTheNarrowestLane(t *testing.T) {
	wantEncoding(t, "offset8", ints(1003, 1000, 1255))
	wantEncoding(t, "offset16", ints(1003, 1000, 1256))
	wantEncoding(t, "offset32", ints(-5, 0, 65531))
	wantEncoding(t, "offset32", ints(math.MaxInt64, math.MaxInt64-math.MaxUint32, math.MaxInt64-1))
	wantEncoding(t, "plain", ints(3, 0, 1<<32))
	wantEncoding(t, "plain", ints(math.MinInt64, math.MaxInt64))
}

func TestNilBesideOneToNine(t *testing.T) {
	v := ints(1, 2, 3, 4, 5, 6, 7, 8, 9)
	v.AppendNil()
	wantEncoding(t, "offset8", v)
}
