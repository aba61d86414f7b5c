package csv

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
)

// noticeDoubts tells the user what was assumed in taking record h as the header.
// It reports whether the cells are too doubtful to be read as anything but text.
func (sm *sample) noticeDoubts(s *exchange.Stream, r *exchange.Request, h int) (keepText bool) {
	header, line := sm.records[h], s.Line()+sm.records[h].line
	if h > 0 {
		r.Notice("%s: skipped %s above the header on line %d, starting with %s; 'skip overrides that",
			s.Name, grid.Count(header.line-1, "line"), line, infer.Quote(sm.records[0].cells[0]))
	}
	values := 0
	for _, cell := range header.cells {
		if isValue(cell) {
			values++
		}
	}
	switch below := sm.records[h+1:]; {
	case len(header.cells) == 1 && sm.rival != 0 && sm.rival != sm.separator:
		r.Notice("%s is read as one column, though most lines have %q; if that separates cells, give 'separator and 'skip", s.Name, sm.rival)
	case sm.quotedWhole():
		r.Notice("%s is read as one column, because each line is one quoted cell; if it is a table, save it again without those quotes", s.Name)
	case r.Separator == 0 && sm.splitsAtSpaces():
		r.Notice(`%s is read as one column; if spaces separate its cells, say 'separator " ", and otherwise 'separator ","`, s.Name)
		return true
	case r.NoHeader || r.Skip != nil:
	case len(header.cells) == 1 && s.Line() == 1 && r.Separator == 0 && strings.IndexByte(separators, sm.separator) < 0:
		r.Notice("%s: line 1 is taken to name the separator, %q, which the next line lacks; if it is the header, say 'skip 0", s.Name, sm.separator)
	case header.isComment() && len(below) > 0 && below[0].isHeader() && !sm.namesValues(h, sampleRows):
		r.Notice("%s: line %d is taken as the header; if it is a comment, say 'skip %[2]d", s.Name, line)
	case values > 0 && 3*values >= header.filled && !header.isHeader():
		r.Notice("%s: line %d is taken as the header, but it looks like a row; if it is one, say 'header #f", s.Name, line)
	case len(below) > 0 && slices.Contains(header.cells[1:], "") && below[0].filled > header.filled && below[0].isHeader():
		r.Notice("%s: the header on line %d lacks some names; if the next line has them, say 'skip %[2]d", s.Name, line)
	case len(below) > 1 && below[0].headsWithYears(below[1:]):
		years := s.Line() + below[0].line
		r.Notice("%s: line %d is read as a row, but it looks like a second header, of years; 'skip %d makes it the header", s.Name, years, years-1)
	}
	return false
}

// quotedWhole reports a single column whose name and cells would all split alike,
// as when a spreadsheet has opened a file at the wrong separator and saved it again.
func (sm *sample) quotedWhole() bool {
	marks := func(r record) int { return strings.Count(r.cells[0], string(sm.separator)) }
	want := marks(sm.records[0])
	return want > 0 && len(sm.records) > 1 && !slices.ContainsFunc(sm.records, func(r record) bool { return len(r.cells) > 1 || marks(r) != want })
}

// splitsAtSpaces reports a single column whose lines all have as many words, with
// a value among them. There, 1 200 is as likely two cells as one number.
func (sm *sample) splitsAtSpaces() bool {
	words := func(r record) []string { return strings.Fields(r.cells[0]) }
	want, last := len(words(sm.records[0])), sm.records[len(sm.records)-1]
	if want < 2 || len(sm.records) < 2 || slices.ContainsFunc(sm.records, func(r record) bool { return len(r.cells) > 1 || len(words(r)) != want }) {
		return false
	}
	isDate := isValue(last.cells[0]) && strings.Trim(last.cells[0], "+-0123456789., ") != ""
	return !isDate && slices.ContainsFunc(words(last), isValue)
}

// headsWithYears reports whether all the values of r are years, and some stand
// over values that mostly are not. One beside a word is too likely an amount.
func (r record) headsWithYears(below []record) bool {
	years, standsOut := 0, false
	for column, cell := range r.cells {
		if !isValue(cell) {
			continue
		}
		if !isYear(cell) {
			return false
		}
		years++
		lead := 0 // of other values over years
		for _, row := range below {
			switch {
			case column >= len(row.cells):
			case isYear(row.cells[column]):
				lead--
			case isValue(row.cells[column]):
				lead++
			}
		}
		standsOut = standsOut || lead > 0
	}
	return standsOut && (years > 1 || len(r.cells) > 1 && r.filled == 1 || strings.EqualFold(r.cells[0], "year"))
}
