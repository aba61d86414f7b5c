package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestEveryDateAgreesWithPackageTime(t *testing.T) {
	for d := MinDate; d <= MaxDate; d++ {
		want := d.Timestamp().Time()
		wantYear, wantMonth, wantDay := want.Date()
		year, month, day := d.Civil()
		if year != wantYear || month != int(wantMonth) || day != wantDay || d.Weekday()%7 != int(want.Weekday()) {
			t.Fatalf("day %d is %v, weekday %d; want %v", d, d, d.Weekday(), want)
		}
		if back, ok := NewDate(year, month, day); !ok || back != d {
			t.Fatalf("NewDate(%d, %d, %d) = %d, %v; want %d", year, month, day, back, ok, d)
		}
	}
}

func TestRandomValuesReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		ts := MinTimestamp + Timestamp(r.Int64N(int64(MaxTimestamp-MinTimestamp)))
		if got, want := ts.String(), ts.Time().Format(time.RFC3339Nano); got != want {
			t.Fatalf("printed %s, want %s", got, want)
		}
		if back, ok := ParseTimestamp(ts.Append(nil)); !ok || back != ts {
			t.Fatalf("%v read back as %v, %v", ts, back, ok)
		}
		d := Duration{int32(r.Uint32()) >> r.IntN(40), int64(r.Uint64()) >> r.IntN(70)}
		if back, ok := ParseDuration(d.String()); !ok || back != d {
			t.Fatalf("%v read back as %v, %v", d, back, ok)
		}
	}
}

// normal gives the printed form of any text that a parser takes.
func normal(s string) string {
	if d, ok := ParseDate(s); ok {
		return d.String()
	}
	if t, ok := ParseTimestamp(s); ok {
		return t.String()
	}
	if d, ok := ParseDuration(s); ok {
		return d.String()
	}
	return ""
}

var spellings = map[string]string{
	"2024-02-29":                        "2024-02-29",
	"2024-03-01 09:30":                  "2024-03-01T09:30:00Z",
	"2024-03-01T09:30:05.250000000Z":    "2024-03-01T09:30:05.25Z",
	"2024-03-01T00:30+01":               "2024-02-29T23:30:00Z",
	"2024-03-01T09:30:00-0530":          "2024-03-01T15:00:00Z",
	"1969-12-31T23:59:59.999999+00:00":  "1969-12-31T23:59:59.999999Z",
	"P1Y2M3W4DT5H6M7.8S":                "P1Y2M25DT5H6M7.8S",
	"PT90M":                             "PT1H30M",
	"P1M-3D":                            "P1M-3D",
	"PT-0.5S":                           "-PT0.5S",
	"P0D":                               "PT0S",
	Duration{0, math.MinInt64}.String(): "-P106751991DT4H54.775808S",
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		if got := normal(text); got != want {
			t.Errorf("%q read as %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"", "2023-02-29", "0000-01-01", "2024-13-01", "2024-1-1", "20x4-01-01", "2024-03-01T24:00", "2024-03-01T09:30:60",
		"2024-03-01T09:30:00.", "2024-03-01T09:30:00.1234567", "2024-03-01T09:30+1", "0001-01-01T00:00+01",
		"P", "PT", "P1DT", "P1H", "PT1D", "P1D1M", "P1.5D", "P999999999999D", "PT.5S",
	} {
		if got := normal(text); got != "" {
			t.Errorf("%q read as %s", text, got)
		}
	}
}

func TestAddAndBucket(t *testing.T) {
	add, bucket := Timestamp.Add, Timestamp.Bucket
	for _, c := range []struct {
		op               func(Timestamp, Duration) (Timestamp, bool)
		start, by, wants string
	}{
		{add, "2024-01-31T10:00", "P1M", "2024-02-29T10:00:00Z"},
		{add, "2024-02-29T10:00", "-P1YT11H", "2023-02-27T23:00:00Z"},
		{add, "9999-12-31T23:59", "PT1M", ""},
		{add, "0001-01-31T00:00", "-P20M", ""},
		{bucket, "1969-12-31T23:58", "PT5M", "1969-12-31T23:55:00Z"},
		{bucket, "2024-03-03T12:00", "P1W", "2024-02-26T00:00:00Z"},
		{bucket, "1999-08-15T12:00", "P3M", "1999-07-01T00:00:00Z"},
		{bucket, "2024-03-03T12:00", "P1M1D", ""},
		{bucket, "2024-03-03T12:00", "PT0S", ""},
	} {
		start, _ := ParseTimestamp(c.start)
		by, _ := ParseDuration(c.by)
		if got, ok := c.op(start, by); ok != (c.wants != "") || ok && got.String() != c.wants {
			t.Errorf("%s by %s = %v, %v; want %q", c.start, c.by, got, ok, c.wants)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if printed := normal(text); normal(printed) != printed {
			t.Fatalf("%q prints as %q, which reads as %q", text, printed, normal(printed))
		}
	})
}
