package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
)

// batchCells is how many cells are split before they are parsed, column by
// column, while their text is still in the nearest cache.
const batchCells = 2048

// A layout is what the start of a file says about its rows.
type layout struct {
	separator byte
	names     []string // one for each cell of a row
	// named is how many columns there are if those after it, which have no
	// name, turn out to be empty.
	named     int
	keepBlank bool
	formulas  bool
	// widthFrom says what set the number of cells, for messages.
	widthFrom string
}

func (l *layout) Cut(text []byte) int { return cut(text, l.separator) }

func (l *layout) Split(block *exchange.Block, part *exchange.Part) (int, error) {
	if block.Overlong {
		return 0, overlong(block.Text, l.separator)
	}
	s := newSplitter(block.Text, l.separator, l.formulas)
	cells := &part.Cells
	cells.Text, cells.Width = s.text, len(l.names)
	for s.more() {
		if err := l.splitBatch(&s, part); err != nil {
			return 0, err
		}
		if block.Last && !s.more() {
			noteTotals(part)
		}
		for i, name := range l.names {
			if i >= l.named && isEmptyColumn(cells, i) {
				continue
			}
			if parser := part.Column(name); parser != nil {
				parser.AddCells(cells, i)
			}
		}
		part.Lines = append(part.Lines, cells.Lines...)
	}
	return s.line, nil
}

func (l *layout) splitBatch(s *splitter, part *exchange.Part) (err error) {
	width := len(l.names)
	spans, lines := part.Cells.Spans[:0], part.Cells.Lines[:0]
	for rows := max(batchCells/width, 32); len(lines) < rows && s.more(); {
		before, line := len(spans), s.line+1
		if spans, err = s.row(spans); err != nil {
			return err
		}
		switch row := spans[before:]; {
		case row[0].Start == row[0].End && isBlank(row):
			if spans = spans[:before]; !l.keepBlank {
				l.noteBlank(part, line, len(row), s.more())
				continue
			}
			spans = append(spans, make([]infer.Span, width)...)
		case len(row) != width:
			return l.wrongWidth(s.text, row, line)
		}
		lines = append(lines, int32(line))
	}
	part.Cells.Spans, part.Cells.Lines = spans, lines
	return nil
}

// isBlank reports a row with nothing in it, not even quotes.
func isBlank(row []infer.Span) bool {
	for _, span := range row {
		if span.Start != span.End || span.Quoted {
			return false
		}
	}
	return true
}

func isEmptyColumn(cells *infer.Cells, column int) bool {
	for i := column; i < len(cells.Spans); i += cells.Width {
		if cells.Spans[i].Start != cells.Spans[i].End {
			return false
		}
	}
	return true
}

// noteBlank asks for a notice about a skipped row that could be a row of nils.
func (l *layout) noteBlank(part *exchange.Part, line, cells int, more bool) {
	switch {
	case cells > 1:
		part.Remark("skipped rows of bare separators, first at line %d; 'keep-blank-rows #t keeps them", line)
	case len(l.names) == 1 && more:
		part.Remark("skipped blank lines, first at line %d; 'keep-blank-rows #t keeps them", line)
	}
}

// noteTotals asks for a notice about a last row that starts with "Total". Under
// a column of names, nothing else would give it away.
func noteTotals(part *exchange.Part) {
	cells := &part.Cells
	row := cells.Spans[max(len(cells.Spans)-cells.Width, 0):]
	if i := slices.IndexFunc(row, func(s infer.Span) bool { return s.Start != s.End }); i >= 0 && len(row) > 1 {
		switch strings.ToLower(strings.TrimSuffix(string(cells.Text[row[i].Start:row[i].End]), ":")) {
		case "total", "totals", "grand total", "sum":
			part.Remark("line %d looks like a row of totals; it is read as data", int(cells.Lines[len(cells.Lines)-1]))
		}
	}
}

func (l *layout) wrongWidth(text []byte, row []infer.Span, line int) error {
	cell := func(i int) string { return infer.Quote(string(text[row[i].Start:row[i].End])) }
	width := len(l.names)
	counts := fmt.Sprintf("%s, but %s has %d", grid.Count(len(row), "cell"), l.widthFrom, width)
	if len(row) > width {
		return exchange.ErrorAt(line, "too many cells: the row has %s; %s follows column %s. Quote a cell that holds %q, or give 'separator or 'skip",
			counts, cell(width), infer.Quote(l.names[width-1]), l.separator)
	}
	return exchange.ErrorAt(line, "too few cells: the row has %s; column %s is missing after %s. If the file is whole, 'separator or 'skip may help",
		counts, infer.Quote(l.names[len(row)]), cell(len(row)-1))
}

// overlong explains a row that does not end within the limit.
func overlong(text []byte, separator byte) error {
	const limit = exchange.MaxRowBytes >> 20
	for at := 0; at < len(text); {
		open, closed := nextQuoted(text, at, separator)
		if at = closed; closed == len(text) && open < closed {
			start := text[open+1 : min(open+100, len(text))]
			return exchange.ErrorAt(exchange.CountLines(text[:open])+1,
				"the quote that opens %s is not closed within %d MiB, the limit for a row or cell", infer.Quote(string(start)), limit)
		}
	}
	return exchange.ErrorAt(1, "the row is longer than %d MiB, the limit for a row or cell", limit)
}
