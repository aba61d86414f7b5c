package distinct

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"runtime"
)

// A hash sets the word of each string. Short strings that agree in that and in their tails are the same.
type hash func(strings []string, words []int64)

// newHash draws a hash. Tests put weak ones in its place.
var newHash = func() hash {
	seed := maphash.MakeSeed()
	salt, factor := maphash.String(seed, "salt"), maphash.String(seed, "factor")|1
	return func(strings []string, words []int64) {
		for i, s := range strings {
			if len(s) > shortString {
				words[i] = int64(maphash.String(seed, s))
				continue
			}
			high, low := bits.Mul64(tailOf(s)^salt, factor)
			words[i] = int64(headOf(s) + (high ^ low))
		}
	}
}

// shortString is the most bytes that a head and a tail hold.
const shortString = 15

// headOf returns the first eight bytes of a string, or all in a way that depends on their number.
func headOf(s string) uint64 {
	switch n := len(s); {
	case n >= 8:
		return binary.LittleEndian.Uint64([]byte(s[:8]))
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32([]byte(s[:4])))<<32 | uint64(binary.LittleEndian.Uint32([]byte(s[n-4:][:4])))
	case n > 0:
		return uint64(s[0])<<16 | uint64(s[n/2])<<8 | uint64(s[n-1])
	}
	return 0
}

// tailOf returns the length of a string and what its head lacks, if it is short. No long string has the tail of a short one.
func tailOf(s string) uint64 {
	if len(s) < 8 || len(s) > shortString {
		return uint64(min(len(s), shortString+1))
	}
	return binary.LittleEndian.Uint64([]byte(s[len(s)-8:][:8]))&^0xff | uint64(len(s))
}

const (
	negativeZero = math.MinInt64
	nanWord      = 0x7ff8000000000001 // that of every NaN in a set
	absentWord   = nanWord + 1        // that of no float in a set
)

// floatWords sets the word of each float, with one for both zeros and nan for all NaNs.
// It reports whether it met -0.0.
func floatWords(floats []float64, words []int64, nan int64) (signedZero bool) {
	for i, f := range floats {
		switch words[i] = int64(math.Float64bits(f)); {
		case math.IsNaN(f):
			words[i] = nan
		case words[i] == negativeZero:
			words[i], signedZero = 0, true
		}
	}
	return signedZero
}

// A comparison checks that strings which share a word are the same. It waits until it has a
// few pairs, so that the cache misses of fetching them overlap.
type comparison struct {
	pairs [64]struct {
		text  string
		known *string
		place int
	}
	n      int
	differ func(place int)
}

func (c *comparison) add(text string, known *string, place int) {
	pair := &c.pairs[c.n]
	pair.text, pair.known, pair.place = text, known, place
	if c.n++; c.n == len(c.pairs) {
		c.finish()
	}
}

// finish calls differ for each pair so far that does.
func (c *comparison) finish() {
	pairs, sum := c.pairs[:c.n], byte(0)
	for i := range pairs {
		if known := *pairs[i].known; known != "" {
			sum += known[0] + known[len(known)-1]
		}
	}
	runtime.KeepAlive(sum)
	for i := range pairs {
		if pair := &pairs[i]; pair.text != *pair.known {
			c.differ(pair.place)
		}
	}
	c.n = 0
}

// sized makes room hold n values, whatever they are, and returns it.
func sized[T any](room *[]T, n int) []T {
	if cap(*room) < n {
		*room = make([]T, n)
	}
	return (*room)[:n]
}
