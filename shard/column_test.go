package shard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func vectorOf(t Type, n int, value func(i int) Cell) Vector {
	v := Vector{Type: t}
	for i := range n {
		v.Append(value(i))
	}
	return v
}

func ints(values ...int64) Vector     { return Vector{Type: Int, Ints: values} }
func floats(values ...float64) Vector { return Vector{Type: Float, Floats: values} }

// scatterOf spreads i over 0 to n-1 without a pattern.
func scatterOf(i, n int) int64 { return int64(rand.New(rand.NewPCG(uint64(i), 1)).IntN(n)) }

// wantEncoding checks which encoding v gets, and that it loses nothing.
func wantEncoding(t *testing.T, want string, v Vector) *Column {
	t.Helper()
	c := Encode(v)
	if c.Encoding() != want {
		t.Errorf("the encoding is %q, want %q", c.Encoding(), want)
	}
	checkColumn(t, c, &v)
	return c
}

// checkColumn compares every way of reading c, and a copy through bytes, with v.
func checkColumn(t *testing.T, c *Column, v *Vector) {
	t.Helper()
	copied, err := UnmarshalColumn(slices.Concat(c.Sections()...))
	if err != nil {
		t.Fatalf("%s: %v", c.Encoding(), err)
	}
	r, n := rand.New(rand.NewPCG(uint64(v.Len()), 2)), v.Len()
	for _, c := range []*Column{c, copied} {
		same := func(how string, row int, got Cell) {
			t.Helper()
			if !got.Identical(v.Get(row)) {
				t.Fatalf("%s of %s, row %d of %d: got %v, want %v", how, c.Encoding(), row, n, got, v.Get(row))
			}
		}
		var scratch Scratch
		all := c.Decode(0, n, &scratch)
		bare := all
		bare.Nils = nil
		for row := range n {
			if v.Nils.Has(row) && !bare.Get(row).Identical(Cell{Type: v.Type}) {
				t.Fatalf("%s: nil row %d holds %v", c.Encoding(), row, bare.Get(row))
			}
			if got := c.Get(row); !got.Identical(v.Get(row)) || !got.Identical(all.Get(row)) {
				same("Get", row, got)
				same("Decode", row, all.Get(row))
			}
		}
		for range min(n, 4) {
			from := r.IntN(n) &^ 63
			part := c.Decode(from, from+r.IntN(min(n-from, 300)+1), &scratch)
			for i := range part.Len() {
				same("Decode", from+i, part.Get(i))
			}
			rows := make([]uint16, r.IntN(100))
			for i := range rows {
				rows[i] = uint16(r.IntN(n))
			}
			if r.IntN(2) == 0 {
				slices.Sort(rows)
			}
			part = c.Gather(rows, &scratch)
			for i, row := range rows {
				same("Gather", int(row), part.Get(i))
			}
		}
		checkCodes(t, c)
		checkStats(t, c.Stats(), v)
	}
}

func checkCodes(t *testing.T, c *Column) {
	t.Helper()
	if c.Coding() == Plain {
		return
	}
	codes := c.Codes(0, c.Len(), new(Scratch))
	for row := range c.Len() {
		if code := codes.At(row); code > c.MaxCode() || code != 0 && c.Nils().Has(row) {
			t.Fatalf("%s: row %d has code %d", c.Encoding(), row, code)
		}
	}
	for code := range min(c.MaxCode(), 300) {
		if c.Value(code).Compare(c.Value(code+1)) >= 0 {
			t.Fatalf("%s: codes %d and %d are out of order", c.Encoding(), code, code+1)
		}
	}
}

func checkStats(t *testing.T, s *Stats, v *Vector) {
	t.Helper()
	nils := 0
	for row := range v.Len() {
		c := v.Get(row)
		if c.IsNil() {
			nils++
		}
		covered := c.IsNil() || c.IsNaN() && s.HasNaN || c.Compare(s.Min) >= 0 && c.Compare(s.Max) <= 0
		if !covered || s.Sorted && (c.IsNil() || c.IsNaN() || row > 0 && v.Get(row-1).Compare(c) > 0) {
			t.Fatalf("%+v does not fit row %d, %v", s, row, c)
		}
	}
	if nils != s.Nils {
		t.Fatalf("%d nils are counted as %d", nils, s.Nils)
	}
}

var (
	awkwardInts   = []int64{0, 1, -1, 255, 256, 65535, 65536, 1 << 32, 1 << 53, math.MinInt64, math.MaxInt64}
	awkwardFloats = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 0.30000000000000004, 2, -2.5, 1e15, 5e-324}
	awkwardTexts  = []string{"", "a", "a\x00", "\xff", "\xff\xff", "long common prefix 1", "long common prefix 2", "é"}
)

