package exchange

import (
	"errors"
	"fmt"
)

// A LineError is a fault at one line of a text file.
type LineError struct {
	// File is empty, and Line counts from the start of a block, until the
	// block's place is known.
	File  string
	Line  int
	Cause string
}

func (e *LineError) Error() string { return fmt.Sprintf("%s, line %d: %s", e.File, e.Line, e.Cause) }

// ErrorAt returns an error at a line of the current block, counted from 1.
func ErrorAt(line int, format string, args ...any) error {
	return &LineError{Line: line, Cause: fmt.Sprintf(format, args...)}
}

// place completes an error about text that starts just after a line of file.
func place(err error, file string, line int) error {
	if e, ok := errors.AsType[*LineError](err); ok {
		return &LineError{file, line + e.Line, e.Cause}
	}
	return fmt.Errorf("%s: %w", file, err)
}
