package infer

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/memlisp/memlisp/shard"
)

// Marks is what a file as a whole suggests about its decimal mark.
type Marks struct {
	// Point and Comma say that some column can only be read with that mark.
	Point, Comma bool
	// Semicolons separate the cells, as they do where the mark is a comma.
	Semicolons bool
}

// Note adds what one column shows.
func (m *Marks) Note(e *Evidence) {
	m.Point = m.Point || e.possible&(pointed|commaed) != 0 && e.possible&commaed == 0
	m.Comma = m.Comma || e.possible&(pointed|commaed) != 0 && e.possible&pointed == 0
}

// Reading returns the best reading for the cells so far. Under a given type it
// may be one of two that Doubt cannot choose between.
func (e *Evidence) Reading(marks Marks) Reading {
	switch {
	case e.spec.Type != 0:
		return (e.possible & readingsOf[e.spec.Type]).first()
	case e.possible&noValue != 0:
		return asText
	case e.onlyPoints(marks):
		return asFloatPoint
	case e.possible.twoWays():
		return asText
	}
	return e.possible.first()
}

// onlyPoints reports a column such as 1.234, 5.678 with nothing against the
// usual meaning of a point.
func (e *Evidence) onlyPoints(marks Marks) bool {
	const needed = asFloatPoint | noComma
	return e.possible.twoWays() && e.possible&needed == needed && !marks.Comma && e.spec.Type != shard.Int
}

// A Doubt is a cell that kept a column from being read with certainty.
type Doubt struct {
	Witness
	// Cause completes a sentence that ends with the cell's text.
	Cause string
}

const numberTwoWays = `, which could have a decimal mark or a thousands mark; say which with 'decimal "." or 'decimal ","`

// dateTwoWays offers the two patterns that fit the witness, with its own marks.
func dateTwoWays(w Witness) Doubt {
	const digits = "0123456789"
	mark := strings.TrimLeft(strings.TrimSpace(w.Text), digits)
	mark = mark[:max(strings.IndexAny(mark, digits), 0)]
	return Doubt{w, fmt.Sprintf(`, where the day or the month could be first; say which with 'date-format "%%d%[1]s%%m%[1]s%%Y" or "%%m%[1]s%%d%[1]s%%Y"`, mark)}
}

// Misfit returns the first cell that is not of the column's given type.
func (e *Evidence) Misfit() (Doubt, bool) {
	if e.spec.Type == 0 || e.Allows(readingsOf[e.spec.Type]) {
		return Doubt{}, false
	}
	cause := fmt.Sprintf(", which is not of type %s", e.spec.Type)
	switch e.spec.Type {
	case shard.Int, shard.Float:
		cause += ", or is written unlike the cells above; 'nulls, 'decimal or 'types may help"
	case shard.Date, shard.Timestamp:
		cause += ", or is written unlike the cells above; 'nulls, 'date-format or 'types may help"
	default:
		cause += "; 'nulls or 'types may help"
	}
	return Doubt{e.ruledOut(readingsOf[e.spec.Type]), cause}, true
}

// Doubt returns what a user should know about the whole column: why it stayed
// text though it looks like something else, or that it has a second reading.
// If sure is false, the column has no reading that can be trusted.
func (e *Evidence) Doubt(marks Marks) (d Doubt, sure bool) {
	switch {
	case e.onlyPoints(marks) && marks.Semicolons && !marks.Point:
		return Doubt{e.ruledOut(plain), `, read with a decimal point; if it marks thousands, say 'decimal ","`}, true
	case e.onlyPoints(marks):
		return Doubt{}, true
	case e.possible.twoWays() && e.possible&pointed != 0:
		return Doubt{e.ruledOut(plain), numberTwoWays}, e.spec.Type == 0
	case e.possible.twoWays():
		return dateTwoWays(e.ruledOut(plain)), e.spec.Type == 0
	case e.spec.Type != 0 || e.Reading(marks)&(asText|asAny) == 0 || e.possible&noValue != 0:
		return Doubt{}, true
	}
	return e.whyText(), true
}

// Spellings that people mean as numbers or dates, and that have no reading.
var (
	dressedNumber = sync.OnceValue(func() *regexp.Regexp {
		const amount = `\p{Nd}[\p{Nd}.,．，' \x{a0}]*`
		return regexp.MustCompile(`^(?:[-+−(]?\p{Sc} ?-?` + amount + `\)?|\(` + amount + `\)|[-+−]?` + amount +
			`(?:-|%|\p{Sc}|[ \x{a0}][\pL°/]{1,4})|[-０-９．，]{2,}|-?\d+\.\d{15,}|-?\d{13,}\.\d+)$`)
	})
	finerThanMicros = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d[-\d./]{7,9}[ T]\d\d?:\d\d:\d\d\.\d{7}`) })
	unreadDate      = sync.OnceValue(func() *regexp.Regexp {
		const month = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*`
		return regexp.MustCompile(`^(?:\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d|\d{4}[-/]\d\d[-/]\d\d|\d\d?[-./]\d\d?[-./]\d{4}|` +
			`\d\d?[- ]` + month + `[- ]\d{2,4}|` + month + ` \d\d?,? \d{4})(?:[ T]\d\d?:\d\d.*)?$`)
	})
)

func (e *Evidence) whyText() Doubt {
	common, values, strays := e.tally()
	stray := e.firstStray(common)
	switch {
	case dressedNumber().MatchString(stray.Text):
		return Doubt{stray, ", which is not a plain number that a float can hold"}
	case finerThanMicros().MatchString(stray.Text):
		return Doubt{stray, ", which is finer than a timestamp's microseconds; giving that type with 'types drops the rest"}
	case unreadDate().MatchString(stray.Text):
		return Doubt{stray, ", which is not a date in a known form; 'date-format or 'types may help"}
	case e.plainlyText || values == 0 || strays > values && len(e.words) != 1:
		return Doubt{}
	case strays > 0:
		return Doubt{Witness: stray}
	case e.counts[kindCode] > 0:
		return Doubt{}
	case common == kindDate:
		return Doubt{e.ruledOut(typed), ", whose day and month are not in the order of the dates before it"}
	}
	return Doubt{e.ruledOut(typed), ", which cannot share a type and a decimal mark with the numbers before it"}
}

// firstStray prefers a word to a value of another kind, and that to a code.
func (e *Evidence) firstStray(common kind) Witness {
	for _, k := range [...]kind{kindOther, kindNumber, kindDate, kindBool, kindCode} {
		if k != common && e.first[k].Line != 0 {
			return e.first[k]
		}
	}
	return Witness{}
}
