// Package exchangetest helps to test file formats.
package exchangetest

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// A Result is the outcome of a read.
type Result struct {
	Table   *shard.Table
	Notices string // one a line
	Err     error
}

// Read reads the contents as a glob of the files f1, f2 and so on.
func Read(tb testing.TB, format exchange.Format, r exchange.Request, contents ...string) (result Result) {
	tb.Helper()
	fsys := fstest.MapFS{}
	for i, content := range contents {
		fsys[fmt.Sprint("f", i+1)] = &fstest.MapFile{Data: []byte(content)}
	}
	inputs, err := files.Access{FS: fsys}.Find(tb.Context(), "*")
	if err != nil {
		tb.Fatal(err)
	}
	defer inputs.Close()
	r.OnNotice = func(message string) { result.Notices += message + "\n" }
	read, err := format.Read(tb.Context(), inputs, &r)
	if result.Err = err; err == nil {
		if result.Table, err = shard.NewTable(read.Defs(), read.ShardsFor(read.Defs())); err != nil {
			tb.Fatal(err)
		}
	}
	return result
}

// Write returns the file that a format makes of a table.
func Write(tb testing.TB, format exchange.Format, r exchange.Request, table *shard.Table) string {
	tb.Helper()
	var out bytes.Buffer
	if err := format.Write(tb.Context(), &out, table, &r); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

// Column returns the cells of one column.
func Column(tb testing.TB, table *shard.Table, column int) (cells []shard.Cell) {
	tb.Helper()
	for _, s := range table.Shards() {
		values, err := s.Column(column)
		if err != nil {
			tb.Fatal(err)
		}
		for row := range s.Len() {
			cells = append(cells, values.Get(row))
		}
	}
	return cells
}

// Spell returns a cell as text, strings in quotes and any as JSON.
func Spell(c shard.Cell) string {
	switch c.Type {
	case 0:
		return "nil"
	case shard.String:
		return strconv.Quote(c.Str)
	case shard.Any:
		text, err := tagged.AppendJSON(nil, c.Str)
		if err != nil {
			return err.Error()
		}
		return string(text)
	default:
		return string(exchange.AppendScalar(nil, c))
	}
}

// Dump returns a table column by column: `a int 1 2; b string "x" nil`.
func Dump(tb testing.TB, table *shard.Table) string {
	tb.Helper()
	var columns []string
	for i, def := range table.Columns() {
		words := []string{def.Name, def.Type.String()}
		for _, cell := range Column(tb, table, i) {
			words = append(words, Spell(cell))
		}
		columns = append(columns, strings.Join(words, " "))
	}
	return strings.Join(columns, "; ")
}

// A Case is some text and what reading it gives.
type Case struct {
	Name    string
	Text    string
	More    string // a second file, unless it is empty
	Request exchange.Request
	// Want is the table's Dump. Notice and Err are parts of those messages, and
	// empty if there is to be none.
	Want, Notice, Err string
}

// Run checks each case in a subtest.
func Run(t *testing.T, format exchange.Format, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			contents := []string{c.Text}
			if c.More != "" {
				contents = append(contents, c.More)
			}
			got := Read(t, format, c.Request, contents...)
			if got.Err != nil {
				if c.Err == "" || !strings.Contains(got.Err.Error(), c.Err) {
					t.Errorf("error %v\nwant  %s", got.Err, c.Err)
				}
				return
			}
			if dump := Dump(t, got.Table); dump != c.Want {
				t.Errorf("got  %.500s\nwant %.500s%s", dump, c.Want, c.Err)
			}
			if !strings.Contains(got.Notices, c.Notice) || c.Notice == "" && got.Notices != "" {
				t.Errorf("notices %s\nwant    %s", got.Notices, c.Notice)
			}
		})
	}
}
