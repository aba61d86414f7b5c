package csv

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
)

const headBytes = 64 << 10

// separatorLine is the first line with which Excel is told the separator.
var separatorLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^"?(?i:sep)=([\t -!#-~])"?[\t,;| ]*(?:\r\n|\r|\n)`)
})

// open finds the separator and the header, and skips all before the first row.
func open(s *exchange.Stream, r *exchange.Request) (exchange.Opening, error) {
	separator, err := skipPreamble(s, r)
	if err != nil {
		return exchange.Opening{}, err
	}
	titles := r.Skip == nil && !r.NoHeader
	sm, head, err := sampleStream(s, separator, !r.RawFormulas, titles)
	if err != nil || len(sm.records) == 0 {
		return exchange.Opening{}, err
	}
	h := sm.header(titles)
	header := sm.records[h]
	if err := checkText(head[:header.end]); err != nil {
		return exchange.Opening{}, err
	}
	if len(header.cells) > maxColumns {
		return exchange.Opening{}, exchange.ErrorAt(header.line, "there are more than %d columns", maxColumns)
	}
	sm.noticeDoubts(s, r, h)
	l := &layout{separator: sm.separator, keepBlank: r.KeepBlankRows, formulas: !r.RawFormulas, widthFrom: "the header"}
	cells := header.cells
	if r.NoHeader {
		cells, l.widthFrom = make([]string, len(cells)), "the first"
	} else {
		if len(cells) > 1 && sm.fits(header) {
			cells = slices.Concat(header.cells, []string{""})[:sm.width]
		}
		s.Skip(header.end)
	}
	l.names, l.named = nameColumns(s, r, cells), len(cells)
	for !r.NoHeader && l.named > 1 && cells[l.named-1] == "" {
		l.named--
	}
	return exchange.Opening{Layout: l, Names: l.names[:l.named], Semicolons: l.separator == ';'}, nil
}

// skipPreamble skips the lines that the user asks for and Excel's sep= line. It
// returns the separator, or 0 if neither has named one.
func skipPreamble(s *exchange.Stream, r *exchange.Request) (byte, error) {
	for r.Skip != nil && s.Line() < *r.Skip {
		head, all, err := s.Peek(headBytes)
		end := bytes.IndexAny(head, "\r\n")
		switch {
		case err != nil:
			return 0, err
		case end < 0 && all:
			return 0, fmt.Errorf("'skip is %d, but the file ends before that line does", *r.Skip)
		case end < 0:
			s.Skip(len(head))
		case bytes.HasPrefix(head[end:], []byte("\r\n")):
			s.Skip(end + 2)
		case end > 0:
			s.Skip(end)
		default:
			s.Skip(1)
		}
	}
	head, _, err := s.Peek(headBytes)
	separator := r.Separator
	if match := separatorLine().FindSubmatch(head); match != nil {
		if separator == 0 {
			separator = match[1][0]
		}
		s.Skip(len(match[0]))
	}
	return separator, err
}

// sampleStream looks further ahead for as long as long rows keep the sample small.
func sampleStream(s *exchange.Stream, separator byte, formulas, titles bool) (sm sample, head []byte, err error) {
	const enough, far = 20, 1 << 20
	for size := headBytes; ; size *= 4 {
		var all bool
		if head, all, err = s.Peek(size); err != nil {
			return sm, nil, err
		}
		if separator == 0 {
			sm = bestSample(head, all, formulas, titles)
		} else {
			sm = takeSample(head, all, separator, formulas)
		}
		switch n := len(sm.records); {
		case n == 0 && sm.err != nil:
			return sm, nil, sm.err
		case all || sm.err != nil || n >= enough || n > 0 && size >= far:
			return sm, head, nil
		case size >= exchange.MaxRowBytes:
			return sm, nil, overlong(head, sm.separator)
		}
	}
}

// checkText refuses a header that is not text.
func checkText(head []byte) error {
	for _, other := range [...]struct{ magic, what string }{
		{"PK\x03\x04", "a zip archive or an Excel workbook; save it as CSV"},
		{"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
		{"\x1f\x8b", "compressed with gzip; its name must end in .gz"},
		{"\x28\xb5\x2f\xfd", "compressed with zstd; its name must end in .zst"},
		{"PAR1\x15", "Parquet; use read-parquet"},
	} {
		if bytes.HasPrefix(head, []byte(other.magic)) {
			return errors.New("the file is not text: it is " + other.what)
		}
	}
	if before, _, found := bytes.Cut(head, []byte{0}); found {
		return exchange.ErrorAt(exchange.CountLines(before)+1, `the header has NUL bytes; if the file is UTF-16, say 'encoding "utf-16le"`)
	}
	return exchange.CheckUTF8(head)
}

