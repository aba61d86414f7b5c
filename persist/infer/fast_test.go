package infer

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/shard"
)

// checkShortcuts parses a column with the fast loops and cell by cell, under
// every reading, and expects the same evidence and values.
func checkShortcuts(t *testing.T, texts []string, rules Rules, spec Spec) {
	t.Helper()
	cells := Cells{Width: 1}
	for i, text := range texts {
		cells.Spans = append(cells.Spans, Span{Start: int32(len(cells.Text)), End: int32(len(cells.Text) + len(text))})
		cells.Text, cells.Lines = append(cells.Text, text...), append(cells.Lines, int32(i+1))
	}
	cells.Text = append(cells.Text, strings.Repeat("1.", Padding/2)...)
	start := NewEvidence(spec)
	for reading := Reading(0); reading <= asAny; reading = max(1, reading<<1) {
		var fast, slow Parser
		fast.Reset(&rules, &start, reading)
		slow.Reset(&rules, &start, reading)
		fast.AddCells(&cells, 0)
		for i, text := range texts {
			slow.addCell([]byte(text), false, i+1)
		}
		if fast.Evidence.possible&^facts != slow.Evidence.possible&^facts || fast.Keeping() != slow.Keeping() ||
			spec.Type == 0 && (fast.Evidence.counts != slow.Evidence.counts || fast.Evidence.Reading(Marks{}) != slow.Evidence.Reading(Marks{})) {
			t.Fatalf("%q as %b: evidence %+v, want %+v", texts, reading, fast.Evidence, slow.Evidence)
		}
		for i := 0; slow.Keeping() && i < len(texts); i++ {
			if got, want := fast.Values.Get(i), slow.Values.Get(i); !got.Identical(want) {
				t.Fatalf("%q as %b: cell %d is %v, want %v", texts, reading, i, got, want)
			}
		}
	}
}

func randomCell(rng *rand.Rand, style int) string {
	digits := func() string { return strconv.FormatUint(rng.Uint64()>>rng.IntN(64), 10) }
	var text string
	switch style {
	case 0:
		text = digits()
	case 1:
		text = digits() + "." + digits()
	case 2:
		text = strconv.Itoa(rng.IntN(1000)) + "," + strconv.Itoa(rng.IntN(2000))
	case 3:
		text = strconv.FormatFloat(rng.Float64()*math.Pow10(rng.IntN(20)-5), 'f', rng.IntN(8)-1, 64)
	case 4:
		text = "2024-02-" + strconv.Itoa(10+rng.IntN(21)) + []string{"", " 00:00", "T08:26:01.5Z"}[rng.IntN(3)]
	case 5:
		text = []string{"true", "FALSE", "True", "false"}[rng.IntN(4)]
	case 6:
		scale := []int{10, 60, 640}[rng.IntN(3)]
		text = strconv.FormatFloat(rng.NormFloat64()*math.Pow10(rng.IntN(scale)-scale/2), "eEg"[rng.IntN(3)], rng.IntN(21)-1, 64)
		text = strings.Replace(text, []string{"+", "+0", "."}[rng.IntN(3)], []string{"", ",", "."}[rng.IntN(3)], rng.IntN(4)/3)
	}
	if rng.IntN(5) == 0 && style < 4 {
		text = "-" + text
	}
	if at := rng.IntN(len(text) + 1); rng.IntN(8) == 0 {
		text = text[:at] + []string{"", "0", ".", ",", "-", "e", "/", ":", "\x00", "\xb0"}[rng.IntN(10)] + text[min(at+rng.IntN(9), len(text)):]
	}
	return text
}

func TestShortcutsAgreeWithJudge(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 15_000 {
		texts, style := make([]string, 2+rng.IntN(3)), rng.IntN(7)
		for i := range texts {
			if texts[i] = randomCell(rng, style); rng.IntN(6) == 0 {
				texts[i] = randomCell(rng, rng.IntN(8))
			}
		}
		given := []shard.Type{0, 0, 0, shard.Int, shard.Float, shard.Date, shard.Timestamp}[rng.IntN(7)]
		checkShortcuts(t, texts, Rules{Decimal: "\x00\x00.,"[rng.IntN(4)]}, Spec{Type: given})
	}
}

func FuzzShortcuts(f *testing.F) {
	for _, seed := range []string{"1|-22|333", "0.5|12.25|1e3", "1,5|1.234,5", "2024-01-31|2024-01-31T08:26", "31 Jan 2024|1/2/2024 9:30 PM"} {
		f.Add(seed, byte(0))
	}
	f.Fuzz(func(t *testing.T, column string, given byte) {
		checkShortcuts(t, strings.Split(column, "|"), Rules{}, Spec{Type: shard.Type(given) % (shard.Any + 1)})
	})
}

func TestDivideRoundsOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 200_000 {
		digits, places := rng.Uint64N(1e17)>>rng.IntN(8), rng.IntN(len(powersOfTen)-1)
		want, _ := strconv.ParseFloat(fmt.Sprintf("%de-%d", digits, places), 64)
		if got := divide(digits, powersOfTen[places]); got != want {
			t.Fatalf("%d with %d places is %v, want %v", digits, places, got, want)
		}
	}
}

// TestPrintedFloatsAreFloats covers the ways in which programs print a float.
func TestPrintedFloatsAreFloats(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		f := rng.NormFloat64() * math.Pow10(rng.IntN(40)-20)
		for _, text := range []string{strconv.FormatFloat(f, 'g', -1, 64), strconv.FormatFloat(f, 'e', 16, 64), strconv.FormatFloat(f, 'e', 18, 64)} {
			if n := parseNumber([]byte(text), '.', Spec{}); !n.isFloat || n.float != f {
				t.Fatalf("%s is read as %+v", text, n)
			}
		}
	}
}

func TestShortJSONAgreesWithTheParser(t *testing.T) {
	rng, shortcuts := rand.New(rand.NewPCG(9, 10)), 0
	for range 50_000 {
		text := strings.ToValidUTF8(randomCell(rng, rng.IntN(6)), "é")
		reading := []Reading{asInt, asFloat, asText, asBool, asDate, asTime}[rng.IntN(6)]
		if rng.IntN(20) == 0 {
			text = "null"
		} else if reading&(asText|dates|times) != 0 {
			text = `"` + text + []string{`"`, `\n"`, ""}[rng.IntN(3)]
		}
		evidence := Evidence{possible: readingsOf[reading.Type()] | asAny, plainlyText: true}
		var fast, slow Parser
		fast.Reset(&Rules{}, &evidence, reading)
		slow.Reset(&Rules{}, &evidence, reading)
		row := slices.Grow([]byte(text+"}"), Padding)
		n := fast.AddShortJSON(row)
		if n == 0 {
			continue
		}
		shortcuts++
		cell, want, err := datum.ParseJSON(nil, row)
		if err != nil || n != len(bytes.TrimRight(row[:want], " ")) {
			t.Fatalf("%s: read %d bytes, want %d: %v", row, n, want, err)
		}
		if slow.AddJSON(row[:n], cell, 1); !slow.Keeping() || !fast.Values.Get(0).Identical(slow.Values.Get(0)) {
			t.Fatalf("%s is read as %v, want %v", row, fast.Values, slow.Values)
		}
	}
	if shortcuts < 5000 {
		t.Errorf("only %d cells took the shortcut", shortcuts)
	}
}
