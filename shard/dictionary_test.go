package shard

import (
	"fmt"
	"math"
	"testing"
)

func TestDictionaryOfStrings(t *testing.T) {
	for want, distinct := range map[string]int{"dictionary8": 256, "dictionary16": 5000, "plain": 1 << 30} {
		wantEncoding(t, want, vectorOf(String, 20_000, func(i int) Cell { return StringCell(fmt.Sprint("s", scatterOf(i, distinct))) }))
	}
}

func TestDictionaryOfALongCycle(t *testing.T) {
	wantEncoding(t, "dictionary16", vectorOf(String, MaxRows, func(i int) Cell { return StringCell(fmt.Sprint("s", i%10_000)) }))
}

func TestDictionaryOfFewWideNumbers(t *testing.T) {
	wantEncoding(t, "dictionary8", vectorOf(Int, 1000, func(i int) Cell { return IntCell(scatterOf(i, 20) << 40) }))
	wantEncoding(t, "dictionary8", vectorOf(Float, 1000, func(i int) Cell { return FloatCell(float64(scatterOf(i, 20)) / 7) }))
}

func TestDictionaryLeavesOutFloatsWithoutAnOrder(t *testing.T) {
	for _, odd := range []float64{math.NaN(), math.Copysign(0, -1)} {
		wantEncoding(t, "plain", vectorOf(Float, 1000, func(i int) Cell { return FloatCell([]float64{0, 2, odd}[i%3]) }))
	}
}
