package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// Settle computes now whatever is costly in some columns or their inputs, so that no
// later pass over these rows computes it again.
func (r *Relation) Settle(t *lisp.Thread, columns []*Column) {
	var wanted []*Column
	var visit func(columns []*Column)
	visit = func(columns []*Column) {
		for _, c := range columns {
			if c.cost >= costly && !slices.Contains(wanted, c) && r.remembered(c) == nil {
				wanted = append(wanted, c)
				visit(c.inputs)
			}
		}
	}
	if visit(columns); wanted != nil {
		r.ValuesOf(t, wanted)
	}
}
