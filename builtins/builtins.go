// Package builtins gives Scheme names to tables, scans and files. Each file
// defines one topic: it checks the arguments and leaves the work to the package
// that knows about it.
//
// The builtins reach their database through the Session in the interpreter's
// host slot.
package builtins

import "github.com/memlisp/memlisp/lisp"

// Builtins returns the definitions of every topic.
func Builtins() [][]lisp.Builtin {
	return [][]lisp.Builtin{
		// One topic a line, in alphabetical order.
		fileBuiltins,
		helpBuiltins,
		insertBuiltins,
		memoBuiltins,
		memoizeBuiltins,
		memoMatchBuiltins,
		memoScanBuiltins,
		memoSearchBuiltins,
		planBuiltins,
		planCacheBuiltins,
		profileBuiltins,
		queryBuiltins,
		resultRowBuiltins,
		scanBuiltins,
		schemaBuiltins,
		showBuiltins,
		storageBuiltins,
		tableBuiltins,
		transactionBuiltins,
		viewBuiltins,
		writtenBuiltins,
	}
}
