package relation

import (
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// dictionaryCode codes strings by merging the dictionaries of the shards, unless
// those, and the shards that have none, hold so many that hashing the rows is faster.
func (r *Relation) dictionaryCode(t *lisp.Thread, c *Column) *Code {
	var all, last []string
	var scratch shard.Scratch
	budget, nils := r.rows/32+64, false
	for i := range r.parts {
		column := r.parts[i].column(c)
		strings, plain := column.Dict().Strings, column.Coding() != shard.Dictionary
		if nils = nils || column.Nils() != nil; !plain && slices.Equal(strings, last) {
			continue
		}
		if budget -= len(strings); plain {
			budget -= column.Len()
		}
		if t.Poll(); budget < 0 {
			return nil
		}
		if last = strings; plain {
			strings = column.Decode(0, column.Len(), &scratch).Strings
		}
		all = append(all, strings...)
	}
	d := newDictionary(t, r.Run, all)
	code := &Code{Size: len(d.strings), NilLast: nils, Reads: []*Column{c}}
	if nils {
		d.strings = append(d.strings, "")
		code.Size++
	}
	code.Open = func() func(*Reader, []uint32) {
		k := &translator{dictionary: d}
		return func(in *Reader, out []uint32) { k.translate(in.Read(c), out) }
	}
	code.Decode = func(numbers []uint32, out *expr.Vec) { LookUp(numbers, d.strings, out.NewStrings(len(numbers))) }
	return code
}

// A dictionary is distinct strings in ascending order. A last one more stands for nil, if there is any.
type dictionary struct {
	strings []string
	numbers map[string]uint32 // or nil if they are few
}

const fewStrings = 16

func newDictionary(t *lisp.Thread, run *Run, strings []string) *dictionary {
	if len(strings) <= fewStrings {
		slices.Sort(strings)
		return &dictionary{strings: slices.Compact(strings)}
	}
	run.Hold(t, 48*len(strings))
	d := &dictionary{numbers: map[string]uint32{}}
	for _, s := range strings {
		t.Step(1)
		if _, known := d.numbers[s]; !known {
			d.numbers[s], d.strings = 0, append(d.strings, s)
		}
	}
	slices.Sort(d.strings)
	for i, s := range d.strings {
		d.numbers[s] = uint32(i)
	}
	return d
}

func (d *dictionary) number(s string) uint32 {
	if d.numbers == nil {
		return uint32(max(slices.Index(d.strings, s), 0))
	}
	return d.numbers[s]
}

// A translator turns the codes of one shard after the other into a dictionary's.
type translator struct {
	*dictionary
	column *shard.Column
	table  []uint32
}

func (k *translator) translate(v *expr.Vec, out []uint32) {
	column, lanes := v.Codes()
	if column == nil {
		for i, s := range v.Strings() {
			out[i] = k.number(s)
		}
	} else {
		if strings := column.Dict().Strings; k.column != column && (k.column == nil || !slices.Equal(strings, k.column.Dict().Strings)) {
			k.table = k.table[:0]
			for _, s := range strings {
				k.table = append(k.table, k.number(s))
			}
		}
		k.column = column
		translate(lanes.U8, k.table, out)
		translate(lanes.U16, k.table, out)
		translate(lanes.U32, k.table, out)
	}
	Fill(out, v.Nils, uint32(len(k.strings)-1))
}

// translate is LookUp in a table that strictly ascends, and so often just counts up.
func translate[L shard.Lane](codes []L, table, out []uint32) {
	if last := len(table) - 1; int(table[last]-table[0]) == last {
		kernel.Rebase(codes, table[0], out)
	} else {
		LookUp(codes, table, out)
	}
}
