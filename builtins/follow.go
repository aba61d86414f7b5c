package builtins

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/delta"
	"github.com/memlisp/memlisp/shard"
)

// A Follower finds how a table or a view has changed since it last looked. It holds
// nothing but the version that it saw then.
type Follower struct {
	Name shard.Name
	last *shard.Table
}

// A Change holds three tables that never change.
type Change struct{ Added, Removed, Table lisp.Value }

// Next returns the change, or false if the rows are the same. At first, all are added.
func (f *Follower) Next(t *lisp.Thread) (Change, bool) {
	last, table := f.last, SessionOf(t).Stored(t, f.Name)
	if last == table {
		return Change{}, false
	}
	removed, added := delta.Net(t, last, table)
	f.last = table
	return Change{frozen(added), frozen(removed), frozen(table)}, last == nil || added.Len()+removed.Len() > 0
}

// frozen returns one version of a table as a value, whose memory is somebody else's.
func frozen(table *shard.Table) lisp.Value { return lisp.NewObject(&tableValue{temporary: table}) }

// A handler is a procedure that on-change was given.
type handler struct {
	Follower
	procedure lisp.Value
	failing   bool
}

type handlers struct {
	all     []*handler
	running bool
}

func onChange(t *lisp.Thread, table, procedure lisp.Value) lisp.Value {
	s := SessionOf(t)
	name, stored := lisp.AsObject[*tableValue](table, "a stored table or a view").StoredName()
	if !stored {
		lisp.Fail("a temporary table never changes")
	}
	if !scan.Accepts(procedure.AsProcedure(), 2) {
		lisp.Fail("the handler must take two arguments, the added and the removed rows")
	}
	s.checkSchema(name.Schema)
	h := &handler{Follower: Follower{name, s.Stored(t, name)}, procedure: procedure}
	s.handlers.all = append(s.handlers.all, h)
	t.Interp().BetweenForms(&s.handlers)
	return lisp.NewBuiltin(lisp.Builtin{Name: "cancel", Effects: lisp.Shared, Fn: func(*lisp.Thread, []lisp.Value) lisp.Value {
		s.handlers.cancel(h)
		return lisp.Unspecified
	}})
}

func (hs *handlers) cancel(h *handler) {
	hs.all = slices.DeleteFunc(hs.all, func(other *handler) bool { return other == h })
}

// Holds implements lisp.Holder.
func (hs *handlers) Holds(visit func(lisp.Value)) int64 {
	const handlerBytes = 128
	for _, h := range hs.all {
		visit(h.procedure)
	}
	return int64(len(hs.all)) * handlerBytes
}

// Pause calls the handlers whose tables have changed, also by another handler. Each is
// called at most once, so one that writes to its own table cannot keep the script waiting.
func (hs *handlers) Pause(t *lisp.Thread) {
	s := SessionOf(t)
	if len(hs.all) == 0 || hs.running || s.tx != nil || s.pinned != nil || s.DB.Closed() {
		return
	}
	if l := borrow(t.Context(), s.DB); l != nil {
		l.Unlock()
		return
	}
	hs.running = true
	defer func() { hs.running = false }()
	for waiting, before := slices.Clone(hs.all), 0; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(h *handler) bool { return !slices.Contains(hs.all, h) || h.notify(t, s) })
	}
}

// notify calls the handler if there is a change. A table that cannot be read is no fault
// of the form that has just run, so it gets a notice, and the handler waits for it.
func (h *handler) notify(t *lisp.Thread, s *Session) (called bool) {
	var change Change
	err := attempt(t, func() { change, called = h.Next(t) })
	if err != nil && !h.failing && s.Notice != nil {
		s.Notice("on-change is waiting for " + h.Name.String() + ": " + err.Error())
	}
	if h.failing = err != nil; called {
		t.Call2(h.procedure, change.Added, change.Removed)
	}
	return called
}
