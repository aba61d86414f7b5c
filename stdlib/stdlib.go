// Package stdlib holds the libraries that are written in Scheme.
//
// Each file is one define-library, whose exports are visible without an import.
// The comment above an exported definition is its help text. A library is
// compiled on first use and once a process; its variables belong to one
// interpreter.
//
// The libraries in folders are the parts of larger ones, and need an import:
// (memlisp query rules) is query/rules.scm.
package stdlib

import "embed"

// Files holds the source of the libraries, for lisp.Definitions.
//
//go:embed *.scm */*.scm
var Files embed.FS
