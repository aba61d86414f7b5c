package views

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
)

const script = `
(create-table "shop" "products" '((sku int key) (dept int)))
(insert "shop" "products" '(sku dept) (map (lambda (sku) (list sku (modulo sku 40))) (iota %d)))
(create-view "shop" "view" (query (table "shop" "sales") %s))
(define (step id sku qty) %s %s)`

type sale struct {
	ID       int64 `lisp:"id,key"`
	Sku, Qty int64
	Price    float64
}

type ourEngine struct {
	*memlisp.DB
	in *memlisp.Interp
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
	e := &ourEngine{db, db.NewInterp()}
	_, err = e.in.Eval(ctx, fmt.Sprintf(script, s.groups, s.ops, s.write, s.read))
	return e, err
}

func (e *ourEngine) step(ctx context.Context, id, sku, qty int64) (int64, error) {
	v, err := e.in.Call(ctx, "step", id, sku, qty)
	if err != nil {
		return 0, err
	}
	return memlisp.As[int64](v)
}

type sqlEngine struct {
	*sql.DB
	write, read statement
}

// A statement is prepared, and knows which values of a row it takes.
type statement struct {
	*sql.Stmt
	takes []int
	args  []any
}

var parameter = regexp.MustCompile(`\$[123]`)

func (s *statement) prepare(ctx context.Context, db *sql.DB, text string) (err error) {
	s.Stmt, err = db.PrepareContext(ctx, parameter.ReplaceAllStringFunc(text, func(name string) string { //nolint:sqlclosecheck // it is closed with the database
		s.takes, s.args = append(s.takes, int(name[1]-'1')), append(s.args, nil)
		return "?"
	}))
	return err
}

func (s *statement) bind(row [3]int64) []any {
	for i, place := range s.takes {
		s.args[i] = row[place]
	}
	return s.args
}

func openDuckDB(ctx context.Context, s shape) (engine, error) {
	db, err := dataset.OpenDuckDB("")
	if err != nil {
		return nil, err
	}
	return prepare(ctx, db, s, fmt.Sprintf(`
		CREATE TABLE sales AS SELECT i AS id, i * %d %% %d AS sku, i %% 50 AS qty, i %% 9973 / 100 AS price FROM range(%d) t(i);
		CREATE VIEW kept AS %s`, stride, s.groups, s.rows, bySkuSQL))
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
		CREATE TABLE products (sku INTEGER PRIMARY KEY, dept INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %[3]d)
		INSERT INTO products SELECT i, i %% 40 FROM n;
		%s`, s.rows, stride, s.groups, s.upkeep))
}

func prepare(ctx context.Context, db *sql.DB, s shape, setup string) (engine, error) {
	if _, err := db.ExecContext(ctx, setup); err != nil {
		return nil, err
	}
	e := &sqlEngine{DB: db}
	return e, errors.Join(e.write.prepare(ctx, db, s.writeSQL), e.read.prepare(ctx, db, s.readSQL))
}

func (e *sqlEngine) step(ctx context.Context, id, sku, qty int64) (answer int64, err error) {
	row := [3]int64{id, sku, qty}
	if _, err := e.write.ExecContext(ctx, e.write.bind(row)...); err != nil {
		return 0, err
	}
	err = e.read.QueryRowContext(ctx, e.read.bind(row)...).Scan(&answer)
	return answer, err
}
