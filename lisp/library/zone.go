package library

import (
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone files.

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

var zones textCache[*time.Location]

// zoneAt returns the zone named by args[i], or UTC if there are not that many.
func zoneAt(args []lisp.Value, i int) *time.Location {
	if i >= len(args) {
		return time.UTC
	}
	return zones.get(args[i].AsString(), loadZone)
}

func loadZone(name string) (*time.Location, int) {
	const usualSize = 8 << 10
	if offset, ok := calendar.ParseOffset(name); ok && name != "" {
		return time.FixedZone(name, int(offset/calendar.Second)), usualSize
	}
	// The machine's own zone would make a pure function's result depend on where it runs.
	if name != "" && name != "Local" && name != "localtime" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, usualSize
		}
	}
	panic(lisp.Expected(`a time zone such as "Europe/Berlin", "UTC" or "+05:30"`, lisp.String(name)))
}

func offsetAt(t calendar.Timestamp, zone *time.Location) calendar.Timestamp {
	if zone == time.UTC {
		return 0
	}
	_, seconds := t.Time().In(zone).Zone()
	return calendar.Timestamp(seconds) * calendar.Second
}

// toWall returns what clocks in zone show at t, as if that were UTC.
func toWall(t calendar.Timestamp, zone *time.Location) calendar.Timestamp {
	return inRange(t + offsetAt(t, zone))
}

// fromWall returns when clocks in zone show wall. Of two such instants it gives
// the earlier, and it moves a time that clocks skip forward by the gap.
func fromWall(wall calendar.Timestamp, zone *time.Location) calendar.Timestamp {
	before, after := offsetAt(wall-calendar.Day, zone), offsetAt(wall+calendar.Day, zone)
	if before != after && offsetAt(wall-before, zone) != before && offsetAt(wall-after, zone) == after {
		return inRange(wall - after)
	}
	return inRange(wall - before)
}

func inRange(t calendar.Timestamp) calendar.Timestamp {
	if !t.Valid() {
		failYears()
	}
	return t
}

func failYears() { lisp.Fail("the result is outside the years 1 to 9999") }
