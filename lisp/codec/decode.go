package codec

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/lisp"
)

// Decode returns a new value for a cell, which shares no memory with it. It
// raises an error if the bytes are damaged.
func Decode(t *lisp.Thread, cell string) lisp.Value { return DecodeWith(t, cell, nil) }

// DecodeWith undoes EncodeWith.
func DecodeWith(t *lisp.Thread, encoded string, extension Extension) lisp.Value {
	v, size := decode(t, encoded, extension)
	t.Alloc(size)
	return v
}

func decode(t *lisp.Thread, cell string, extension Extension) (v lisp.Value, size int) {
	d := decoder{t: t, extension: extension, tokens: *datum.NewReader(cell)}
	defer d.release()
	v = d.value(d.next())
	return v, d.size
}

type decoder struct {
	budget
	extension Extension
	tokens    datum.Reader
	size      int
	pending   []lisp.Value // the elements of the lists and vectors that are still open
}

func (d *decoder) next() datum.Token {
	d.t.Step(1)
	token, err := d.tokens.Next()
	lisp.Check(err)
	return token
}

func (d *decoder) grow(bytes int) {
	d.size += bytes
	d.reach(d.size)
}

func (d *decoder) value(token datum.Token) lisp.Value {
	d.grow(len(token.Text))
	switch token.Kind {
	case datum.False, datum.True:
		return lisp.Bool(token.Kind == datum.True)
	case datum.Int:
		return lisp.Int(token.Int)
	case datum.BigInt:
		return d.t.Integer(token.Big())
	case datum.Float:
		return lisp.Float(token.Float())
	case datum.String:
		return lisp.String(strings.Clone(token.Text))
	case datum.Symbol:
		d.grow(lisp.SymbolSize)
		return lisp.Symbol(token.Text)
	case datum.Char:
		return lisp.Char(rune(token.Int))
	case datum.Bytes:
		return lisp.Bytevector([]byte(token.Text))
	case datum.Date:
		return lisp.Date(token.Int)
	case datum.Timestamp:
		return lisp.Timestamp(token.Int)
	case datum.Duration:
		return lisp.Duration(int64(token.Duration().Months), token.Duration().Micros)
	case datum.List:
		return lisp.ListOnto(d.elements(lisp.PairSize))
	case datum.Vector:
		items, _ := d.elements(lisp.ValueSize)
		return d.vector(items)
	case datum.Object:
		return d.entries(lisp.NewHashTable(4))
	case datum.StrictObject:
		return d.entries(lisp.NewStrictHashTable())
	default:
		return lisp.Nil
	}
}

func (d *decoder) vector(items []lisp.Value) lisp.Value {
	switch {
	case d.extension == nil:
		return lisp.Vector(slices.Clone(items))
	case len(items) == 0:
		panic(lisp.Errorf("%w", datum.ErrDamaged))
	case items[0].IsNil():
		return lisp.Vector(slices.Clone(items[1:]))
	}
	return d.extension.Join(d.t, items[0], items[1:])
}

// elements reads to the end of a list or vector. items is valid until the next read.
func (d *decoder) elements(sizeOfEach int) (items []lisp.Value, tail lisp.Value) {
	start, tail := len(d.pending), lisp.Empty
	for token := d.next(); token.Kind != datum.End; token = d.next() {
		if token.Kind == datum.Dot {
			tail = d.value(d.next())
			continue
		}
		d.grow(sizeOfEach)
		item := d.value(token)
		d.pending = append(d.pending, item)
	}
	items, d.pending = d.pending[start:], d.pending[:start]
	return items, tail
}

// entries fills table. Of a repeated key, which JSON may have, the last value wins.
func (d *decoder) entries(table *lisp.HashTable) lisp.Value {
	d.grow(lisp.HashTableSize)
	for token := d.next(); token.Kind != datum.End; token = d.next() {
		d.grow(lisp.HashEntrySize)
		key := d.value(token)
		table.Set(key, d.value(d.next()))
	}
	return table.Value()
}
