// Package infer finds the type of a column from every one of its cells, while
// it parses them.
//
// A reading is one way to understand a whole column: as integers, as floats
// with a decimal comma, as dates with the day first, as text. Each cell allows
// some readings, and a column keeps those that all its cells allow. Because
// that is an intersection, goroutines can each take part of a file and merge
// their [Evidence] afterwards. A cell allows a reading only if the reading loses
// nothing, so 00731 allows text alone.
//
// A [Parser] makes values under a reading that was guessed beforehand. If the
// evidence ends up choosing another, its caller parses that column again.
package infer

import (
	"math/bits"

	"github.com/memlisp/memlisp/shard"
)

// A Reading is one way to understand a column, or a set of them. The zero
// Reading makes no values.
type Reading uint32

// In order of preference. Numbers and dates have two conventions, and before
// those a plain reading, which holds while every cell means the same in both.
const (
	asBool Reading = 1 << iota
	asDate
	asDateDayFirst
	asDateMonthFirst
	asTime
	asTimeDayFirst
	asTimeMonthFirst
	asInt
	asIntPoint // the decimal mark is a point, so commas mark thousands
	asIntComma
	asFloat
	asFloatPoint
	asFloatComma
	asDuration
	asText
	asAny

	// These two are facts about a column that narrow just as readings do.
	noValue // every cell is empty or spells nil
	noComma // no number has a comma

	dates      = asDate | asDateDayFirst | asDateMonthFirst
	times      = asTime | asTimeDayFirst | asTimeMonthFirst
	ints       = asInt | asIntPoint | asIntComma
	floats     = asFloat | asFloatPoint | asFloatComma
	plain      = asDate | asTime | asInt | asFloat
	dayFirst   = asDateDayFirst | asTimeDayFirst
	monthFirst = asDateMonthFirst | asTimeMonthFirst
	pointed    = asIntPoint | asFloatPoint
	commaed    = asIntComma | asFloatComma
	typed      = asBool | dates | times | ints | floats
	facts      = noValue | noComma
)

var readingsOf = [...]Reading{
	shard.Int: ints, shard.Float: floats, shard.String: asText, shard.Bool: asBool,
	shard.Date: dates, shard.Timestamp: times, shard.Duration: asDuration, shard.Any: asAny,
}

// Type returns the type of the values that r makes.
func (r Reading) Type() shard.Type {
	for t, readings := range readingsOf {
		if r&readings != 0 {
			return shard.Type(t)
		}
	}
	return 0
}

// first returns the most preferred reading of a set.
func (r Reading) first() Reading { return 1 << bits.TrailingZeros32(uint32(r)) }

// twoWays reports whether a set has both conventions and they disagree.
func (r Reading) twoWays() bool {
	return r&plain == 0 && (r&pointed != 0 && r&commaed != 0 || r&dayFirst != 0 && r&monthFirst != 0)
}

// Rules are the user's choices for all the columns of a file.
type Rules struct {
	// Nulls, unless it is nil, replaces NA, N/A and NULL as the spellings of
	// nil, and holds in string columns too.
	Nulls []string
	// Decimal is '.' or ',', or 0 if the cells are to decide.
	Decimal byte
	// DateFormat, unless it is empty, is a pattern of package calendar that is
	// tried before the usual spellings of dates.
	DateFormat string
}

// A Spec is what is known about a column before any cell is read.
type Spec struct {
	// Type is zero if the cells are to decide.
	Type shard.Type
	// Round lets a cell lose digits that Type cannot hold, where otherwise
	// only a float's fraction may.
	Round bool
}