// noticeDoubts tells the user what was assumed in taking record h as the header.
func (sm *sample) noticeDoubts(s *exchange.Stream, r *exchange.Request, h int) {
	header, line := sm.records[h], s.Line()+sm.records[h].line
	if h > 0 {
		r.Notice("%s: skipped %s above the header on line %d, starting with %s; 'skip overrides that",
			s.Name, count(header.line-1, "line"), line, infer.Quote(sm.records[0].cells[0]))
	}
	values := 0
	for _, cell := range header.cells {
		if infer.Classify(cell) == infer.Value {
			values++
		}
	}
	switch below := sm.records[h+1:]; {
	case len(header.cells) == 1 && sm.rival != 0 && sm.rival != sm.separator:
		r.Notice("%s is read as one column, though most lines have %q; if that separates cells, give 'separator and 'skip", s.Name, sm.rival)
	case sm.quotedWhole():
		r.Notice("%s is read as one column, because each line is one quoted cell; if it is a table, save it again without those quotes", s.Name)
	case r.NoHeader || r.Skip != nil:
	case header.isComment() && len(below) > 0 && below[0].isHeader() && !sm.namesValues(h, sampleRows):
		r.Notice("%s: line %d is taken as the header; if it is a comment, say 'skip %[2]d", s.Name, line)
	case values > 0 && 3*values >= header.filled && !header.isHeader():
		r.Notice("%s: line %d is taken as the header, but it looks like a row; if it is one, say 'header #f", s.Name, line)
	case len(below) > 0 && slices.Contains(header.cells[1:], "") && below[0].filled > header.filled && below[0].isHeader():
		r.Notice("%s: the header on line %d lacks some names; if the next line has them, say 'skip %[2]d", s.Name, line)
	}
}

// quotedWhole reports a single column whose name and cells would all split alike,
// as when a spreadsheet has opened a file at the wrong separator and saved it again.
func (sm *sample) quotedWhole() bool {
	marks := func(r record) int { return strings.Count(r.cells[0], string(sm.separator)) }
	want := marks(sm.records[0])
	return want > 0 && len(sm.records) > 1 && !slices.ContainsFunc(sm.records, func(r record) bool { return len(r.cells) > 1 || marks(r) != want })
}

// nameColumns names the cells of a header that are empty or repeated.
func nameColumns(s *exchange.Stream, r *exchange.Request, cells []string) []string {
	names := slices.Clone(cells)
	first := map[string]int{}
	for i, name := range slices.Backward(cells) {
		first[name] = i
	}
	suffixes := map[string]int{}
	for i, name := range cells {
		if name != "" && first[name] == i {
			continue
		}
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		names[i] = name
		for _, taken := first[name]; taken; _, taken = first[names[i]] {
			suffixes[name]++
			names[i] = name + "_" + strconv.Itoa(suffixes[name]+1)
		}
		if first[names[i]] = i; cells[i] != "" {
			r.Notice("%s: the header repeats %s; column %d is named %s", s.Name, infer.Quote(name), i+1, infer.Quote(names[i]))
		}
	}
	return names
}
