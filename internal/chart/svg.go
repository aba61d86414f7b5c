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

// A Page is an SVG document of charts, one below the other. Its zero value is empty.
type Page struct {
	body strings.Builder
	y    float64
}

// Add draws c at the bottom of the page.
func (p *Page) Add(c Chart) { c.draw(p) }

// SVG returns the document.
func (p *Page) SVG() string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, pageWidth, p.y+20, &p.body)
}

// printf writes markup. Text from elsewhere goes through text or title.
func (p *Page) printf(format string, args ...any) { fmt.Fprintf(&p.body, format+"\n", args...) }

func (p *Page) text(x, y float64, anchor, s string) {
	p.printf(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, escapeXML(s))
}

func (p *Page) title(s string, empty bool) {
	p.printf(`<text x="16" y="%.1f" font-size="15" font-weight="bold">%s</text>`, p.y+28, escapeXML(s))
	if p.y += 46; empty {
		p.text(16, p.y, "start", noValues)
	}
}

// escapeXML also spells out control characters, which XML cannot hold at all.
func escapeXML(s string) string { return html.EscapeString(grid.Escape(s)) }
