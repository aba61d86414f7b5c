package infer

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// Padding is how many readable bytes must follow the last cell in Cells.Text,
// so that a short cell can be loaded as whole words.
const Padding = 16

// A Span is the place of one cell in Cells.Text.
type Span struct {
	Start, End int32
	Quoted     bool
}

// Cells are some rows of text, split up.
type Cells struct {
	Text  []byte
	Width int
	Spans []Span  // row after row
	Lines []int32 // the line on which each row starts
}

// A Parser reads one column of one part of the input.
type Parser struct {
	// Evidence is that of this part alone.
	Evidence Evidence
	// Values is complete only if Keeping reports true.
	Values shard.Vector

	rules   *Rules
	reading Reading
	scratch []byte
	texts   strings.Builder
}

// Reset starts a new part. The parser makes values under reading, unless that
// is zero, and spares itself the work that the evidence so far has made idle.
func (p *Parser) Reset(rules *Rules, soFar *Evidence, reading Reading) {
	p.Evidence = Evidence{spec: soFar.spec, possible: soFar.possible, plainlyText: soFar.plainlyText}
	p.rules, p.reading = rules, reading&soFar.possible
	p.Values.Type = reading.Type()
	p.Values.Reset()
}

// Keeping reports whether the parser's reading has held for every cell.
func (p *Parser) Keeping() bool { return p.reading != 0 }

// AddCells parses one column of cells.
func (p *Parser) AddCells(cells *Cells, column int) {
	if p.rules.Nulls != nil {
		p.blankNulls(cells, column)
	}
	for row := 0; row < len(cells.Lines); row++ {
		if row = p.addRun(cells, column, row); row < len(cells.Lines) {
			span := cells.Spans[row*cells.Width+column]
			p.addCell(cells.Text[span.Start:span.End], span.Quoted, int(cells.Lines[row]))
		}
	}
}

func (p *Parser) blankNulls(cells *Cells, column int) {
	for i := column; i < len(cells.Spans); i += cells.Width {
		if span := &cells.Spans[i]; p.isGivenNull(cells.Text[span.Start:span.End]) {
			*span = Span{}
		}
	}
}

func (p *Parser) isGivenNull(text []byte) bool {
	return slices.ContainsFunc(p.rules.Nulls, func(null string) bool { return null == string(text) })
}

func (p *Parser) addCell(text []byte, quoted bool, line int) {
	if len(text) == 0 && !quoted {
		p.AddNil()
		return
	}
	trimmed := bytes.TrimSpace(text)
	isNil := spellsNil(trimmed, p.rules)
	var j judgement
	if !isNil {
		j = judge(trimmed, p.rules, p.Evidence.spec, p.reading)
		p.note(j, text, line)
	}
	switch {
	case p.reading == asText:
		p.addString(text)
	case isNil:
		p.AddNil()
	case p.reading == asAny:
		p.addAnyText(text)
	default:
		p.addValue(j.value)
	}
}

// addAnyText reads JSON as its value, and other text as a string.
func (p *Parser) addAnyText(text []byte) {
	cell, n, err := datum.ParseJSON(p.scratch[:0], text)
	if err != nil || n < len(text) {
		cell = datum.AppendText(p.scratch[:0], datum.String, text)
	}
	p.scratch = cell
	p.Values.Strings = append(p.Values.Strings, tagged.Untag(string(cell)))
}

// note adds a cell that is not nil to the evidence.
func (p *Parser) note(j judgement, text []byte, line int) {
	e := &p.Evidence
	text = text[:min(len(text), witnessLength)]
	if e.possible&^j.allows != 0 {
		e.narrow(j.allows, Witness{Line: line, Text: string(text)})
		p.reading &= e.possible
	}
	if e.counts[j.kind]++; e.first[j.kind].Line == 0 {
		e.first[j.kind] = Witness{Line: line, Text: string(text)}
	}
	if j.kind == kindOther && len(e.words) <= fewWords {
		e.addWord(string(text))
	}
}

// AddNil adds a missing value.
func (p *Parser) AddNil() {
	if p.reading != 0 {
		p.Values.AppendNil()
	}
}

func (p *Parser) addValue(value int64) {
	switch {
	case p.reading == 0:
	case p.reading&floats != 0:
		p.Values.Floats = append(p.Values.Floats, math.Float64frombits(uint64(value)))
	default:
		p.Values.Ints = append(p.Values.Ints, value)
	}
}

// addStrings adds the rest of a column that can only be text.
func (p *Parser) addStrings(r *run) {
	for i := range r.rows {
		if span := r.spans[i*r.stride]; span.Start == span.End && !span.Quoted {
			p.Values.Nils.Set(r.first + i)
			p.Values.Strings = append(p.Values.Strings, "")
		} else {
			p.addString(r.text[span.Start:span.End])
		}
	}
}

// addString adds a copy of text, which shares its allocation with its neighbours.
func (p *Parser) addString(text []byte) {
	const most = 64 << 10
	if size := p.texts.Cap(); size-p.texts.Len() < len(text) {
		p.texts.Reset()
		p.texts.Grow(max(min(2*size, most), len(text)))
	}
	start := p.texts.Len()
	p.texts.Write(text)
	p.Values.Strings = append(p.Values.Strings, p.texts.String()[start:])
}

// PadTo adds nils until there are that many values.
func (p *Parser) PadTo(rows int) {
	for p.reading != 0 && p.Values.Len() < rows {
		p.Values.AppendNil()
	}
}
