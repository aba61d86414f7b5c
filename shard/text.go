package shard

import (
	"math"
	"strings"
)

// packedStrings keeps strings end to end, at four bytes each beside their text:
//
//	values  ab "" cde
//	bytes   abcde
//	ends    0 2 2 5
type packedStrings struct {
	bytes string
	ends  []uint32
}

func (p *packedStrings) at(i int) string { return p.bytes[p.ends[i]:p.ends[i+1]] }

// with returns a patched copy, unless that is too long for its ends.
func (p *packedStrings) with(set *patchSet) (packedStrings, bool) {
	total := len(p.bytes)
	for i, row := range set.rows {
		total += len(set.values.Get(i).Str) - len(p.at(int(row)))
	}
	if uint64(total) > math.MaxUint32 {
		return packedStrings{}, false
	}
	var text strings.Builder
	text.Grow(total)
	ends, done := make([]uint32, len(p.ends)), 0
	keepUntil := func(row int) {
		shift := uint32(text.Len()) - p.ends[done]
		text.WriteString(p.bytes[p.ends[done]:p.ends[row]])
		for i := done; i <= row; i++ {
			ends[i] = p.ends[i] + shift
		}
		done = row + 1
	}
	for i, row := range set.rows {
		keepUntil(int(row))
		text.WriteString(set.values.Get(i).Str)
	}
	keepUntil(len(ends) - 1)
	return packedStrings{text.String(), ends}, true
}

func totalLength(values []string) int {
	n := 0
	for _, s := range values {
		n += len(s)
	}
	return n
}

// joinCopy returns the values end to end, in memory of its own.
func joinCopy(values []string) string {
	var b strings.Builder
	b.Grow(totalLength(values))
	for _, s := range values {
		b.WriteString(s)
	}
	return b.String()
}

func packStrings(values []string) packedStrings {
	ends := make([]uint32, len(values)+1)
	for i, s := range values {
		ends[i+1] = ends[i] + uint32(len(s))
	}
	return packedStrings{joinCopy(values), ends}
}

// copyStrings returns the values in one new allocation, so that they keep no
// larger buffer alive.
func copyStrings(values []string) []string {
	text, out := joinCopy(values), make([]string, len(values))
	for i, s := range values {
		out[i], text = text[:len(s)], text[len(s):]
	}
	return out
}
