package shard

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func sampleColumnBytes() [][]byte {
	var all [][]byte
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		typ := []Type{Int, Float, String}[seed%3]
		all = append(all, slices.Concat(Encode(vectorOf(typ, 1+r.IntN(70), randomValues(r, typ))).Sections()...))
	}
	return all
}

// readAnyBytes checks that bytes are refused, or give a column that is safe to read.
func readAnyBytes(t *testing.T, data []byte) {
	t.Helper()
	c, err := UnmarshalColumn(data)
	if err != nil {
		if !errors.Is(err, ErrDamaged) {
			t.Fatalf("got %v", err)
		}
		return
	}
	all := c.Decode(0, c.Len(), new(Scratch))
	for row := 0; row < c.Len(); row += 1 + c.Len()/100 {
		one := c.Gather([]uint16{uint16(row)}, new(Scratch))
		if got := c.Get(row); got.IsNil() != all.Get(row).IsNil() || got.IsNil() != one.Get(0).IsNil() {
			t.Fatalf("row %d reads as %v, %v and %v", row, got, all.Get(row), one.Get(0))
		}
	}
}

func TestDamagedColumnsAreSafe(t *testing.T) {
	for _, data := range sampleColumnBytes() {
		for i := range data {
			if _, err := UnmarshalColumn(data[:i]); err == nil {
				t.Fatalf("%d of %d bytes make a column", i, len(data))
			}
			for _, flip := range []byte{1, 2, 0x80} {
				damaged := slices.Clone(data)
				damaged[i] ^= flip
				readAnyBytes(t, damaged)
			}
		}
	}
}

func FuzzUnmarshalColumn(f *testing.F) {
	for _, data := range sampleColumnBytes() {
		f.Add(data)
	}
	f.Fuzz(readAnyBytes)
}
