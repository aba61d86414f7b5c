package infer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/memlisp/memlisp/shard"
)

// A Witness is a cell that a message can point to.
type Witness struct {
	File string
	Line int // from 1; 0 if there is no such cell
	Text string
}

// Quote returns the start of a cell in quotes, safe to print on a terminal.
func Quote(text string) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "…"
	}
	return strconv.Quote(text)
}

// witnessLength is enough of a cell for Quote.
const witnessLength = 64

// Evidence is what the cells seen so far say about a column.
type Evidence struct {
	spec     Spec
	possible Reading
	// lost holds, in order, each cell that ruled out a reading.
	lost []loss

	// The rest explains a column of text. It is kept up until the column is
	// plainly text, with too many words in it to be a spoilt column of values.
	plainlyText bool
	counts      [kinds]int
	first       [kinds]Witness
	words       []string // the first distinct cells of kindOther
}

type loss struct {
	Witness
	left Reading
}

// fewWords is how many distinct words may stand for "no value" in one column.
const fewWords = 3

// NewEvidence returns the evidence of no cells.
func NewEvidence(spec Spec) Evidence {
	e := Evidence{spec: spec, possible: typed | asText | asAny | facts}
	if spec.Type != 0 {
		e.possible, e.plainlyText = readingsOf[spec.Type]|facts, true
	}
	if spec.Type == shard.Int {
		e.possible |= floats // to notice that 1.234 need not mean 1234
	}
	return e
}

// Merge adds the evidence of the next part of the input, whose lines are
// counted from just after the given line of file.
func (e *Evidence) Merge(next *Evidence, file string, line int) {
	place := func(w Witness) Witness { return Witness{file, line + w.Line, w.Text} }
	for _, l := range next.lost {
		e.narrow(l.left, place(l.Witness))
	}
	if e.plainlyText {
		return
	}
	for k, count := range next.counts {
		if e.counts[k] += count; e.first[k].Line == 0 && next.first[k].Line != 0 {
			e.first[k] = place(next.first[k])
		}
	}
	for _, word := range next.words {
		e.addWord(word)
	}
	const few, many = 64, 4096
	_, values, strays := e.tally()
	varied := len(e.words) > fewWords && strays > few && strays > values/20
	e.plainlyText = e.possible&typed == 0 && (varied || strays+e.counts[kindCode] > values+many)
}

// KeepText rules out every reading but text, unless the type is given.
func (e *Evidence) KeepText() {
	if e.spec.Type == 0 {
		e.possible, e.plainlyText = e.possible&^typed, true
	}
}

func (e *Evidence) narrow(allows Reading, w Witness) {
	if e.possible&^allows != 0 {
		e.possible &= allows
		e.lost = append(e.lost, loss{w, e.possible})
	}
}

func (e *Evidence) addWord(word string) {
	if len(e.words) <= fewWords && !slices.Contains(e.words, word) {
		e.words = append(e.words, word)
	}
}

// tally returns the commonest kind of value, how many cells are of it, and how
// many are not. Codes count as strays only where they are rare.
func (e *Evidence) tally() (common kind, values, strays int) {
	common = kindNumber
	for k := kindNumber; k < kinds; k++ {
		if strays += e.counts[k]; e.counts[k] > e.counts[common] {
			common = k
		}
	}
	values = e.counts[common]
	if e.counts[kindCode] <= values/20 {
		strays += e.counts[kindCode]
	}
	return common, values, strays - values + e.counts[kindOther]
}

// ruledOut returns the cell after which none of the readings was left.
func (e *Evidence) ruledOut(readings Reading) Witness {
	for _, l := range e.lost {
		if l.left&readings == 0 {
			return l.Witness
		}
	}
	return Witness{}
}

// Allows reports whether no cell has ruled out the reading.
func (e *Evidence) Allows(r Reading) bool { return e.possible&r != 0 }
