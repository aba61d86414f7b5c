// Package lisp is the Scheme of memlisp: its values, reader, printer and
// evaluator. It knows nothing of tables. Hosts use it through package memlisp.
//
// # From text to a result
//
// The reader makes constant data with positions. The expander (expand.go and
// the syntax files) turns one top-level form at a time into a small tree of
// [Node]s, renaming what macros insert. The tree is kept: scans are compiled
// from it. When a procedure is first called, the compiler turns its [Lambda]
// into instructions for a register machine, which run.go executes.
//
// Scheme calls use the [Thread]'s own stack, not Go's. Only a builtin that calls
// back, such as map, nests Go frames, and deep nesting moves to new goroutines.
//
// Standard builtins are inlined without a check. Redefining one gives the
// interpreter a new key, which sends each of its procedures through the compiler
// again at its next call.
//
// # What may be shared
//
// An [Environment] and a [Program] are for any number of goroutines. So are
// trees, symbols, strings and literals. An [Interp] is for one goroutine at a
// time; [Thread.Fork] lends it to others, for procedures that write no shared
// state.
//
// # Writing a builtin
//
// A [Builtin] holds its name, arity, help text, effects and Go function. Errors
// travel as panics of *[Error], which [Thread.Try] and the methods of Interp
// turn into results. To keep the limits, a builtin calls [Thread.Step] in each
// loop and [Thread.Alloc] before it allocates for a value. While it runs, what it
// has allocated counts as held if it is declared [Fresh]; other working memory
// goes through [Thread.Hold].
package lisp
