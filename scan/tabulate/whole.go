package tabulate

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
)

// wholeAggregates make passes of their own, since they need all values of a group at once.
var wholeAggregates = []string{"count-distinct", "list", "fold", "median", "quantile"}

func (j *job) layout() *group.Layout { return j.groups.Layout(j.t, j.rows) }

// layOut returns the values of x one group after the other, each in row order.
func (j *job) layOut(x *relation.Column) *relation.Array { return LayOut(j.t, j.rows, j.layout(), x) }

func list(j *job, call Call) func() *relation.Array {
	return func() *relation.Array {
		values, starts := j.layOut(call.Inputs[0]), j.layout().Starts
		var keep *relation.Array
		if len(call.Inputs) > 1 {
			keep = j.layOut(call.Inputs[1])
		}
		var pairs lisp.PairBatch
		return j.run.Boxed(j.t, j.groups.Count, func(g int) lisp.Value {
			items := lisp.Empty
			for place := int(starts[g+1]) - 1; place >= int(starts[g]); place-- {
				if keep == nil || keep.At(place).Truthy() {
					items = pairs.Cons(j.t, values.At(place), items)
				}
			}
			return items
		})
	}
}

func fold(j *job, call Call) func() *relation.Array {
	proc, neutral := call.Params[0].AsProcedure(), call.Params[1]
	return func() *relation.Array {
		values, starts := j.layOut(call.Inputs[0]), j.layout().Starts
		return j.run.Boxed(j.t, j.groups.Count, func(g int) lisp.Value {
			if starts[g] == starts[g+1] && j.groups.Count > 1 {
				return lisp.Nil // a group without rows must not bring in a second type
			}
			result := lisp.Copy(j.t, neutral)
			for place := int(starts[g]); place < int(starts[g+1]); place++ {
				if !values.Nils.Has(place) {
					result = j.t.Call2(proc, result, values.At(place))
				}
			}
			return result
		})
	}
}
