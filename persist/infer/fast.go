package infer

import (
	"slices"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/shard"
)

// addRun adds cells from a row on for as long as they have the commonest
// spelling of the column's type, and returns the row where it stopped. Each
// loop runs only once such a cell can rule out nothing more.
func (p *Parser) addRun(cells *Cells, column, row int) int {
	e, v := &p.Evidence, &p.Values
	if p.reading == 0 {
		v.Reset() // the loops only gather evidence
	}
	left := e.possible &^ (asText | asAny | noComma)
	r := run{
		text: cells.Text, spans: cells.Spans[row*cells.Width+column:], stride: cells.Width,
		rows: len(cells.Lines) - row, values: v, first: v.Len(),
	}
	var added int
	k := kindNumber
	switch {
	case p.reading == asAny:
	case left&^noValue == 0 && e.plainlyText:
		if p.reading == asText {
			p.addStrings(&r)
		}
		return len(cells.Lines)
	case left == 0 || left&noValue != 0 || p.reading == asText:
		added = r.nils()
	case p.expectsISO():
		added, k = r.dates(p), kindDate
	case left == asBool:
		added, k = r.bools(), kindBool
	case left&^(ints|floats) != 0:
	case left == asFloatPoint || left&ints == 0 && p.rules.Decimal == '.':
		added = r.decimals('.')
	case e.possible&noComma == 0 && left == asFloatComma || left&ints == 0 && p.rules.Decimal == ',':
		added = r.decimals(',')
	case p.reading&floats != 0:
		added = r.decimals(0)
	default:
		added = r.ints()
	}
	e.counts[k] += added - r.empty
	return row + added
}

// A run is the cells of one column from some row on. Each of its loops appends
// to values until a cell is not of its kind, and returns how many it took.
type run struct {
	text         []byte
	spans        []Span
	stride, rows int
	values       *shard.Vector
	first        int // the place in values of the first cell
	empty        int // cells that were nil
}

// cell returns the place and length of cell i, and marks an empty one as nil.
func (r *run) cell(i int) (at, n int32) {
	span := r.spans[i*r.stride]
	if span.Start == span.End {
		r.values.Nils.Set(r.first + i)
		r.empty++
	}
	return span.Start, span.End - span.Start
}

func (r *run) nils() int {
	for ; r.empty < r.rows; r.empty++ {
		if span := r.spans[r.empty*r.stride]; span.Start != span.End || span.Quoted {
			break
		}
		r.values.AppendNil()
	}
	return r.empty
}

func (r *run) ints() int {
	text, out := r.text, slices.Grow(r.values.Ints, r.rows)
	for i := range r.rows {
		at, n := r.cell(i)
		if n == 0 {
			out = append(out, 0)
			continue
		}
		at, n, sign := cutSign(text, at, n)
		value, ok := wordValue(word(text, at), n)
		if uint32(n-1) >= 8 {
			if ok = n > 0 && n <= exactDigits; ok {
				value, ok = longValue(text, at, n)
			}
		}
		// One comparison finds a leading zero without a branch on the length.
		if !ok || value < leastOf[n&15] {
			break
		}
		out = append(out, sign*int64(value))
	}
	r.values.Ints = out
	return len(out) - r.first
}

// decimals reads floats with the given decimal mark, or with none.
func (r *run) decimals(mark byte) int {
	out := slices.Grow(r.values.Floats, r.rows)
	for i := range r.rows {
		f, ok := 0.0, true
		if at, n := r.cell(i); n > 0 {
			f, ok = decimal(r.text, at, n, mark)
		}
		if !ok {
			break
		}
		out = append(out, f)
	}
	r.values.Floats = out
	return len(out) - r.first
}

func (r *run) bools() int {
	const lower = 0x20 * ones
	const wordTrue, wordFalse = 0x65757274, 0x65736c6166 // the words' bytes, backwards
	out := r.values.Ints
	for i := range r.rows {
		at, n := r.cell(i)
		w := (word(r.text, at) | lower) & (1<<(8*uint(n)) - 1)
		if min(w, w^wordTrue, w^wordFalse) != 0 {
			break
		}
		out = append(out, int64(n>>2&^n)) // 1 for a length of 4
	}
	r.values.Ints = out
	return len(out) - r.first
}

func (r *run) dates(p *Parser) int {
	out := slices.Grow(r.values.Ints, r.rows)
	var last []byte // rows often come in order of time
	var value int64
	for i := range r.rows {
		at, n := r.cell(i)
		if cell, ok := r.text[at:at+n], true; string(cell) != string(last) {
			if last, value = cell, 0; n > 0 {
				value, ok = p.isoValue(cell)
			}
			if !ok {
				break
			}
		}
		out = append(out, value)
	}
	r.values.Ints = out
	return len(out) - r.first
}

// expectsISO reports whether the column has dates or timestamps so far, and
// no pattern comes before their usual spelling.
func (p *Parser) expectsISO() bool {
	left := p.Evidence.possible &^ (asText | asAny | noComma)
	return left != 0 && left&^(dates|times) == 0 && p.rules.DateFormat == "" && p.reading != asText
}

// isoValue reads a date or a timestamp that rules out nothing.
func (p *Parser) isoValue(cell []byte) (int64, bool) {
	if date, ok := calendar.ParseDate(cell); ok {
		if p.reading&dates != 0 {
			return int64(date), true
		}
		return int64(date.Timestamp()), true
	}
	at, ok := calendar.ParseTimestamp(cell)
	return int64(at), ok && p.Evidence.possible&dates == 0
}
