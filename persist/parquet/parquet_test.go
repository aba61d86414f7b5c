package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
	"github.com/memlisp/memlisp/shard"
)

// fileOf has the library write rows of structs.
func fileOf[T any](tb testing.TB, rows []T, options ...pq.WriterOption) string {
	tb.Helper()
	var out bytes.Buffer
	if err := pq.Write(&out, rows, options...); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

// columnOf writes a file with the one column v.
func columnOf(t *testing.T, node pq.Node, values ...any) string {
	t.Helper()
	var out bytes.Buffer
	w := pq.NewWriter(&out, pq.NewSchema("", pq.Group{"v": pq.Optional(node)}))
	for _, value := range values {
		row := pq.Row{pq.ValueOf(value).Level(0, 1, 0)}
		if value == nil {
			row[0] = pq.NullValue()
		}
		if _, err := w.WriteRows([]pq.Row{row}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRoundTrip(t *testing.T) { exchangetest.RoundTrip(t, Format(), exchange.Request{}, false) }

func TestTypes(t *testing.T) {
	as := func(t shard.Type) exchange.Request { return exchange.Request{AllTypes: t} }
	ints, floats := columnOf(t, pq.Int(64), 1, nil), columnOf(t, pq.Leaf(pq.DoubleType), 2.5)
	money := columnOf(t, pq.Decimal(2, 18, pq.Int64Type), 150, int64(-123456789012345678))
	nanos := columnOf(t, pq.Timestamp(pq.Nanosecond), int64(1e9), int64(1))
	wide := func(n int64) []byte {
		return new(big.Int).Mul(big.NewInt(n), big.NewInt(1e18)).FillBytes(make([]byte, 12))
	}
	exchangetest.Run(t, Format(), []exchangetest.Case{
		{Name: "decimal", Text: columnOf(t, pq.Decimal(2, 9, pq.Int32Type), int32(110), nil, int32(-5)), Want: "v float 1.1 nil -0.05"},
		{Name: "wide decimal", Text: columnOf(t, pq.Decimal(19, 28, pq.FixedLenByteArrayType(12)), wide(123)), Want: "v float 12.3"},
		{Name: "negative decimal", Text: columnOf(t, pq.Decimal(1, 30, pq.FixedLenByteArrayType(16)), append(bytes.Repeat([]byte{255}, 15), 1)), Want: "v float -25.5"},
		{Name: "half a character", Text: columnOf(t, pq.String(), "\xc3", "\xa9"), Want: `v any {"$bytes":[195]} {"$bytes":[169]}`, Notice: "row 1"},
		{Name: "long decimal", Text: money, Want: `v string "1.50" "-1234567890123456.78"`, Notice: `column "v" is string: row 2 has "-1234567890123456.78"`},
		{Name: "long decimal as float", Text: money, Request: as(shard.Float), Want: "v float 1.5 -1234567890123456.8"},
		{Name: "unsigned", Text: columnOf(t, pq.Uint(32), uint32(math.MaxUint32)), Want: "v int 4294967295"},
		{Name: "large unsigned", Text: columnOf(t, pq.Uint(64), uint64(1), uint64(math.MaxUint64)), Want: "v any 1 18446744073709551615", Notice: "row 2"},
		{Name: "milliseconds", Text: columnOf(t, pq.Timestamp(pq.Millisecond), -1), Want: "v timestamp 1969-12-31T23:59:59.999Z"},
		{Name: "nanoseconds", Text: nanos, Want: `v string "1970-01-01T00:00:01Z" "1970-01-01T00:00:00.000000001Z"`, Notice: "row 2"},
		{Name: "nanoseconds as timestamps", Text: nanos, Request: as(shard.Timestamp), Want: "v timestamp 1970-01-01T00:00:01Z 1970-01-01T00:00:00Z"},
		{Name: "far date", Text: columnOf(t, pq.Date(), int32(0), int32(3_000_000)), Want: `v string "1970-01-01" "10183-09-21"`, Notice: "row 2"},
		{Name: "time of day", Text: columnOf(t, pq.Time(pq.Millisecond), int32(90*time.Minute/time.Millisecond)), Want: "v duration PT1H30M"},
		{Name: "binary", Text: columnOf(t, pq.Leaf(pq.ByteArrayType), "a", "\xff"), Want: `v any {"$bytes":[97]} {"$bytes":[255]}`, Notice: "row 2"},
		{Name: "UUID", Text: columnOf(t, pq.UUID(), [16]byte{1, 15: 255}), Want: `v string "01000000-0000-0000-0000-0000000000ff"`},
		{Name: "JSON", Text: columnOf(t, pq.JSON(), `{"a": [1]}`, "null"), Want: `v any {"a":[1]} nil`},
		{Name: "glob of int and float", Text: ints, More: floats, Want: "v float 1.0 nil 2.5"},
		{Name: "glob that no float holds", Text: columnOf(t, pq.Int(64), 1<<53+1), More: floats, Want: "v any 9007199254740993 2.5", Notice: "row 1"},
		{Name: "glob of int and string", Text: ints, More: columnOf(t, pq.String(), "x"), Want: `v any 1 nil "x"`},
		{Name: "glob of other columns", Text: ints, More: fileOf(t, []struct{ W bool }{{true}}), Want: "v int 1 nil nil; W bool nil nil true", Notice: "same columns"},
		{Name: "as strings", Text: ints, Request: as(shard.String), Want: `v string "1" nil`},
		{Name: "as dates", Text: columnOf(t, pq.String(), "2024-01-31"), Request: as(shard.Date), Want: "v date 2024-01-31"},
		{Name: "append that would round", Text: floats, Request: exchange.Request{Target: []exchange.Field{{Name: "V", Type: shard.Int}}}, Err: `f1: column "V": row 1 has "2.5"`},
		{Name: "not Parquet", Text: "a,b\n1,2\n", Err: "f1 is truncated or damaged, or is not Parquet"},
	})
}

// DuckDB starts such a page with the unsigned value, where the library wants it wrapped to 32 bits.
func TestLargeUnsignedDeltaIsRefusedByName(t *testing.T) {
	file := columnOf(t, pq.Encoded(pq.Uint(32), &pq.DeltaBinaryPacked), uint32(1<<31))
	wrapped, unsigned := binary.AppendVarint(nil, math.MinInt32), binary.AppendVarint(nil, 1<<31)
	start := strings.Index(file, string(wrapped))
	changed := []byte(file[:start] + string(unsigned) + file[start+len(wrapped):])

	var header format.PageHeader
	page := bytes.NewReader(changed[len(magic):])
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(page)).Decode(&header); err != nil {
		t.Fatal(err)
	}
	crc := int32(crc32.ChecksumIEEE(changed[len(changed)-page.Len():][:header.CompressedPageSize]))
	changed = bytes.Replace(changed, binary.AppendVarint(nil, int64(header.CRC)), binary.AppendVarint(nil, int64(crc)), 1)
	exchangetest.Run(t, Format(), []exchangetest.Case{
		{Name: "wrapped", Text: file, Want: "v int 2147483648"},
		{Name: "unsigned", Text: string(changed), Err: "delta-encoded 32-bit unsigned integers"},
	})
}

func TestHalfFloat(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 1: 0x1p-24, 0xfc00: math.Inf(-1)} {
		if got := halfFloat(bits); got != want {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
}

type point struct {
	X    *int64   `parquet:"x"`
	Tags []string `parquet:"tags,list"`
}

type nestedRow struct {
	Bare   []int32          `parquet:"bare"`
	Lists  [][]int64        `parquet:"lists,list"`
	Point  *point           `parquet:"point"`
	Points []point          `parquet:"points,list"`
	Map    map[string]int64 `parquet:"map"`
}

var nestedRows = []nestedRow{
	{[]int32{1, 2}, [][]int64{{1, 2}, {}, {3}}, &point{new(int64(7)), []string{"a", "b"}}, []point{{}, {Tags: []string{"c"}}}, map[string]int64{"k": 1}},
	{},
}

func TestNested(t *testing.T) {
	exchangetest.Run(t, Format(), []exchangetest.Case{{
		Text: fileOf(t, nestedRows),
		Want: `bare any [1,2] []; lists any [[1,2],[],[3]] []; point any {"x":7,"tags":["a","b"]} nil; ` +
			`points any [{"x":null,"tags":[]},{"x":null,"tags":["c"]}] []; map any {"k":1} {}`,
	}})
}

type flatRow struct {
	N     *int64   `parquet:"n"`
	Small *int32   `parquet:"small,dict"`
	F     *float32 `parquet:"f"`
	S     *string  `parquet:"s,dict"`
	Plain string   `parquet:"plain,plain"`
}

func flatRows(n int) []flatRow {
	rng, rows := rand.New(rand.NewPCG(1, 1)), make([]flatRow, n)
	for i := range rows {
		if rng.IntN(3) > 0 && i/1000%7 != 3 {
			rows[i] = flatRow{new(rng.Int64()), new(rng.Int32N(9)), new(rng.Float32()), new(fmt.Sprint("s", rng.IntN(99))), fmt.Sprint(i)}
		}
	}
	return rows
}

// TestBulkAgreesWithValues reads pages and groups that straddle shards.
func TestBulkAgreesWithValues(t *testing.T) {
	rows := flatRows(2*shard.MaxRows + 10)
	got := exchangetest.Read(t, Format(), exchange.Request{}, fileOf(t, rows, pq.MaxRowsPerRowGroup(50_000), pq.PageBufferSize(10_000)))
	if got.Err != nil || got.Table.Len() != len(rows) || got.Table.NumShards() != 3 {
		t.Fatalf("got %v", got)
	}
	for column := range 5 {
		for i, cell := range exchangetest.Column(t, got.Table, column) {
			want := [5]shard.Cell{4: shard.StringCell("")}
			if r := rows[i]; r.N != nil {
				want = [5]shard.Cell{shard.IntCell(*r.N), shard.IntCell(int64(*r.Small)), shard.FloatCell(float64(*r.F)), shard.StringCell(*r.S), shard.StringCell(r.Plain)}
			}
			if !cell.Identical(want[column]) {
				t.Fatalf("column %d, row %d is %v, want %v", column, i, cell, want[column])
			}
		}
	}
}

// TestDamage cuts a file and flips a bit at every byte. The pages have
// checksums and the footer has none, so a name may change but no row is lost.
func TestDamage(t *testing.T) {
	for rows, file := range map[int]string{40: fileOf(t, flatRows(40), pq.MaxRowsPerRowGroup(25)), 2: fileOf(t, nestedRows, pq.Compression(&pq.Snappy))} {
		for at := range len(file) {
			if got := exchangetest.Read(t, Format(), exchange.Request{}, file[:at]); got.Err == nil || !strings.Contains(got.Err.Error(), "truncated") {
				t.Fatalf("cut at %d: %v", at, got.Err)
			}
			flipped := []byte(file)
			flipped[at] ^= 1 << (at % 8)
			if got := exchangetest.Read(t, Format(), exchange.Request{}, string(flipped)); got.Err == nil && got.Table.Len() != rows {
				t.Fatalf("a flip at %d leaves %d of %d rows", at, got.Table.Len(), rows)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fileOf(f, flatRows(10)))
	f.Add(fileOf(f, nestedRows))
	f.Fuzz(func(t *testing.T, file string) {
		if got := exchangetest.Read(t, Format(), exchange.Request{}, file); got.Err == nil {
			exchangetest.Dump(t, got.Table)
		}
	})
}

// TestLibraryReadsWhatIsWritten covers pages that end among nils, dictionaries and the bounds of chunks.
func TestLibraryReadsWhatIsWritten(t *testing.T) {
	type row struct {
		N    *int64   `parquet:"n"`
		Few  *int64   `parquet:"few"`
		F    *float64 `parquet:"f"`
		Long *string  `parquet:"long"`
		Word *string  `parquet:"word"`
	}
	defs := []shard.ColumnDef{
		{Name: "n", Type: shard.Int}, {Name: "few", Type: shard.Int}, {Name: "f", Type: shard.Float},
		{Name: "long", Type: shard.String}, {Name: "word", Type: shard.String},
	}
	rng, want, values := rand.New(rand.NewPCG(2, 2)), make([]row, 30_000), make([]shard.Vector, len(defs))
	for i := range want {
		var cells [5]shard.Cell
		if rng.IntN(4) > 0 {
			r := row{new(rng.Int64() - 1<<62), new(rng.Int64N(300) - 7), new(float64(rng.IntN(50)) / 4), new(fmt.Sprintf("%0200d", rng.Int64())), new(fmt.Sprint("w", rng.IntN(9)))}
			want[i], cells = r, [5]shard.Cell{shard.IntCell(*r.N), shard.IntCell(*r.Few), shard.FloatCell(*r.F), shard.StringCell(*r.Long), shard.StringCell(*r.Word)}
		}
		for column, c := range cells {
			values[column].Type = defs[column].Type
			values[column].Append(c)
		}
	}
	table, err := shard.NewTable(defs, shard.EncodeShards(values, 20_000))
	if err != nil {
		t.Fatal(err)
	}
	file := exchangetest.Write(t, Format(), exchange.Request{}, table)
	if got, err := pq.Read[row](strings.NewReader(file), int64(len(file))); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("the library reads other rows: %v", err)
	}
	if back := exchangetest.Read(t, Format(), exchange.Request{}, file); back.Err != nil || exchangetest.Dump(t, back.Table) != exchangetest.Dump(t, table) {
		t.Fatalf("other rows come back: %v", back.Err)
	}
	footer, err := pq.OpenFile(strings.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	for i, group := range footer.RowGroups() {
		for column, chunk := range group.ColumnChunks() {
			stats := table.Shard(i).Bounds(column)
			low, high, _ := chunk.(*pq.FileColumnChunk).Bounds()
			read := physicalLeaf(low.Kind(), 0).value
			least, _ := read(low)
			greatest, _ := read(high)
			if least.Compare(stats.Min) != 0 || greatest.Compare(stats.Max) != 0 || chunk.(*pq.FileColumnChunk).NullCount() != int64(stats.Nils) {
				t.Errorf("column %d of group %d has the bounds %v and %v, want %+v", column, i, least, greatest, stats)
			}
		}
	}
}
