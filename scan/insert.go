package scan

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// insertFunction is function for a map that has no effect but to call insert.
func (c *callback) insertFunction(t *lisp.Thread) *function {
	return c.inserting.get(func() *function {
		if c.updater != noUpdater || c.InOneRun()&ordered != lisp.WritesTables {
			return nil
		}
		var b expr.Builder
		f := &function{root: b.Inserting(func() *expr.Node { return c.inline(t, &b) })}
		if f.program = b.Program(); f.program == nil || f.root == nil || !f.root.Runnable() {
			return nil
		}
		return f
	})
}

// insert is the insert of a map that runs in kernels. Its errors have the map interpreted.
func (w *writes) insert(t *lisp.Thread, live *expr.Mask, args []*expr.Vec) *expr.Mask {
	places := kernel.Rows(live[:], live.Count(), 0, w.places[:])
	var target [3]lisp.Value
	for i := range target {
		target[i] = args[i].At(int(places[0]))
	}
	row := args[len(target):]
	w.scan.host.Insert(t, target, func(values []shard.Vector, defs []*shard.ColumnDef) {
		if len(row) != len(values) {
			lisp.Fail("a row has not one value for each column")
		}
		for i := range values {
			appendConverted(t, &values[i], row[i], places, defs[i])
		}
	})
	return live
}
