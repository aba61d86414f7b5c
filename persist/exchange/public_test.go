package exchange_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/persist/csv"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
	"github.com/memlisp/memlisp/persist/jsonl"
	"github.com/memlisp/memlisp/persist/parquet"
	"github.com/memlisp/memlisp/shard"
)

// publicFiles lists public test files, which are kept beside the project.
func publicFiles(t *testing.T, pattern string) []string {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join("..", "..", "..", "shared", "data", pattern))
	if len(names) == 0 {
		t.Skipf("../shared/data/%s is absent", pattern)
	}
	return names
}

func content(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func read(t *testing.T, format exchange.Format, r exchange.Request, text string) *shard.Table {
	t.Helper()
	got := exchangetest.Read(t, format, r, text)
	if got.Err != nil {
		t.Fatal(got.Err)
	}
	return got.Table
}

// objects decodes a sequence of JSON values with the standard library.
func objects(t *testing.T, text string) (rows []any) {
	t.Helper()
	for d := json.NewDecoder(strings.NewReader(text)); d.More(); {
		var row any
		if err := d.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func rowsOf(t *testing.T, table *shard.Table) []any {
	t.Helper()
	return objects(t, exchangetest.Write(t, jsonl.Format(), exchange.Request{}, table))
}

func TestCSVSpectrum(t *testing.T) {
	for _, name := range publicFiles(t, "csv-spectrum/csvs/*.csv") {
		want := objects(t, content(t, filepath.Join(name, "..", "..", "json", strings.TrimSuffix(filepath.Base(name), ".csv")+".json")))[0]
		if got := rowsOf(t, read(t, csv.Format(), exchange.Request{AllTypes: shard.String}, content(t, name))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestParquetTesting(t *testing.T) {
	// The expected files have a bare NaN, and their timestamps are all on a full minute.
	respell := strings.NewReplacer(":NaN", `:"NaN"`, "-01 00:0", "-01T00:0", `:00"}`, `:00Z"}`)
	for _, name := range publicFiles(t, "parquet-testing/*.parquet") {
		expected := filepath.Join(name, "..", "expected", strings.TrimSuffix(filepath.Base(name), ".parquet")+".duckdb.jsonl")
		got, want := rowsOf(t, read(t, parquet.Format(), exchange.Request{}, content(t, name))), objects(t, respell.Replace(content(t, expected)))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %v\nwant %v", name, got, want)
		}
	}
}

func typesOf(table *shard.Table) string {
	var types []string
	for _, def := range table.Columns() {
		types = append(types, def.Type.String())
	}
	return strings.Join(types, " ")
}

func TestRetail(t *testing.T) {
	table := read(t, csv.Format(), exchange.Request{}, content(t, publicFiles(t, "online_retail_2010-12.csv")[0]))
	if got := typesOf(table); got != "string string string int timestamp float float string" {
		t.Fatal(got)
	}
	quantity, price, customer := exchangetest.Column(t, table, 3), exchangetest.Column(t, table, 5), exchangetest.Column(t, table, 6)
	invoices, anonymous, revenue := map[string]bool{}, 0, 0.0
	for row, invoice := range exchangetest.Column(t, table, 0) {
		invoices[invoice.Str] = true
		revenue += float64(quantity[row].Int) * price[row].Float
		if customer[row].IsNil() {
			anonymous++
		}
	}
	if table.Len() != 42481 || len(invoices) != 2025 || anonymous != 15631 || math.Abs(revenue-748957.02) > 0.005 {
		t.Errorf("%d rows, %d invoices, %d without a customer, revenue %.2f", table.Len(), len(invoices), anonymous, revenue)
	}
}

func TestWeather(t *testing.T) {
	table := read(t, csv.Format(), exchange.Request{}, content(t, publicFiles(t, "nyc_weather.csv")[0]))
	if got := typesOf(table); got != "string int int int int float float float int float float float float float timestamp" {
		t.Fatal(got)
	}
	origin, temp, gust := exchangetest.Column(t, table, 0), exchangetest.Column(t, table, 5), exchangetest.Column(t, table, 10)
	for airport, want := range map[string][3]float64{"EWR": {55.5466, 58.68978, 1802}, "JFK": {54.4722, 66.74524, 1507}, "LGA": {55.7626, 62.14212, 2028}} {
		var sum, temps, greatest, gusts float64
		for row := range origin {
			if origin[row].Str == airport && !temp[row].IsNil() {
				sum, temps = sum+temp[row].Float, temps+1
			}
			if origin[row].Str == airport && !gust[row].IsNil() {
				greatest, gusts = max(greatest, gust[row].Float), gusts+1
			}
		}
		if math.Abs(sum/temps-want[0]) > 5e-5 || math.Abs(greatest-want[1]) > 5e-6 || gusts != want[2] {
			t.Errorf("%s: mean %v, greatest gust %v of %v; want %v", airport, sum/temps, greatest, gusts, want)
		}
	}
}
