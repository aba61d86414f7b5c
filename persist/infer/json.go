package infer

import (
	"math"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// AddJSON adds a JSON value, given as its text and as the cell that
// datum.ParseJSON made of that. JSON has types of its own, so only dates and
// non-finite floats are looked for in strings, and a mix of types is any.
func (p *Parser) AddJSON(text []byte, cell string, line int) {
	token, _ := datum.NewReader(cell).Next() // the parser's cells are whole
	if token.Kind == datum.String {
		p.scratch = append(p.scratch[:0], token.Text...)
		text = p.scratch
	}
	if token.Kind == datum.Nil || p.isGivenNull(text) {
		p.AddNil()
		return
	}
	spec := p.Evidence.spec
	if spec.Type != 0 && spec.Type != shard.Any && (token.Kind == datum.String || spec.Type != shard.Float || token.Kind != datum.Float) {
		p.addCell(text, true, line)
		return
	}
	j := judgeToken(token, text, p.rules, p.reading)
	p.note(j, text, line)
	switch {
	case p.reading == asText:
		p.Values.Strings = append(p.Values.Strings, token.Text)
	case p.reading != asAny:
		p.addValue(j.value)
	case spec.Type == shard.Any:
		p.Values.Strings = append(p.Values.Strings, tagged.Untag(cell))
	default:
		p.Values.Strings = append(p.Values.Strings, cell)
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
		if isISO || rules.Date != nil {
			j.addMoment(text, rules, Spec{}, reading)
		}
	}
}
