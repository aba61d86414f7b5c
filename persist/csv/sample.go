package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/memlisp/memlisp/persist/infer"
)

const (
	// sampleRows is how many rows decide the separator and the header's place.
	// They decide nothing about types.
	sampleRows = 200
	// separators are in order of preference: a file that splits as well at
	// semicolons as at commas has its commas in names and numbers.
	separators = "\t;|,"
)

// A record is a row of the sample that is not blank.
type record struct {
	cells      []string
	start, end int
	line       int
	afterBlank bool
	filled     int // cells that are not empty
}

// A sample is the first rows of a file, split at one separator.
type sample struct {
	separator byte
	records   []record
	err       error // why the records end early
	// width is the commonest number of cells, and agree the rows that have it.
	width, agree int
	// bareQuotes counts the cells with a quote inside that did not open them.
	bareQuotes int
	// rival is another separator that most rows have, though the header does not.
	rival byte
}

func takeSample(head []byte, all bool, separator byte, formulas bool) sample {
	if !all {
		head = head[:cut(head, separator)]
	}
	s := newSplitter(bytes.Clone(head), separator, formulas)
	sm := sample{separator: separator}
	var spans []infer.Span
	for afterBlank := false; s.more() && len(sm.records) < sampleRows; {
		r := record{start: s.at, line: s.line + 1, afterBlank: afterBlank}
		if spans, sm.err = s.row(spans[:0]); sm.err != nil {
			break
		}
		if afterBlank = isBlank(spans); afterBlank {
			continue
		}
		r.end = min(s.at, len(head))
		for _, span := range spans[:min(len(spans), maxColumns+1)] {
			r.cells = append(r.cells, string(s.text[span.Start:span.End]))
			if !span.Quoted && bytes.IndexByte(s.text[span.Start:span.End], '"') >= 0 {
				sm.bareQuotes++
			}
			r.filled += min(int(span.End-span.Start), 1)
		}
		sm.records = append(sm.records, r)
	}
	sm.findWidth()
	return sm
}

// findWidth looks at the later half of the records, below any titles.
func (sm *sample) findWidth() {
	counts := map[int]int{}
	for i, r := range slices.Backward(sm.records) {
		width := len(r.cells)
		counts[width]++
		if width > 1 && (sm.width == 0 || 2*i+1 >= len(sm.records) && counts[width] > counts[sm.width]) {
			sm.width = width
		}
	}
	sm.agree = counts[sm.width]
}

// bestSample finds the separator that splits the most rows alike.
func bestSample(head []byte, all, formulas, titles bool) sample {
	var best sample
	var rival byte
	for _, separator := range []byte(separators) {
		sm := takeSample(head, all, separator, formulas)
		// A separator that the header lacks is only text in the rows below it.
		if h := sm.header(titles); len(sm.records) == 0 || len(sm.records[h].cells) == 1 {
			if sm.agree > 1 && 2*sm.agree > len(sm.records) {
				rival = separator
			}
			sm.agree = 0
		}
		if sm.beats(&best) {
			best = sm
		}
	}
	best.rival = rival
	return best
}

// beats compares a sample with one whose separator is preferred.
func (sm *sample) beats(other *sample) bool {
	switch {
	case sm.agree != other.agree:
		return sm.agree > other.agree
	case sm.agree == 0:
		return true // a single column falls to the last separator, the comma
	case sm.bareQuotes != other.bareQuotes:
		return sm.bareQuotes < other.bareQuotes
	}
	return sm.agree == 1 && sm.width > other.width
}

// header returns the record that names the columns. It is the first, unless
// that is clearly a title or a line of export details above a later one.
func (sm *sample) header(titles bool) int {
	const mostTitles = 50
	if !titles || len(sm.records) == 0 {
		return 0
	}
	fullest := 0 // of the records above that have the table's width
	for i, r := range sm.records[:min(len(sm.records), mostTitles)] {
		if !sm.fits(r) {
			continue
		}
		if i > 0 && r.isHeader() && (r.filled > fullest && sm.standsOut(i) || sm.followsDetails(i)) {
			return i
		}
		fullest = max(fullest, r.filled)
	}
	return 0
}

