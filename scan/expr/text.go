package expr

import (
	"strings"
	"unsafe"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/shard"
)

// A text is strings as stretches of one run of bytes, which kernels can search, cut and
// build without allocating.
type text struct {
	bytes        string
	starts, ends []uint32
	ascending    bool          // and close together, so that searching all bytes at once pays
	borrowed     bool          // the bytes are a Vec's room, so strings must be copied to be kept
	column       *shard.Column // if the bytes are its own
}

// maxText bounds the bytes that a Vec builds. The interpreter does well on longer strings.
const maxText = 1 << 20

func (x *text) at(i int) string { return x.bytes[x.starts[i]:x.ends[i]] }

func (x *text) size() (bytes int) {
	for i, start := range x.starts {
		bytes += int(x.ends[i] - start)
	}
	return bytes
}

// isASCII is a quick way to know that all strings are. It may be false although they are.
func (x *text) isASCII() bool {
	if x.column != nil {
		return x.ascending && x.column.IsASCII()
	}
	return kernel.IsASCII(x.bytes)
}

// loadText makes v the strings of a column that keeps them end to end.
func (v *Vec) loadText(c *shard.Column, b *Batch) {
	bytes, ends := c.Text()
	v.text, v.has = text{bytes: bytes, ascending: b.Rows == nil, column: c}, hasText
	if b.Rows == nil {
		v.text.starts, v.text.ends = ends[b.From:b.To], ends[b.From+1:b.To+1]
		return
	}
	v.text.starts, v.text.ends = sized(&v.startRoom, v.n), sized(&v.endRoom, v.n)
	for i, row := range b.Rows {
		v.text.starts[i], v.text.ends[i] = ends[row], ends[int(row)+1]
	}
}

// asText returns the strings of v, or nil if it holds something else or too much.
func (v *Vec) asText() *text {
	if v.Type != shard.String {
		return nil
	}
	if v.has&hasText == 0 {
		values, size := v.Strings(), 0
		for _, s := range values {
			size += len(s)
		}
		if size > maxText {
			return nil
		}
		v.writeText(&everyPlace, func(out []byte, i int) []byte { return append(out, values[i]...) })
	}
	return &v.text
}

// writeText gives v the text that write appends for each of the places. The others are empty.
func (v *Vec) writeText(places *Mask, write func(out []byte, i int) []byte) []byte {
	out, ends := v.byteRoom[:0], sized(&v.endRoom, v.n+1)
	ends[0] = 0
	for i := range v.n {
		if places.Has(i) {
			out = write(out, i)
		}
		ends[i+1] = uint32(len(out))
	}
	v.byteRoom, v.has = out, v.has|hasText
	v.text = text{bytes: unsafe.String(unsafe.SliceData(out), len(out)), starts: ends[:v.n], ends: ends[1:], ascending: true, borrowed: true}
	return out
}

// Peek returns the strings of v, which last only until it is evaluated again.
func (v *Vec) Peek() []string {
	if v.has&(hasText|hasStrings) != hasText {
		return v.Strings()
	}
	out := sized(&v.stringRoom, v.n)
	for i := range out {
		out[i] = v.text.at(i)
	}
	return out
}

// keep returns the strings of x in memory that never changes. Neighbours share an
// allocation, which is small since any one of them keeps it alive.
func (x *text) keep(out []string) []string {
	const shared = 256
	var copies strings.Builder
	for i := range out {
		if out[i] = x.at(i); !x.borrowed {
			continue
		}
		if len(out[i]) > copies.Cap()-copies.Len() {
			copies.Reset()
			copies.Grow(max(shared, len(out[i])))
		}
		copies.WriteString(out[i])
		out[i] = copies.String()[copies.Len()-len(out[i]):]
	}
	return out
}
