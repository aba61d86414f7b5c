package exchange

import (
	"context"
	"io"
	"slices"

	"github.com/memlisp/memlisp/shard"
)

// A RowFormat is how a text format spells rows.
type RowFormat struct {
	// Before stands before the cell of each column, and After after the last.
	Before []string
	After  string
	Nil    string
	// AppendCell appends a value that is not nil. Goroutines may call it at once.
	AppendCell func(b []byte, c shard.Cell) ([]byte, error)
	// AppendBlank, unless it is nil, appends a whole row of nothing but nils.
	AppendBlank func(b []byte) []byte
}

// WriteText writes the rows of source. It spells a batch of them column by
// column, each code of a coded column only once, and then interleaves the cells.
func WriteText(ctx context.Context, out io.Writer, source *shard.Table, r *Request, format RowFormat) error {
	return WriteParts(ctx, source, r, func() PartWriter {
		w := &textWriter{RowFormat: &format, out: out, columns: make([]speller, len(format.Before))}
		for i, before := range format.Before {
			w.columns[i] = speller{RowFormat: &format, before: before}
		}
		return w
	})
}

type textWriter struct {
	*RowFormat
	out     io.Writer
	columns []speller
	scratch shard.Scratch
	text    []byte
}

// shortCell is the length up to which a cell is copied without a call. Texts
// have that much room after them.
const shortCell = 16

func (w *textWriter) Prepare(ctx context.Context, columns []*shard.Column) error {
	const batchCells = 8192
	w.text = w.text[:0]
	for i, c := range columns {
		w.columns[i].start(c)
	}
	rows, batch := columns[0].Len(), 64*max(batchCells/64/len(columns), 1)
	for from := 0; from < rows; from += batch {
		to, size := min(from+batch, rows), 0
		for i := range w.columns {
			if row, err := w.columns[i].spell(from, to, &w.scratch); err != nil {
				return &CellError{Row: row, Field: i, Cause: err}
			}
			size += w.columns[i].size
		}
		size += (to-from)*len(w.After) + shortCell
		if cap(w.text)-len(w.text) < size { // the other batches are likely as long
			w.text = slices.Grow(w.text, size+min(size*((rows-from)/batch), 64<<20))
		}
		w.interleave(from, to, size)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// interleave appends the rows of a batch, which take less than size bytes.
func (w *textWriter) interleave(from, to, size int) {
	text := w.text
	for row := range to - from {
		if w.AppendBlank != nil && w.isBlank(from+row) {
			text = slices.Grow(w.AppendBlank(text), size)
			continue
		}
		for i := range w.columns {
			c := &w.columns[i]
			cell, end := c.cells[row], len(text)
			if cell.length <= shortCell {
				*(*[shortCell]byte)(text[end : end+shortCell]) = [shortCell]byte(c.text[cell.start : cell.start+shortCell])
				text = text[:end+cell.length]
			} else {
				text = append(text, c.text[cell.start:][:cell.length]...)
			}
		}
		for i := range len(w.After) {
			text = append(text, w.After[i])
		}
	}
	w.text = text
}

func (w *textWriter) isBlank(row int) bool {
	for i := range w.columns {
		if !w.columns[i].column.Nils().Has(row) {
			return false
		}
	}
	return true
}

func (w *textWriter) Commit() error {
	_, err := w.out.Write(w.text)
	return err
}

// A piece is part of a speller's text.
type piece struct{ start, length int }

// A speller spells the cells of one column, each with what stands before it.
type speller struct {
	*RowFormat
	before string
	column *shard.Column

	text    []byte
	nilCell piece
	byCode  []piece // empty if values are spelt row by row
	cells   []piece // of the batch
	size    int     // of the cells together
}

// start begins a shard, and spells its codes if they are much fewer than its rows.
func (s *speller) start(c *shard.Column) {
	s.text = append(append(s.text[:0], s.before...), s.Nil...)
	s.column, s.nilCell, s.byCode = c, piece{0, len(s.text)}, s.byCode[:0]
	if c.Coding() == shard.Plain || int64(c.MaxCode()) >= int64(c.Len()-c.Nils().Count())*7/8 {
		return
	}
	for code := range c.MaxCode() + 1 {
		cell, err := s.add(c.Value(code))
		if err != nil { // only a row that has the value can report it
			s.byCode = s.byCode[:0]
			return
		}
		s.byCode = append(s.byCode, cell)
	}
}

func (s *speller) add(c shard.Cell) (piece, error) {
	text, err := s.AppendCell(append(s.text, s.before...), c)
	if err != nil {
		return piece{}, err
	}
	start := len(s.text)
	s.text = text
	return piece{start, len(text) - start}, nil
}

// spell sets the cells of a batch, or returns an error and its row.
func (s *speller) spell(from, to int, scratch *shard.Scratch) (row int, err error) {
	s.cells = slices.Grow(s.cells[:0], to-from)[:to-from]
	nils := s.column.Nils()
	if len(s.byCode) > 0 {
		codes := s.column.Codes(from, to, scratch)
		for i := range s.cells {
			s.cells[i] = s.byCode[codes.At(i)]
		}
	} else {
		s.text = s.text[:s.nilCell.length]
		values := s.column.Decode(from, to, scratch)
		for i := range s.cells {
			if nils.Has(from + i) {
				continue
			}
			if s.cells[i], err = s.add(values.Get(i)); err != nil {
				return from + i, err
			}
		}
	}
	size := 0
	for i := range s.cells {
		if nils.Has(from + i) {
			s.cells[i] = s.nilCell
		}
		size += s.cells[i].length
	}
	s.size, s.text = size, slices.Grow(s.text, shortCell)
	return 0, nil
}
