package relation

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A packedOf is the key under which a relation keeps the numbers that a code gives its rows.
type packedOf struct{ code *Code }

// Through returns the code of other rows, each of which leads to the row of r whose number is
// in the column at. Its last number is for nil. It keeps r's own numbers, as narrow as they can be.
func (c *Code) Through(t *lisp.Thread, r *Relation, at *Column) *Code {
	lanes := Keep(r, packedOf{c}, func() (lanes shard.Lanes) {
		switch {
		case c.Size <= math.MaxUint8+1:
			lanes.U8 = Numbers[uint8](t, r, c)
		case c.Size <= math.MaxUint16+1:
			lanes.U16 = Numbers[uint16](t, r, c)
		default:
			lanes.U32 = Numbers[uint32](t, r, c)
		}
		return lanes
	})
	through := &Code{Size: c.Size, NilLast: true, Reads: []*Column{at}}
	if !c.NilLast {
		through.Size++
	}
	through.Open = func() func(*Reader, []uint32) {
		var room []int64
		return func(in *Reader, out []uint32) {
			v := in.Read(at)
			switch {
			case v.Type == 0:
			case lanes.U8 != nil:
				widen(lanes.U8, in.Places(v, &room), out)
			case lanes.U16 != nil:
				widen(lanes.U16, in.Places(v, &room), out)
			default:
				widen(lanes.U32, in.Places(v, &room), out)
			}
			Fill(out, v.Nils, uint32(through.Size-1))
		}
	}
	return through
}

func widen[L shard.Lane](table []L, places []int64, out []uint32) {
	out = out[:len(places)]
	for i, place := range places {
		out[i] = uint32(table[place])
	}
}

// Numbers returns the number that a code gives to each row. They must fit the type.
func Numbers[N shard.Lane | int32](t *lisp.Thread, r *Relation, c *Code) []N {
	numbers, w := Allocate[N](t, r.Run, r.Len(t)), r.Walk(t, c.Reads...)
	w.Tasks(t, len(w.Parts), func(in *Reader, task int) {
		number := c.Numberer()
		for n := range in.Batches(&w.Parts[task]) {
			out := numbers[in.First:][:n]
			for i, x := range number(in)[:n] {
				out[i] = N(x)
			}
		}
	})
	return numbers
}

// unpacked returns the values that a coded column of r has in the rows whose numbers are in at.
func (r *Relation) unpacked(t *lisp.Thread, code *Code, at *Column) *Column {
	through := code.Through(t, r, at)
	return r.Run.Derive([]*Column{at}, func(*Reader) Kernel {
		number := through.Numberer()
		return func(in *Reader, out *expr.Vec) *expr.Vec {
			numbers, missing := number(in), in.Read(at).Nils
			Fill(numbers, missing, 0)
			addNils(code.Values(numbers, out), missing)
			return out
		}
	})
}
