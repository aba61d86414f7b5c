package csv

import (
	stdcsv "encoding/csv"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
	"github.com/memlisp/memlisp/persist/infer"
)

// splitAll returns the rows of text that are not empty lines, and where each row ends.
func splitAll(text string) (rows [][]string, ends []int, lines int, err error) {
	s := newSplitter([]byte(text), ',', false)
	for s.more() {
		start := s.at
		var spans []infer.Span
		if spans, err = s.row(nil); err != nil {
			break
		}
		var row []string
		for _, span := range spans {
			row = append(row, string(s.text[span.Start:span.End]))
		}
		if ends = append(ends, s.at); !isLineEnd(text[start]) {
			rows = append(rows, row)
		}
	}
	return rows, ends, s.line, err
}

func checkSplit(t *testing.T, text string) {
	t.Helper()
	rows, ends, lines, err := splitAll(text)
	if err == nil {
		if want := exchange.CountLines([]byte(text)); lines != want && (lines != want+1 || isLineEnd(text[len(text)-1])) {
			t.Fatalf("%q: counted %d lines of %d", text, lines, want)
		}
		// Wherever a block ends, it is cut at the last row that is known to be whole.
		for n := range min(len(text), 300) {
			whole := slices.DeleteFunc(slices.Clone(ends), func(end int) bool { return end > n || end == n && text[n-1] == '\r' })
			if got, want := cut([]byte(text[:n]), ','), slices.Max(append(whole, 0)); got != want {
				t.Fatalf("%q: cut at %d, want %d", text[:n], got, want)
			}
		}
	}
	// encoding/csv keeps padding, and has its own ideas about CR.
	for _, differs := range []string{"\r", "\t", " ,", ", ", " \n", "\n "} {
		if strings.Contains("\n"+strings.ReplaceAll(text, "\r\n", "\n")+"\n", differs) {
			return
		}
	}
	oracle := stdcsv.NewReader(strings.NewReader(text))
	oracle.FieldsPerRecord = -1
	want, oracleErr := oracle.ReadAll()
	for _, row := range rows {
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "\r\n", "\n")
		}
	}
	switch {
	case errors.Is(oracleErr, stdcsv.ErrBareQuote): // we take it as text
	case (err != nil) != (oracleErr != nil) || err == nil && !reflect.DeepEqual(rows, want):
		t.Fatalf("%q: got %q, %v; encoding/csv gives %q, %v", text, rows, err, want, oracleErr)
	}
}

func TestSplitAgreesWithEncodingCSV(t *testing.T) {
	pieces := []string{"a", "long enough for a word", "é", ",", ",", ",", `"`, `""`, `,"`, `",`, "\n", "\n", "\r\n", "\r", " ", "\t", "'", "\x00", "-"}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		var text strings.Builder
		for range rng.IntN(12) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		checkSplit(t, text.String())
	}
}

var seeds = []string{
	"a,b\n1,2\n", "a,\"b\"\"c\"\r\n\"x\ny\",5\" pipe\r", "Title\n\nsep=;\n1,5;31.01.2024 9:30 PM;\n", "\ufeffa|b\n'=1|1 000\n,,\n",
}

func FuzzSplit(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(checkSplit)
}

// FuzzRead checks that whatever can be read can be written and read again.
func FuzzRead(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first := exchangetest.Read(t, Format(), request{}, text)
		if first.Err != nil {
			return
		}
		written := exchangetest.Write(t, Format(), request{}, first.Table)
		again := exchangetest.Read(t, Format(), request{Types: exchange.FieldsOf(first.Table), KeepBlankRows: true}, written)
		if again.Err != nil || exchangetest.Dump(t, again.Table) != exchangetest.Dump(t, first.Table) {
			t.Fatalf("%q was written as %q, which reads differently: %v", text, written, again.Err)
		}
	})
}
