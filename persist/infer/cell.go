package infer

import (
	"bytes"
	"cmp"
	"math"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/shard"
)

// A kind is what a cell looks like on its own.
type kind uint8

const (
	kindOther kind = iota
	kindCode       // digits that are text, such as 00731
	kindNumber
	kindDate
	kindBool
	kinds
)

// A judgement is what one cell allows, and its value under one reading.
type judgement struct {
	allows Reading
	kind   kind
	value  int64 // the bits of a float
}

// spellsNil reports whether text stands for nil outside a string column.
func spellsNil(text []byte, rules *Rules) bool {
	return len(text) == 0 || rules.Nulls == nil && text[0]|0x20 == 'n' &&
		(spells(text, "na") || spells(text, "n/a") || spells(text, "null"))
}

// judge is the definition of what a cell means. The loops in fast.go are
// shortcuts to it. The text is trimmed and does not spell nil.
func judge(text []byte, rules *Rules, spec Spec, reading Reading) judgement {
	j := judgement{allows: asText | asAny | noComma}
	j.addNumber(text, rules, spec, reading)
	if j.kind != kindNumber || rules.DateFormat != "" {
		j.addMoment(text, rules, spec, reading)
	}
	if truth, ok := parseBool(text, spec); ok {
		j.add(asBool, kindBool, reading, truth)
	}
	if spec.Type == shard.Duration {
		if d, ok := calendar.ParseDuration(text); ok && d.Months == 0 {
			j.add(asDuration, kindOther, reading, d.Micros)
		}
	}
	if j.kind == kindOther && countDigits(text) == len(text) {
		j.kind = kindCode
	}
	return j
}

func (j *judgement) add(allows Reading, k kind, reading Reading, value int64) {
	j.allows, j.kind = j.allows|allows, k
	if allows&reading != 0 {
		j.value = value
	}
}

func (j *judgement) addNumber(text []byte, rules *Rules, spec Spec, reading Reading) {
	add := func(n number, convention Reading) {
		if n.isInt {
			j.add(ints&convention, kindNumber, reading, n.int)
		}
		if n.isFloat {
			j.add(floats&convention, kindNumber, reading, int64(math.Float64bits(n.float)))
		}
	}
	if rules.Decimal != 0 {
		add(parseNumber(text, rules.Decimal, spec), ints|floats)
		return
	}
	n := parseNumber(text, '.', spec)
	if (n.isInt || n.isFloat) && !n.marked {
		add(n, ints|floats)
		return
	}
	add(n, pointed)
	hasComma := bytes.IndexByte(text, ',') >= 0
	// Without a comma, the points must mark thousands.
	if point := bytes.IndexByte(text, '.'); hasComma || point > 0 && countDigits(text[point+1:]) == 3 {
		add(parseNumber(text, ',', spec), commaed)
	}
	if hasComma {
		j.allows &^= noComma
	}
}

func (j *judgement) addMoment(text []byte, rules *Rules, spec Spec, reading Reading) {
	add := func(m moment, convention Reading) {
		if !m.ok {
			return
		}
		j.add(times&convention, kindDate, reading, int64(m.at))
		if !m.hasTime || spec.Type != 0 && m.at.TimeOfDay() == 0 {
			j.add(dates&convention, kindDate, reading, int64(m.at.Date()))
		}
	}
	if day, month := parseMoment(text, rules, spec); day == month {
		add(day, dates|times)
	} else {
		add(day, dayFirst)
		add(month, monthFirst)
	}
}

// parseBool reads true and false and, in a column that is known to be bool,
// their other usual spellings.
func parseBool(text []byte, spec Spec) (int64, bool) {
	spellings := [...]string{"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y", "#f", "#t"}
	for i, word := range spellings {
		if i >= 2 && spec.Type != shard.Bool {
			break
		}
		if spells(text, word) {
			return int64(i % 2), true
		}
	}
	return 0, false
}

// Convert reads one cell as the type of spec, which is neither a string nor
// any. It fails for a cell that only its whole column could settle.
func Convert(text []byte, rules Rules, spec Spec) (shard.Cell, bool) {
	rules.Decimal = cmp.Or(rules.Decimal, '.')
	if text = bytes.TrimSpace(text); spellsNil(text, &rules) {
		return shard.Cell{}, true
	}
	left := judge(text, &rules, spec, 0).allows & readingsOf[spec.Type]
	value := judge(text, &rules, spec, left.first()).value
	cell := shard.Cell{Type: spec.Type, Int: value}
	if spec.Type == shard.Float {
		cell = shard.FloatCell(math.Float64frombits(uint64(value)))
	}
	return cell, left != 0 && !left.twoWays()
}

// A Class is what a cell looks like to somebody who is looking for a header.
type Class uint8

// A Value is a number, a date or a boolean.
const (
	Missing Class = iota
	Word
	Value
)

// Classify returns the class of a cell.
func Classify(cell string) Class {
	switch text := []byte(cell); {
	case spellsNil(text, &Rules{}):
		return Missing
	case judge(text, &Rules{}, Spec{}, 0).kind == kindOther:
		return Word
	}
	return Value
}
