// Package grid lays text out in the cells of a terminal.
//
// A table is fitted to the width in two steps: long text is clipped, and then
// the columns on the right are left out and named below. Numbers are never
// clipped, because part of a number reads as another number.
package grid

import (
	"slices"
	"strconv"
	"strings"
)

const (
	gap           = "  "
	narrowestText = 12
	// WidestText is the most cells that one value is given.
	WidestText = 100
)

// A Cell is one value as text.
type Cell struct {
	Text    string
	Missing bool
}

// A Column is the part of a table's column that is shown.
type Column struct {
	Name, Type string
	Cells      []Cell
	// AlignRight is for numbers.
	AlignRight bool
	// Prose is for text, which may be clipped.
	Prose bool
}

// A Screen is where text will appear.
type Screen struct {
	// Width is in cells. Zero means that lines may be of any length.
	Width int
	Color bool
}

// The styles that Screen.Paint takes.
const (
	Bold   = "1"
	Faint  = "2"
	Red    = "31"
	Accent = "36"
)

// Paint gives s a style if the screen has colour.
func (s Screen) Paint(style, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Table returns the lines of a table of the given number of rows, of which
// columns hold the first few. It escapes all text.
func (s Screen) Table(columns []Column, rows int) string {
	columns = escaped(columns)
	widths := s.fit(columns)
	var out strings.Builder
	line := func(cell func(c Column, width int) string) {
		parts := make([]string, len(widths))
		for i, width := range widths {
			parts[i] = cell(columns[i], width)
		}
		out.WriteString(strings.TrimRight(strings.Join(parts, gap), " ") + "\n")
	}
	shown := rows
	if len(columns) > 0 {
		shown = len(columns[0].Cells)
		line(func(c Column, width int) string { return s.Paint(Bold, Pad(c.Name, width, c.AlignRight)) })
		line(func(c Column, width int) string { return s.Paint(Faint, Pad(c.Type, width, c.AlignRight)) })
		line(func(_ Column, width int) string { return s.Paint(Faint, strings.Repeat("─", width)) })
		for row := range shown {
			line(func(c Column, width int) string {
				text := Pad(c.Cells[row].Text, width, c.AlignRight)
				if c.Cells[row].Missing {
					return s.Paint(Faint, text)
				}
				return text
			})
		}
	}
	for _, text := range s.footer(shown, rows, columns[len(widths):]) {
		out.WriteString(s.Paint(Faint, text) + "\n")
	}
	return out.String()
}

func escaped(columns []Column) []Column {
	columns = slices.Clone(columns)
	for i := range columns {
		c := &columns[i]
		c.Name, c.Cells = Escape(c.Name), slices.Clone(c.Cells)
		for j := range c.Cells {
			c.Cells[j].Text = Escape(c.Cells[j].Text)
		}
	}
	return columns
}

// fit returns the widths of the leading columns that fit on the screen.
func (s Screen) fit(columns []Column) []int {
	var widths, wanted []int
	spare := s.Width + len(gap)
	for _, c := range columns {
		least, most := c.widths()
		if s.Width == 0 {
			least = most
		} else if spare < least+len(gap) {
			if len(widths) > 0 {
				break
			}
			if c.Prose {
				least = s.Width
			}
		}
		widths, wanted = append(widths, least), append(wanted, most)
		spare -= least + len(gap)
	}
	for grew := true; grew; {
		grew = false
		for i := range widths {
			if spare > 0 && widths[i] < wanted[i] {
				widths[i]++
				spare--
				grew = true
			}
		}
	}
	return widths
}

// widths returns the least width at which c is still useful, and the most it can use.
func (c Column) widths() (least, most int) {
	values := Width(c.Type)
	for _, cell := range c.Cells {
		values = max(values, Width(Clip(cell.Text, WidestText)))
	}
	most = max(values, Width(Clip(c.Name, WidestText)))
	least = min(most, narrowestText)
	if !c.Prose {
		least = max(least, values)
	}
	return least, most
}

func (s Screen) footer(shown, rows int, hidden []Column) []string {
	text := Count(rows, "row")
	if shown < rows {
		text = "first " + strconv.Itoa(shown) + " of " + text
	}
	if len(hidden) > 0 {
		names := make([]string, len(hidden))
		for i, c := range hidden {
			names[i] = c.Name
		}
		text += "; " + Count(len(hidden), "more column") + ": " + Clip(strings.Join(names, ", "), 3*s.Width)
	}
	if s.Width == 0 {
		return []string{text}
	}
	lines := Wrap(text, s.Width)
	for i := range lines {
		lines[i] = Clip(lines[i], s.Width)
	}
	return lines
}
