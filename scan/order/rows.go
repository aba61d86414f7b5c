// Package order sorts rows by the values of expressions.
//
// The order is that of lisp.SortCompare, with nil last in both directions, and rows
// that tie keep the order of their positions. Rows sorts everything that it is
// given. Top keeps the first few, and turns most rows away with one comparison.
package order

import (
	"cmp"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Position names a row by the number of its shard, in any numbering that follows
// row order, and its place in that shard.
type Position = int64

// At returns the position of a row.
func At(shardNumber, row int) Position { return int64(shardNumber)*shard.MaxRows + int64(row) }

// Split is the inverse of At.
func Split(p Position) (shardNumber, row int) { return int(p / shard.MaxRows), int(p % shard.MaxRows) }

// Rows collects rows with their sort keys.
type Rows struct {
	keys []key // the last one is the position
}

// NewRows returns no rows, to be sorted by a key for each direction.
func NewRows(descending []bool) *Rows {
	r := &Rows{keys: make([]key, len(descending)+1)}
	for i, down := range descending {
		r.keys[i].descending = down
	}
	r.keys[len(descending)].Type = shard.Int
	return r
}

func (r *Rows) positions() *[]Position { return &r.keys[len(r.keys)-1].Ints }

// Len returns the number of rows.
func (r *Rows) Len() int { return len(*r.positions()) }

// Bytes returns about how much memory the rows take, and sorting them will.
func (r *Rows) Bytes() int { return r.Len() * 16 * (len(r.keys) + 1) }

// Add adds one row.
func (r *Rows) Add(t *lisp.Thread, p Position, keys []lisp.Value) {
	for i, x := range keys {
		r.keys[i].add(t, x)
	}
	*r.positions() = append(*r.positions(), p)
}

// AddBatch adds the live places of a batch of the given shard.
func (r *Rows) AddBatch(t *lisp.Thread, shardNumber int, b *expr.Batch, live *expr.Mask, keys []*expr.Vec) {
	for i, v := range keys {
		r.keys[i].addBatch(t, v, live)
	}
	positions := r.positions()
	for i := range live.All() {
		*positions = append(*positions, At(shardNumber, b.Row(i)))
	}
}

// Join returns the rows of all parts, of which there must be one at least, and uses them up.
func Join(t *lisp.Thread, parts []*Rows) *Rows {
	total := 0
	for _, part := range parts[1:] {
		total += part.Len()
	}
	r := parts[0]
	for i := range r.keys {
		k := &r.keys[i]
		if k.Type != 0 && k.Type != shard.Any {
			k.Grow(total)
		}
		for _, part := range parts[1:] {
			t.Step(1)
			k.addAll(t, &part.keys[i])
			part.keys[i] = key{}
		}
	}
	return r
}

// A key holds the values of one sort key: typed while they have one type, and boxed
// once Type is shard.Any. While all are nil, Type is 0 and Ints counts them.
type key struct {
	shard.Vector
	boxed      []lisp.Value
	descending bool
}

func (k *key) len() int { return k.Len() + len(k.boxed) }

func (k *key) value(t *lisp.Thread, i int) lisp.Value {
	if k.Type == shard.Any {
		return k.boxed[i]
	}
	return cell.At(t, &k.Vector, i)
}

// admit prepares k for values of a type, and reports whether it stays typed.
func (k *key) admit(t *lisp.Thread, typ shard.Type) bool {
	switch n := k.len(); {
	case typ == 0 || typ == k.Type || k.Type == shard.Any:
	case k.Type == 0 && typ != shard.Any:
		k.Vector = shard.Vector{Type: typ}
		for range n {
			k.AppendNil()
		}
	default:
		k.boxed = make([]lisp.Value, n)
		for i := range k.boxed {
			k.boxed[i] = k.value(t, i)
		}
		k.Vector = shard.Vector{Type: shard.Any, Nils: k.Nils}
	}
	return k.Type != shard.Any
}

func (k *key) add(t *lisp.Thread, x lisp.Value) {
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
		k.Nils.Set(len(k.boxed))
	}
	k.boxed = append(k.boxed, x)
}

func (k *key) addBatch(t *lisp.Thread, v *expr.Vec, live *expr.Mask) {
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

func (k *key) addAll(t *lisp.Thread, other *key) {
	if other.Type == k.Type && k.Type != shard.Any {
		k.AppendRange(&other.Vector, 0, other.Len())
		return
	}
	for i := range other.len() {
		k.add(t, other.value(t, i))
	}
}

// compare orders rows i and j.
func (k *key) compare(i, j int) (order int) {
	switch nilI, nilJ := k.Nils.Has(i), k.Nils.Has(j); {
	case nilI && nilJ:
		return 0
	case nilI:
		return 1
	case nilJ:
		return -1
	case k.Type == shard.Any:
		order = lisp.SortCompare(k.boxed[i], k.boxed[j])
	case k.Type == shard.String:
		order = cmp.Compare(k.Strings[i], k.Strings[j])
	default:
		return cmp.Compare(k.word(i, 0), k.word(j, 0))
	}
	if k.descending {
		return -order
	}
	return order
}
