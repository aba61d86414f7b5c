package library

import (
	"errors"
	"iter"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

// A regex is a compiled regular expression whose searches can be cancelled.
// It is immutable.
type regex struct {
	plain *regexp.Regexp
	// resumed is plain after any one character, which lets a search that starts
	// inside the text see what ^ and \b need. It is nil if the pattern has neither.
	resumed *regexp.Regexp
	states  int
}

const (
	maxRegexpLength = 64 << 10
	maxRegexpStates = 100_000
	bytesPerState   = 100
	// A search takes at most states × bytes of work, and this much takes about a millisecond.
	unwatchedWork = 1 << 17
)

var regexes textCache[*regex]

func (*regex) TypeName() string               { return "regexp" }
func (r *regex) String() string               { return "#<regexp " + strconv.Quote(r.plain.String()) + ">" }
func (r *regex) Holds(func(lisp.Value)) int64 { return int64(r.states * bytesPerState) }

// Pattern returns the source, for the kernel that searches a batch of strings.
func (r *regex) Pattern() string { return r.plain.String() }

// asRegex returns v, a regular expression or the text of one.
func asRegex(t *lisp.Thread, v lisp.Value) *regex {
	if !v.IsString() {
		return lisp.AsObject[*regex](v, "a regular expression or a string")
	}
	return regexes.get(v.Str(), func(pattern string) (*regex, int) {
		r := compileRegex(t, pattern)
		return r, r.states * bytesPerState
	})
}

func compileRegex(t *lisp.Thread, pattern string) *regex {
	if len(pattern) > maxRegexpLength {
		lisp.Fail("the regular expression is longer than %d bytes", maxRegexpLength)
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		lisp.Fail("%s in the regular expression: %v", wrong.Code, lisp.String(wrong.Expr))
	}
	const overhead = 10
	states, looksBack := survey(tree)
	r := &regex{states: overhead + states}
	if r.states > maxRegexpStates {
		lisp.Fail("the regular expression needs more than %d states", maxRegexpStates)
	}
	t.Alloc(r.states * bytesPerState)
	t.Step(r.states)
	r.plain, err = regexp.Compile(pattern)
	if err == nil && looksBack {
		r.resumed, err = regexp.Compile("(?s:.)(" + tree.String() + ")")
	}
	lisp.Check(err)
	return r
}

// survey estimates the size of a compiled pattern, and finds whether it looks at
// the character before a position. The parser has bounded the tree's depth.
func survey(tree *syntax.Regexp) (states int, looksBack bool) {
	states = 1 + len(tree.Rune)
	switch tree.Op {
	case syntax.OpCharClass:
		states = 1 + len(tree.Rune)*utf8.UTFMax/bytesPerState
	case syntax.OpBeginLine, syntax.OpBeginText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		looksBack = true
	default:
	}
	for _, sub := range tree.Sub {
		n, back := survey(sub)
		states, looksBack = states+n, looksBack || back
	}
	if tree.Op == syntax.OpRepeat {
		states *= max(tree.Min, tree.Max, 1)
	}
	return states, looksBack
}

// watchedText counts steps as a search reads it.
type watchedText struct {
	*strings.Reader
	t    *lisp.Thread
	cost int
}

func (w watchedText) ReadRune() (rune, int, error) {
	w.t.Step(w.cost)
	return w.Reader.ReadRune()
}

func (r *regex) watch(t *lisp.Thread, s string) watchedText {
	return watchedText{strings.NewReader(s), t, 1 + r.states/bytesPerStep}
}

// isQuick reports whether a search of s may go unwatched, and counts it if so.
func (r *regex) isQuick(t *lisp.Thread, s string) bool {
	work := len(s) * r.states
	if work <= unwatchedWork {
		t.Step(1 + work/(4*bytesPerStep))
	}
	return work <= unwatchedWork
}

func (r *regex) occursIn(t *lisp.Thread, s string) bool {
	if r.isQuick(t, s) {
		return r.plain.MatchString(s)
	}
	return r.find(t, s, 0) != nil
}

// find returns the bounds of the first match at or after from, and of its groups.
func (r *regex) find(t *lisp.Thread, s string, from int) (bounds []int) {
	re := r.plain
	if prefix, _ := re.LiteralPrefix(); prefix != "" && r.resumed == nil {
		skip := strings.Index(s[from:], prefix)
		if skip < 0 {
			t.Step(len(s[from:]) / bytesPerStep)
			return nil
		}
		t.Step(skip / bytesPerStep)
		from += skip
	}
	if from > 0 && r.resumed != nil {
		_, size := utf8.DecodeLastRuneInString(s[:from])
		re, from = r.resumed, from-size
	}
	if r.isQuick(t, s[from:]) {
		bounds = re.FindStringSubmatchIndex(s[from:])
	} else {
		bounds = re.FindReaderSubmatchIndex(r.watch(t, s[from:]))
	}
	if bounds != nil && re == r.resumed {
		bounds = bounds[2:]
	}
	for i, at := range bounds {
		if at >= 0 {
			bounds[i] += from
		}
	}
	return bounds
}

// all yields the bounds of the matches that do not overlap, as package regexp defines them.
func (r *regex) all(t *lisp.Thread, s string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for from, lastEnd := 0, -1; from <= len(s); {
			bounds := r.find(t, s, from)
			if bounds == nil || bounds[1] > lastEnd && !yield(bounds) {
				return
			}
			from, lastEnd = bounds[1], bounds[1]
			if bounds[0] == bounds[1] {
				_, size := utf8.DecodeRuneInString(s[from:])
				from += max(size, 1)
			}
		}
	}
}
