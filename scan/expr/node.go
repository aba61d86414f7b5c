package expr

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
)

type kind uint8

const (
	literal  kind = iota // value
	input                // the outer variable index
	column               // the column index
	call                 // args[0] applied to args[1:]
	choice               // if args[0], which is a truth, then args[1] else args[2]
	either               // args[0] if that is true, else args[1]
	provided             // args[0] if that is false, else args[1]
	both                 // two comparisons of a chain: nil if either is, else whether both hold
	truth                // whether args[0] is true
	let                  // each of args in order, for the last
	ref                  // the value that a let computed for target
	write                // hands args to Machine.Write
	jump                 // hands args to the next round of a loop
	tuple                // a container of args, which exists only while building
	unknown              // a value that exists only while building
)

// The values of Node.column beside an index.
const (
	noColumn    = -1
	manyColumns = -2
)

// closed is the Node.outer of a node that refers to no let around it.
const closed = math.MaxInt

// The work of a node for a row, in units of a simple kernel.
const (
	simple = 1
	costly = 8
	// Interpreted is the work of a call that goes through the interpreter.
	Interpreted = 30
)

// A Node is an expression of a Program.
type Node struct {
	kind   kind
	args   []*Node
	value  lisp.Value
	index  int
	target *Node
	def    *lisp.Builtin // that it calls, if that is known
	maker  Maker         // of a tuple
	name   string        // of the standard builtin that it calls
	kernel kernelFunc    // of that builtin or of a loop, or nil
	code   *code         // set if it makes a procedure that can be inlined
	test   *test         // set if it compares something with a constant

	id       int  // of its register
	column   int  // the one column that it reads
	outer    int  // the id of the earliest ref in it whose let is not
	blind    int  // the same among the refs that are no function of one column
	cost     int  // of the dearest call in it
	fresh    bool // its value may be a new object, which rows must not share
	endless  bool // it calls code that was not inlined, which may loop
	writes   bool // it holds a write, and so must be evaluated only once
	symbolic bool // it holds a tuple or an unknown, and so cannot run
}

// IsConstant reports whether n is the same for all rows.
func (n *Node) IsConstant() bool {
	return n.column == noColumn && n.outer == closed && !n.symbolic
}

func (n *Node) ofOneColumn() bool { return n.column >= 0 && n.blind == closed }

// isCheap reports whether n may stand in several places without a let.
func (n *Node) isCheap() bool {
	switch n.kind {
	case literal, input, column, ref, tuple, unknown:
		return true
	}
	return false
}

// Runnable reports whether a Machine can evaluate n. Only nodes that were made
// from Builder.Unknown, Builder.Writer or a tuple are not runnable.
func (n *Node) Runnable() bool { return !n.symbolic }

// Column returns the column that n is, if it is just a column.
func (n *Node) Column() (index int, ok bool) { return n.index, n.kind == column }

// Literal returns the value of n, if it is a literal.
func (n *Node) Literal() (lisp.Value, bool) { return n.value, n.kind == literal }

// Call returns the name of the standard builtin that n calls and its arguments,
// or "" if n is something else.
func (n *Node) Call() (name string, args []*Node) {
	if n.kind != call {
		return "", nil
	}
	return n.name, n.args[1:]
}

// Tested returns the node whose truth n is.
func (n *Node) Tested() *Node {
	for n.kind == truth {
		n = n.args[0]
	}
	return n
}

// Choice returns the parts of n if it is a conditional, and otherwise nils.
func (n *Node) Choice() (test, then, otherwise *Node) {
	if n.kind != choice {
		return nil, nil, nil
	}
	return n.args[0], n.args[1], n.args[2]
}

// Source returns the one column that n reads, if it reads just one.
func (n *Node) Source() (index int, ok bool) { return n.column, n.ofOneColumn() }

// Cost estimates the work of n for a row, in units of a simple kernel.
func (n *Node) Cost() int { return n.cost }
