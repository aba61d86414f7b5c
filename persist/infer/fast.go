package infer

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"

	"github.com/memlisp/memlisp/internal/calendar"
)

// addRun adds cells from a row on for as long as they have the commonest
// spelling of the column's type, and returns the row where it stopped. Each
// loop runs only once such a cell can rule out nothing more.
func (p *Parser) addRun(cells *Cells, column, row int) int {
	e := &p.Evidence
	left := e.possible &^ (asText | asAny | noComma)
	switch {
	case p.reading == asAny:
		return row
	case left&^noValue == 0 && e.plainlyText:
		if p.reading == asText {
			p.addStrings(cells, column, row)
		}
		return len(cells.Lines)
	case left == 0 || left&noValue != 0 || p.reading == asText:
		return row
	case left&^(dates|times) == 0 && p.rules.DateFormat == "":
		return p.addISODates(cells, column, row)
	case left&^(ints|floats) != 0:
		return row
	case left == asFloatPoint || left&ints == 0 && p.rules.Decimal == '.':
		return p.addDecimals(cells, column, row, '.')
	case e.possible&noComma == 0 && left == asFloatComma || left&ints == 0 && p.rules.Decimal == ',':
		return p.addDecimals(cells, column, row, ',')
	case p.reading&floats != 0:
		return p.addDecimals(cells, column, row, 0)
	}
	return p.addInts(cells, column, row)
}

