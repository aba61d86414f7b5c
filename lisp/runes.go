package lisp

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"
	"weak"
)

// Strings are UTF-8, but scripts index them by character. A short string is
// scanned each time. For a long one the thread keeps an index, so strings
// themselves stay plain immutable bytes that threads can share. A byte that is
// not UTF-8 counts as one character.

const (
	minIndexed      = 48       // bytes
	minIndexedASCII = 256      // for text that a quick scan finds to be ASCII
	runesPerMark    = 16       // characters between two marks of an index
	indexedBytes    = 64 << 20 // text that the indexes of a thread may keep alive
	minIndexes      = 8        // indexes that a thread keeps, however long their text
)

// RuneCount returns the number of characters in s.
func (t *Thread) RuneCount(s string) int {
	if len(s) < minIndexed {
		ascii := asciiPrefix(s)
		return ascii + utf8.RuneCountInString(s[ascii:])
	}
	if len(s) < minIndexedASCII && asciiPrefix(s) == len(s) {
		return len(s)
	}
	return t.runes.of(s).count(s)
}

// RuneOffset returns the byte at which character i of s starts: len(s) if s has
// exactly i characters, and -1 if it has fewer. i must not be negative.
func (t *Thread) RuneOffset(s string, i int) int {
	switch x := t.runes.recent[0]; {
	case i > len(s):
		return -1
	case x != nil && i <= x.ascii && unsafe.StringData(x.text) == unsafe.StringData(s):
		return i
	case len(s) < minIndexedASCII && asciiPrefix(s[:i]) == i:
		return i
	case len(s) >= minIndexed:
		return t.runes.of(s).offset(s, i)
	}
	return skipRunes(s, 0, i)
}

func asciiPrefix(s string) int {
	n, b := 0, bytesOf(s)
	for len(b)-n >= 8 && binary.LittleEndian.Uint64(b[n:])&0x8080808080808080 == 0 {
		n += 8
	}
	for n < len(s) && s[n] < utf8.RuneSelf {
		n++
	}
	return n
}

// skipRunes returns the offset that lies n characters after at, or -1.
func skipRunes(s string, at, n int) int {
	for ; n > 0; n-- {
		if at >= len(s) {
			return -1
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		at += size
	}
	return at
}

// A runeIndex serves every string that starts at one address, so it grows
// along with a string that is being appended to.
type runeIndex struct {
	text  string
	runes int   // in text
	ascii int   // the length of the ASCII prefix of text, which needs no marks
	marks []int // marks[k] is the offset of character ascii + k*runesPerMark

	lastRune, lastOffset int // the previous answer, from which a loop goes on
}

func (x *runeIndex) extend(s string) {
	if x.ascii == len(x.text) {
		x.ascii += asciiPrefix(s[x.ascii:])
		x.marks = append(x.marks[:0], x.ascii)
	}
	// The old text may have ended inside a character, so its last mark is redone.
	x.marks = x.marks[:max(len(x.marks)-1, 1)]
	from := x.marks[len(x.marks)-1]
	x.text, x.runes = s, x.ascii+(len(x.marks)-1)*runesPerMark
	x.lastRune, x.lastOffset = 0, 0
	n := 0
	for at := range s[from:] {
		if n > 0 && n%runesPerMark == 0 {
			x.marks = append(x.marks, from+at)
		}
		n++
	}
	x.runes += n
}

func (x *runeIndex) count(s string) int {
	switch {
	case len(s) == len(x.text):
		return x.runes
	case len(s) <= x.ascii:
		return len(s)
	}
	k, _ := slices.BinarySearch(x.marks, len(s))
	return x.ascii + (k-1)*runesPerMark + utf8.RuneCountInString(s[x.marks[k-1]:])
}

func (x *runeIndex) offset(s string, i int) int {
	if i <= x.ascii {
		return i
	}
	whole := len(s) == len(x.text)
	k := min((i-x.ascii)/runesPerMark, len(x.marks)-1)
	for x.marks[k] > len(s) {
		k--
	}
	from, at := x.ascii+k*runesPerMark, x.marks[k]
	if whole && from < x.lastRune && x.lastRune <= i {
		from, at = x.lastRune, x.lastOffset
	}
	at = skipRunes(s, at, i-from)
	if whole && at >= 0 {
		x.lastRune, x.lastOffset = i, at
	}
	return at
}

// runeIndexes holds the indexes of the long strings that a thread has used.
type runeIndexes struct {
	recent         [2]*runeIndex // two, for loops that compare strings
	byAddress      map[*byte]*runeIndex
	bytes, longest int
	resting        weak.Pointer[runeIndexes]
}

// rest leaves the indexes to the next run, unless the garbage collector comes first.
func (c *runeIndexes) rest() {
	if c.byAddress != nil {
		*c = runeIndexes{resting: weak.Make(new(*c))}
	}
}

func (c *runeIndexes) of(s string) *runeIndex {
	for i := range c.recent {
		x := c.recent[i]
		if x != nil && unsafe.StringData(x.text) == unsafe.StringData(s) && len(s) <= len(x.text) {
			return x
		}
	}
	if earlier := c.resting.Value(); earlier != nil {
		*c = *earlier
	}
	x := c.byAddress[unsafe.StringData(s)]
	if x == nil {
		// Waiting for twice the longest text pays for indexing that one again.
		if c.byAddress == nil || len(c.byAddress) >= minIndexes && c.bytes > max(indexedBytes, 2*c.longest) {
			*c = runeIndexes{byAddress: map[*byte]*runeIndex{}}
		}
		x = new(runeIndex)
		c.byAddress[unsafe.StringData(s)] = x
		c.bytes += 1 << 10 // keeps the map small when the strings are
	}
	if len(s) > len(x.text) {
		c.bytes += len(s) - len(x.text)
		c.longest = max(c.longest, len(s))
		x.extend(s)
	}
	c.recent = [2]*runeIndex{x, c.recent[0]}
	return x
}
