// Package chart draws bars, histograms and lines, as text or as SVG.
//
// A chart shows one series of numbers; several series are several charts, one
// below the other, each on its own scale. Values that are not finite are left
// out. Titles and labels may hold any text: it is escaped when drawn.
package chart

import (
	"math"
	"strconv"

	"github.com/memlisp/memlisp/internal/grid"
)

// A Chart is Bars or a Line.
type Chart interface {
	// Text draws the chart with characters.
	Text(screen grid.Screen) string
	draw(page *Page)
}

const defaultWidth = 72

// noValues stands in the place of a chart that would be empty.
const noValues = "no values to draw"

// heading returns the first lines of a chart as text, which are all of an empty one.
func heading(screen grid.Screen, title string, empty bool) string {
	text := screen.Paint(grid.Bold, grid.Clip(grid.Escape(title), textWidth(screen))) + "\n"
	if empty {
		text += screen.Paint(grid.Faint, noValues) + "\n"
	}
	return text
}

func textWidth(screen grid.Screen) int {
	if screen.Width == 0 {
		return defaultWidth
	}
	return min(screen.Width, 120)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// A span is the range of an axis.
type span struct{ low, high float64 }

// spanOf returns the range of the finite values, which is inverted if there are none.
func spanOf(values []float64) span {
	s := span{math.Inf(1), math.Inf(-1)}
	for _, x := range values {
		if finite(x) {
			s = s.with(x)
		}
	}
	return s
}

func (s span) with(x float64) span { return span{min(s.low, x), max(s.high, x)} }

func (s span) empty() bool { return s.low > s.high }

// fraction returns how far along s the value x lies. Halving first keeps the
// differences finite.
func (s span) fraction(x float64) float64 {
	if length := s.high/2 - s.low/2; length > 0 {
		return (x/2 - s.low/2) / length
	}
	return 0
}

// part returns the length of one of n parts of s, but never so little that a
// float could not tell their edges apart.
func (s span) part(n float64) float64 {
	return max(s.high/n-s.low/n, max(-s.low, s.high)*1e-12, 1e-300)
}

// Number formats x for an axis or a bar.
func Number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "nil"
	case size >= 1e5 && size < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	default:
		return strconv.FormatFloat(x, 'g', 6, 64)
	}
}
