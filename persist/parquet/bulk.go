package parquet

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"
	"unsafe"

	pq "github.com/parquet-go/parquet-go"

	"github.com/memlisp/memlisp/shard"
)

// A bulkReader copies whole pages of a flat column into vectors. It is a
// shortcut for leaf.value.
type bulkReader struct {
	leaf *leaf
	// values holds a page's values that are not null, or the dictionary that
	// indexes point into.
	values  shard.Vector
	decoded pq.Dictionary
	indexes []int32
	levels  []byte // 0 for each null row; nil if there is none
	rows    int    // left in the page
	next    int    // in indexes, or else in values
}

// load starts a page. It returns false if the type cannot hold some value.
func (r *bulkReader) load(page pq.Page) bool {
	r.rows, r.next, r.indexes, r.levels = int(page.NumValues()), 0, nil, page.DefinitionLevels()
	if bytes.IndexByte(r.levels, 0) < 0 {
		r.levels = nil
	}
	dictionary := page.Dictionary()
	if dictionary == nil {
		r.decoded = nil
		return r.decode(page)
	}
	data := page.Data()
	if r.indexes = data.Int32(); r.decoded == dictionary {
		return true
	}
	r.decoded = dictionary
	return r.decode(dictionary.Page())
}

func (r *bulkReader) decode(page pq.Page) bool {
	v, data := &r.values, page.Data()
	v.Type = r.leaf.typ
	v.Reset()
	n, ok := int(page.NumValues()-page.NumNulls()), true
	switch page.Type().Kind() {
	case pq.Boolean:
		for i, bits := 0, data.Boolean(); i < n; i++ {
			v.Ints = append(v.Ints, int64(bits[i/8]>>(i%8)&1))
		}
	case pq.Int32:
		v.Ints = appendWidened(v.Ints, data.Int32())
	case pq.Int64:
		v.Ints = append(v.Ints, data.Int64()...)
	case pq.Float:
		v.Floats = appendWidened(v.Floats, data.Float())
	case pq.Double:
		v.Floats = append(v.Floats, data.Double()...)
	case pq.ByteArray:
		text, offsets := data.ByteArray()
		if r.decoded != nil { // a dictionary outlives its page
			text = bytes.Clone(text)
		}
		return r.decodeStrings(text, offsets)
	case pq.Int96:
		raw, _ := data.Data()
		ok = r.decodeFixed(raw[:12*n], 12)
	default:
		ok = r.decodeFixed(data.FixedLenByteArray())
	}
	for i := 0; r.leaf.fromInt != nil && i < len(v.Ints) && ok; i++ {
		v.Ints[i], ok = r.leaf.fromInt(v.Ints[i])
	}
	if v.Type == shard.Float {
		for _, bits := range v.Ints {
			v.Floats = append(v.Floats, math.Float64frombits(uint64(bits)))
		}
		v.Ints = v.Ints[:0]
	}
	return ok
}

func (r *bulkReader) decodeFixed(data []byte, size int) bool {
	for value := range slices.Chunk(data, size) {
		n, ok := r.leaf.fromBytes(value)
		if !ok {
			return false
		}
		r.values.Ints = append(r.values.Ints, n)
	}
	return true
}

func appendWidened[To int32 | int64 | float64, From shard.Lane | int32 | float32](to []To, from []From) []To {
	to = slices.Grow(to, len(from))[:len(to)+len(from)]
	added := to[len(to)-len(from):][:len(from)]
	for i, x := range from {
		added[i] = To(x)
	}
	return to
}

// decodeStrings leaves the text where it is, so the page must not be released
// before its strings are encoded, which copies them.
func (r *bulkReader) decodeStrings(data []byte, offsets []uint32) bool {
	text := unsafe.String(unsafe.SliceData(data), len(data))
	for i := 1; i < len(offsets); i++ {
		s := text[offsets[i-1]:offsets[i]]
		if s != "" && !utf8.RuneStart(s[0]) {
			return false
		}
		r.values.Strings = append(r.values.Strings, s)
	}
	// Valid text that is cut only between characters leaves valid pieces.
	return len(offsets) == 0 || utf8.Valid(data[offsets[0]:offsets[len(offsets)-1]])
}

// copyTo appends the page's next n rows to out.
func (r *bulkReader) copyTo(out *shard.Vector, n int) {
	switch {
	case out.Type == shard.Float:
		out.Floats = copyRows(r, out.Floats, &out.Nils, r.values.Floats, n)
	case out.Type.UsesStrings():
		out.Strings = copyRows(r, out.Strings, &out.Nils, r.values.Strings, n)
	default:
		out.Ints = copyRows(r, out.Ints, &out.Nils, r.values.Ints, n)
	}
	r.rows -= n
}

func copyRows[T any](r *bulkReader, out []T, nils *shard.Bitmap, values []T, n int) []T {
	start, present := len(out), n
	var levels []byte
	if r.levels != nil {
		levels, r.levels = r.levels[:n], r.levels[n:]
		present -= bytes.Count(levels, []byte{0})
	}
	out = slices.Grow(out, n)[:start+n]
	rows := out[start:]
	// The values go to the end, from where they can move forward past the nulls.
	packed := rows[n-present:]
	if r.decoded == nil {
		copy(packed, slices.Clip(values)[r.next:r.next+present])
	} else {
		for i, index := range r.indexes[r.next : r.next+present] {
			packed[i] = values[index]
		}
	}
	r.next += present
	if present == n {
		return out
	}
	mask := append(*nils, make(shard.Bitmap, shard.Words(start+n)-len(*nils))...)
	*nils = mask
	var zero T
	for row, from := 0, n-present; row < from; row++ {
		if levels[row] == 0 {
			rows[row] = zero
			mask[uint(start+row)/64] |= 1 << (uint(start+row) % 64)
		} else {
			rows[row] = rows[from]
			from++
		}
	}
	return out
}
