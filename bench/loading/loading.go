// Package loading measures reading and writing files beside DuckDB, and tests that each reads what the other writes.
package loading

import (
	"cmp"

	"github.com/memlisp/memlisp/bench/measure"
)

// Family is the loading of files into a table in memory, and the writing of them.
var Family = measure.Family{Name: "Loading", Run: func(c measure.Config, r *measure.Report) error {
	return cmp.Or(Run(c, r, transfers), measurePeak(c, r, "csv"), measurePeak(c, r, "parquet"))
}}

const quarter = "FROM sales WHERE id % 4 = 0"

// textAndTimes has what sales lacks: long and quoted text, timestamps and floats of full length.
const textAndTimes = `SELECT id, day + to_seconds(sku) AS at, md5(id::VARCHAR) AS token, price / 7 AS ratio, qty > 25 AS flag,
	'Order ' || sku || ', "' || region || '" store' AS note ` + quarter

var transfers = []Transfer{
	{Name: "CSV", Format: "csv", Table: "sales", Target: 1.5},
	{Name: "Parquet", Format: "parquet", Table: "sales"},
	{Name: "CSV, all quoted", Format: "csv", Table: "sales", Select: quarter, Options: "(FORCE_QUOTE *)"},
	{Name: "CSV of text and times", Format: "csv", Table: "sales", Select: textAndTimes},
	{Name: "Parquet of text and times", Format: "parquet", Table: "sales", Select: textAndTimes},
	{Name: "JSON Lines", Format: "jsonl", Table: "sales", Select: quarter},
	{Name: "write-csv", Format: "csv", Table: "sales", Export: "t"},
	{Name: "write-parquet", Format: "parquet", Table: "sales", Export: "t"},
}
