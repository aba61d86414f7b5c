package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Column gives a value to each row of some relation.
type Column struct {
	// Type is the type that the values are known to have before any is read, or 0.
	Type shard.Type

	note     string
	inputs   []*Column
	open     func(r *Reader) Kernel
	cost     int  // for a row, with that of its inputs, in simple kernels
	late     bool // it or one of its inputs is lazy
	kept     []keptValues
	sole     *Column
	standsIn bool // a walk that is prepared for it may read its inputs instead
	borrows  bool // see Relation.Borrows
	serial   bool // it or one of its inputs must stay on one goroutine

	// At most one of these groups is set.
	stored   bool
	index    int
	function *scan.Function
	over     *Relation // array has a value for each of its rows
	array    *Array
	fetch    *fetch
	resolve  func(t *lisp.Thread, asked *Relation) *Column
	asked    *Relation // of the last call of resolve
	resolved *Column
}

// A Kernel returns a column's values for the places in r.Live. It may build them in out.
type Kernel func(r *Reader, out *expr.Vec) *expr.Vec

// costly is the cost of calling the interpreter.
const costly = 30

// Derive returns a column that a kernel computes from inputs, which it gets with
// Reader.Read. Open is called once for each reader, so the kernel may keep state.
func (run *Run) Derive(inputs []*Column, open func(r *Reader) Kernel) *Column {
	c := run.columns.next()
	c.note, c.inputs, c.open, c.cost = run.Note, inputs, open, 1
	for _, in := range inputs {
		c.cost, c.late, c.serial = max(c.cost, in.cost), c.late || in.late, c.serial || in.serial
	}
	return c
}

// stateless is the open of a kernel that keeps nothing.
func stateless(k Kernel) func(*Reader) Kernel { return func(*Reader) Kernel { return k } }

// Stored returns a column of the table that the rows come from.
func (run *Run) Stored(table *shard.Table, index int) *Column {
	c := run.Derive(nil, openStored)
	c.sole, c.stored, c.index, c.Type = c, true, index, table.Columns()[index].Type
	c.borrows = c.Type == shard.String
	return c
}

func openStored(*Reader) Kernel {
	return func(r *Reader, out *expr.Vec) *expr.Vec { return out.Load(r.Thread, &r.Batch, r.reading.index) }
}

// Stored returns the column's place in the shards, if it lies there.
func (c *Column) Stored() (index int, ok bool) { return c.index, c.stored }

// SoleInput returns the stored column from which pure procedures compute c, if there is just one.
func (c *Column) SoleInput() *Column { return c.sole }

// Cost estimates the work for a row, in units of a simple kernel.
func (c *Column) Cost() int { return c.cost }

// IsQuick reports whether computing the column again costs less than keeping its values.
func (c *Column) IsQuick() bool { return c.cost < costly }

// Constant returns a column that is x in any row.
func (run *Run) Constant(x lisp.Value) *Column {
	return run.Derive(nil, stateless(func(r *Reader, out *expr.Vec) *expr.Vec { return out.SetConstant(x, r.Batch.Len()) }))
}

// Lazy returns a column that costs nothing until it is read. Before each walk that reads
// it, resolve is called on the run's goroutine, and returns a column that holds for the
// rows asked for. It should keep what another call could use.
func (run *Run) Lazy(resolve func(t *lisp.Thread, asked *Relation) *Column) *Column {
	c := run.Derive(nil, nil)
	c.resolve, c.late = resolve, true
	return c
}

// Resolve returns what a lazy column becomes for r's rows, and any other column itself.
func (r *Relation) Resolve(t *lisp.Thread, c *Column) *Column {
	for c.resolve != nil {
		if c.asked != r {
			var resolved *Column
			r.Run.Noting(t, c.note, func() { resolved = c.resolve(t, r) })
			c.asked, c.resolved = r, resolved
		}
		c = c.resolved
	}
	return c
}

// Compute returns the column of what a pure procedure makes of each row's inputs.
func (run *Run) Compute(t *lisp.Thread, proc lisp.Value, inputs []*Column) *Column {
	f, pure := run.Engine.Compile(t, proc, len(inputs))
	if f == nil {
		c := run.Derive(inputs, stateless(interpreted(proc, inputs)))
		c.cost, c.serial = costly, c.serial || !pure
		return c
	}
	if i, bare := f.Root.Column(); bare {
		return inputs[i]
	}
	c := run.Derive(inputs, func(r *Reader) Kernel {
		m := f.Machine(r.Thread, nil)
		m.Supply = func(i int) *expr.Vec { return r.Read(inputs[i]) }
		r.machines = append(r.machines, m)
		return func(r *Reader, _ *expr.Vec) *expr.Vec {
			m.Load(r.Batch, r.Live)
			return m.Eval(f.Root, r.Live)
		}
	})
	c.function, c.cost = f, max(c.cost, f.Cost)
	if len(inputs) > 0 && !slices.ContainsFunc(inputs, func(in *Column) bool { return in.sole != inputs[0].sole }) {
		c.sole = inputs[0].sole
	}
	return c
}

func interpreted(proc lisp.Value, inputs []*Column) Kernel {
	return func(r *Reader, out *expr.Vec) *expr.Vec {
		vecs, args := r.ReadAll(inputs, nil), make([]lisp.Value, len(inputs))
		values := out.NewValues(r.Batch.Len())
		var results lisp.Hoard
		defer results.Release(r.Thread)
		results.Start(r.Thread)
		for place := range r.Live.All() {
			for i, v := range vecs {
				args[i] = v.At(place)
			}
			values[place] = r.Thread.Call(proc, args...)
			results.Add(r.Thread, values[place])
		}
		return out.SetValues(values, r.Live)
	}
}

// Call calls a procedure on the inputs of each row, now and in row order, and returns the results.
func (r *Relation) Call(t *lisp.Thread, proc lisp.Value, inputs []*Column) *Column {
	c := r.Run.Derive(inputs, stateless(interpreted(proc, inputs)))
	c.serial, r.Run.work.Map.Serial = true, "an expression has effects"
	return r.Spread(r.Values(t, c))
}
