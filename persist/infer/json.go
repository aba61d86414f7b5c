package infer

import (
	"math"
	"math/bits"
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
		p.addString(text)
	case p.reading != asAny:
		p.addValue(j.value)
	case given == shard.Any:
		p.Values.Strings = append(p.Values.Strings, tagged.Untag(string(cell)))
	default:
		p.addString(cell)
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

// AddShortJSON adds the value with which text starts, if it is null or of the
// column's usual kind, and returns its length. Otherwise it returns 0. It is a
// shortcut to AddJSON. The text is UTF-8, with Padding bytes of room after it.
func (p *Parser) AddShortJSON(text []byte) int {
	left := p.Evidence.possible &^ (asAny | noComma)
	switch {
	case len(text) < len("false"):
	case string(text[:4]) == "null":
		p.AddNil()
		return len("null")
	case p.rules.Nulls != nil || p.reading == asAny || left == 0:
	case left&^(ints|floats) == 0:
		return p.addJSONNumber(text, left&ints != 0)
	case text[0] == '"':
		return p.addPlainString(text, left == asText)
	case left == asBool && (string(text[:4]) == "true" || string(text[:5]) == "false"):
		truth := int(text[0] >> 4 & 1) // t is 0x74, and f 0x66
		p.addValue(int64(truth))
		p.Evidence.counts[kindBool]++
		return len("false") - truth
	}
	return 0
}

func (p *Parser) addJSONNumber(text []byte, whole bool) int {
	padded := text[:len(text)+Padding]
	at, _, sign := cutSign(padded, 0, 0)
	end := skipDigits(padded, at)
	if !whole && int(end) < len(text) && text[end] == '.' {
		end = skipDigits(padded, end+1)
	}
	if end == at || int(end) >= len(text) || text[end] == '.' || text[end]|0x20 == 'e' {
		return 0
	}
	var value int64
	var ok bool
	if !whole {
		var f float64
		f, ok = decimal(padded, 0, end, '.')
		value = int64(math.Float64bits(f))
	} else if size := end - at; size <= exactDigits && p.reading&floats == 0 {
		digits, _ := longValue(padded, at, size)
		// The general parser takes -0 for a float.
		value, ok = sign*int64(digits), digits >= max(leastOf[size], uint64(at))
	}
	if !ok {
		return 0
	}
	p.addValue(value)
	p.Evidence.counts[kindNumber]++
	return int(end)
}

// addPlainString adds a string without escapes, to a column of text or of dates.
func (p *Parser) addPlainString(text []byte, onlyText bool) int {
	n := 1 + plainLength(text[1:])
	switch {
	case n == len(text) || text[n] != '"':
		return 0
	case onlyText && p.Evidence.plainlyText && p.reading == asText:
		p.addString(text[1:n])
	case p.expectsISO():
		value, ok := p.isoValue(text[1:n])
		if !ok {
			return 0
		}
		p.addValue(value)
		p.Evidence.counts[kindDate]++
	default:
		return 0
	}
	return n + 1
}

// plainLength returns the place of the first quote, backslash or control character.
func plainLength(text []byte) int {
	padded := text[:len(text)+Padding]
	for at := 0; at < len(text); at += 8 {
		w := word(padded, int32(at))
		quotes, slashes := w^'"'*ones, w^'\\'*ones
		if found := ((quotes - ones) | (slashes - ones) | (w - ' '*ones)) &^ w & highs; found != 0 {
			return min(at+bits.TrailingZeros64(found)/8, len(text))
		}
	}
	return len(text)
}
