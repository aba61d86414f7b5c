// Package dfa tells which of many ASCII strings a regular expression matches, with one
// look-up in a table for each byte.
package dfa

import (
	"regexp/syntax"
)

// An Outcome is what a Matcher finds out about a string.
type Outcome uint8

// The outcomes. The string of an Unsure one is not ASCII, and needs another engine.
const (
	Fails Outcome = iota
	Matches
	Unsure
)

// A state is the place of its row in the table. The first rows are those of the
// outcomes, which are never left.
type state uint16

const (
	row       = 256
	maxStates = 256
	start     = state(Unsure+1) * row
)

// A Matcher is an automaton that searches for a pattern. Goroutines may share it.
type Matcher struct {
	next  [maxStates * row]state
	atEnd [maxStates]Outcome
}

// Compile returns the matcher of a pattern in the syntax of package regexp, or nil if the
// pattern is wrong or needs too many states.
func Compile(pattern string) *Matcher {
	const maxPattern, maxInstructions = 256, 300 // which keep building within milliseconds
	if len(pattern) > maxPattern {
		return nil
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return nil
	}
	return newBuilder(program).build()
}

// Search sets out[i] to the outcome for texts[i].
func (m *Matcher) Search(texts []string, out []Outcome) {
	i := 0
	for ; i+4 <= len(texts); i += 4 {
		m.searchFour((*[4]string)(texts[i:]), out[i:])
	}
	for ; i < len(texts); i++ {
		out[i] = m.finish(start, texts[i])
	}
}

// searchFour walks four strings in step, since each look-up has to wait for the one before.
func (m *Matcher) searchFour(texts *[4]string, out []Outcome) {
	const stride = 16 // bytes between looks at whether all four are settled
	n := min(len(texts[0]), len(texts[1]), len(texts[2]), len(texts[3]))
	w, x, y, z := texts[0][:n], texts[1][:n], texts[2][:n], texts[3][:n]
	a, b, c, d, i := start, start, start, start, 0
	for i < n && max(a, b, c, d) >= start {
		for end := min(i+stride, n); i < end; i++ {
			a, b, c, d = m.next[a|state(w[i])], m.next[b|state(x[i])], m.next[c|state(y[i])], m.next[d|state(z[i])]
		}
	}
	for j, s := range [...]state{a, b, c, d} {
		out[j] = m.finish(s, texts[j][i:])
	}
}

func (m *Matcher) finish(s state, text string) Outcome {
	for i := 0; i < len(text) && s >= start; i++ {
		s = m.next[s|state(text[i])]
	}
	return m.atEnd[s/row]
}

func (m *Matcher) fill(s state, from int, to Outcome) {
	for c := from; c < row; c++ {
		m.next[s|state(c)] = state(to) * row
	}
}
