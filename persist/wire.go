package persist

import (
	"encoding/binary"

	"github.com/memlisp/memlisp/internal/wire"
	"github.com/memlisp/memlisp/shard"
)

// The manifest and the commits are spelt with the same few forms. A number is a
// uvarint; bytes, strings and lists are a count and then the elements.

func appendNumber[T ~uint8 | int | int64 | uint64](b []byte, n T) []byte {
	return binary.AppendUvarint(b, uint64(n))
}

func appendFlag(b []byte, flag bool) []byte {
	if flag {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendBytes[T string | []byte](b []byte, text T) []byte {
	return append(appendNumber(b, len(text)), text...)
}

func appendList[T any](b []byte, list []T, element func([]byte, T) []byte) []byte {
	b = appendNumber(b, len(list))
	for _, x := range list {
		b = element(b, x)
	}
	return b
}

func appendName(b []byte, name shard.Name) []byte {
	return appendBytes(appendBytes(b, name.Schema), name.Table)
}

func appendDef(b []byte, def shard.ColumnDef) []byte {
	b = appendNumber(appendBytes(b, def.Name), def.Type)
	return appendFlag(appendFlag(b, def.Key), def.NotNull)
}

func appendPlaces(b []byte, columns []int) []byte { return appendList(b, columns, appendNumber) }

func appendBitmap(b []byte, words shard.Bitmap) []byte { return appendList(b, words, le.AppendUint64) }

// A decoder consumes those forms.
type decoder struct{ wire.Reader }

func decode(data []byte) decoder { return decoder{wire.Reader{Data: data}} }

// number reads a version, an ordinal or an offset, which leaves room to add to it.
func (d *decoder) number() uint64 { return d.Uvarint(1 << 62) }

func (d *decoder) flag() bool { return d.UpTo(1) == 1 }

// fixed reads a little-endian number of up to eight bytes.
func (d *decoder) fixed(size int) uint64 {
	var word [8]byte
	copy(word[:], d.Take(size))
	return le.Uint64(word[:])
}

func (d *decoder) word() uint64 { return d.fixed(8) }

func (d *decoder) bytes() []byte { return d.Take(d.UpTo(len(d.Data))) }

func (d *decoder) string() string { return string(d.bytes()) }

// list reads a list whose elements take at least a byte each.
func list[T any](d *decoder, element func() T) []T {
	var all []T
	for n := d.UpTo(len(d.Data)); n > 0 && d.Err == nil; n-- {
		all = append(all, element())
	}
	return all
}

func (d *decoder) name() shard.Name { return shard.Name{Schema: d.string(), Table: d.string()} }

// typ leaves it to package shard to refuse a type that does not suit its place.
func (d *decoder) typ() shard.Type { return shard.Type(d.UpTo(int(shard.Any))) }

func (d *decoder) def() shard.ColumnDef {
	return shard.ColumnDef{Name: d.string(), Type: d.typ(), Key: d.flag(), NotNull: d.flag()}
}

func (d *decoder) places() []int { return list(d, func() int { return d.UpTo(shard.MaxColumns) }) }

func (d *decoder) bitmap() shard.Bitmap { return list(d, d.word) }
