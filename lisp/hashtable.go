package lisp

// A HashTable maps keys to values.
type HashTable struct{}
