package scan

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
)

// A Function is a procedure compiled for batches of arguments. Goroutines may share it.
type Function struct {
	// Root is the node for its result.
	Root *expr.Node
	// Cost is the work of a row. It is high too if the result depends on data that could
	// change, so that it is not computed a second time.
	Cost    int
	program *expr.Program
	inputs  []lisp.Value
}

// Compile returns proc as a function of so many columns, or nil if it has to be
// interpreted. It also reports whether the order of its calls does not matter.
func (e *Engine) Compile(t *lisp.Thread, proc lisp.Value, columns int) (_ *Function, pure bool) {
	c := callback{updater: noUpdater, names: make([]lisp.Value, columns)}
	c.prepareFor(t, e, "expression", proc, columns)
	f := c.function(t)
	if f == nil || !c.isPure() {
		return nil, c.isPure()
	}
	cost := f.root.Cost()
	if c.readsChangeable() {
		cost = expr.Interpreted
	}
	return &Function{Root: f.root, Cost: cost, program: f.program, inputs: c.inputs}, true
}

// Machine returns a machine for the table's columns that are the arguments, if they are stored.
func (f *Function) Machine(t *lisp.Thread, columns []int) *expr.Machine {
	return f.program.Machine(t, f.inputs, columns)
}
