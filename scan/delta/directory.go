package delta

// A directory finds groups by their keys. Short keys lie in its map itself, which
// spares a look-up a miss of the cache, and the garbage collector all work.
type directory struct {
	short map[shortKey]int32
	long  map[string]int32
}

// A shortKey is padded with zeros, since no key is a prefix of another.
type shortKey [12]byte

// directoryBytes is about what an entry takes, beside a long key.
const directoryBytes = 32

func shortened(key []byte) (short shortKey, ok bool) {
	ok = copy(short[:], key) == len(key)
	return short, ok
}

func (d *directory) find(key []byte) (id int32, found bool) {
	if short, ok := shortened(key); ok {
		id, found = d.short[short]
	} else {
		id, found = d.long[string(key)]
	}
	return id, found
}

// add enters a key. Expected is how many more are likely to come.
func (d *directory) add(key []byte, id int32, expected int) {
	if short, ok := shortened(key); ok {
		enter(&d.short, short, id, expected)
	} else {
		enter(&d.long, string(key), id, expected)
	}
}

func enter[K comparable](m *map[K]int32, key K, id int32, expected int) {
	if *m == nil {
		*m = make(map[K]int32, expected)
	}
	(*m)[key] = id
}

func (d *directory) remove(key []byte) {
	if short, ok := shortened(key); ok {
		delete(d.short, short)
	} else {
		delete(d.long, string(key))
	}
}
