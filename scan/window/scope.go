package window

import (
	"bytes"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// A scope is the rows for which a column is worked out: some groups of the first so many rows.
type scope struct {
	all, first, rows *relation.Relation
	groups           *tabulate.Groups // of first
	marks            []uint8          // 1 for each group in rows, or nil for all
}

// Columns that are asked for the same rows share what is kept under these keys.
type (
	firstRows    int
	markedGroups struct{ groups *tabulate.Groups }
)

// scopeFor returns a scope that covers the rows asked for, where the one before, if any, did not.
// All scopes of a column together cost a small multiple of the last.
func (o Over) scopeFor(t *lisp.Thread, asked *relation.Relation, looksBack bool, before *scope) *scope {
	s := &scope{all: o.Rows, first: o.Rows}
	if looksBack && 2*asked.Len(t) <= o.Rows.Len(t) {
		n := s.reach(t, asked)
		if before != nil {
			n = max(n, 2*before.first.Len(t))
		}
		if 2*n <= o.Rows.Len(t) {
			s.first = relation.Keep(o.Rows, firstRows(n), func() *relation.Relation { return o.Rows.Slice(t, 0, n) })
		}
	}
	s.first.Settle(t, o.Keys)
	s.rows, s.groups = s.first, tabulate.By(t, s.first, o.Keys)
	if before != nil || s.groups.Count < 2 || 2*asked.Len(t) > s.first.Len(t) {
		return s
	}
	return relation.Keep(asked, markedGroups{s.groups}, func() *scope {
		if marks := newFrame(t, asked, s.groups).marks(); 2*bytes.Count(marks, []byte{1}) <= len(marks) {
			s.marks, s.rows = marks, s.first.Where(newFrame(t, s.first, s.groups).among(marks, true))
		}
		return s
	})
}

// reach returns how many of all rows there are up to the last of some.
func (s *scope) reach(t *lisp.Thread, some *relation.Relation) int {
	last := some.Slice(t, some.Len(t)-1, some.Len(t))
	return int(last.Collect(t, s.all.Numbers(t)).Ints[0]) + 1
}

func (s *scope) covers(t *lisp.Thread, asked *relation.Relation) bool {
	if s.first != s.all && s.reach(t, asked) > s.first.Len(t) {
		return false
	}
	if s.marks != nil {
		for g, mark := range newFrame(t, asked, s.groups).marks() {
			if mark > s.marks[g] {
				return false
			}
		}
	}
	return true
}
