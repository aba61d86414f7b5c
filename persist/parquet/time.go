package parquet

import (
	"encoding/binary"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/shard"
)

func dateLeaf() leaf {
	return integral(shard.Date,
		func(days int64) (int64, bool) { return days, calendar.Date(days).Valid() },
		func(days int64) string { return time.Unix(days*secondsPerDay, 0).UTC().Format(time.DateOnly) })
}

const secondsPerDay = 24 * 60 * 60

// toMicros converts a count of units, unless that would lose or overflow.
func toMicros(n int64, unit time.Duration) (int64, bool) {
	switch unit {
	case time.Millisecond:
		return n * 1000, n*1000/1000 == n
	case time.Nanosecond:
		return n / 1000, n%1000 == 0
	default:
		return n, true
	}
}

func instant(n int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC()
}

func timestampLeaf(unit time.Duration) leaf {
	return integral(shard.Timestamp,
		func(n int64) (int64, bool) {
			micros, ok := toMicros(n, unit)
			return micros, ok && calendar.Timestamp(micros).Valid()
		},
		func(n int64) string { return instant(n, unit).Format(time.RFC3339Nano) })
}

// clockLeaf reads a time of day as the duration since midnight.
func clockLeaf(unit time.Duration) leaf {
	return integral(shard.Duration,
		func(n int64) (int64, bool) { return toMicros(n, unit) },
		func(n int64) string { return instant(n, unit).Format("15:04:05.999999999") })
}

// int96Leaf reads the old timestamps: nanoseconds of the day, then a Julian day.
func int96Leaf() leaf {
	const julianEpoch = 2440588
	read := func(b []byte) time.Time {
		day := int64(binary.LittleEndian.Uint32(b[8:])) - julianEpoch
		return time.Unix(day*secondsPerDay, int64(binary.LittleEndian.Uint64(b))).UTC()
	}
	fromBytes := func(b []byte) (int64, bool) {
		t := read(b)
		at, ok := calendar.FromTime(t)
		return int64(at), ok && t.Nanosecond()%1000 == 0
	}
	return packed(shard.Timestamp, pq.Int96, fromBytes, func(b []byte) string { return read(b).Format(time.RFC3339Nano) })
}

// intervalLeaf reads months, days and milliseconds. Only any can hold months.
func intervalLeaf() leaf {
	read := func(v pq.Value) calendar.Duration {
		part := func(i int) int64 { return int64(int32(binary.LittleEndian.Uint32(v.ByteArray()[4*i:]))) }
		return calendar.Duration{Months: int32(part(0)), Micros: part(1)*calendar.Day + int64(uint32(part(2)))*calendar.Millisecond}
	}
	return leaf{
		typ: shard.Duration, wide: shard.Any,
		value: func(v pq.Value) (shard.Cell, bool) {
			d := read(v)
			return shard.Cell{Type: shard.Duration, Int: d.Micros}, d.Months == 0
		},
		widen: func(v pq.Value) shard.Cell { return anyCell(datum.AppendDuration(nil, read(v))) },
	}
}
