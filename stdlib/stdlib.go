// Package stdlib holds the libraries that are written in Scheme.
//
// Each file is one define-library, whose exports are visible without an import.
// The comment above an exported definition is its help text. A library is
// compiled on first use and once a process; its variables belong to one
// interpreter.
package stdlib

import "embed"

// Files holds the source of the libraries, for lisp.Definitions.
//
//go:embed *.scm
var Files embed.FS
