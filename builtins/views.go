package builtins

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/shard"
)

var viewBuiltins = []lisp.Builtin{
	{
		Name: "%create-view", Params: "schema name query", Effects: writes,
		Doc: "Creates a view of a list of a base and resolved ops that have no effects.",
		Fn3: createView,
	},
	{
		Name: "drop-view", Params: "schema view", Effects: writes,
		Doc: "Removes a view that no other view reads.",
		Fn2: dropView,
	},
	{
		Name: "%view", Params: "table", Effects: lisp.Shared | lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns (query reads-tables? updates passes failure) for a view, and #f for another table.",
		Fn1: describeView,
	},
	{
		Name: "on-change", Params: "table handler", Effects: lisp.Shared | lisp.ReadsTables,
		Doc: "Calls handler with the added and the removed rows, as tables, between top-level forms whenever a stored table or a view has changed. Returns a procedure that cancels this.",
		Fn2: onChange,
	},
}

// read returns the present version of a table or view, and reads with what that depends on.
func (s *Session) read(t *lisp.Thread, name shard.Name, reads []memo.Dependency) (*shard.Table, []memo.Dependency) {
	if table := s.Snapshot(t).Table(name); table != nil {
		return table, memo.With(reads, memo.Dependency{Name: name, Version: table.Version()})
	}
	table, own, result := s.readView(t, name)
	return table, memo.With(memo.With(reads, own), result...)
}

// readView returns the rows of a view, the dependency on it, and its own dependencies.
func (s *Session) readView(t *lisp.Thread, name shard.Name) (table *shard.Table, own memo.Dependency, reads []memo.Dependency) {
	s.Read(t, func() {
		view := s.catalog(t).View(name)
		if view == nil {
			s.failNoTable(t, name)
		}
		var result *memo.Result
		if err := t.Try(func() { result = s.current(t, view) }); err != nil {
			if e, ok := errors.AsType[*lisp.Error](err); ok && e.Cause == nil {
				e.Message = "view " + name.String() + ": " + e.Message
			}
			lisp.Check(err)
		}
		// Or else another interpreter could compute for this one what it may not see.
		for _, d := range result.Reads {
			s.checkSchema(d.Name.Schema)
		}
		table, own, reads = result.Table, memo.Dependency{Name: name, Version: view.ID, Clock: result.Clock}, result.Reads
	})
	s.noteReads(own)
	return table, own, reads
}

// names returns those of the tables and views that scripts can see, sorted.
func (s *Session) names(t *lisp.Thread) []shard.Name {
	s.noteReads(memo.Untracked)
	var names []shard.Name
	for _, table := range s.Snapshot(t).Tables() {
		names = append(names, table.Name())
	}
	for _, e := range s.catalog(t).Entries() {
		if e.IsView() {
			names = append(names, e.View)
		}
	}
	slices.SortFunc(names, shard.Name.Compare)
	return slices.DeleteFunc(names, func(name shard.Name) bool { return !s.Allows(name.Schema) })
}

// Listing calls f with each table and view that scripts can see, by schema and name.
// The table is nil for a view that raises an error.
func (s *Session) Listing(t *lisp.Thread, schema string, f func(name shard.Name, table *shard.Table)) {
	s.Read(t, func() {
		for _, name := range s.names(t) {
			if schema == "" || name.Schema == schema {
				var table *shard.Table
				_ = attempt(t, func() { table = s.Stored(t, name) })
				f(name, table)
			}
		}
	})
}

// attempt returns the error that f raises, unless it is one that must end the run.
func attempt(t *lisp.Thread, f func()) error {
	err := t.Try(f)
	if t.Context().Err() != nil || errors.Is(err, lisp.ErrStepLimit) || errors.Is(err, lisp.ErrMemoryLimit) {
		lisp.Check(err)
	}
	return err
}

func (s *Session) failNoTable(t *lisp.Thread, name shard.Name) {
	var names []string
	for _, other := range s.names(t) {
		if other.Table == name.Table {
			lisp.Fail("there is no table %s; did you mean %q?", name, other.String())
		}
		names = append(names, other.String())
	}
	lisp.Fail("there is no table %s%s", name, suggest.Hint(name.String(), names))
}

// CheckNotView returns an error if a name that is to be written to is a view's.
func CheckNotView(entries *memo.Store, tx *shard.Txn, name shard.Name) error {
	catalog, err := entries.Catalog(tx.Snapshot())
	if err == nil && catalog.View(name) != nil {
		return fmt.Errorf("%s is a view, which follows its query; only drop-view changes it", name)
	}
	return err
}

// writable returns the present version of a stored table, inside Write.
func (s *Session) writable(t *lisp.Thread, name shard.Name) *shard.Table {
	if s.tx.Snapshot().Table(name) == nil {
		lisp.Check(CheckNotView(s.entries(), s.tx, name))
	}
	return s.Stored(t, name)
}

// createTable adds an empty table, inside Write.
func (s *Session) createTable(name shard.Name, columns []shard.ColumnDef) *shard.Table {
	lisp.Check(CheckNotView(s.entries(), s.tx, name))
	table, err := s.tx.CreateTable(name, columns)
	lisp.Check(err)
	return table
}

// Constructor implements closed.Compound.
func (*queryValue) Constructor() string { return "%resolved-query" }

