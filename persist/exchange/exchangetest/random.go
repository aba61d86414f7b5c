package exchangetest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

// RoundTrip checks that random tables of awkward values read back bit for bit.
// If withTypes is set, the reader is given the types.
func RoundTrip(t *testing.T, format exchange.Format, r exchange.Request, withTypes bool) {
	t.Helper()
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 1))
		table := randomTable(t, rng)
		text := Write(t, format, r, table)
		if withTypes {
			r.Types = exchange.FieldsOf(table)
		}
		got := Read(t, format, r, text)
		if got.Err != nil {
			t.Fatalf("seed %d: %v\n%.1000q", seed, got.Err, text)
		}
		if got, want := Dump(t, got.Table), Dump(t, table); got != want {
			t.Fatalf("seed %d:\ngot  %.1000s\nwant %.1000s\n%.1000q", seed, got, want, text)
		}
	}
}

var awkwardTexts = []string{
	"a", "NA", "null", " ", "\t", ",", ";", "|", `"`, "'", "=", "@", "+", "-", "\n", "\r", "\r\n", "1", "007", "1,5", "é", "\ufeff",
	"sep=", "2024-01-31", "true", "\x1b[31m", `\`, "$list", "NaN",
}

func pick[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

func randomText(rng *rand.Rand) string {
	var text strings.Builder
	for range rng.IntN(4) {
		text.WriteString(pick(rng, awkwardTexts...))
	}
	return text.String()
}

func randomTable(t *testing.T, rng *rand.Rand) *shard.Table {
	t.Helper()
	defs := make([]shard.ColumnDef, 1+rng.IntN(5))
	values := make([]shard.Vector, len(defs))
	rows := pick(rng, 0, 1, 2, 3, 40, 300)
	for i := range defs {
		defs[i] = shard.ColumnDef{Name: randomText(rng) + string(rune('z'-i)), Type: shard.Type(1 + rng.IntN(int(shard.Any)))}
		// A row of nothing but nil strings has no spelling in CSV.
		nils := pick(rng, 0, 0.3, 1)
		if i == 0 && defs[i].Type == shard.String {
			nils = 0
		}
		values[i].Type = defs[i].Type
		distinct := pick(rng, 1, 5, rows) // so that some columns are coded
		for row := range rows {
			switch {
			case rng.Float64() < nils:
				values[i].AppendNil()
			case row >= distinct:
				values[i].Append(values[i].Get(rng.IntN(distinct)))
			default:
				values[i].Append(randomCell(rng, defs[i].Type))
			}
		}
	}
	table, err := shard.NewTable(defs, shard.EncodeShards(values, pick(rng, 7, 1000)))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func randomCell(rng *rand.Rand, t shard.Type) shard.Cell {
	c := shard.Cell{Type: t}
	switch t {
	case shard.Float:
		c.Float = pick(rng, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1.234, 5e-324, 1e21, 1<<53, rng.Float64(),
			float64(rng.IntN(100_000))/100, math.Float64frombits(rng.Uint64()))
	case shard.String:
		c.Str = randomText(rng)
	case shard.Bool:
		c.Int = rng.Int64N(2)
	case shard.Date:
		c.Int = int64(calendar.MinDate) + rng.Int64N(int64(calendar.MaxDate-calendar.MinDate)+1)
	case shard.Timestamp:
		c.Int = pick(rng, 0, int64(calendar.MinTimestamp)+rng.Int64N(int64(calendar.MaxTimestamp-calendar.MinTimestamp)))
	case shard.Duration:
		c.Int = rng.Int64()>>rng.IntN(64) - rng.Int64N(1000)
	case shard.Any:
		c.Str = string(appendRandomDatum(nil, rng, 2))
	default:
		c.Int = pick(rng, math.MinInt64, math.MaxInt64, rng.Int64()>>rng.IntN(64), -rng.Int64N(1000))
	}
	return c
}

func appendRandomDatum(b []byte, rng *rand.Rand, depth int) []byte {
	switch k := datum.Kind(1 + rng.IntN(int(datum.Dot))); {
	case k >= datum.List && depth > 0:
		return appendRandomContainer(b, rng, k, depth-1)
	case k == datum.BigInt:
		return datum.AppendBig(b, new(big.Int).Lsh(big.NewInt(pick[int64](rng, -3, 5)), 70))
	case k == datum.Float:
		return datum.AppendFloat(b, randomCell(rng, shard.Float).Float)
	case k == datum.String || k == datum.Symbol || k == datum.Bytes:
		return datum.AppendText(b, k, randomText(rng))
	case k == datum.Int || k == datum.Char || k == datum.Date || k == datum.Timestamp:
		return datum.AppendInt(b, k, rng.Int64N(1000))
	case k == datum.Duration:
		return datum.AppendDuration(b, calendar.Duration{Months: rng.Int32N(3), Micros: rng.Int64N(1e12)})
	}
	return datum.AppendBool(b, rng.IntN(2) == 0)
}

func appendRandomContainer(b []byte, rng *rand.Rand, k datum.Kind, depth int) []byte {
	switch k {
	case datum.Dot:
		b = appendRandomDatum(datum.AppendKind(b, datum.List), rng, depth)
		b = appendRandomDatum(datum.AppendKind(b, datum.Dot), rng, 0)
	case datum.Object, datum.StrictObject:
		if b = datum.AppendKind(b, k); rng.IntN(3) == 0 {
			b = appendRandomDatum(b, rng, depth)
		} else {
			b = datum.AppendText(b, datum.String, pick(rng, "a", "$list", "$symbol"))
		}
		b = appendRandomDatum(b, rng, depth)
	default:
		b = datum.AppendKind(b, k)
		for range rng.IntN(3) {
			b = appendRandomDatum(b, rng, depth)
		}
	}
	return datum.AppendKind(b, datum.End)
}
