package scan

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// foundFew reports whether a key or an index has left so few rows, and the filter is so
// plain, that foldFew applies.
func (s *Scan) foundFew(rows int) bool {
	return s.filter.exact && s.engine.few(rows) && s.effects()&(lisp.Shared|lisp.Unknown) == 0 && s.filter.listed()
}

// listed reports whether a key or an index has listed the rows of every shard that is left.
func (f *filter) listed() bool {
	for i := range f.found.Candidates {
		if f.found.Candidates[i].Rows == nil {
			return false
		}
	}
	return true
}

// settled reports whether it has also left the filter nothing to test.
func (f *filter) settled() bool {
	return f.exact && f.found.Exact && f.report.Index != "" && f.listed()
}

// foldFew is the way of a look-up by key: it tests the filter's ranges on the cells
// themselves, and allocates nothing.
func (s *Scan) foldFew(t *lisp.Thread) lisp.Value {
	f := s.newFold()
	s.batcher.fit(&s.mapper)
	t.Step(s.report.Rows)
	for _, c := range s.filter.found.Candidates {
		for _, row := range c.Rows {
			if s.filter.found.Exact || s.filter.covers(c.Shard, int(row)) {
				s.report.Hits++
				f.row(t, c.Shard, int(row), s.mapper.cells(t, c.Shard, int(row), s.batcher.cells))
			}
		}
	}
	if s.engine.Observe != nil {
		s.report.Map.Serial = s.whyMapWaits()
	}
	return f.finish(t)
}

// covers reports whether a row passes an exact filter.
func (f *filter) covers(s *shard.Shard, row int) bool {
	for i := range f.terms {
		value, err := s.Get(f.terms[i].Column, row)
		if lisp.Check(err); !f.terms[i].Covers(value) {
			return false
		}
	}
	return true
}
