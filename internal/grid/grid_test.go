package grid

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func cells(texts ...string) []Cell {
	out := make([]Cell, len(texts))
	for i, text := range texts {
		out[i].Text = text
	}
	return out
}

func TestTable(t *testing.T) {
	columns := []Column{
		{Name: "city", Type: "string", Prose: true, Cells: cells("東京", "Llanfairpwllgwyngyll", "a\x1b[2Jb\n")},
		{Name: "people", Type: "int", AlignRight: true, Cells: cells("14000000", "3107", "0")},
		{Name: "founded", Type: "date", Cells: cells("1457-01-01", "nil", "nil")},
	}
	for width, want := range map[int]string{
		0: `
city                    people  founded
string                     int  date
────────────────────  ────────  ──────────
東京                  14000000  1457-01-01
Llanfairpwllgwyngyll      3107  nil
a\x1b[2Jb\n                  0  nil
first 3 of 1,234 rows
`,
		24: `
city              people
string               int
──────────────  ────────
東京            14000000
Llanfairpwllg…      3107
a\x1b[2Jb\n            0
first 3 of 1,234 rows; 1
more column: founded
`,
	} {
		if got := "\n" + (Screen{Width: width}).Table(columns, 1234); got != want {
			t.Errorf("width %d: got%swant%s", width, got, want)
		}
	}
}

func TestNumbersAreNeverClipped(t *testing.T) {
	const number = "-9223372036854775808"
	got := Screen{Width: 10}.Table([]Column{{Name: "n", Type: "int", AlignRight: true, Cells: cells(number)}}, 1)
	if !strings.Contains(got, number) {
		t.Errorf("got\n%s", got)
	}
}

func TestAnyTextFitsAndStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 80).Draw(t, "width")
		columns := make([]Column, rapid.IntRange(0, 6).Draw(t, "columns"))
		for i := range columns {
			texts := rapid.SliceOfN(rapid.StringOf(rapid.SampledFrom([]rune("ab 東é😀\x1b\n\u009b\u202e"))), 3, 3).Draw(t, "texts")
			columns[i] = Column{Name: texts[0], Type: "string", Prose: true, Cells: cells(texts[1:]...)}
		}
		for line := range strings.SplitSeq(Screen{Width: width}.Table(columns, 2), "\n") {
			if Width(line) > width || strings.ContainsFunc(line, unicode.IsControl) || strings.ContainsRune(line, '\u202e') {
				t.Fatalf("line %q on a screen of %d", line, width)
			}
		}
	})
}
