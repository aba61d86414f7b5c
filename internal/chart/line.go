package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
)

// A Line is a chart that joins points in the order of X.
type Line struct {
	Title string
	X, Y  []float64
	// FormatX labels a place on the horizontal axis.
	FormatX func(float64) string
}

// A stroke stands for the points that fall in one column of pixels, so that
// millions of them are drawn without sorting and no spike is lost.
type stroke struct {
	column                     int
	firstX, lastX, first, last float64
	span                       span
}

// strokes returns the occupied ones of the given number of columns, and the axes.
func (l Line) strokes(columns int) (strokes []stroke, xs, ys span) {
	xs, ys = spanOf(l.X), spanOf(nil)
	strokes = make([]stroke, columns)
	for i := range strokes {
		strokes[i] = stroke{column: i, firstX: math.Inf(1), lastX: math.Inf(-1), span: ys}
	}
	for i, x := range l.X {
		y := l.Y[i]
		if !finite(x) || !finite(y) {
			continue
		}
		s := &strokes[int(math.Round(xs.fraction(x)*float64(columns-1)))]
		if x < s.firstX {
			s.firstX, s.first = x, y
		}
		if x >= s.lastX {
			s.lastX, s.last = x, y
		}
		s.span, ys = s.span.with(y), ys.with(y)
	}
	return slices.DeleteFunc(strokes, func(s stroke) bool { return s.span.empty() }), xs, ys
}

// Text implements Chart. Each character is a braille cell of two by four dots.
func (l Line) Text(screen grid.Screen) string {
	const rows = 12
	width := textWidth(screen)
	_, _, ys := l.strokes(1)
	title := heading(screen, l.Title, ys.empty())
	if ys.empty() {
		return title
	}
	labels := [rows]string{0: Number(ys.high), rows - 1: Number(ys.low)}
	margin := max(len(labels[0]), len(labels[rows-1]))
	room := max(1, width-margin-2)

	dots := newCanvas(room, rows)
	strokes, xs, _ := l.strokes(2 * room)
	level := func(y float64) int { return int(math.Round((1 - ys.fraction(y)) * (4*rows - 1))) }
	for i, s := range strokes {
		if i > 0 {
			dots.line(strokes[i-1].column, level(strokes[i-1].last), s.column, level(s.first))
		}
		dots.line(s.column, level(s.span.low), s.column, level(s.span.high))
	}

	var out strings.Builder
	out.WriteString(title)
	for row, cells := range dots {
		fmt.Fprintf(&out, "%*s │%s\n", margin, labels[row], screen.Paint(grid.Accent, strings.TrimRight(string(cells), " ")))
	}
	fmt.Fprintf(&out, "%*s └%s\n", margin, "", strings.Repeat("─", room))
	from, to := l.FormatX(xs.low), l.FormatX(xs.high)
	if len(from)+len(to) < room {
		fmt.Fprintf(&out, "%*s%s%*s\n", margin+2, "", from, room-len(from), to)
	} else {
		fmt.Fprintf(&out, "%s\n%*s\n", from, width, to)
	}
	return out.String()
}

// A canvas is rows of braille cells.
type canvas [][]rune

func newCanvas(columns, rows int) canvas {
	c := make(canvas, rows)
	for i := range c {
		c[i] = slices.Repeat([]rune{' '}, columns)
	}
	return c
}

func (c canvas) line(x0, y0, x1, y1 int) {
	bits := [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	steps := max(x1-x0, y1-y0, y0-y1, 1)
	for i := range steps + 1 {
		along := float64(i) / float64(steps)
		x, y := x0+int(math.Round(along*float64(x1-x0))), y0+int(math.Round(along*float64(y1-y0)))
		cell := &c[y/4][x/2]
		*cell = max(*cell, '⠀') | bits[y%4][x%2]
	}
}

func (l Line) draw(page *Page) {
	const left, room, height = 90, pageWidth - 120, 240
	strokes, xs, ys := l.strokes(room)
	if page.title(l.Title, ys.empty()); ys.empty() {
		return
	}
	level := func(y float64) float64 { return page.y + (1-ys.fraction(y))*height }
	rule := func(y float64, label string) {
		page.printf(`<path d="M%d %.1fh%d" stroke="#ddd"/>`, left, level(y), room)
		page.text(left-8, level(y)+4, "end", label)
	}
	if ys.low == ys.high {
		rule(ys.low, Number(ys.low))
	} else {
		step := roundStep(ys.part(8))
		for i := step.index(ys.high); step.edge(i) >= ys.low; i-- {
			rule(step.edge(i), step.label(i))
		}
	}
	var points strings.Builder
	for _, s := range strokes {
		for _, y := range slices.Compact([]float64{s.first, s.span.low, s.span.high, s.last}) {
			fmt.Fprintf(&points, " %d,%.1f", left+s.column, level(y))
		}
	}
	// The first point is given twice, so that a line of one point is a dot.
	page.printf(`<polyline points="%d,%.1f%s" fill="none" stroke="%s" stroke-width="2" stroke-linejoin="round" stroke-linecap="round"/>`,
		left+strokes[0].column, level(strokes[0].first), &points, inkColor)
	page.y += height + 20
	page.text(left, page.y, "start", l.FormatX(xs.low))
	page.text(left+room, page.y, "end", l.FormatX(xs.high))
}
