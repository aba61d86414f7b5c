package csv

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/shard"
)

const manyRows = 2*shard.MaxRows + 1000

func lines(header string, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header)
	for i := range manyRows {
		text.WriteString(row(i))
	}
	return text.String()
}

// TestLateCellsDecide gives each column a last cell that changes its reading.
func TestLateCellsDecide(t *testing.T) {
	text := lines("id,price,code,day,late,note\r\n", func(i int) string {
		return fmt.Sprintf("%d,%d,%d.50,03/04/2024,,\"two\r\n\"\"lines\"\",\"\r\n", i, i, i)
	}) + "-1,0.5,oops,01/31/2024,7,5\" pipe"
	got := exchangetest.Read(t, Format(), request{}, text)
	if got.Err != nil {
		t.Fatal(got.Err)
	}
	if want := fmt.Sprintf("f1: column \"code\" is text: line %d has \"oops\"\n", 2*manyRows+2); got.Notices != want {
		t.Errorf("notices %q, want %q", got.Notices, want)
	}
	if got.Table.NumShards() != 3 || got.Table.Shard(1).Len() != shard.MaxRows {
		t.Errorf("%d shards that are not full", got.Table.NumShards())
	}
	for column, want := range [][2]string{
		{"%d", "-1"}, {"%d.0", "0.5"}, {`"%d.50"`, `"oops"`}, {"2024-03-04", "2024-01-31"}, {"nil", "7"}, {`"two\r\n\"lines\","`, `"5\" pipe"`},
	} {
		cells := exchangetest.Column(t, got.Table, column)
		if len(cells) != manyRows+1 || exchangetest.Spell(cells[manyRows]) != want[1] {
			t.Fatalf("column %d has %d cells and ends in %v", column, len(cells), cells[len(cells)-1])
		}
		for row, cell := range cells[:manyRows] {
			if want := strings.Replace(want[0], "%d", fmt.Sprint(row), 1); exchangetest.Spell(cell) != want {
				t.Fatalf("column %d, row %d is %v, want %s", column, row, cell, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	rows := strings.Repeat("1,some text\n", 100_000)
	huge := strings.Repeat("x", exchange.MaxRowBytes+1)
	exchangetest.Run(t, Format(), cases{
		{Name: "the first of many errors", Text: "a,b\n" + rows + "2\n" + rows + "3\n", Err: "line 100002: too few"},
		{Name: "unclosed quote", Text: "a,b\n" + rows + "2,\"oops\n" + rows + huge, Err: `line 100002: the quote that opens "oops`},
		{Name: "long cell", Text: "a,b\n1,2\n3," + huge + "\n", Err: "line 3: the row is longer than 64 MiB"},
		{Name: "long header", Text: huge, Err: "line 1: the row is longer than 64 MiB"},
		{Name: "large cell", Text: "a,b\n1,\"" + huge[:3<<20] + "\"\n2,y\n", Want: `a int 1 2; b string "` + huge[:3<<20] + `" "y"`},
		{Name: "too wide", Text: strings.Repeat("a,", maxColumns) + "a\n", Err: "more than 32768 columns"},
	})
}

func TestMemoryAndProgress(t *testing.T) {
	text := lines("a,b\n", func(i int) string { return fmt.Sprintf("%d,n%d\n", i*i, i) }) + "0.5,x\n"
	held, reports := 0, 0
	r := request{
		OnMemory: func(bytes int) error { held += bytes; return nil },
		OnProgress: func(done, total int64) {
			if reports++; done <= 0 || done >= total {
				t.Errorf("progress %d of %d", done, total)
			}
		},
	}
	got := exchangetest.Read(t, Format(), r, text)
	if got.Err != nil || held < got.Table.Bytes()*9/10 || held > got.Table.Bytes() || reports < 5 {
		t.Errorf("held %d bytes for a table of %d, with %d reports: %v", held, got.Table.Bytes(), reports, got.Err)
	}
	full := errors.New("full")
	r.OnMemory = func(int) error { return full }
	if got := exchangetest.Read(t, Format(), r, text); !errors.Is(got.Err, full) {
		t.Errorf("got %v", got.Err)
	}
}

func readFS(ctx context.Context, t *testing.T, fsys fs.FS, r *request) error {
	inputs, err := files.Access{FS: fsys}.Find(ctx, "f")
	if err != nil {
		t.Fatal(err)
	}
	_, err = read(ctx, inputs, r)
	return err
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	fsys := fstest.MapFS{"f": {Data: []byte("a\n" + strings.Repeat("1234\n", 2_000_000))}}
	var reached float64
	err := readFS(ctx, t, fsys, &request{OnProgress: func(done, total int64) { reached = float64(done) / float64(total); cancel() }})
	if !errors.Is(err, context.Canceled) || reached > 0.9 {
		t.Errorf("got %v after %.2f of the file", err, reached)
	}
}

func TestFileChangesBetweenPasses(t *testing.T) {
	fsys := fstest.MapFS{"f": {Data: []byte("a\n" + strings.Repeat("1234\n", 100_000) + "x\n")}}
	// The notice about the last cell comes just before the second pass.
	r := request{OnNotice: func(string) { fsys["f"] = &fstest.MapFile{Data: []byte("a\n1\nx\n")} }}
	if err := readFS(t.Context(), t, fsys, &r); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("got %v", err)
	}
}
