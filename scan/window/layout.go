package window

import (
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// layoutOf is the key under which the rows keep a sorted layout.
type layoutOf struct {
	groups *tabulate.Groups
	order  *ordering
}

// layout returns the places of the rows, one group after the other. With one group in row order, Places is nil.
func (f frame) layout() *group.Layout {
	if f.order == nil {
		return f.groups.Layout(f.t, f.rows)
	}
	return relation.Keep(f.rows, layoutOf{f.groups, f.order}, f.sortedLayout)
}

// layOut returns the values of x by place. Callers must not change them.
func (f frame) layOut(x *relation.Column) *relation.Array {
	return tabulate.LayOut(f.t, f.rows, f.layout(), x)
}

// byPlace returns the column that gives each row the value in its place.
func (f frame) byPlace(a *relation.Array) *relation.Column {
	if places := f.layout().Places; places != nil {
		return f.rows.Run.Lookup(a, f.rows.SpreadNumbers(f.t, places, len(places)))
	}
	return f.rows.Spread(a)
}
