package shard

import (
	"errors"
	"fmt"
)

// The errors that callers may want to tell apart, with errors.Is.
var (
	ErrClosed      = errors.New("the database is closed")
	ErrDamaged     = errors.New("damaged column")
	ErrRepeatedKey = errors.New("repeated key")
	ErrNil         = errors.New("cannot be nil")
	ErrTemporary   = errors.New("a temporary table cannot be changed, and neither can a view")
)

func (t *Table) repeatedKey(key []Cell) error {
	return fmt.Errorf("%w %s in %s", ErrRepeatedKey, t.describeKey(key), t.Name())
}

func (t *Table) nilValue(column int) error {
	c, kind := t.def.columns[column], "not-null"
	if c.Key {
		kind = "key"
	}
	return fmt.Errorf("%s column %q of %s %w", kind, c.Name, t.Name(), ErrNil)
}

// A RowError says which of a statement's rows caused an error.
type RowError struct {
	Row int // from 0
	Err error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row+1, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

func inRow(row int, err error) error { return &RowError{row, err} }
