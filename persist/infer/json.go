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
