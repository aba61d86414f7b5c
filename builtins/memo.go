package builtins

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/shard"
)

var memoEnabled = &lisp.Parameter{Default: func(*lisp.Thread) lisp.Value { return lisp.True }}

// matching is false while the result of an entry is computed.
var matching = &lisp.Parameter{Default: memoEnabled.Default}

// withoutEntries runs f, in which queries are not rewritten onto entries.
func withoutEntries(t *lisp.Thread, f func()) {
	matching.With(t, lisp.False, func() lisp.Value { f(); return lisp.Unspecified })
}

const changesEntries = lisp.Shared | lisp.ReadsTables | lisp.WritesTables

var memoBuiltins = []lisp.Builtin{
	memoEnabled.Builtin("memo-enabled", "Is a parameter. While it is false, queries, memo-scan and memoized procedures use no stored result."),
	{
		Name: "memo-table", Effects: lisp.Shared | lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns a table that lists the stored results: base, ops, path, dependencies, rows, bytes, hits and stale.",
		Fn:  listEntries,
	},
	{
		Name: "memo-clear!", Effects: changesEntries,
		Doc: "Removes every stored result that is not a view, and what memo-scan remembers.",
		Fn:  clearEntries,
	},
	{
		Name: "%memo-store", Params: "query keys rules", Effects: changesEntries,
		Doc: "Runs and stores (base op ...), or the query of an entry. Keys is (needs gives).",
		Fn3: func(t *lisp.Thread, query, keys, rules lisp.Value) lisp.Value {
			return onBehalfOf(t, "memo-set!", func() { storeEntry(t, query, keys, rules) })
		},
	},
	{
		Name: "%memo-remove", Params: "entry", Effects: changesEntries,
		Doc: "Removes an entry.",
		Fn1: func(t *lisp.Thread, entry lisp.Value) lisp.Value {
			return onBehalfOf(t, "memo-drop!", func() { SessionOf(t).removeEntries(t, asEntry(entry)) })
		},
	},
}

// onBehalfOf runs f, and in its errors names the procedure that the script called.
func onBehalfOf(t *lisp.Thread, name string, f func()) lisp.Value {
	err := t.Try(f)
	if e, ok := errors.AsType[*lisp.Error](err); ok && strings.HasPrefix(e.Proc, "%memo-") {
		e.Proc = name
	}
	lisp.Check(err)
	return lisp.Unspecified
}

// memoState is what a session keeps about stored results.
type memoState struct {
	own        memo.Store // serves a session that was given none
	shelf      memo.Shelf
	recordings recordings
	rewrites   atomic.Pointer[rewriteCache]
	scans      memo.Cache[*memo.Partials] // those that are private
}

// sees reports whether the session may know of an entry, and of a result of it unless that is nil.
func (s *Session) sees(e *memo.Entry, r *memo.Result) bool {
	if s.Schemas == nil {
		return true
	}
	return (!e.IsView() || s.Allows(e.View.Schema)) && (r == nil || s.mayRead(r.Reads)) &&
		!slices.ContainsFunc(e.Form.Tables, func(name shard.Name) bool { return !s.Allows(name.Schema) })
}

func (s *Session) mayRead(reads []memo.Dependency) bool {
	return !slices.ContainsFunc(reads, func(d memo.Dependency) bool { return d != memo.Untracked && !s.Allows(d.Name.Schema) })
}

func (s *Session) visibleEntries(t *lisp.Thread) []*memo.Entry {
	all := slices.Concat(s.catalog(t).Entries(), s.memo.shelf.Catalog().Entries())
	return slices.DeleteFunc(all, func(e *memo.Entry) bool { return !s.sees(e, e.Latest()) })
}

func entryPath(e *memo.Entry) string {
	switch {
	case e.IsView():
		return e.View.String()
	case e.Form.Private != "":
		return "private/" + strconv.FormatUint(e.ID, 10)
	}
	return "memo/" + strconv.FormatUint(e.ID, 10)
}

