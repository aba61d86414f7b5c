package infer

import (
	"math"
	"unsafe"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// AddJSON adds a JSON value, given as its text and as the cell that
// datum.ParseJSON made of that. JSON has types of its own, so only dates and
// non-finite floats are looked for in strings, and a mix of types is any.
func (p *Parser) AddJSON(text, cell []byte, line int) {
	// A view spares each cell a copy; whatever is kept of it is cloned.
	view := unsafe.String(unsafe.SliceData(cell), len(cell))
	token, _ := datum.NewReader(view).Next() // the parser's cells are whole
	if token.Kind == datum.String {
		text = cell[len(cell)-len(token.Text):]
	}
	if token.Kind == datum.Nil || p.isGivenNull(text) {
		p.AddNil()
		return
	}
	given := p.Evidence.spec.Type
	j := judgeToken(token, text, p.rules, p.reading)
	if given != 0 && j.allows&readingsOf[given] == 0 {
		p.addCell(text, true, line)
		return
	}
	p.note(j, text, line)
	switch {
	case p.reading == asText:
		p.Values.Strings = append(p.Values.Strings, string(text))
	case p.reading != asAny:
		p.addValue(j.value)
	case given == shard.Any:
		p.Values.Strings = append(p.Values.Strings, tagged.Untag(string(cell)))
	default:
		p.Values.Strings = append(p.Values.Strings, string(cell))
	}
}

func judgeToken(token datum.Token, text []byte, rules *Rules, reading Reading) judgement {
	j := judgement{allows: asAny | noComma}
	switch token.Kind {
	case datum.False:
		j.add(asBool, kindBool, reading, 0)
	case datum.True:
		j.add(asBool, kindBool, reading, 1)
	case datum.Int:
		j.add(ints, kindNumber, reading, token.Int)
		if fitsFloat(token.Int) {
			j.add(floats, kindNumber, reading, int64(math.Float64bits(float64(token.Int))))
		}
	case datum.Float:
		j.add(floats, kindNumber, reading, token.Int)
	case datum.String:
		j.allows |= asText
		j.addJSONString(text, rules, reading)
	default:
	}
	return j
}

func (j *judgement) addJSONString(text []byte, rules *Rules, reading Reading) {
	_, isISO := calendar.ParseDate(text[:min(len(text), len("2024-01-31"))])
	switch string(text) {
	case "NaN", "Infinity", "-Infinity":
		f, _ := parseNonFinite(text)
		j.add(floats, kindNumber, reading, int64(math.Float64bits(f)))
	default:
		if isISO || rules.DateFormat != "" {
			j.addMoment(text, rules, Spec{}, reading)
		}
	}
}

// AddShortJSON adds the number or plain string with which text starts, if it is
// of the column's usual kind, and returns its length. Otherwise it returns 0.
// It is a shortcut to AddJSON. The text is UTF-8, with Padding bytes of room after it.
func (p *Parser) AddShortJSON(text []byte) int {
	left := p.Evidence.possible &^ (asAny | noComma)
	switch {
	case p.rules.Nulls != nil || p.reading == asAny || len(text) == 0:
		return 0
	case left == asText && text[0] == '"' && p.Evidence.plainlyText && p.reading == asText:
		return p.addPlainString(text)
	case left == 0 || left&^(ints|floats) != 0:
		return 0
	}
	n, start := 0, 0
	if text[0] == '-' {
		n, start = 1, 1
	}
	for n < len(text) && (isDigit(text[n]) || text[n] == '.') {
		n++
	}
	if n == start || n == len(text) || text[n]|0x20 == 'e' {
		return 0
	}
	padded, at, size := text[:len(text)+Padding], int32(start), int32(n-start)
	var value int64
	var ok bool
	if left&ints == 0 {
		var f float64
		f, ok = longDecimal(padded, at, size, '.')
		value = int64(math.Float64bits(f)) | int64(start)<<63
	} else if size <= exactDigits && p.reading&floats == 0 {
		digits, isDigits := longValue(padded, at, size)
		// The general parser takes -0 for a float.
		value, ok = int64(digits)*int64(1-2*start), isDigits && digits >= max(leastOf[size], uint64(start))
	}
	if !ok {
		return 0
	}
	p.addValue(value)
	p.Evidence.counts[kindNumber]++
	return n
}

func (p *Parser) addPlainString(text []byte) int {
	n := 1
	for n < len(text) && text[n] != '"' && text[n] != '\\' && text[n] >= ' ' {
		n++
	}
	if n == len(text) || text[n] != '"' {
		return 0
	}
	p.Values.Strings = append(p.Values.Strings, string(text[1:n]))
	return n + 1
}
