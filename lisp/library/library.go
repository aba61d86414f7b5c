// Package library holds the builtins that know nothing of tables, one topic a
// file.
package library

import "github.com/memlisp/memlisp/lisp"

// Builtins returns the definitions of every topic.
func Builtins() [][]lisp.Builtin {
	return [][]lisp.Builtin{
		// One topic a line, in alphabetical order.
		arithmetic,
		bitwise,
		bytevectors,
		chars,
		dateParts,
		dates,
		durations,
		equivalence,
		files,
		formats,
		hashRules,
		hashTables,
		hashWalks,
		inexacts,
		inputs,
		integers,
		jsons,
		letterCase,
		likes,
		listFilters,
		listFolds,
		listParts,
		listSearches,
		lists,
		mappings,
		numbers,
		outputs,
		ports,
		process,
		randoms,
		recordViews,
		regexps,
		sorts,
		stringBasics,
		textEdits,
		textSearches,
		vectors,
	}
}
