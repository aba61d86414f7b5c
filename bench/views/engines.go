package views

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
)

const script = `
(create-view "shop" "by_sku"
  (query (table "shop" "sales") (tabu (sku) (qty (sum qty)) (revenue (sum (* qty price))) (n (count)))))

(define (sell id wanted qty)
  (insert "shop" "sales" '(id sku qty price) (list (list id wanted qty 9.95)))
  (scan "shop" "by_sku" '(sku) (lambda (sku) (= sku wanted)) '(qty) (lambda (qty) qty) + 0))`

type sale struct {
	ID       int64 `lisp:"id,key"`
	Sku, Qty int64
	Price    float64
}

type ourEngine struct {
	*memlisp.DB
	shape
	in      *memlisp.Interp
	created time.Duration
}

func openMemlisp(ctx context.Context, s shape) (engine, error) {
	db, err := memlisp.Open("")
	if err != nil {
		return nil, err
	}
	sales := make([]sale, 0, 1<<16)
	for i := range s.rows {
		if sales = append(sales, sale{i, s.key(i), i % 50, float64(i%9973) / 100}); len(sales) == cap(sales) || i == s.rows-1 {
			if err := memlisp.Insert(ctx, db, "shop", "sales", sales); err != nil {
				return nil, err
			}
			sales = sales[:0]
		}
	}
	e, start := &ourEngine{DB: db, shape: s, in: db.NewInterp()}, time.Now()
	_, err = e.in.Eval(ctx, script)
	e.created = time.Since(start)
	return e, err
}

func (e *ourEngine) step(ctx context.Context, i int64) (int64, error) {
	v, err := e.in.Call(ctx, "sell", i, e.key(i), i%50)
	if err != nil {
		return 0, err
	}
	return memlisp.As[int64](v)
}

type sqlEngine struct {
	*sql.DB
	shape
	insert, read *sql.Stmt
}

const groups = `SELECT sku, CAST(sum(qty) AS BIGINT) AS qty, sum(qty * price) AS revenue, count(*) AS n FROM sales GROUP BY sku`

func openDuckDB(ctx context.Context, s shape) (engine, error) {
	db, err := dataset.OpenDuckDB("")
	if err != nil {
		return nil, err
	}
	return prepare(ctx, db, s, fmt.Sprintf(`
		CREATE TABLE sales AS SELECT i AS id, i * %d %% %d AS sku, i %% 50 AS qty, i %% 9973 / 100 AS price FROM range(%d) t(i);
		CREATE VIEW by_sku AS %s`, stride, s.groups, s.rows, groups))
}

func openSQLite(ctx context.Context, s shape) (engine, error) {
	db, err := sql.Open("sqlite3", ":memory:?_journal=MEMORY&_mutex=no")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	return prepare(ctx, db, s, fmt.Sprintf(`
		CREATE TABLE sales (id INTEGER PRIMARY KEY, sku INTEGER, qty INTEGER, price REAL);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d)
		INSERT INTO sales SELECT i, i * %d %% %d, i %% 50, i %% 9973 / 100.0 FROM n;
		CREATE TABLE by_sku (sku INTEGER PRIMARY KEY, qty INTEGER, revenue REAL, n INTEGER);
		INSERT INTO by_sku %s;
		CREATE TRIGGER sold AFTER INSERT ON sales BEGIN
			INSERT INTO by_sku VALUES (new.sku, new.qty, new.qty * new.price, 1)
			ON CONFLICT (sku) DO UPDATE SET qty = qty + excluded.qty, revenue = revenue + excluded.revenue, n = n + 1;
		END`, s.rows, stride, s.groups, groups))
}

//nolint:sqlclosecheck // the statements are closed with the database
func prepare(ctx context.Context, db *sql.DB, s shape, setup string) (engine, error) {
	if _, err := db.ExecContext(ctx, setup); err != nil {
		return nil, err
	}
	insert, err1 := db.PrepareContext(ctx, `INSERT INTO sales VALUES (?, ?, ?, 9.95)`)
	read, err2 := db.PrepareContext(ctx, `SELECT qty FROM by_sku WHERE sku = ?`)
	return &sqlEngine{db, s, insert, read}, errors.Join(err1, err2)
}

func (e *sqlEngine) step(ctx context.Context, i int64) (qty int64, err error) {
	if _, err := e.insert.ExecContext(ctx, i, e.key(i), i%50); err != nil {
		return 0, err
	}
	err = e.read.QueryRowContext(ctx, e.key(i)).Scan(&qty)
	return qty, err
}