func listEntries(t *lisp.Thread, _ []lisp.Value) lisp.Value {
	s := SessionOf(t)
	list := newDraft("base", "ops", "path", "dependencies", "rows", "bytes", "hits", "stale")
	s.Read(t, func() {
		for _, e := range s.visibleEntries(t) {
			var base, rows, bytes lisp.Value
			var reads []lisp.Value
			if e.Base != (shard.Name{}) {
				base = lisp.String(e.Base.String())
			}
			if r := e.Latest(); r != nil {
				rows, bytes = count(r.Table.Len()), count(r.Bytes)
				for _, d := range r.Reads {
					if d != memo.Untracked {
						reads = append(reads, lisp.List(lisp.String(d.Name.String()), lisp.Int(int64(d.Version))))
					}
				}
			}
			list.add(base, lisp.String(e.Label), lisp.String(entryPath(e)), lisp.List(reads...), rows, bytes,
				count(e.Hits()), lisp.Bool(s.catalog(t).Fresh(s.Snapshot(t), e) == nil))
		}
	})
	return TableValue(t, list.table(t))
}

func clearEntries(t *lisp.Thread, _ []lisp.Value) lisp.Value {
	s := SessionOf(t)
	s.removeEntries(t, s.visibleEntries(t)...)
	s.memo.scans.Clear()
	if s.memo.rewrites.Store(nil); s.Schemas == nil && !s.ReadOnly {
		s.entries().Scans.Clear()
	}
	return lisp.Unspecified
}

// removeEntries leaves out views.
func (s *Session) removeEntries(t *lisp.Thread, entries ...*memo.Entry) {
	var shared, private []*memo.Entry
	for _, e := range entries {
		if e.Form.Private != "" {
			private = append(private, e)
		} else if !e.IsView() {
			shared = append(shared, e)
		}
	}
	if shared != nil {
		s.Write(t, func(tx *shard.Txn) { lisp.Check(s.entries().Remove(tx, shared...)) })
	}
	s.memo.shelf.Remove(private...)
}

// removeReaders drops the entries that read a table or view which is being dropped, inside Write.
func (s *Session) removeReaders(t *lisp.Thread, name shard.Name) {
	all := slices.Concat(s.catalog(t).Entries(), s.memo.shelf.Catalog().Entries())
	s.removeEntries(t, slices.DeleteFunc(all, func(e *memo.Entry) bool { return !e.Reads(name) })...)
}

// define returns the definition of an entry for (base op ...), whose keys are (needs gives) or #f.
func (s *Session) define(t *lisp.Thread, query, keys lisp.Value) memo.Definition {
	d := memo.Definition{Form: s.closeQuery(t, query), Base: baseOf(query), Label: labelOf(t, query)}
	if !keys.Truthy() {
		return d
	}
	for key := range keys.AsPair().Car.Items() {
		d.Needs = append(d.Needs, asNeed(key))
	}
	d.Gives = asKeys(keys.Cdr().AsPair().Car)
	return d
}

func baseOf(query lisp.Value) shard.Name {
	return lisp.AsObject[*tableValue](query.AsPair().Car, "a table").name
}

func labelOf(t *lisp.Thread, query lisp.Value) string {
	const longest = 1000
	label := lisp.Text(t, query.AsPair().Cdr, lisp.Write)
	if len(label) > longest {
		return strings.ToValidUTF8(label[:longest], "") + "…"
	}
	return label
}

func storeEntry(t *lisp.Thread, query, keys, rules lisp.Value) {
	s := SessionOf(t)
	var d memo.Definition
	if query.IsPair() {
		if d = s.define(t, query, keys); rules.Truthy() {
			d.Rules, d.Form.Private = rules, "an added rule"
		}
	} else {
		d = asEntry(query).Definition
		query = s.openForm(t, d.Form)
	}
	if d.Form.Private == "" {
		s.CheckWritable()
	}
	result := s.computed(t, d.Form, t.Call2(standard(t, "%resolved-query"), query.Car(), query.Cdr()))
	var err error
	budget := s.entries().Limit()
	if d.Form.Private != "" {
		budget = s.privateBudget(t)
		err = s.memo.shelf.Put(d, result, budget)
	} else {
		s.Write(t, func(tx *shard.Txn) {
			if e := s.catalog(t).Find(d.Form.Text); e != nil {
				err = s.entries().Put(tx, e, result)
			} else {
				_, err = s.entries().Add(tx, d, result)
			}
			if !errors.Is(err, memo.ErrOverBudget) {
				lisp.Check(err)
			}
		})
	}
	if err != nil {
		lisp.Fail("%w: %d bytes, and the budget is %d", err, result.Bytes, budget)
	}
}
