package reshape

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
)

// KnownInOrder reports whether it can tell without reading them that r's rows are in the order of the keys.
func KnownInOrder(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool) bool {
	return r.Len(t) < 2 || len(keys) == 0 || len(keys) == 1 && !descending[0] && storedInOrder(t, r, keys[0])
}