func createView(t *lisp.Thread, schema, table, query lisp.Value) lisp.Value {
	s := SessionOf(t)
	d := s.define(t, query, t.Call1(standard(t, "%view-keys"), query))
	d.View = s.Name(schema, table)
	name, form := d.View, d.Form
	switch {
	case name.Schema == "" || name.Table == "":
		lisp.Fail("the name of a schema or view cannot be empty")
	case form.Private != "":
		lisp.Fail("a view outlives this interpreter, so it cannot use %s", form.Private)
	case form.Clock == closed.Always:
		lisp.Fail("a view cannot use the time of day, which never stops changing; it can use (today)")
	}
	s.Write(t, func(tx *shard.Txn) {
		if tx.Snapshot().Table(name) != nil {
			lisp.Fail("table %s already exists", name)
		}
		if s.catalog(t).View(name) != nil {
			lisp.Fail("view %s already exists", name)
		}
		for _, read := range form.Tables {
			s.checkExists(t, read)
		}
		s.Charge(t, len(form.Text))
		view, err := s.entries().Add(tx, d, nil)
		lisp.Check(err)
		// The state is built now, so that the first change costs no more than later ones.
		u := newUpkeep()
		u.spent = math.MaxInt64 / 2
		_ = attempt(t, func() { s.catchUpWith(t, view, u) }) // errors are for whoever reads it
	})
	return lisp.Unspecified
}

func (s *Session) checkExists(t *lisp.Thread, name shard.Name) {
	if s.Snapshot(t).Table(name) != nil || s.catalog(t).View(name) == nil {
		s.Stored(t, name)
	}
}

func dropView(t *lisp.Thread, schema, table lisp.Value) lisp.Value {
	s := SessionOf(t)
	name := s.Name(schema, table)
	s.Write(t, func(tx *shard.Txn) {
		s.checkExists(t, name)
		view := s.catalog(t).View(name)
		if view == nil {
			lisp.Fail("%s is a table, not a view; drop-table removes it", name)
		}
		s.checkUnread(t, name)
		s.removeReaders(t, name)
		lisp.Check(s.entries().Remove(tx, view))
	})
	return lisp.Unspecified
}

// readers returns the views that read a table or view.
func (s *Session) readers(t *lisp.Thread, name shard.Name) (views []*memo.Entry) {
	for _, e := range s.catalog(t).Entries() {
		named := slices.ContainsFunc(e.Form.Named, func(n shard.Name) bool {
			return n.Table == name.Table && cmp.Or(n.Schema, DefaultSchema) == name.Schema
		})
		if e.IsView() && e.View != name && (named || slices.Contains(e.Form.Tables, name) || e.Form.ReadsTables && e.Reads(name)) {
			views = append(views, e)
		}
	}
	return views
}

// checkUnread raises an error if a view reads a table or view.
func (s *Session) checkUnread(t *lisp.Thread, name shard.Name) {
	if views := s.readers(t, name); views != nil {
		lisp.Fail("the view %s reads %s; drop that view first", views[0].View, name)
	}
}

// keepingViews makes a change to the columns of a table, and raises an error if the
// ops of a view that reads it, perhaps through others, no longer make sense.
func (s *Session) keepingViews(t *lisp.Thread, name shard.Name, change func() error) error {
	check := func(view *memo.Entry) error {
		return attempt(t, func() { t.Call1(standard(t, "%view-ops"), s.openForm(t, view.Form)) })
	}
	views := s.readers(t, name)
	for i := 0; i < len(views); i++ {
		for _, reader := range s.readers(t, views[i].View) {
			if !slices.Contains(views, reader) {
				views = append(views, reader)
			}
		}
	}
	views = slices.DeleteFunc(views, func(view *memo.Entry) bool { return check(view) != nil })
	if err := change(); err != nil {
		return err
	}
	for _, view := range views {
		if e, ok := errors.AsType[*lisp.Error](check(view)); ok {
			return fmt.Errorf("that would break the view %s: %s", view.View, e.Message)
		}
	}
	return nil
}

// unreadColumn returns the place of a column, or raises an error if a view reads it.
func unreadColumn(t *lisp.Thread, table *shard.Table, name lisp.Value) int {
	s, column := SessionOf(t), ColumnOf(table, name)
	exact := table.Columns()[column].Name
	for _, view := range s.readers(t, table.Name()) {
		if view.Form.ReadsTables || t.Call(standard(t, "%reads-column?"), s.openForm(t, view.Form), s.reference(table.Name()), columnSymbol(exact)).Truthy() {
			lisp.Fail("the view %s reads column %q of %s; drop that view first", view.View, exact, table.Name())
		}
	}
	return column
}

func describeView(t *lisp.Thread, table lisp.Value) lisp.Value {
	s := SessionOf(t)
	name, _ := lisp.AsObject[*tableValue](table, "a table").StoredName()
	view := s.catalog(t).View(name)
	if view == nil {
		return lisp.False
	}
	s.checkSchema(name.Schema)
	u := upkeepOf(view)
	var record upkeepRecord
	u.inTurn(t, func() { record = u.record })
	return t.List(s.openForm(t, view.Form), lisp.Bool(view.Form.ReadsTables), count(record.updates), count(record.passes), t.String(record.failure))
}