// followsDetails reports whether record i is a header though lines above it are
// as full. That takes a name with only values below it, and a sign that those
// lines are not the table's own header, above a row of units.
func (sm *sample) followsDetails(i int) bool {
	header, first := sm.records[i], sm.records[0]
	if header.filled < sm.width || !sm.namesValues(i, 0) || slices.ContainsFunc(header.cells, isValue) {
		return false
	}
	setApart := header.afterBlank && !sm.records[i+1].afterBlank
	return setApart && (i == 1 || !first.isHeader()) ||
		!slices.ContainsFunc(sm.records[:i], func(r record) bool { return !r.isComment() && !r.isDetail() })
}

// isComment reports whether r starts like a remark, and not like a column named "#".
func (r record) isComment() bool { return strings.HasPrefix(r.cells[0], "# ") }

// isDetail reports whether r is a label and its value, as in Account,12345.
func (r record) isDetail() bool {
	return len(r.cells) > 1 && !r.isHeader() && infer.Classify(r.cells[0]) == infer.Word && isValue(r.cells[1])
}

// fits reports whether r has the width of the table, but for a separator at
// the end of either the header or the rows.
func (sm *sample) fits(r record) bool {
	switch len(r.cells) - sm.width {
	case 0:
		return true
	case 1:
		return r.cells[sm.width] == ""
	case -1:
		return sm.agree > 1 && !slices.ContainsFunc(sm.records, func(r record) bool {
			return len(r.cells) == sm.width && r.cells[sm.width-1] != ""
		})
	}
	return false
}

func isValue(cell string) bool { return infer.Classify(cell) == infer.Value }

func isYear(cell string) bool {
	year, _ := strconv.Atoi(cell)
	return year >= 1900 && year <= 2100
}

// isHeader reports whether the cells are names. After a name, years are too.
func (r record) isHeader() bool {
	names := 0
	for _, cell := range r.cells {
		switch class := infer.Classify(cell); {
		case class == infer.Word:
			names++
		case class == infer.Value && (names == 0 || !isYear(cell)):
			return false
		}
	}
	return names > 0 && 2*r.filled > len(r.cells)
}

// standsOut reports whether record i is set apart as a header: by values below
// its names, or by a blank line or lone titles above it.
func (sm *sample) standsOut(i int) bool {
	header, above, below := sm.records[i], sm.records[:i], sm.records[i+1:]
	if sm.namesValues(i, sampleRows) {
		return true
	}
	// Among rows of text, a line with a separator in it proves little unless
	// all the rows below have one too.
	if len(below) == 0 || slices.ContainsFunc(below, func(r record) bool { return len(r.cells) != sm.width }) {
		return false
	}
	lone := !slices.ContainsFunc(above, func(r record) bool { return r.filled > 1 || r.cells[0] == "" })
	return header.afterBlank && !below[0].afterBlank || lone && (header.filled > 2 || len(above[0].cells) == 1)
}

// namesValues reports whether some word of record i has no values above it, and
// below it mostly values and no more than that many stray words.
func (sm *sample) namesValues(i, strays int) bool {
	for column, name := range sm.records[i].cells {
		valuesAbove, _ := sm.count(sm.records[:i], column)
		values, words := sm.count(sm.records[i+1:], column)
		if valuesAbove == 0 && values > words && words <= strays && infer.Classify(name) == infer.Word {
			return true
		}
	}
	return false
}

// count tells apart the cells of one column, in the records that have the table's width.
func (sm *sample) count(records []record, column int) (values, words int) {
	var counts [infer.Value + 1]int
	for _, r := range records {
		if len(r.cells) == sm.width && column < sm.width {
			counts[infer.Classify(r.cells[column])]++
		}
	}
	return counts[infer.Value], counts[infer.Word]
}
