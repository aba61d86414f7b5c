// Package library holds the builtins that know nothing of tables, one topic a
// file.
package library

import "github.com/memlisp/memlisp/lisp"

// Builtins returns the definitions of every topic.
func Builtins() [][]lisp.Builtin {
	return [][]lisp.Builtin{
		// One topic a line, in alphabetical order.
		arithmetic,
		bytevectors,
		chars,
		equivalence,
		files,
		hashRules,
		hashTables,
		hashWalks,
		inexacts,
		inputs,
		integers,
		letterCase,
		listSearches,
		lists,
		mappings,
		numbers,
		outputs,
		ports,
		process,
		stringBasics,
		vectors,
	}
}
