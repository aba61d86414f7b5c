package tabulate

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
)

// Layout returns the places of the rows that were grouped, or of some of them, one group after the other.
func (g *Groups) Layout(t *lisp.Thread, r *relation.Relation) *group.Layout {
	r.Run.Hold(t, group.LayoutBytes(r.Len(t), g.Count))
	return group.NewLayout(t, r.Run.Engine.Pool, relation.Numbers[int32](t, r, g.code.Code), g.Count)
}
