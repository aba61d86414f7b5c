package scan

import (
	"fmt"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// UpdaterName stands, among a map's columns or as its last parameter, for the
// procedure that changes the row.
const UpdaterName = "$update"

// ordered holds the effects whose order a program can observe.
const ordered = lisp.Shared | lisp.Random | lisp.Unknown | lisp.WritesTables

// identity is the map of the short form, and the sort key that a column's name stands for.
var identity = lisp.NewBuiltin(lisp.Builtin{
	Name: "identity", Params: "x",
	Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return x },
})

// A callback is a procedure as one scan uses it.
type callback struct {
	*analysis
	proc    lisp.Value
	inputs  []lisp.Value
	arity   int
	updater int // the place of that among the arguments, or noUpdater

	names        []lisp.Value // of its columns
	columns      []int
	listsUpdater bool // that was named among them
}

const noUpdater = -1

// prepare readies c for calls on columns. Role names it in errors.
func (c *callback) prepare(t *lisp.Thread, e *Engine, role string, proc, names lisp.Value, mayUpdate bool) {
	if _, ok := names.ListLength(); !ok {
		panic(lisp.Expected("a list of column names for the "+role, names))
	}
	c.names, c.updater = c.names[:0], noUpdater
	for name := range names.Items() {
		if mayUpdate && c.updater == noUpdater && name.AsName() == UpdaterName {
			c.updater = len(c.names)
		} else {
			c.names = append(c.names, name)
		}
	}
	args := len(c.names)
	c.listsUpdater = c.updater != noUpdater
	if l := proc.Lambda(); mayUpdate && c.updater == noUpdater && l != nil && len(l.Params) == args+1 && l.Params[args].Name == UpdaterName {
		c.updater = args
	}
	if c.updater != noUpdater {
		args++
	}
	if proc.IsProcedure() && !Accepts(proc, args) {
		lisp.Fail("the %s %s, but its list of columns has %d: %v", role, takes(proc), names.AsListLength(), names)
	}
	c.prepareFor(t, e, role, proc, args)
}

func (c *callback) prepareFor(t *lisp.Thread, e *Engine, role string, proc lisp.Value, args int) {
	if !proc.IsProcedure() {
		panic(lisp.Expected("a procedure as the "+role, proc))
	}
	if !Accepts(proc, args) {
		lisp.Fail("the %s %s, but is called with %d", role, takes(proc), args)
	}
	c.proc, c.arity = proc, args
	e.analyze(t, c)
}

// Accepts reports whether a procedure takes so many arguments.
func Accepts(proc lisp.Value, args int) bool {
	if l := proc.Lambda(); l != nil {
		return args == len(l.Params) || args > len(l.Params) && l.Rest != nil
	}
	return proc.Builtin().Accepts(args)
}

func takes(proc lisp.Value) string {
	l := proc.Lambda()
	if l == nil {
		return fmt.Sprintf("is (%s %s)", proc.Builtin().Name, proc.Builtin().Params)
	}
	text := "takes " + plural(len(l.Params), "argument")
	if l.Rest != nil {
		text += " or more"
	}
	return text
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// bind finds c's columns in a table.
func (c *callback) bind(host Host, table *shard.Table) {
	if c.listsUpdater && slices.ContainsFunc(table.Columns(), func(def shard.ColumnDef) bool { return def.Name == UpdaterName }) {
		lisp.Fail(`%s is both a column and the updater: list "$UPDATE" for the column, or leave it out of the list for the updater`, UpdaterName)
	}
	c.columns = c.columns[:0]
	for _, name := range c.names {
		c.columns = append(c.columns, host.Column(table, name))
	}
}

// forget drops what c refers to, and keeps its room.
func (c *callback) forget() {
	if c.analysis != nil {
		clear(c.inputs)
		clear(c.names)
		c.analysis, c.proc, c.inputs, c.names, c.columns = nil, lisp.Nil, c.inputs[:0], c.names[:0], c.columns[:0]
	}
}

// isPure reports whether c gives the same whenever it is called on the same data.
func (c *callback) isPure() bool { return c.Effects&ordered == 0 }

// inAnyOrder reports whether the order of c's calls does not matter, within one scan.
func (c *callback) inAnyOrder() bool { return c.InOneRun()&ordered == 0 }

// cells appends c's columns of one row to args[:0].
func (c *callback) cells(t *lisp.Thread, s *shard.Shard, row int, args []lisp.Value) []lisp.Value {
	args = args[:0]
	for _, column := range c.columns {
		x, err := s.Get(column, row)
		lisp.Check(err)
		args = append(args, cell.Value(t, x))
	}
	return args
}

// call calls c on the cells of a row, which it may overwrite, and its updater if it takes one.
func (c *callback) call(t *lisp.Thread, cells []lisp.Value, updater lisp.Value) lisp.Value {
	if c.updater != noUpdater {
		cells = slices.Insert(cells, c.updater, updater)
	}
	return t.Call(c.proc, cells...)
}

// inline returns the node for calling c on its columns.
func (c *callback) inline(t *lisp.Thread, b *expr.Builder) *expr.Node {
	args := b.Columns(len(c.names))
	if c.proc == identity {
		b.Inline(t, c.Summary, args) // for its place among the inputs
		return args[0]
	}
	if c.updater != noUpdater {
		args = slices.Insert(args, c.updater, b.Writer())
	}
	return b.Inline(t, c.Summary, args)
}

// A function is a callback compiled for its values.
type function struct {
	program *expr.Program
	root    *expr.Node
	key     *expr.Node // if set, the values are pairs of this and root
}

// function returns c compiled, or nil if it has to be interpreted.
func (c *callback) function(t *lisp.Thread) *function {
	return c.value.get(func() *function {
		var b expr.Builder
		f := &function{root: c.inline(t, &b)}
		if f.program = b.Program(); f.program == nil || !f.root.Runnable() || !c.inAnyOrder() {
			return nil
		}
		return f
	})
}

// pairFunction is function with a key, or nil unless c plainly makes a pair.
func (c *callback) pairFunction(t *lisp.Thread) *function {
	return c.pair.get(func() *function {
		var b expr.Builder
		f := new(function)
		f.key, f.root = splitPair(&b, b.Unwrap(c.inline(t, &b)))
		if f.program = b.Program(); f.program == nil || f.key == nil || !f.key.Runnable() || !f.root.Runnable() || !c.inAnyOrder() {
			return nil
		}
		return f
	})
}
