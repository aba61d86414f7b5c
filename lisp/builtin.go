package lisp

import (
	"strings"
	"unsafe"
)

// A Builtin is the one definition of a procedure written in Go:
//
//	{Name: "vector-fill!", Params: "vector fill [start end]", Effects: lisp.Mutates0,
//		Doc: "Stores fill in each element from start to end.",
//		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { … }},
//
// The evaluator checks the number of arguments. A builtin fails by calling
// Fail, Check or one of the As… methods of Value; its name, the position of
// the call and the Scheme stack are added for it.
type Builtin struct {
	Name string
	// Params names the parameters, and so gives the arity. Those after "[" are
	// optional, and one followed by "..." stands for zero or more:
	// "x", "string [start end]", "procedure list list ...".
	Params  string
	Doc     string
	Effects Effects
	// Collects says that a standard builtin holds on to what the procedures that
	// it calls return, as map does, so that the memory limit must count it.
	Collects bool

	// Fn takes any number of arguments that Params allows. It may overwrite
	// args but must not keep the slice, which is part of the stack. Fn1, Fn2
	// and Fn3 are faster entries for exactly that many arguments; Fn may be
	// left out if they cover the whole arity.
	Fn  func(t *Thread, args []Value) Value
	Fn1 func(t *Thread, a Value) Value
	Fn2 func(t *Thread, a, b Value) Value
	Fn3 func(t *Thread, a, b, c Value) Value

	// Data lets the maker of a builtin recognise it. It may be a Holder.
	Data any

	minArgs, maxArgs int32
	standard         bool
	frameless        uint8 // the set of 1 and 2 for which it has an entry that needs no frame
	tailCalls        bool  // it may return Thread.tailCall or Thread.escape
}

const variadic = 1<<31 - 1

// NewBuiltin returns a procedure made at run time.
func NewBuiltin(b Builtin) Value {
	b.parseParams()
	b.standard, b.frameless = false, 0
	return b.value()
}

func (b *Builtin) value() Value { return reference(KindBuiltin, unsafe.Pointer(b), 0) }

func (b *Builtin) parseParams() {
	b.minArgs, b.maxArgs = 0, 0
	optional := false
	for word := range strings.FieldsSeq(b.Params) {
		optional = optional || word[0] == '['
		switch {
		case strings.HasPrefix(word, "..."):
			b.maxArgs = variadic
			if !optional {
				b.minArgs--
			}
		case b.maxArgs != variadic:
			b.maxArgs++
			fallthrough
		default:
			if !optional {
				b.minArgs++
			}
		}
	}
}

// IsStandard reports whether b came from an Environment, so that its Name
// identifies it. Builtins made by NewBuiltin may have any name.
func (b *Builtin) IsStandard() bool { return b.standard }

// Accepts reports whether b can be called with n arguments.
func (b *Builtin) Accepts(n int) bool { return int(b.minArgs) <= n && n <= int(b.maxArgs) }

// IsProcedure reports whether v can be called.
func (v Value) IsProcedure() bool { return v.is(KindClosure) || v.is(KindBuiltin) }

// Builtin returns the definition of v, or nil if v is not a builtin.
func (v Value) Builtin() *Builtin {
	if !v.is(KindBuiltin) {
		return nil
	}
	return (*Builtin)(v.ptr)
}

// Effects says what a builtin does beside computing a result from its
// arguments. Zero means that it is pure; raising an error is not an effect.
type Effects uint32

// The effects that do not concern one argument.
const (
	Fresh        Effects = 1 << iota // the result is newly allocated, though what it holds may not be
	Shared                           // uses input, output or state of the interpreter
	ReadsTables                      // reads the database
	WritesTables                     // changes the database
	Clock                            // reads the clock
	Random                           // uses randomness
	Unknown                          // may do anything, as a host function may
)

const (
	firstMutates = 8
	firstCalls   = 16
)

// Effects on the first arguments, as constants that keep tables of builtins
// free of start-up work.
const (
	Mutates0 Effects = 1 << (firstMutates + iota)
	Mutates1
	Mutates2
)

// Calls0 to Calls3 are Calls(0) to Calls(3).
const (
	Calls0 Effects = 1 << (firstCalls + iota)
	Calls1
	Calls2
	Calls3
)

// Mutates is the effect of changing argument i, counted from 0 and below 8.
func Mutates(i int) Effects { return Mutates0 << i }

// Calls is the effect of calling argument i, counted from 0 and below 16.
func Calls(i int) Effects { return Calls0 << i }

// Mutates reports whether argument i may be changed.
func (e Effects) Mutates(i int) bool { return i < firstCalls-firstMutates && e&Mutates(i) != 0 }

// Calls reports whether argument i may be called.
func (e Effects) Calls(i int) bool { return e&Calls(i) != 0 }
