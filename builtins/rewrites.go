package builtins

import (
	"weak"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
)

// A rewrite is the outcomes of matching one shape, and what they rest on.
type rewrite struct {
	variants []*variant
	forms    []closed.Form // they hold the values that the key knows by their identity
}

// A rewriteCache holds the rewrites onto one set of entries. It refers to them weakly,
// or an idle interpreter would keep the results of evicted ones alive.
type rewriteCache struct {
	memo.Cache[rewrite]
	shared, private weak.Pointer[memo.Catalog]
}

func (s *Session) rewrites(shared, private *memo.Catalog) *rewriteCache {
	c := s.memo.rewrites.Load()
	if c == nil || c.shared.Value() != shared || c.private.Value() != private {
		c = &rewriteCache{shared: weak.Make(shared), private: weak.Make(private)}
		s.memo.rewrites.Store(c)
	}
	return c
}

// A weakEntry stands for an entry in the outcome of a match.
type weakEntry struct{ weak.Pointer[memo.Entry] }

func (*weakEntry) TypeName() string { return "entry" }

// weakened returns the outcome of a match in the form in which it is kept.
func weakened(t *lisp.Thread, outcome lisp.Value) lisp.Value {
	return mapConstants(t, outcome, func(constant lisp.Value) lisp.Value {
		if v, ok := constant.Object().(*tableValue); ok && v.entry != nil {
			return lisp.NewObject(&weakEntry{weak.Make(v.entry)})
		}
		return constant
	})
}

// restored fills a weakened outcome. The catalogs that it was found in must be alive.
func restored(t *lisp.Thread, outcome lisp.Value, values []lisp.Value) lisp.Value {
	return mapConstants(t, outcome, func(constant lisp.Value) lisp.Value {
		if e, ok := constant.Object().(*weakEntry); ok {
			return entryValue(t, e.Value())
		}
		return filled(t, constant, values)
	})
}

func entryValue(t *lisp.Thread, e *memo.Entry) lisp.Value {
	return lisp.NewObject(&tableValue{entry: e, interp: t.Interp()})
}
