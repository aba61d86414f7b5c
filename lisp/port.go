package lisp

// A Port is a source or sink of characters or bytes.
type Port struct{}
