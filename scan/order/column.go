package order

import (
	"cmp"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Column holds one sort key for all rows: in its Vector or, if that has type shard.Any, in Boxed.
// While it is being collected and all are nil, Type is 0 and Ints counts them.
type Column struct {
	shard.Vector
	Boxed      []lisp.Value
	Descending bool
}

func (k *Column) len() int { return k.Len() + len(k.Boxed) }

func (k *Column) value(t *lisp.Thread, i int) lisp.Value {
	if k.Type == shard.Any {
		return k.Boxed[i]
	}
	return cell.At(t, &k.Vector, i)
}

// admit prepares k for values of a type, and reports whether it stays typed.
func (k *Column) admit(t *lisp.Thread, typ shard.Type) bool {
	switch n := k.len(); {
	case typ == 0 || typ == k.Type || k.Type == shard.Any:
	case k.Type == 0 && typ != shard.Any:
		k.Vector = shard.Vector{Type: typ}
		for range n {
			k.AppendNil()
		}
	default:
		k.Boxed = make([]lisp.Value, n)
		for i := range k.Boxed {
			k.Boxed[i] = k.value(t, i)
		}
		k.Vector = shard.Vector{Type: shard.Any, Nils: k.Nils}
	}
	return k.Type != shard.Any
}

func (k *Column) add(t *lisp.Thread, x lisp.Value) {
	c, typed := cell.Of(x)
	if !typed {
		c.Type = shard.Any
	} else if c.Type == shard.Int && k.Type == shard.Float {
		if f, exact := cell.Exact(x, shard.Float); exact {
			c = f
		}
	}
	if k.admit(t, c.Type) {
		k.Append(c)
		return
	}
	if x.IsNil() {
		k.Nils.Set(len(k.Boxed))
	}
	k.Boxed = append(k.Boxed, x)
}

func (k *Column) addBatch(t *lisp.Thread, v *expr.Vec, live *expr.Mask) {
	if live.Count() < v.Len() || v.Type != k.Type || v.Type == 0 || v.Type == shard.Any {
		if v.Type == shard.Float {
			k.admit(t, v.Type) // before an integer among them sets the type
		}
		for i := range live.All() {
			k.add(t, v.At(i))
		}
		return
	}
	start := k.Len()
	for i := range new(expr.Mask).And(live, v.Nils).All() {
		k.Nils.Set(start + i)
	}
	switch v.Type {
	case shard.Float:
		k.Floats = append(k.Floats, v.Floats()...)
	case shard.String:
		k.Strings = append(k.Strings, v.Strings()...)
	default:
		k.Ints = append(k.Ints, v.Ints()...)
	}
}

func (k *Column) addAll(t *lisp.Thread, other *Column) {
	if other.Type == k.Type && k.Type != shard.Any {
		k.AppendRange(&other.Vector, 0, other.Len())
		return
	}
	for i := range other.len() {
		k.add(t, other.value(t, i))
	}
}

// compare orders rows i and j.
func (k *Column) compare(i, j int) (order int) {
	switch nilI, nilJ := k.Nils.Has(i), k.Nils.Has(j); {
	case nilI && nilJ:
		return 0
	case nilI:
		return 1
	case nilJ:
		return -1
	case k.Type == shard.Any:
		order = lisp.SortCompare(k.Boxed[i], k.Boxed[j])
	case k.Type == shard.String:
		order = cmp.Compare(k.Strings[i], k.Strings[j])
	case k.Type == shard.Float:
		order = cmp.Compare(floatWord(k.Floats[i]), floatWord(k.Floats[j]))
	default:
		order = cmp.Compare(k.Ints[i], k.Ints[j])
	}
	if k.Descending {
		return -order
	}
	return order
}
