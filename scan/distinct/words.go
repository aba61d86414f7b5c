package distinct

import (
	"hash/maphash"
	"math"
	"runtime"
)

// A hash sets the word of each string.
type hash func(strings []string, words []int64)

// newHash draws a hash. Tests put weak ones in its place.
var newHash = func() hash {
	seed := maphash.MakeSeed()
	return func(strings []string, words []int64) {
		for i, s := range strings {
			words[i] = int64(maphash.String(seed, s))
		}
	}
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
