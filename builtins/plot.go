package builtins

import (
	"fmt"
	"io"
	"math"
	"path"
	"strings"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/chart"
	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

const (
	mostBars   = 50
	mostCharts = 8
)

func plot(t *lisp.Thread, args []lisp.Value) lisp.Value {
	table := SessionOf(t).Source(t, args[0])
	if len(args) == 1 {
		out, screen := output(t)
		var texts []string
		withCharts(t, table, func(c chart.Chart) { texts = append(texts, c.Text(screen)) })
		out.WriteString(t, strings.Join(texts, "\n"))
		return lisp.Unspecified
	}
	name := args[1].AsString()
	if !strings.EqualFold(path.Ext(name), ".svg") {
		panic(lisp.Expected("a path that ends in .svg", args[1]))
	}
	var page chart.Page
	withCharts(t, table, page.Add)
	lisp.CheckFile(FileAccess(t).Create(name, func(w io.Writer) error {
		_, err := io.WriteString(w, page.SVG())
		return err
	}))
	return lisp.Unspecified
}

// withCharts gives draw a chart for each column of numbers, over the first column.
func withCharts(t *lisp.Thread, table *shard.Table, draw func(chart.Chart)) {
	defs := table.Columns()
	series := seriesOf(defs)
	first, rows := defs[0], table.Len()
	isBars := len(defs) > 1 && (first.Type.UsesStrings() || first.Type == shard.Bool)
	if isBars {
		rows = min(rows, mostBars)
	}
	t.Hold(2 * 8 * rows)
	defer t.Release(2 * 8 * rows)

	var labels []string
	var xs []float64
	over := " by " + first.Name
	if isBars {
		eachValue(t, table, 0, rows, func(values *shard.Vector) {
			for row := range values.Len() {
				labels = append(labels, cellText(t, cell.At(t, values, row)))
			}
		})
		if rows < table.Len() {
			over += fmt.Sprintf(", first %d of %s", rows, grid.Count(table.Len(), "row"))
		}
	} else {
		xs = floatsOf(t, table, 0, rows)
	}
	for _, column := range series {
		switch title := defs[column].Name + over; {
		case column == 0:
			draw(chart.Histogram("rows"+over, xs))
		case isBars:
			draw(chart.Bars{Title: title, Labels: labels, Values: floatsOf(t, table, column, rows)})
		default:
			draw(chart.Line{Title: title, X: xs, Y: floatsOf(t, table, column, rows), FormatX: axisFormat(first.Type)})
		}
	}
}

// seriesOf returns the columns of numbers after the first, or the only column.
func seriesOf(defs []shard.ColumnDef) (series []int) {
	for column, def := range defs {
		if (def.Type == shard.Int || def.Type == shard.Float) && (column > 0 || len(defs) == 1) {
			series = append(series, column)
		}
	}
	if len(series) == 0 {
		lisp.Fail("expected a table of one column of numbers, or with numbers after its first column")
	}
	if len(series) > mostCharts {
		lisp.Fail("the table has %d columns of numbers to draw; pick %d at most", len(series), mostCharts)
	}
	return series
}

// floatsOf returns the first values of a column, with NaN for nil.
func floatsOf(t *lisp.Thread, table *shard.Table, column, rows int) []float64 {
	floats := make([]float64, 0, rows)
	eachValue(t, table, column, rows, func(values *shard.Vector) {
		for row := range values.Len() {
			switch {
			case values.Nils.Has(row):
				floats = append(floats, math.NaN())
			case values.Type == shard.Float:
				floats = append(floats, values.Floats[row])
			default:
				floats = append(floats, float64(values.Ints[row]))
			}
		}
	})
	return floats
}

func axisFormat(typ shard.Type) func(float64) string {
	switch typ {
	case shard.Date:
		return func(x float64) string { return calendar.Date(x).String() }
	case shard.Timestamp:
		return func(x float64) string { return min(calendar.Timestamp(x), calendar.MaxTimestamp).String() }
	case shard.Duration:
		return func(x float64) string { return calendar.Duration{Micros: int64(x)}.String() }
	default:
		return chart.Number
	}
}
