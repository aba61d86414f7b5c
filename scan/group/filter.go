package group

// slotsPerWord is how many slots share a word of the filter, which so takes a sixteenth of their memory.
const slotsPerWord = 8

// filterBits returns the bits that a key sets in its word of the filter.
func filterBits(key int64) uint64 {
	h := mix(key)
	return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63)
}

// Seal gives a hashed index, to which no more keys will come, a Bloom filter. That turns
// away most keys which it lacks from a nearer cache. All partitions must have one, or none.
func (x *IntIndex) Seal() {
	x.filter = make([]uint64, len(x.slots)/slotsPerWord)
	for _, s := range x.slots {
		x.filter[x.home(s.key)/slotsPerWord] |= filterBits(s.key) * uint64(min(s.entry, 1))
	}
}

// findFiltered is findHashed for the keys that pass the filter, and counts those.
func (p Partitions) findFiltered(keys, out []int64) int {
	var passed [lookAhead]int64
	var places [lookAhead]uint16
	var words [lookAhead]uint64
	for i, key := range keys {
		x := &p[PartitionOf(key, len(p))]
		words[i] = x.filter[x.home(key)/slotsPerWord]
	}
	n, out := uint(0), out[:len(keys)]
	for i, key := range keys {
		passed[n%lookAhead], places[n%lookAhead], out[i] = key, uint16(i), -1
		if filterBits(key)&^words[i] == 0 {
			n++
		}
	}
	p.findHashed(passed[:n], passed[:n])
	for i, number := range passed[:n] {
		out[places[i]] = number
	}
	return int(n)
}