// randomValues returns a generator of one of the shapes that columns have.
func randomValues(r *rand.Rand, t Type) func(i int) Cell {
	spread := []int64{1, 3, 200, 50_000, 1 << 30, 1 << 60}[r.IntN(6)]
	nilShare := []float64{0, 0, 0, 0.1, 0.98, 1}[r.IntN(6)]
	awkwardShare := []float64{0, 0, 0.02, 1}[r.IntN(4)]
	run, divisor := []int{1, 1, 3, 40}[r.IntN(4)], []float64{1, 100, 7}[r.IntN(3)]
	base, step, stepping := r.Int64N(2000)-1000, (r.Int64N(5)-2)*spread/64, r.IntN(4) == 0
	var k int64
	return func(i int) Cell {
		if stepping {
			k = base + step*int64(i/run)
		} else if i%run == 0 {
			k = base + r.Int64N(spread)
		}
		switch awkward := r.Float64() < awkwardShare; {
		case r.Float64() < nilShare:
			return Cell{}
		case t == Bool:
			return Cell{Type: t, Int: k & 1}
		case t == Float && awkward:
			return FloatCell(awkwardFloats[r.IntN(len(awkwardFloats))])
		case t == Float:
			return FloatCell(float64(k) / divisor)
		case t.UsesStrings() && awkward:
			return Cell{Type: t, Str: awkwardTexts[r.IntN(len(awkwardTexts))]}
		case t.UsesStrings():
			return Cell{Type: t, Str: fmt.Sprint("s", k)}
		case awkward:
			return Cell{Type: t, Int: awkwardInts[r.IntN(len(awkwardInts))]}
		}
		return Cell{Type: t, Int: k}
	}
}

func TestEveryShapeComesBack(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(2500) {
		r := rand.New(rand.NewPCG(seed, 0))
		typ, n := []Type{Int, Int, Float, Float, String, Bool, Timestamp, Any}[r.IntN(8)], r.IntN([]int{5, 70, 700}[r.IntN(3)])
		if seed%100 == 0 {
			n = MaxRows
		}
		v := vectorOf(typ, n, randomValues(r, typ))
		c := Encode(v)
		checkColumn(t, c, &v)
		checkColumn(t, Wrap(v.Clone()), &v)
		seen[c.Coding().String()+" "+c.Layout().String()] = true
	}
	// Four codings in five layouts, less the sequences of decimals and of a dictionary.
	if len(seen) != 18 {
		t.Errorf("only these encodings were met: %v", seen)
	}
}

func TestEncodeKeepsNothing(t *testing.T) {
	v := ints(1<<40, 5, -1<<50, 9)
	c := Encode(v)
	clear(v.Ints)
	if got := c.Get(2); got != IntCell(-1<<50) {
		t.Errorf("got %v", got)
	}
}

func TestRubbishUnderNilsIsIgnored(t *testing.T) {
	v := ints(1, 1<<60, 2, 4)
	v.Nils = Bitmap{0b10 | 1<<40, 1}
	wantEncoding(t, "offset8", v)
	if got := Wrap(v).Decode(0, 4, new(Scratch)); !slices.Equal(got.Ints, []int64{1, 0, 2, 4}) || got.Nils.Count() != 1 {
		t.Errorf("got %v", got)
	}
}

// salesColumns makes rows from to to-1 of a table of purchases.
func salesColumns(from, to, total int) []Vector {
	r := rand.New(rand.NewPCG(uint64(from), 3))
	regions := []string{"north", "south", "east", "west", "centre", "coast", "hills", "islands"}
	columns := make([]Vector, 10)
	for i, t := range []Type{Int, Int, Date, Int, String, Int, Int, Int, Float, Float} {
		columns[i].Type = t
	}
	var store, customer int64
	var region string
	for i := int64(from); i < int64(to); i++ {
		if i%8 == 0 {
			store, customer, region = r.Int64N(200), r.Int64N(1_000_000), regions[r.IntN(8)]
		}
		var discount Cell
		if r.IntN(10) > 0 {
			discount = FloatCell(float64(r.IntN(11)) / 100)
		}
		for column, c := range [...]Cell{
			IntCell(i), IntCell(i / 8), {Type: Date, Int: 19723 + i*730/int64(total)}, IntCell(store), StringCell(region),
			IntCell(customer), IntCell(r.Int64N(50_000)), IntCell(1 + r.Int64N(50)), FloatCell(float64(100+r.IntN(99_900)) / 100), discount,
		} {
			columns[column].Append(c)
		}
	}
	return columns
}

func TestSalesAreSmall(t *testing.T) {
	want := []string{
		"sequence", "offset16 runs", "offset8 runs", "offset8", "dictionary8",
		"offset32 runs", "offset16", "offset8", "decimal32", "decimal8",
	}
	bytes := 0
	for i, v := range salesColumns(0, MaxRows, 10_000_000) {
		bytes += wantEncoding(t, want[i], v).Bytes()
	}
	if perRow := float64(bytes) / MaxRows; perRow > 12 {
		t.Errorf("a row takes %.1f bytes", perRow)
	}
}

func BenchmarkEncode(b *testing.B) {
	for i, v := range salesColumns(0, MaxRows, 10_000_000) {
		b.Run(fmt.Sprint(i, " ", Encode(v).Encoding()), func(b *testing.B) {
			for b.Loop() {
				Encode(v)
			}
		})
	}
}
