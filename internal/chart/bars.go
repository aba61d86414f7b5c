package chart

import (
	"math"
	"strconv"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
)

// Bars is a chart with one horizontal bar for each label.
type Bars struct {
	Title  string
	Labels []string
	Values []float64
}

// span always holds zero, from which the bars grow.
func (b Bars) span() span { return spanOf(b.Values).with(0) }

// Text implements Chart.
func (b Bars) Text(screen grid.Screen) string {
	width := textWidth(screen)
	labelWidth, valueWidth := 1, 0
	for i, label := range b.Labels {
		labelWidth = max(labelWidth, min(grid.Width(grid.Escape(label)), width*2/5))
		valueWidth = max(valueWidth, len(Number(b.Values[i])))
	}
	room, scale := float64(max(1, width-labelWidth-valueWidth-3)), b.span()
	zero := math.Round(scale.fraction(0) * room)
	if scale.high > 0 {
		zero = min(zero, room-1)
	}

	var out strings.Builder
	out.WriteString(heading(screen, b.Title, len(b.Values) == 0))
	for i, value := range b.Values {
		line := grid.Pad(grid.Escape(b.Labels[i]), labelWidth, false) + "  " + grid.Pad(Number(value), valueWidth, true)
		if finite(value) && value != 0 {
			line += " " + screen.Paint(grid.Accent, bar(zero, scale.fraction(value)*room, value < 0))
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// bar draws from the cell zero to end. Only a bar that grows to the right can
// end in an eighth of a cell.
func bar(zero, end float64, negative bool) string {
	if negative {
		start := int(min(math.Round(end), zero))
		return strings.Repeat(" ", start) + strings.Repeat("█", int(zero)-start)
	}
	eighths := max(1, int(math.Round((end-zero)*8)))
	tips := [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	return strings.Repeat(" ", int(zero)) + strings.Repeat("█", eighths/8) + tips[eighths%8]
}

func (b Bars) draw(page *Page) {
	const rowHeight, valueRoom = 22, 90
	page.title(b.Title, len(b.Values) == 0)
	left, room, scale := 190.0, pageWidth-190.0-valueRoom, b.span()
	zero := left + scale.fraction(0)*room
	for i, value := range b.Values {
		end := zero
		if finite(value) {
			end = left + scale.fraction(value)*room
		}
		page.text(left-8, page.y+15, "end", grid.Clip(b.Labels[i], 26))
		page.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%d" fill="%s"/>`,
			min(zero, end), page.y+2, math.Abs(end-zero), rowHeight-4, inkColor)
		page.text(max(zero, end)+6, page.y+15, "start", Number(value))
		page.y += rowHeight
	}
}

const mostBins = 20

// Histogram counts values in bins with round edges. A bin holds its lower edge
// and not its upper one.
func Histogram(title string, values []float64) Bars {
	bars, scale := Bars{Title: title}, spanOf(values)
	if scale.empty() {
		return bars
	}
	whole := true
	for _, x := range values {
		whole = whole && (!finite(x) || x == math.Trunc(x))
	}
	least := scale.part(mostBins - 1)
	if whole {
		least = max(least, 1)
	}
	step := roundStep(least)
	first := step.index(scale.low)
	for bin := first; bin <= step.index(scale.high); bin++ {
		label := step.label(bin)
		if !whole || step.edge(1) > 1 {
			label += " to " + step.label(bin+1)
		}
		bars.Labels = append(bars.Labels, label)
	}
	bars.Values = make([]float64, len(bars.Labels))
	for _, x := range values {
		if finite(x) {
			bars.Values[int(step.index(x)-first)]++
		}
	}
	return bars
}

// A step is a round distance, units/per. Kept as a ratio, its multiples are
// the same floats as the decimals that they print as.
type step struct{ units, per float64 }

// roundStep returns the first of 1, 2 or 5 times a power of ten that is at least least.
func roundStep(least float64) step {
	exponent := int(math.Floor(math.Log10(least)))
	var s step
	for _, digit := range []float64{1, 2, 5, 10} {
		s = step{digit * math.Pow10(max(exponent, 0)), math.Pow10(max(-exponent, 0))}
		if s.edge(1) >= least {
			break
		}
	}
	return s
}

func (s step) edge(i float64) float64 { return i * s.units / s.per }

// index returns the greatest i whose edge is not above x.
func (s step) index(x float64) float64 {
	i := math.Round(x / s.units * s.per)
	if s.edge(i) > x {
		i--
	}
	return i + 0 // no negative zero
}

func (s step) label(i float64) string { return strconv.FormatFloat(s.edge(i), 'g', 14, 64) }
