package calendar

import "time"

// Timestamp is a number of microseconds since 1970-01-01T00:00:00Z.
type Timestamp int64

// Lengths of time in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
	Week        = 7 * Day
)

// The first and last timestamp.
const (
	MinTimestamp = Timestamp(MinDate) * Day
	MaxTimestamp = Timestamp(MaxDate+1)*Day - 1
)

// FromTime returns the timestamp of t, rounded down to a microsecond.
func FromTime(t time.Time) (Timestamp, bool) {
	if s := t.Unix(); s < int64(MinTimestamp/Second) || s > int64(MaxTimestamp/Second) {
		return 0, false
	}
	return Timestamp(t.UnixMicro()), true
}

// Time returns t in UTC.
func (t Timestamp) Time() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Valid reports whether t lies in the years 1 to 9999.
func (t Timestamp) Valid() bool { return MinTimestamp <= t && t <= MaxTimestamp }

// Date returns the day on which a valid t falls.
func (t Timestamp) Date() Date { return Date(uint64(t-MinTimestamp)/Day) + MinDate }

// TimeOfDay returns the microseconds since midnight.
func (t Timestamp) TimeOfDay() int64 { return int64(uint64(t-MinTimestamp) % Day) }

// Clock returns the hour, minute and whole second of t.
func (t Timestamp) Clock() (hour, minute, second int) {
	s := int(t.TimeOfDay() / Second)
	return s / 3600, s / 60 % 60, s % 60
}

// Add moves t by the months of d, as [Date.AddMonths] does, and then by the rest.
func (t Timestamp) Add(d Duration) (Timestamp, bool) {
	if d.Months != 0 {
		day, ok := t.Date().AddMonths(d.Months)
		if !ok {
			return 0, false
		}
		t = day.Timestamp() + Timestamp(t.TimeOfDay())
	}
	if d.Micros < int64(MinTimestamp-t) || d.Micros > int64(MaxTimestamp-t) {
		return 0, false
	}
	return t + Timestamp(d.Micros), true
}

// Bucket rounds t down to a multiple of width, which must be positive and hold
// either months or microseconds, not both. Months count from January 2000 and
// other widths from Monday, 3 January 2000, so weeks start on Monday.
func (t Timestamp) Bucket(width Duration) (Timestamp, bool) {
	const firstMonth, firstMonday = 2000 * 12, 10959 * Day
	switch {
	case width.Months == 0 && width.Micros > 0:
		return t.Add(Duration{Micros: -floorMod(int64(t-firstMonday), width.Micros)})
	case width.Months > 0 && width.Micros == 0:
		year, month, _ := t.Date().Civil()
		total := year*12 + month - 1
		total -= int(floorMod(int64(total-firstMonth), int64(width.Months)))
		day, ok := NewDate(total/12, total%12+1, 1)
		return day.Timestamp(), ok
	}
	return 0, false
}

func floorMod(n, m int64) int64 {
	r := n % m
	if r < 0 {
		r += m
	}
	return r
}
