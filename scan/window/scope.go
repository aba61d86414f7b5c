package window

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// A scope is the rows for which a column is worked out: some groups of the first so many rows.
type scope struct {
	all, first, rows *relation.Relation
	groups           *tabulate.Groups // of first
	marks            shard.Bitmap     // the groups in rows, or nil for all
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
	s.rows, s.groups = s.first, tabulate.By(t, s.first, o.Keys)
	if before != nil || s.groups.Count < 2 || 2*asked.Len(t) > s.first.Len(t) {
		return s
	}
	return relation.Keep(asked, markedGroups{s.groups}, func() *scope {
		if marks := s.groupsOf(t, asked); 2*marks.Count() <= s.groups.Count {
			s.marks, s.rows = marks, s.first.Where(s.among(marks))
		}
		return s
	})
}

// reach returns how many of all rows there are up to the last of some.
func (s *scope) reach(t *lisp.Thread, some *relation.Relation) int {
	last := some.Slice(t, some.Len(t)-1, some.Len(t))
	return int(last.Collect(t, s.all.Numbers(t)).Ints[0]) + 1
}

func (s *scope) groupsOf(t *lisp.Thread, some *relation.Relation) shard.Bitmap {
	some.Run.Hold(t, s.groups.Count/8)
	marks := make(shard.Bitmap, shard.Words(s.groups.Count))
	frame{t, some, s.groups}.inOrder(func(_ *relation.Reader, groups []uint32) {
		for _, g := range groups {
			marks[g/64] |= 1 << (g % 64)
		}
	})
	return marks
}

// among returns the column that tells whether a row's group is marked.
func (s *scope) among(marks shard.Bitmap) *relation.Column {
	return s.all.Run.Derive([]*relation.Column{s.groups.Column}, func(*relation.Reader) relation.Kernel {
		number := s.groups.Numberer()
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			var found expr.Mask
			for i, g := range number(r) {
				found[i/64] |= marks[g/64] >> (g % 64) & 1 << (i % 64)
			}
			return out.SetBools(r.Batch.Len(), &found, nil)
		}
	})
}

func (s *scope) covers(t *lisp.Thread, asked *relation.Relation) bool {
	if s.first != s.all && s.reach(t, asked) > s.first.Len(t) {
		return false
	}
	if s.marks != nil {
		for i, word := range s.groupsOf(t, asked) {
			if word&^s.marks[i] != 0 {
				return false
			}
		}
	}
	return true
}
