package builtins

import (
	"slices"
	"strconv"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

const (
	shownRows = 20
	batchRows = 2048
)

var showBuiltins = []lisp.Builtin{
	{
		Name: "show", Params: "table [rows]", Effects: lisp.Shared | lisp.ReadsTables,
		Doc: "Prints the first 20 rows of a table, or the given number, aligned and fitted to the terminal.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			show(t, args[0], lisp.Optional(args, 1, count(shownRows)).AsCount())
			return lisp.Unspecified
		},
	},
	{
		Name: "plot", Params: "table [path]", Effects: lisp.Shared | lisp.ReadsTables,
		Doc: "Draws a table in the terminal, or into an SVG file. One column of numbers makes a histogram. " +
			"With more, the first column labels bars if it is text, and is otherwise the horizontal axis of a line.",
		Fn: plot,
	},
}

// PrintResult prints the value of a top-level form.
func PrintResult(t *lisp.Thread, result lisp.Value) {
	for _, v := range result.Values() {
		if IsTable(v) || IsQuery(v) {
			show(t, v, shownRows)
		} else if v != lisp.Unspecified {
			out := library.CurrentOutput(t)
			out.Print(t, v, lisp.Write)
			out.WriteString(t, "\n")
		}
	}
}

// output returns the current output port and what it leads to.
func output(t *lisp.Thread) (*lisp.Port, grid.Screen) {
	out, s := library.CurrentOutput(t), SessionOf(t)
	if s.Screen == nil || !out.IsHostStream() {
		return out, grid.Screen{}
	}
	return out, s.Screen()
}

// eachValue calls f with the first limit values of a column, a batch at a time.
func eachValue(t *lisp.Thread, table *shard.Table, column, limit int, f func(values *shard.Vector)) {
	var scratch shard.Scratch
	for s, rows := range table.Batches(batchRows) {
		if rows = rows[:min(limit, len(rows))]; len(rows) == 0 {
			return
		}
		t.Step(len(rows))
		values, err := s.Gather(column, rows, &scratch)
		lisp.Check(err)
		f(&values)
		limit -= len(rows)
	}
}

func show(t *lisp.Thread, source lisp.Value, limit int) {
	const bytesPerCell = 4 * grid.WidestText // it is copied as it is escaped, padded and joined
	table, rows := SessionOf(t).head(t, source, limit)
	limit = min(limit, rows)
	columns := make([]grid.Column, len(table.Columns()))
	t.Hold(limit * len(columns) * bytesPerCell)
	defer t.Release(limit * len(columns) * bytesPerCell)
	for i, def := range table.Columns() {
		c := grid.Column{
			Name: def.Name, Type: def.Type.String(),
			AlignRight: def.Type == shard.Int || def.Type == shard.Float, Prose: def.Type.UsesStrings(),
		}
		eachValue(t, table, i, limit, func(values *shard.Vector) {
			for row := range values.Len() {
				v := cell.At(t, values, row)
				c.Cells = append(c.Cells, grid.Cell{Text: cellText(t, v), Missing: v.IsNil()})
			}
		})
		if def.Type == shard.Float {
			alignPoints(c.Cells)
		}
		columns[i] = c
	}
	out, screen := output(t)
	out.WriteString(t, screen.Table(columns, rows))
}

// cellText returns v as people like to read it, where that is not misleading.
func cellText(t *lisp.Thread, v lisp.Value) string {
	const longest = 8 * grid.WidestText // bytes; what follows would be clipped anyway
	switch v.Kind() {
	case lisp.KindString:
		if s := v.Str(); s != "" && s != "nil" && s == strings.TrimSpace(s) {
			return s[:min(len(s), longest)]
		}
		return v.String()
	case lisp.KindFloat:
		// Fifteen digits leave out the noise of binary fractions, and no more.
		if x, err := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', 15, 64), 64); err == nil && v.Float() < 1e15 && v.Float() > -1e15 {
			v = lisp.Float(x)
		}
	case lisp.KindDate, lisp.KindTimestamp, lisp.KindDuration:
		return lisp.Text(t, v, lisp.Display)
	}
	return v.String()
}

// alignPoints pads floats on the right, so that their points stand in one column.
func alignPoints(cells []grid.Cell) {
	decimals := make([]int, len(cells), len(cells)+1)
	for i, c := range cells {
		if point := strings.IndexByte(c.Text, '.'); point >= 0 {
			decimals[i] = len(c.Text) - point
		}
	}
	most := slices.Max(append(decimals, 0))
	for i := range cells {
		if !cells[i].Missing {
			cells[i].Text += strings.Repeat(" ", most-decimals[i])
		}
	}
}
