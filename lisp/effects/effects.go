// Package effects works out what calling a procedure can do, without calling it.
//
// Analyze reads the procedure's tree, and those of the procedures that it can
// reach through variables, down to builtins, which declare their effects. It errs
// on one side: a Summary may name an effect that never happens, but misses none.
//
// A Summary is not tied to one closure. It lists the Inputs, the outer variables
// that the code reads, and holds wherever they still have the same shape: the
// same code for procedures, and any value for data. So a lambda that is evaluated
// again and again with new constants is analyzed once.
package effects

import "github.com/memlisp/memlisp/lisp"

// Origins is a set of the places that a value, or something inside it, may come
// from. A value that the procedure allocates from scratch has none.
type Origins uint64

// The origins beside arguments.
const (
	Outside Origins = 1 << (maxArgs + iota) // data that existed before the call

	made     // the result of a builtin, which may be a procedure that we cannot read
	supplied // passed to a callback by a builtin, as a continuation is
	updater  // passed to a callback by a scan, as $update is
)

const (
	maxArgs = 56
	// Args is the origins of all arguments.
	Args Origins = 1<<maxArgs - 1
)

// Arg is the origin of argument i. The last few of very many share one.
func Arg(i int) Origins { return 1 << min(i, maxArgs-1) }

// A Summary describes the calls of a procedure with a given number of arguments.
// It is immutable, and goroutines may share it.
type Summary struct {
	Inputs
	// Effects holds those that concern no argument. Assigning an outer variable,
	// or changing data from Outside, counts as lisp.Shared.
	Effects lisp.Effects
	Mutated Origins // of the data that it may change
	Called  Origins // of the procedures that it may call and that were not analyzed
	Result  Origins
	// Writers names the builtins that gave lisp.WritesTables.
	Writers []string

	causes map[lisp.Effects]string
	// onlyParameters says that lisp.Shared comes from reading parameters and from nothing else.
	onlyParameters bool
}

// InOneRun returns the effects as they bear on calls that are made side by side. Reading a
// parameter is none then, since it has the same value for all of them.
func (s *Summary) InOneRun() lisp.Effects {
	if s.onlyParameters {
		return s.Effects &^ lisp.Shared
	}
	return s.Effects
}

// noteParameter records that a parameter is read, as a cause that any other replaces.
func (s *Summary) noteParameter() {
	if s.Effects&lisp.Shared == 0 {
		s.note(lisp.Shared, "parameter")
		s.onlyParameters = true
	}
}

// Cause names something that has one of the given effects, such as "print".
func (s *Summary) Cause(effects lisp.Effects) string {
	for e := lisp.Shared; e <= lisp.Unknown; e <<= 1 {
		if e&effects&s.InOneRun() != 0 {
			return s.causes[e]
		}
	}
	return s.causes[effects&lisp.Shared]
}

// note records effects and, for those that are new, their cause.
func (s *Summary) note(effects lisp.Effects, cause string) {
	if s.onlyParameters && effects&lisp.Shared != 0 {
		s.Effects, s.onlyParameters = s.Effects&^lisp.Shared, false
	}
	for e := lisp.Shared; e <= lisp.Unknown; e <<= 1 {
		if effects&^s.Effects&e != 0 {
			s.Effects |= e
			s.causes[e] = cause
		}
	}
}

// IsAtom reports whether v has no parts that could change and no identity that
// matters, so that goroutines and rows may share it.
func IsAtom(v lisp.Value) bool {
	switch v.Kind() {
	case lisp.KindNil, lisp.KindBool, lisp.KindInt, lisp.KindBig, lisp.KindFloat, lisp.KindChar,
		lisp.KindString, lisp.KindSymbol, lisp.KindEmpty, lisp.KindDate, lisp.KindTimestamp,
		lisp.KindDuration, lisp.KindEOF, lisp.KindUnspecified:
		return true
	}
	return false
}
