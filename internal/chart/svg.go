package chart

import (
	"fmt"
	"html"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
)

const (
	pageWidth = 760
	inkColor  = "#2b6cb0"
)

// SVG returns a document with the charts one below the other.
func SVG(charts []Chart) string {
	var page svgPage
	for _, c := range charts {
		c.draw(&page)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, pageWidth, page.y+20, &page.body)
}

// An svgPage is a document being drawn from the top down.
type svgPage struct {
	body strings.Builder
	y    float64
}

// printf writes markup. Text from elsewhere goes through text or title.
func (p *svgPage) printf(format string, args ...any) { fmt.Fprintf(&p.body, format+"\n", args...) }

func (p *svgPage) text(x, y float64, anchor, s string) {
	p.printf(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, escapeXML(s))
}

func (p *svgPage) title(s string) {
	p.printf(`<text x="16" y="%.1f" font-size="15" font-weight="bold">%s</text>`, p.y+28, escapeXML(s))
	p.y += 46
}

// escapeXML also spells out control characters, which XML cannot hold at all.
func escapeXML(s string) string { return html.EscapeString(grid.Escape(s)) }
