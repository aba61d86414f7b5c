package corners

import (
	"cmp"

	"github.com/memlisp/memlisp/bench/loading"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/bench/storage"
	"github.com/memlisp/memlisp/internal/grid"
)

// Files is loads and exports of awkward tables, and work on the disk. Writing and
// checking the files takes longer than the timed work, so most run on part of the rows.
var Files = atBothSizes("Corner files", func(c measure.Config, r *measure.Report) error {
	c.Runs = min(c.Runs, 9) // DuckDB takes long to open even a small database
	return cmp.Or(
		transfer(transfers)(c, r),
		storage.MeasureUpkeep(c, r),
		onPart(c, r, 10, transfer(slowTransfers)),
		onPart(c, r, 10, storage.MeasureSearch),
		onPart(c, r, 500, transfer(wideTransfers)))
})

type measurement = func(measure.Config, *measure.Report) error

func transfer(transfers []loading.Transfer) measurement {
	return func(c measure.Config, r *measure.Report) error { return loading.Run(c, r, transfers) }
}

// onPart measures with one in so many of the rows, and says so in the workloads' names.
func onPart(c measure.Config, r *measure.Report, oneIn int, run measurement) error {
	if rows := max(c.Rows/oneIn, smallRows); rows < c.Rows {
		defer func(suffix string) { r.Suffix = suffix }(r.Suffix)
		c.Rows, r.Suffix = rows, ", "+grid.Count(rows, "row")
	}
	return run(c, r)
}

const (
	urls      = "SELECT url FROM events"
	floats    = "SELECT reading, weight FROM events"
	mostlyNil = "SELECT id, failure, refund, note FROM events"
	times     = "SELECT moment, city, mobile FROM events"
	fewSales  = "SELECT day, region, qty FROM sales"
)

var transfers = []loading.Transfer{
	{Name: "load CSV, mostly nil", Format: "csv", Table: "events", Select: mostlyNil},
	{Name: "load Parquet of long strings", Format: "parquet", Table: "events", Select: urls},
	{Name: "load Parquet of floats and nils", Format: "parquet", Table: "events", Select: "SELECT reading, token, failure, refund, note FROM events"},
	{
		Name: "write a query as Parquet", Format: "parquet", Table: "sales", Select: "SELECT day, region, qty, price FROM sales",
		Export: "(query t (sel (> qty 20)) (willbe total (* qty price)))", ExportSQL: "SELECT *, qty * price AS total FROM t WHERE qty > 20",
	},
}

var slowTransfers = []loading.Transfer{
	{Name: "load CSV of long strings", Format: "csv", Table: "events", Select: urls},
	{Name: "load CSV of 17-digit floats", Format: "csv", Table: "events", Select: floats},
	{
		Name: "load CSV, types that change late", Format: "csv", Table: "sales",
		Select: `SELECT sku, region, CASE WHEN id % 900000 = 899999 THEN qty || '.5' ELSE qty::VARCHAR END AS amount,
			CASE WHEN id > 50000 AND id % 100 = 0 THEN store END AS moved FROM sales`,
		// DuckDB would round the amounts, having taken its types from a sample.
		Reader: "read_csv(%s, types = {amount: DOUBLE, moved: BIGINT})",
	},
	{Name: "load csv.gz", Format: "csv.gz", Table: "sales", Select: "SELECT day, region, store FROM sales"},
	{
		Name: "load JSON Lines of times and text", Format: "jsonl", Table: "events", Select: times,
		// By itself DuckDB fails at the first timestamp without a fraction.
		Reader: "read_json(%s, columns = {moment: TIMESTAMP, city: VARCHAR, mobile: BOOLEAN})",
	},
	{Name: "write CSV of 17-digit floats", Format: "csv", Table: "events", Select: "SELECT reading FROM events", Export: "t"},
	{Name: "write JSON Lines, mostly nil", Format: "jsonl", Table: "events", Select: "SELECT failure, refund, note FROM events", Export: "t"},
	{Name: "write Parquet of long strings", Format: "parquet", Table: "events", Select: urls, Export: "t"},
	{Name: "write csv.zst", Format: "csv.zst", Table: "sales", Select: fewSales, Export: "t"},
	{
		Name: "write a query as csv.gz", Format: "csv.gz", Table: "sales", Select: fewSales,
		Export: "(query t (sel (> qty 45)))", ExportSQL: "FROM t WHERE qty > 45",
	},
}

var wideTransfers = []loading.Transfer{
	{Name: "load CSV, 200 columns", Format: "csv", Table: "wide"},
	{Name: "load Parquet, 200 columns", Format: "parquet", Table: "wide"},
	{Name: "write CSV, 200 columns", Format: "csv", Table: "wide", Export: "t"},
	{Name: "write Parquet, 200 columns", Format: "parquet", Table: "wide", Export: "t"},
}
