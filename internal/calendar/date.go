// Package calendar holds dates, timestamps and durations as plain integers.
//
// A [Date] counts days and a [Timestamp] microseconds since 1970-01-01 UTC, in
// the proleptic Gregorian calendar and without leap seconds, so both sort and
// subtract as integers. Both cover the years 1 to 9999, which is what ISO text
// can spell in four digits. A [Duration] keeps months apart from microseconds,
// because a month has no fixed length.
//
// Parsing and appending do not allocate. An operation that can
// leave the range reports that with a false second result.
package calendar

// Date is a number of days since 1970-01-01.
type Date int64

// The first and last date.
const (
	MinDate Date = -719162 // 0001-01-01
	MaxDate Date = 2932896 // 9999-12-31
)

const (
	minYear = 1
	maxYear = 9999

	// The conversions count from 0000-03-01, which puts leap days last in a year.
	daysBeforeEpoch = 719468
	daysPerEra      = 146097 // 400 years
)

// NewDate returns the date with these parts, or false if there is none.
func NewDate(year, month, day int) (Date, bool) {
	if year < minYear || year > maxYear || month < 1 || month > 12 || day < 1 || day > daysIn(year, month) {
		return 0, false
	}
	y, m := uint32(year), uint32(month)
	if m <= 2 {
		y--
		m += 12
	}
	return Date(365*y+y/4-y/100+y/400+(153*(m-3)+2)/5) + Date(day-1) - daysBeforeEpoch, true
}

func daysIn(year, month int) int {
	if month != 2 {
		return 30 + (month+month>>3)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// Valid reports whether d lies in the years 1 to 9999.
func (d Date) Valid() bool { return MinDate <= d && d <= MaxDate }

// Civil returns the year, the month (1 to 12) and the day of the month of a valid date.
func (d Date) Civil() (year, month, day int) {
	quarters := 4*uint32(d+daysBeforeEpoch) + 3
	century := quarters / daysPerEra
	quarters = quarters%daysPerEra | 3
	y, dayOfYear := 100*century+quarters/1461, quarters%1461/4
	m := (5*dayOfYear + 2) / 153
	day = int(dayOfYear - (153*m+2)/5 + 1)
	if m >= 10 {
		return int(y + 1), int(m - 9), day
	}
	return int(y), int(m + 3), day
}

// Weekday returns 1 for a Monday up to 7 for a Sunday.
func (d Date) Weekday() int { return int(uint32(d-MinDate)%7) + 1 }

// Timestamp returns the midnight that starts d.
func (d Date) Timestamp() Timestamp { return Timestamp(d) * Day }

// AddDays returns the date n days after d.
func (d Date) AddDays(n int64) (Date, bool) {
	if n < int64(MinDate-d) || n > int64(MaxDate-d) {
		return 0, false
	}
	return d + Date(n), true
}

// AddMonths returns the same day n months after d, or the last day of that
// month if it is too short.
func (d Date) AddMonths(n int32) (Date, bool) {
	if n == 0 {
		return d, true
	}
	year, month, day := d.Civil()
	total := year*12 + month - 1 + int(n)
	year, month = total/12, total%12+1
	return NewDate(year, month, min(day, daysIn(year, month)))
}
