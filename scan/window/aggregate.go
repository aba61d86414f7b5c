package window

import (
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

func aggregate(f frame, call tabulate.Call) *relation.Column {
	if f.order != nil && slices.Contains([]string{"first", "last", "list", "fold"}, call.Name) {
		// Each group's values are dealt out to its rows in sorted order.
		call.Inputs = slices.Clone(call.Inputs)
		for i, x := range call.Inputs {
			call.Inputs[i] = f.inRowOrder().byPlace(f.layOut(x))
		}
	}
	return f.rows.Run.Lookup(tabulate.Aggregate(f.t, f.rows, f.groups, []tabulate.Call{call})[0], f.groups.Column)
}

// witnessing returns the aggregate that gives wanted if some value in the group has that
// truth. Such values are mostly few, so it looks only at their groups.
func witnessing(wanted bool) func(frame, tabulate.Call) *relation.Column {
	return func(f frame, call tabulate.Call) *relation.Column {
		witnesses := f.rows.Where(f.test(call.Inputs[0], (*relation.Reader).Condition, func(v *expr.Vec, live, found *expr.Mask) {
			if wanted {
				*found = *v.Truth()
			} else {
				found.Without(found.Without(live, v.Nils), v.Truth())
			}
		}))
		return f.among(newFrame(f.t, witnesses, f.groups).marks(), wanted)
	}
}

// test returns the column that is true in the places that mark finds among the values of x.
func (f frame) test(x *relation.Column, read func(*relation.Reader, *relation.Column) *expr.Vec,
	mark func(v *expr.Vec, live, found *expr.Mask),
) *relation.Column {
	return f.rows.Run.Derive([]*relation.Column{x}, func(*relation.Reader) relation.Kernel {
		var found expr.Mask
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			mark(read(r, x), r.Live, &found)
			return out.SetBools(r.Batch.Len(), &found, nil)
		}
	})
}

// marks returns 1 for each group that has rows, and 0 for the others.
func (f frame) marks() []uint8 {
	marks := allocate[uint8](f, f.groups.Count)
	f.inOrder(func(_ *relation.Reader, groups []uint32) {
		for _, g := range groups {
			marks[g] = 1
		}
	})
	return marks
}

// among returns the column that is wanted in the groups that are marked, and the opposite in the others.
func (f frame) among(marks []uint8, wanted bool) *relation.Column {
	c := f.rows.Run.Derive([]*relation.Column{f.groups.Column}, func(*relation.Reader) relation.Kernel {
		number := f.groups.Numberer()
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			var found expr.Mask
			if kernel.Flagged(number(r), marks, found[:]); !wanted {
				found.Without(r.Live, &found)
			}
			return out.SetBools(r.Batch.Len(), &found, nil)
		}
	})
	c.Type = shard.Bool
	return c
}
