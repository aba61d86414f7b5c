package persist

import (
	"encoding/binary"
	"math"

	"github.com/memlisp/memlisp/shard"
)

// The payload of a log record is one or more commits:
//
//	commit  base | list of changes
//	change  kind | version | schema | table | column definitions | columns |
//	        gaps between ordinals | vectors
//	vector  type | values | nil mask
//
// base is the version that the commit follows, so a lost commit shows as a gap.

// appendChanges appends a commit's list of changes, unless they belong in a
// checkpoint: they bring whole shards, or take more than limit bytes.
func appendChanges(b []byte, changes []shard.Change, limit int) (_ []byte, ok bool) {
	b = appendNumber(b, len(changes))
	for i := range changes {
		c := &changes[i]
		if c.Kind == shard.AppendShards {
			return b, false
		}
		b = appendName(appendNumber(appendNumber(b, c.Kind), c.Version), c.Table)
		b = appendPlaces(appendList(b, c.Defs, appendDef), c.Columns)
		b = appendNumber(b, len(c.Ordinals))
		previous := int64(0)
		for _, ordinal := range c.Ordinals {
			b, previous = appendNumber(b, ordinal-previous), ordinal
		}
		if b = appendList(b, c.Values, appendVector); len(b) > limit {
			return b, false
		}
	}
	return b, true
}

func appendVector(b []byte, v shard.Vector) []byte {
	b = appendNumber(b, v.Type)
	switch {
	case v.Type == shard.Float:
		b = appendList(b, v.Floats, func(b []byte, f float64) []byte { return le.AppendUint64(b, math.Float64bits(f)) })
	case v.Type.UsesStrings():
		b = appendList(b, v.Strings, appendBytes)
	default:
		b = appendList(b, v.Ints, binary.AppendVarint)
	}
	return appendBitmap(b, v.Nils)
}

func (d *decoder) commit() (base uint64, changes []shard.Change) {
	return d.number(), list(d, d.change)
}

func (d *decoder) change() shard.Change {
	ordinal := int64(0)
	return shard.Change{
		Kind:    shard.ChangeKind(d.UpTo(math.MaxUint8)),
		Version: d.number(),
		Table:   d.name(),
		Defs:    list(d, d.def),
		Columns: d.places(),
		Ordinals: list(d, func() int64 {
			ordinal += int64(d.number())
			return ordinal
		}),
		Values: list(d, d.vector),
	}
}

func (d *decoder) vector() shard.Vector {
	v := shard.Vector{Type: d.typ()}
	switch {
	case v.Type == shard.Float:
		v.Floats = list(d, func() float64 { return math.Float64frombits(d.word()) })
	case v.Type.UsesStrings():
		v.Strings = list(d, d.string)
	default:
		v.Ints = list(d, d.Varint)
	}
	v.Nils = d.bitmap()
	return v
}
