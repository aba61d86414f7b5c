package corners

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/duel"
)

// A record is a row of sales as a Go program might hold it.
type record struct {
	ID       int64 `lisp:"id,key"`
	Day      time.Time
	Region   string
	Qty      int32
	Price    float64
	Discount *float64
}

const (
	recordColumns = `(id BIGINT, day TIMESTAMP, region TEXT, qty INTEGER, price DOUBLE, discount DOUBLE)`
	someRecords   = `(query sales (sel (< store 20)) (colord id day region qty price discount))`
)

// records holds a tenth of sales, with the keys in a scattered order.
var records []record

func makeRecords(r *duel.Ring) error {
	records = nil
	err := eachRecord(r, func(row record) {
		row.ID = row.ID * 1_000_003 % int64(r.Config.Rows)
		records = append(records, row)
	})
	return errors.Join(err, r.Prepare(`(define price 0)`, `CREATE TABLE incoming `+recordColumns))
}

func eachRecord(r *duel.Ring, visit func(record)) error {
	source, err := r.Interp.Eval(context.Background(), someRecords)
	if err != nil {
		return err
	}
	for row, err := range memlisp.Rows[record](context.Background(), source) {
		if err != nil {
			return err
		}
		visit(row)
	}
	return nil
}

var structs = []duel.Workload{
	checked(duel.Workload{
		// Only memlisp keeps the keys unique.
		Name:   "Insert a tenth as structs",
		Ours:   func(r *duel.Ring) error { return memlisp.Insert(context.Background(), r.DB, "", "copy", records) },
		Theirs: func(db *sql.DB) error { return appendRecords(db, "copy") },
		Before: dropCopy, BeforeSQL: dropCopySQL + `CREATE TABLE copy ` + recordColumns,
	}, "copy", "id", "qty", "discount"),
	checked(duel.Workload{
		Name: "Upsert a tenth as structs",
		Ours: func(r *duel.Ring) error { return memlisp.Upsert(context.Background(), r.DB, "", "stock", records) },
		Theirs: func(db *sql.DB) error {
			if err := appendRecords(db, "incoming"); err != nil {
				return err
			}
			_, err := db.Exec(`MERGE INTO stock USING incoming USING (id) WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT; TRUNCATE incoming`)
			return err
		},
		Before: `(guard (e (#t #f)) (drop-table nil 'stock))
		         (create-table nil 'stock '((id int key) (day timestamp) (region string) (qty int) (price float) (discount float)))
		         (insert nil 'stock '(id qty) (rows (query sales (sel (< (* id 5) (row-count sales))) (colord id qty))))`,
		BeforeSQL: `CREATE OR REPLACE TABLE stock ` + recordColumns + `;
		            INSERT INTO stock (id, qty) SELECT id, qty FROM sales WHERE id * 5 < (SELECT count(*) FROM sales)`,
	}, "stock", "id", "qty", "discount"),
	{
		Name: "Rows of a tenth as structs",
		Ours: func(r *duel.Ring) error {
			price := 0.0
			err := eachRecord(r, func(row record) { price += row.Price })
			return errors.Join(err, r.Interp.Define("price", price))
		},
		Theirs: scanRecords,
		Rows:   `(list (list price))`, Check: `SELECT sum(price) FROM sales WHERE store < 20`,
	},
}

func appendRecords(db *sql.DB, table string) error {
	connection, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	err = connection.Raw(func(raw any) error {
		appender, err := duckdb.NewAppenderFromConn(raw.(driver.Conn), "", table)
		if err != nil {
			return err
		}
		for i := 0; i < len(records) && err == nil; i++ {
			r, discount := &records[i], driver.Value(nil)
			if r.Discount != nil {
				discount = *r.Discount
			}
			err = appender.AppendRow(r.ID, r.Day, r.Region, r.Qty, r.Price, discount)
		}
		return errors.Join(err, appender.Close())
	})
	return errors.Join(err, connection.Close())
}

func scanRecords(db *sql.DB) (err error) {
	rows, err := db.Query(`SELECT id, day, region, qty, price, discount FROM sales WHERE store < 20`)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	count := 0
	for r := new(record); err == nil && rows.Next(); count++ {
		err = rows.Scan(&r.ID, &r.Day, &r.Region, &r.Qty, &r.Price, &r.Discount)
	}
	if err == nil && count != len(records) {
		return fmt.Errorf("DuckDB gives %d rows, and memlisp %d", count, len(records))
	}
	return err
}
