package expr

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// Inserting returns the node that build makes, with its one call of insert going to
// Machine.Write: the schema, the table, the names, and then the values of the one row.
// It returns nil if the call is not spelt so plainly, or anything else might write.
func (b *Builder) Inserting(build func() *Node) *Node {
	b.inserts = true
	if n := build(); b.writes == 1 && !b.mayWrite {
		return n
	}
	return nil
}

// insert returns the node for a call of def if that is to become a write, or else nil.
func (b *Builder) insert(def *lisp.Builtin, args []*Node) *Node {
	if !b.inserts || def == nil || def.Name != "insert" || def.Effects != lisp.WritesTables || len(args) != 4 || slices.ContainsFunc(args[:3], varies) {
		return nil
	}
	name, rows := args[3].Call()
	if name != "list" || len(rows) != 1 {
		return nil
	}
	name, values := rows[0].Call()
	if name != "list" && name != "vector" {
		return nil
	}
	return b.Let([]*Node{b.written(slices.Concat(args[:3], values))}, func([]*Node) *Node { return b.Literal(lisp.Int(1)) })
}
