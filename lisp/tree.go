package lisp

import "cmp"

// A Node is an expression after macro expansion: one of *Const, *LocalRef,
// *GlobalRef, *SetLocal, *SetGlobal, *If, *And, *Or, *Lambda, *Seq, *Let, *Letrec
// and *Call. Trees are immutable, and goroutines may share them.
//
// Derived forms become plain trees. When, unless and cond are Ifs; case is a
// Let around Ifs that call the builtins eqv? or memv; do and named let are a
// Letrec of one Lambda whose body calls it. Forms such as guard and parameterize
// call builtins with Lambdas.
type Node interface {
	Position() Pos
	at() *Pos
}

// At is the source position of a node.
type At struct{ Pos Pos }

// Position implements Node.
func (a *At) Position() Pos { return a.Pos }

func (a *At) at() *Pos { return &a.Pos }

// A Var is a local variable. Its address is its identity.
type Var struct {
	Name     string
	Assigned bool // some set! changes it

	captured bool // a closure holds it
	early    bool // it may be used before it has a value
	pending  bool // analysis has not reached its definition
	uses     int
	depth    int  // how many lambdas are around it, plus one
	init     Node // what a Letrec binds it to, or the constant that a Let does
}

// A Global is a top-level variable of a program or a library. Thread.Global
// gives its current value.
type Global struct {
	Name string

	id  Value
	top *scope
}

// Const is a literal. Its value may also be a builtin that a macro refers to.
type Const struct {
	At
	Value Value
}

// LocalRef reads a local variable.
type LocalRef struct {
	At
	Var *Var
}

// GlobalRef reads a top-level variable.
type GlobalRef struct {
	At
	Global *Global
}

// SetLocal is set! of a local variable.
type SetLocal struct {
	At
	Var   *Var
	Value Node
}

// SetGlobal is set! or define of a top-level variable.
type SetGlobal struct {
	At
	Global *Global
	Value  Node
	Define bool
}

// If is a conditional. A missing branch is the constant Unspecified.
type If struct {
	At
	Test, Then, Else Node
}

// And gives the value of First if that is false, which may be nil, and otherwise that of Then.
type And struct {
	At
	First, Then Node
}

// Or gives the value of First if that is true, and otherwise that of Else.
type Or struct {
	At
	First, Else Node
}

// Lambda makes a procedure.
type Lambda struct {
	At
	Name   string // the name it was defined with, if any
	Params []*Var
	Rest   *Var // takes the list of further arguments; nil if there is none
	Body   Node
	Free   []*Var // the variables of enclosing scopes that Body uses

	topLevel  bool // it is a top-level form made into a procedure
	leaves    bool // even so, it makes tail calls
	evaluates bool // it calls eval or load, which may redefine names while it runs
}

func (n *Lambda) title() string {
	if n.topLevel {
		return "top level"
	}
	return cmp.Or(n.Name, "lambda")
}

// Seq evaluates two or more expressions in order and gives the last value.
type Seq struct {
	At
	Body []Node
}

// Let binds variables to values that are computed outside their scope.
type Let struct {
	At
	Vars  []*Var
	Inits []Node
	Body  Node
}

// Letrec binds variables in order to values that are computed inside their
// scope, as letrec* and internal definitions do.
type Letrec struct {
	At
	Vars  []*Var
	Inits []Node
	Body  Node

	loops bool // calls to the last variable can be jumps
}

// Call applies a procedure. Arguments are evaluated from left to right.
type Call struct {
	At
	Proc Node
	Args []Node
}
