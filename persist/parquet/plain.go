package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

// appendPlain appends values from to to-1, none of them nil, in Parquet's plain
// encoding. With an error it returns the place of its value.
func appendPlain(b []byte, v *shard.Vector, from, to int, r *exchange.Request) (_ []byte, failed int, err error) {
	le := binary.LittleEndian
	b = slices.Grow(b, 8*(to-from))
	switch v.Type {
	case shard.Float:
		for _, f := range v.Floats[from:to] {
			b = le.AppendUint64(b, math.Float64bits(f))
		}
	case shard.Date:
		for _, days := range v.Ints[from:to] {
			b = le.AppendUint32(b, uint32(days))
		}
	case shard.Bool:
		for eight := range slices.Chunk(v.Ints[from:to], 8) {
			var packed byte
			for i, truth := range eight {
				packed |= byte(truth) << i
			}
			b = append(b, packed)
		}
	case shard.String:
		for i, s := range v.Strings[from:to] {
			if !utf8.ValidString(s) {
				return nil, from + i, exchange.ErrNotUTF8
			}
			b = append(le.AppendUint32(b, uint32(len(s))), s...)
		}
	case shard.Any:
		for i, cell := range v.Strings[from:to] {
			start := len(b)
			if b, err = r.AppendAny(le.AppendUint32(b, 0), cell); err != nil {
				return nil, from + i, err
			}
			le.PutUint32(b[start:], uint32(len(b)-start-4))
		}
	default:
		for _, n := range v.Ints[from:to] {
			b = le.AppendUint64(b, uint64(n))
		}
	}
	return b, 0, nil
}

// setBounds records the least and greatest value, by which readers skip chunks.
// Some answer min and max from them, so they are exact or left out.
func (w *chunkWriter) setBounds(low, high shard.Cell) {
	const longest = 256
	if low.IsNil() || low.Type == shard.Any || max(len(low.Str), len(high.Str)) > longest {
		return
	}
	// The format wants a bound of zero to cover both zeros.
	if low.Float == 0 {
		low.Float = math.Copysign(0, -1)
	}
	if high.Float == 0 {
		high.Float = 0
	}
	w.meta.Statistics.MinValue, w.meta.Statistics.MaxValue = plainBound(low), plainBound(high)
}

func plainBound(c shard.Cell) []byte {
	if c.Type == shard.String {
		return append([]byte{}, c.Str...)
	}
	v := shard.Vector{Type: c.Type}
	v.Append(c)
	b, _, _ := appendPlain(nil, &v, 0, 1, nil) // only text can fail
	return b
}
