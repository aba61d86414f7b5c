package persist

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/shard"
)

// packSlowly is packBits a bit at a time.
func packSlowly(data []byte, n int) []byte {
	size := len(data) / 64 * 8
	packed := make([]byte, n*size)
	for i := range size {
		for bit := range 8 * n {
			packed[bit/8*size+i] |= data[bit/n*size+i] >> (bit % n) & 1 << (bit % 8)
		}
	}
	return slices.Concat(packed, data[8*size:])
}

func TestPackingAgreesWithItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range uint(9) {
		for size := range 200 {
			data := make([]byte, size)
			for i := range data {
				data[i] = byte(r.IntN(1 << n))
			}
			packed := packBits(nil, data, n)
			if !bytes.Equal(packed, packSlowly(data, int(n))) || len(packed) != packedSize(size, n) {
				t.Fatalf("%d bits of %x pack to %x", n, data, packed)
			}
			got := bytes.Repeat([]byte{0xff}, size)
			if unpackBits(got, packed, n); !bytes.Equal(got, data) {
				t.Fatalf("%d bits of %x come back as %x", n, data, got)
			}
		}
	}
}

func TestBlocksComeBackAndAreSmall(t *testing.T) {
	for name, c := range map[string]struct {
		data string
		most int
	}{
		"nothing":  {"", 0},
		"zeros":    {strings.Repeat("\x00", 3*maxSegment), 20},
		"noise":    {noise(10_001), 10_010},
		"long":     {strings.Repeat("a longer text, ", maxSegment/4), 2000},
		"two bits": {strings.Map(func(r rune) rune { return r % 4 }, noise(8000)), 2100},
	} {
		block := appendBlock(nil, []byte(c.data))
		got, err := expandBlock([]byte("kept"), block)
		if err != nil || string(got) != "kept"+c.data || len(block) > c.most {
			t.Errorf("%s: a block of %d bytes gives %d: %v", name, len(block), len(got), err)
		}
	}
}

func TestLongBoundsAreCutButStillBound(t *testing.T) {
	for _, text := range []string{strings.Repeat("m", 5000), strings.Repeat("\xff", 5000), "short"} {
		cell := shard.StringCell(text)
		d := decode(appendStats(nil, shard.Stats{Min: cell, Max: cell}))
		got, err := shard.UnmarshalStats(shard.String, d.bytes())
		if err != nil || got.Min.Str > text || got.Max.Str < text || text[0] == 'm' && len(got.Max.Str) > 128 {
			t.Errorf("%.9q has the bounds %q and %q: %v", text, got.Min.Str, got.Max.Str, err)
		}
	}
}

func FuzzBlock(f *testing.F) {
	f.Add(appendBlock(nil, []byte(strings.Repeat("text ", 100)), slices.Repeat([]byte{1, 0, 3}, 7)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeColumn(data[:min(len(data), 1000)])
		if got, err := expandBlock(nil, appendBlock(nil, data)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%x comes back as %x: %v", data, got, err)
		}
	})
}
