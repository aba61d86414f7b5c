package dfa

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A position is what a state stands for: the instructions that have just read a
// character, and as much about that character as ^ and \b ask.
type position struct {
	threads  string // a rune for each instruction, ascending
	previous rune
}

type builder struct {
	*Matcher
	program    *syntax.Prog
	assertions syntax.EmptyOp // all that the program makes
	positions  []position     // of the states from start on
	states     map[position]state

	visited []bool
	waiting []*syntax.Inst // for a character
}

const endOfText = -1

func newBuilder(program *syntax.Prog) *builder {
	first := position{previous: endOfText}
	b := &builder{
		Matcher: new(Matcher), program: program, visited: make([]bool, len(program.Inst)),
		positions: []position{first}, states: map[position]state{first: start},
	}
	for _, inst := range program.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			b.assertions |= syntax.EmptyOp(inst.Arg)
		}
	}
	return b
}

func (b *builder) build() *Matcher {
	for outcome := range Unsure + 1 {
		b.atEnd[outcome] = outcome
		b.fill(state(outcome)*row, 0, outcome)
	}
	for i := 0; i < len(b.positions); i++ { //nolint:intrange // the loop adds positions
		p, s := b.positions[i], start+state(i)*row
		if b.fill(s, utf8.RuneSelf, Unsure); b.advance(p, endOfText) {
			b.atEnd[s/row] = Matches
		}
		for c := range rune(utf8.RuneSelf) {
			if b.next[s|state(c)] = b.after(p, c); len(b.positions) > maxStates-int(start/row) {
				return nil
			}
		}
	}
	return b.Matcher
}

// after returns the state that follows p on the character c.
func (b *builder) after(p position, c rune) state {
	if b.advance(p, c) {
		return state(Matches) * row
	}
	var threads []rune
	for _, inst := range b.waiting {
		if inst.MatchRune(c) {
			threads = append(threads, rune(inst.Out))
		}
	}
	if threads == nil && b.program.StartCond()&syntax.EmptyBeginText != 0 {
		return state(Fails) * row
	}
	slices.Sort(threads)
	next := position{string(slices.Compact(threads)), ' '}
	switch {
	case c == '\n' && b.assertions&syntax.EmptyBeginLine != 0:
		next.previous = c
	case syntax.IsWordChar(c) && b.assertions&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0:
		next.previous = 'a'
	}
	s, known := b.states[next]
	if !known {
		s = start + state(len(b.positions))*row
		b.states[next], b.positions = s, append(b.positions, next)
	}
	return s
}

// advance takes p's threads, and a new one, as far as they get before c, and reports whether one matches.
func (b *builder) advance(p position, c rune) bool {
	clear(b.visited)
	b.waiting = b.waiting[:0]
	context := syntax.EmptyOpContext(p.previous, c)
	for _, pc := range p.threads {
		if b.follow(uint32(pc), context) {
			return true
		}
	}
	return b.follow(uint32(b.program.Start), context)
}

func (b *builder) follow(pc uint32, context syntax.EmptyOp) bool {
	if b.visited[pc] {
		return false
	}
	b.visited[pc] = true
	switch inst := &b.program.Inst[pc]; inst.Op {
	case syntax.InstMatch:
		return true
	case syntax.InstAlt, syntax.InstAltMatch:
		return b.follow(inst.Out, context) || b.follow(inst.Arg, context)
	case syntax.InstEmptyWidth:
		return syntax.EmptyOp(inst.Arg)&^context == 0 && b.follow(inst.Out, context)
	case syntax.InstCapture, syntax.InstNop:
		return b.follow(inst.Out, context)
	case syntax.InstFail:
	default:
		b.waiting = append(b.waiting, inst)
	}
	return false
}
