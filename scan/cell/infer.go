package cell

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// An Inference finds the type of a column from its values. Integers beside
// floats become floats if none of them changes; any other mix is any. The zero
// value has seen nothing.
type Inference struct {
	seen       shard.Type
	inexactInt bool
}

// Add takes one more value into account.
func (in *Inference) Add(v lisp.Value) {
	c, ok := Of(v)
	if c.Type == shard.Int && !in.inexactInt {
		_, exact := Exact(v, shard.Float)
		in.inexactInt = !exact
	}
	switch {
	case !ok:
		in.seen = shard.Any
	case c.IsNil() || c.Type == in.seen:
	case in.seen == 0:
		in.seen = c.Type
	case isNumber(c.Type) && isNumber(in.seen):
		in.seen = shard.Float
	default:
		in.seen = shard.Any
	}
}

func isNumber(t shard.Type) bool { return t == shard.Int || t == shard.Float }

// Type returns the narrowest type that holds every value seen: any, if all were nil.
func (in *Inference) Type() shard.Type {
	if in.seen == 0 || in.seen == shard.Float && in.inexactInt {
		return shard.Any
	}
	return in.seen
}

// Column returns the values as a vector of their inferred type. It raises an
// error that names the row for a value that no column can hold.
func Column(t *lisp.Thread, name string, values []lisp.Value) shard.Vector {
	var inference Inference
	for _, v := range values {
		inference.Add(v)
	}
	t.Step(len(values))
	def := shard.ColumnDef{Name: name, Type: inference.Type()}
	out := shard.Vector{Type: def.Type}
	out.Grow(len(values))
	for row, v := range values {
		AppendRow(t, &out, v, &def, row)
	}
	return out
}