// endRun counts the values of a run, and drops them if they are not wanted.
func (p *Parser) endRun(k kind, values int) {
	p.Evidence.counts[k] += values
	if p.reading == 0 {
		p.Values.Reset()
	}
}

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// wordValue reads the first n bytes of w, from 1 to 8, as decimal digits.
func wordValue(w uint64, n int32) (uint64, bool) {
	w = (w ^ '0'*ones) << (uint(64-8*n) & 63)
	ok := (w+(0x7f-9)*ones|w)&highs == 0
	w = (w * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32, ok
}

func word(text []byte, at int32) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// longValue reads n digits, from 0 to 16.
func longValue(text []byte, at, n int32) (uint64, bool) {
	switch {
	case n == 0:
		return 0, true
	case n <= 8:
		return wordValue(word(text, at), n)
	}
	high, highOK := wordValue(word(text, at), n-8)
	low, lowOK := wordValue(word(text, at+n-8), 8)
	return high*1e8 + low, highOK && lowOK
}

func (p *Parser) addInts(cells *Cells, column, row int) int {
	text, spans, width := cells.Text, cells.Spans, cells.Width
	out := slices.Grow(p.Values.Ints, len(cells.Lines)-row)
	before := len(out)
	nils := 0
	for i := row*width + column; i < len(spans); i += width {
		at, n := spans[i].Start, spans[i].End-spans[i].Start
		if n == 0 {
			p.Values.Nils.Set(len(out))
			out, nils = append(out, 0), nils+1
			continue
		}
		w, sign := word(text, at), int64(1)
		if byte(w) == '-' {
			at, n, sign = at+1, n-1, -1
			w = word(text, at)
		}
		value, ok := wordValue(w, n)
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
	p.Values.Ints = out
	added := len(out) - before
	p.endRun(kindNumber, added-nils)
	return row + added
}

// leastOf[n] is the least number that is written with n digits.
var leastOf = [16]uint64{0, 0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

var powersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// findByte returns the place of the first c in w, or 8.
func findByte(w uint64, c byte) int32 {
	w ^= uint64(c) * ones
	return int32(bits.TrailingZeros64((w-ones)&^w&highs) / 8)
}

// addDecimals reads floats with the given decimal mark, or with none.
func (p *Parser) addDecimals(cells *Cells, column, row int, mark byte) int {
	text, spans, width := cells.Text, cells.Spans, cells.Width
	out := slices.Grow(p.Values.Floats, len(cells.Lines)-row)
	before := len(out)
	nils := 0
	for i := row*width + column; i < len(spans); i += width {
		at, n := spans[i].Start, spans[i].End-spans[i].Start
		if n == 0 {
			p.Values.Nils.Set(len(out))
			out, nils = append(out, 0), nils+1
			continue
		}
		w, sign := word(text, at), 1.0
		if byte(w) == '-' {
			at, n, sign = at+1, n-1, -1
			w = word(text, at)
		}
		var f float64
		var ok bool
		if whole := min(findByte(w, mark), n); uint32(n-1) < 8 && mark != 0 {
			// Closing the gap of the mark leaves an integer.
			low := uint64(1)<<(8*uint(whole)) - 1
			fraction := max(n-whole-1, 0)
			var digits uint64
			digits, ok = wordValue(w&low|w>>8&^low, whole+fraction)
			ok = ok && whole > 0 && whole != n-1 && (byte(w) != '0' || whole == 1)
			f = float64(int64(digits)) / float64(int64(powersOfTen[fraction&15]))
		} else {
			f, ok = longDecimal(text, at, n, mark)
		}
		if !ok {
			break
		}
		out = append(out, sign*f)
	}
	p.Values.Floats = out
	added := len(out) - before
	p.endRun(kindNumber, added-nils)
	return row + added
}

// longDecimal reads a number without sign or exponent that keptBy would accept
// unchecked.
func longDecimal(text []byte, at, n int32, mark byte) (float64, bool) {
	if n == 0 {
		return 0, false
	}
	whole := n
	if mark != 0 {
		if whole = findByte(word(text, at), mark); whole == 8 {
			whole += findByte(word(text, at+8), mark)
		}
		whole = min(whole, n)
	}
	fraction := max(n-whole-1, 0)
	if whole == 0 || whole > 13 || whole == n-1 || text[at] == '0' && whole > 1 {
		return 0, false
	}
	if whole+fraction > exactDigits {
		return manyDigits(text[at:at+n], int(whole))
	}
	high, highOK := longValue(text, at, whole)
	low, lowOK := longValue(text, at+whole+1, fraction)
	// Both operands are exact, so the one rounding is the right one.
	scale := powersOfTen[fraction]
	return float64(int64(high*scale+low)) / float64(int64(scale)), highOK && lowOK
}

func (p *Parser) addISODates(cells *Cells, column, row int) int {
	text, spans, width := cells.Text, cells.Spans, cells.Width
	out := slices.Grow(p.Values.Ints, len(cells.Lines)-row)
	before := len(out)
	nils := 0
	unit := int64(calendar.Day)
	if p.reading&dates != 0 {
		unit = 1
	}
	onlyTimes := p.Evidence.possible&dates == 0
	var last []byte // rows often come in order of time
	var value int64
	for i := row*width + column; i < len(spans); i += width {
		cell := text[spans[i].Start:spans[i].End]
		if len(cell) == 0 {
			p.Values.Nils.Set(len(out))
			out, nils = append(out, 0), nils+1
			continue
		}
		if string(cell) != string(last) {
			if date, ok := calendar.ParseDate(cell); ok {
				value = int64(date) * unit
			} else if at, ok := calendar.ParseTimestamp(cell); ok && onlyTimes {
				value = int64(at)
			} else {
				break
			}
			last = cell
		}
		out = append(out, value)
	}
	p.Values.Ints = out
	added := len(out) - before
	p.endRun(kindDate, added-nils)
	return row + added
}

// manyDigits reads the 16 or 17 digits with which programs print a float.
func manyDigits(text []byte, whole int) (float64, bool) {
	var room [24]byte
	if len(text) > len(room) {
		return 0, false
	}
	digits := append(room[:0], text...)
	digits[whole] = '0'
	ok := countDigits(digits) == len(digits)
	digits[whole] = '.'
	f, _ := strconv.ParseFloat(string(digits), 64)
	return f, ok && printed(digits, f)
}
