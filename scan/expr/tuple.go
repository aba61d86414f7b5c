package expr

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
)

// A Maker is a kind of container. The zero Maker is none.
type Maker struct {
	name   string
	Record *lisp.RecordType // set for records
}

// The makers beside those of records.
var (
	Pair   = Maker{name: "cons"}
	List   = Maker{name: "list"}
	Vector = Maker{name: "vector"}

	// A HashTable, or a vector that serves as Bins, has one part: the entry that a row
	// picks by a key. A hash table without a part lacks that key.
	HashTable = Maker{name: "hash table"}
	Bins      = Maker{name: "bins"}
	// Entries is a hash table that is walked. Its two parts stand for each key and value.
	Entries = Maker{name: "entries"}
)

// Tuple returns a container of nodes that came from Share, Unknown or Tuple. It is not
// runnable, but a Tracer can follow what a procedure does to it.
func (b *Builder) Tuple(maker Maker, parts []*Node) *Node {
	return b.add(Node{kind: tuple, maker: maker, args: parts, symbolic: true})
}

// Parts returns the maker and the parts of a tuple, or of the container that n makes.
func (n *Node) Parts() (Maker, []*Node) {
	switch {
	case n.kind == tuple:
		return n.maker, n.args
	case n.kind != call || n.def == nil || len(n.args) == 1:
		return Maker{}, nil
	case slices.Contains([]Maker{Pair, List, Vector}, Maker{name: n.name}):
		return Maker{name: n.name}, n.args[1:]
	}
	typ, fields := n.def.RecordFields()
	if typ == nil || n.def.Effects != lisp.Fresh || len(n.args)-1 != len(typ.Fields) || len(fields) != len(typ.Fields) {
		return Maker{}, nil
	}
	parts := make([]*Node, len(fields))
	for i, field := range fields {
		parts[field] = n.args[1+i]
	}
	if slices.Contains(parts, nil) {
		return Maker{}, nil
	}
	return Maker{Record: typ}, parts
}

// fieldOf returns the part of a container that a call with these arguments reads or, with
// one argument more, sets. It returns -1 for any other call.
func fieldOf(n *Node, maker Maker, args []*Node) (field int, sets bool) {
	if typ, fields := n.def.RecordFields(); typ != nil && typ == maker.Record && n.def.Effects != lisp.Fresh && n.def.Accepts(len(args)) {
		return fields[0], len(args) == 2
	}
	switch sets = n.def.Effects == lisp.Mutates0; {
	case maker == Pair && sets:
		return slices.Index([]string{"set-car!", "set-cdr!"}, n.name), true
	case maker == Vector && n.name == "vector-set!", n.name == maker.name+"-ref":
		if index := args[1]; index.kind == literal && index.value.IsInt() {
			return int(index.value.Int()), sets
		}
	}
	return -1, false
}

// stepsOf spells the name of a builtin that selects from pairs as its cars and cdrs,
// the last one first: "ad" for cadr and for second.
func stepsOf(name string) string {
	if i := slices.Index([]string{"first", "second", "third", "fourth"}, name); i >= 0 {
		return "a" + strings.Repeat("d", i)
	}
	if steps, ok := strings.CutPrefix(name, "c"); ok && strings.TrimLeft(steps, "ad") == "r" {
		return steps[:len(steps)-1]
	}
	return ""
}

// Same reports whether two nodes are sure to have the same value, in rows where both are evaluated.
func Same(a, b *Node) bool {
	budget := maxNodes
	return same(a, b, &budget)
}

func same(a, b *Node, budget *int) bool {
	for a.kind == ref {
		a = a.target
	}
	for b.kind == ref {
		b = b.target
	}
	switch *budget--; {
	case a == b:
		return true
	case *budget < 0 || a.kind != b.kind || a.kind == unknown || a.kind != tuple && a.fresh:
		return false
	}
	return a.value == b.value && a.index == b.index && a.maker == b.maker &&
		slices.EqualFunc(a.args, b.args, func(a, b *Node) bool { return same(a, b, budget) })
}
