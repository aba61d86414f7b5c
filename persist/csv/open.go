package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
)

const headBytes = 64 << 10

// separatorLine is the first line with which Excel is told the separator. With
// a letter or a digit, it is rather the name of a column.
var separatorLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^"?(?i:sep)=([^[:alnum:][:cntrl:][:^ascii:]"]|\t)"?[\t,;| ]*(?:\r\n|\r|\n)`)
})

var jsonStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:\[\s*)?\{\s*"[^"]*"\s*:`) })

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
	keepText := sm.noticeDoubts(s, r, h)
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
	return exchange.Opening{Layout: l, Names: l.names[:l.named], Semicolons: l.separator == ';', KeepText: keepText}, nil
}

// skipPreamble skips Excel's sep= line and the lines that the user asks for. It
// returns the separator, or 0 if neither has named one.
func skipPreamble(s *exchange.Stream, r *exchange.Request) (byte, error) {
	head, _, err := s.Peek(headBytes)
	if err != nil {
		return 0, err
	}
	separator := r.Separator
	if separator == 0 && r.Skip == nil && jsonStart().Match(head) {
		return 0, errors.New("the file looks like JSON; use read-jsonl, or give 'separator")
	}
	if match := separatorLine().FindSubmatch(head); match != nil && (r.Skip == nil || *r.Skip > 0) {
		separator = cmp.Or(separator, match[1][0])
		s.Skip(len(match[0]))
	}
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
	return separator, nil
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
