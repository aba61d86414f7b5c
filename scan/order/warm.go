package order

import (
	"math"
	"runtime"

	"github.com/memlisp/memlisp/shard"
)

// LookAhead is how many values are worth warming at a time.
const LookAhead = 128

// Warm reads the values in some places, and strings at an offset, in a loop so short
// that the cache misses overlap. Code that branches on each would wait for them in turn.
func Warm(v *shard.Vector, places []int32, offset int) {
	var sum uint64
	switch v.Type {
	case shard.Any:
	case shard.Float:
		for _, place := range places {
			sum += math.Float64bits(v.Floats[place])
		}
	case shard.String:
		for _, place := range places {
			sum += uint64(len(v.Strings[place]))
		}
		for _, place := range places {
			if s := v.Strings[place]; offset < len(s) {
				sum += uint64(s[offset])
			}
		}
	default:
		for _, place := range places {
			sum += uint64(v.Ints[place])
		}
	}
	runtime.KeepAlive(sum)
}

// warmTies warms what will decide between neighbours that agree above their last bits.
func (s *sorter) warmTies(items []uint64, shift int, at level) {
	var places [2 * LookAhead]int32
	n := 0
	for i := 1; i < len(items); i++ {
		places[n], places[n+1] = int32(s.index(items[i-1])), int32(s.index(items[i]))
		if (items[i]^items[i-1])>>(shift&63) == 0 {
			n += 2
		}
	}
	if at.dropped == 0 && s.keys[at.key].Type != shard.String {
		at = level{key: at.key + 1}
	}
	if at.key < len(s.keys) {
		Warm(&s.keys[at.key].Vector, places[:n], at.offset)
	}
}
