package lisp

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"
)

// Errors that end a run. Scripts cannot catch them, nor a cancellation.
var (
	ErrStepLimit   = errors.New("step limit exceeded")
	ErrMemoryLimit = errors.New("memory limit exceeded")
)

// An ExitError is the cause of a run that was ended by (exit).
type ExitError struct {
	Code      int
	Emergency bool // the after thunks of dynamic-wind are not run
}

func (e *ExitError) Error() string { return fmt.Sprintf("exit with status %d", e.Code) }

// An Error is a failure in a script, and the error object that guard catches.
//
// Inside the evaluator and builtins it travels as a Go panic, which keeps the
// paths without errors short. Thread.Try and the methods of Interp turn it
// into a result, and fill in Pos, Proc and Stack where they are empty.
type Error struct {
	Pos       Pos
	Proc      string  // the procedure or syntax that failed
	Message   string  // what error-object-message gives
	Irritants []Value // the offending values, written after the message
	Stack     []Frame // the calls in progress, innermost first
	Cause     error   // the Go error behind this one, if any
	Class     ErrorClass

	escape      *continuation // if this is no failure, but a jump with Irritants[0]
	located     bool          // Pos, Proc and Stack have been filled in
	forked      bool          // Stack ends where a fork began
	anonymous   bool          // the running builtin is not to blame
	aboutSyntax bool          // Pos is that of a form that a macro was given
	scripted    bool          // the program chose Message, and its handlers may compare it
	context     string        // what is printed before a scripted Message
}

// An ErrorClass tells apart the errors that R7RS has predicates for.
type ErrorClass uint8

// The classes of error.
const (
	PlainError ErrorClass = iota
	ReadError             // read-error?
	FileError             // file-error?
	Raised                // not an error object: Irritants[0] was given to raise
)

// A Frame is a procedure in progress and the place that it has reached.
type Frame struct {
	Proc string
	Pos  Pos
	// Skipped counts the frames left out after this one, in a very deep stack.
	Skipped int
}

// Errorf returns an error for use as panic(lisp.Errorf(…)). It formats as
// fmt.Errorf does, %w included; %v writes a Value, shortened if it is large.
func Errorf(format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	e := &Error{Message: err.Error()}
	if strings.Contains(format, "%w") {
		e.Cause = err
	}
	return e
}

// Fail raises Errorf(format, args...). It does not return.
func Fail(format string, args ...any) { panic(Errorf(format, args...)) }

// Check raises err unless it is nil. An *Error is raised as it is.
func Check(err error) {
	if err != nil {
		panic(asError(err))
	}
}

func asError(err error) *Error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // A wrapped Error keeps its wrapper's text.
		return e
	}
	return &Error{Message: err.Error(), Cause: err}
}

// Error returns one line: position, procedure, message and offending values.
func (e *Error) Error() string {
	var b strings.Builder
	if e.Pos.IsValid() {
		b.WriteString(e.Pos.String() + ": ")
	}
	if e.Proc != "" {
		b.WriteString(e.Proc + ": ")
	}
	return b.String() + e.text()
}

func (e *Error) text() string {
	var b strings.Builder
	b.WriteString(e.context + e.Message)
	for _, v := range e.Irritants {
		b.WriteString(" " + v.String())
	}
	return b.String()
}

// AddContext puts a description of the work that failed before the message.
// A message that the program gave to error stays as it is for error-object-message.
func (e *Error) AddContext(where string) {
	if e.scripted {
		e.context = where + ": " + e.context
	} else {
		e.Message = where + ": " + e.Message
	}
}

// Backtrace returns the line of Error, then a line for each frame of the stack.
func (e *Error) Backtrace() string {
	var b strings.Builder
	b.WriteString(e.Error())
	for _, f := range e.Stack {
		b.WriteString("\n  in " + f.Proc)
		if f.Pos.IsValid() {
			b.WriteString(" at " + f.Pos.String())
		}
		if f.Skipped > 0 {
			fmt.Fprintf(&b, "\n  … %d more calls", f.Skipped)
		}
	}
	return b.String()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// TypeName implements Object.
func (*Error) TypeName() string { return "error" }

// Holds implements Holder.
func (e *Error) Holds(visit func(Value)) int64 {
	for _, v := range e.Irritants {
		visit(v)
	}
	return int64(e.size())
}

func (e *Error) size() int {
	return int(unsafe.Sizeof(*e)) + len(e.context) + len(e.Message) + len(e.Irritants)*ValueSize + len(e.Stack)*int(unsafe.Sizeof(Frame{}))
}
