package exchange

import (
	"slices"

	"github.com/memlisp/memlisp/persist/infer"
)

// A Layout is how one text file is arranged.
type Layout interface {
	// Cut returns the length of the whole rows with which text starts, or 0.
	// The file goes on after text.
	Cut(text []byte) int
	// Split adds a block's rows to part, and returns the number of its lines.
	// Goroutines may call it at once.
	Split(block *Block, part *Part) (lines int, err error)
}

// An Opening is what a format found at the start of a file.
type Opening struct {
	// Layout is nil if the file is empty.
	Layout Layout
	// Names are the columns of the header, if the format has one.
	Names []string
	// Semicolons says that these separate the cells.
	Semicolons bool
	// KeepText says that columns are strings unless their type is given.
	KeepText bool
}

// A Part is the rows of one block, by column.
type Part struct {
	// Lines is where the layout lists the line on which each row starts, from 1.
	Lines []int32
	// Cells is working memory for the layout.
	Cells infer.Cells

	load    *load
	parsers map[string]*partColumn // by the name in the file
	used    []*partColumn
	remarks []remark
}

// Rows returns the number of rows so far.
func (p *Part) Rows() int { return len(p.Lines) }

type remark struct {
	format string
	line   int
}

// Remark asks for a notice about a line of the block, whose number is the one
// verb in format. A file gets each notice for the first such line only.
func (p *Part) Remark(format string, line int) {
	if !slices.ContainsFunc(p.remarks, func(r remark) bool { return r.format == format }) {
		p.remarks = append(p.remarks, remark{format, line})
	}
}

type partColumn struct {
	infer.Parser
	name   string
	inUse  bool
	wanted bool
	// column is known once the load has met the name.
	column *column
}

// Column returns the parser for the column that the file calls name, ready for
// the cell of the next row: earlier rows that lacked the column are nil. The
// result is nil if this pass does not need the column.
func (p *Part) Column(name string) *infer.Parser {
	c := p.parsers[name]
	if c == nil {
		c = &partColumn{name: name}
		p.parsers[name] = c
	}
	if !c.inUse {
		c.inUse, p.used = true, append(p.used, c)
		p.load.prepare(c)
	}
	if !c.wanted {
		return nil
	}
	c.PadTo(p.Rows())
	return &c.Parser
}

func (p *Part) reset() {
	for _, c := range p.used {
		c.inUse = false
	}
	p.used, p.Lines, p.remarks = p.used[:0], p.Lines[:0], p.remarks[:0]
}
