package calendar

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"
)

func TestPatternsAgreeWithPackageTime(t *testing.T) {
	layouts := map[string]string{
		"%FT%T.%f%z":                         "2006-01-02T15:04:05.000000-0700",
		"%A, %-d %B %Y %-I:%M:%S.%f %p (%z)": "Monday, 2 January 2006 3:04:05.000000 PM (-0700)",
		"%a %b %Y年%j %H%M%S.%f %z %%":        "Mon Jan 2006年002 150405.000000 -0700 %",
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		ts := MinTimestamp + Day + Timestamp(r.Int64N(int64(MaxTimestamp-MinTimestamp-2*Day)))
		local := ts.Time().In(time.FixedZone("", (r.IntN(48)-24)*1800))
		for pattern, layout := range layouts {
			text, err := AppendPattern(nil, local, pattern)
			if want := local.Format(layout); string(text) != want {
				t.Fatalf("%s gave %s, %v; want %s", pattern, text, err, want)
			}
			if got, err := ParsePattern(string(text), pattern); err != nil || got.Wall-Timestamp(got.Offset) != ts {
				t.Fatalf("%s read back as %+v, %v", text, got, err)
			}
		}
	}
}

func TestParsePattern(t *testing.T) {
	for _, c := range [][3]string{
		{"1/2/68", "%m/%d/%y", "2068-01-02T00:00:00Z"},
		{"1/2/69", "%m/%d/%y", "1969-01-02T00:00:00Z"},
		{"3  MARCH 2024 12:05 am", "%d %b %Y %I:%M %p", "2024-03-03T00:05:00Z"},
		{"1/2/24", "%m/%d/%Y", ""},
		{"30.02.2024", "%d.%m.%Y", ""},
		{"2023 366", "%Y %j", ""},
		{"2024 x", "%Y", ""},
		{"13 PM", "%H %p", ""},
		{"2024月", "%Y年", ""},
	} {
		got, err := ParsePattern(c[0], c[1])
		if c[2] == "" && !errors.Is(err, ErrMismatch) || c[2] != "" && (err != nil || got.Wall.String() != c[2]) {
			t.Errorf("%q by %q = %v, %v; want %q", c[0], c[1], got.Wall, err, c[2])
		}
	}
	if _, err := ParsePattern("x", "%Y%Q"); err == nil || errors.Is(err, ErrMismatch) {
		t.Errorf("an unknown directive gave %v", err)
	}
}

func FuzzParsePattern(f *testing.F) {
	f.Add("Fri 1 Mar 2024 09:30:00.5 pm +01:00 061", "%a %-d %b %Y %T.%f %p %z %j")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		if got, err := ParsePattern(text, pattern); err == nil && !got.Wall.Valid() {
			t.Fatalf("%q by %q is out of range", text, pattern)
		}
	})
}
