package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/measure"
)

const (
	startRows = 100_000
	// commitsPerRun is enough for SQLite to reuse its log, which is when it is fastest.
	commitsPerRun = 1000
)

type order struct {
	ID     int64 `lisp:"id,key"`
	Region string
	Qty    int64
	Price  float64
}

// A commitLoad is transactions of one row each, shared out among writers.
type commitLoad struct {
	operation string
	writers   int
	target    float64
}

func (w commitLoad) String() string {
	if w.writers == 1 {
		return fmt.Sprintf("durable %s, 1 writer", w.operation)
	}
	return fmt.Sprintf("durable %s, %d writers", w.operation, w.writers)
}

// row returns what transaction i writes. No two write the same row.
func (w commitLoad) row(i int64) order {
	if w.operation == "insert" {
		return order{startRows + i, "west", i % 50, 9.5}
	}
	return order{i * 7919 % startRows, "west", 50 + i%47, 9.5}
}

func measureCommits(c measure.Config, r *measure.Report, scratch string) error {
	for _, w := range []commitLoad{{"insert", 1, 1}, {"update", 1, 1}, {"insert", 8, 2}, {"update", 8, 2}} {
		if !c.Wants(w.String()) {
			continue
		}
		if err := w.measure(c, r, scratch); err != nil {
			return fmt.Errorf("%s: %w", w, err)
		}
	}
	return nil
}

func (w commitLoad) measure(c measure.Config, r *measure.Report, scratch string) error {
	ctx := context.Background()
	dir, err := os.MkdirTemp(scratch, "commits")
	if err != nil {
		return err
	}
	ours, err := openOrders(ctx, filepath.Join(dir, "memlisp"))
	if err != nil {
		return err
	}
	defer func() { _ = ours.Close() }()
	theirs, statement, err := openSQLite(filepath.Join(dir, "sqlite"), w.operation)
	if err != nil {
		return err
	}
	defer func() { _ = theirs.Close() }()

	write := memlisp.Upsert[order]
	if w.operation == "insert" {
		write = memlisp.Insert[order]
	}
	ourTime, theirTime, err := alternate(c,
		w.side(func(o order) error { return write(ctx, ours, "shop", "orders", []order{o}) }),
		w.side(func(o order) error {
			_, err := statement.Exec(o.ID, o.Region, o.Qty, o.Price)
			return err
		}))
	if err != nil {
		return err
	}
	if err := agree(ctx, ours, theirs); err != nil {
		return err
	}
	r.Add(measure.Result{
		Workload: w.String(), Peer: "SQLite", Target: w.target,
		Ours: measure.Micros(ourTime, commitsPerRun), Theirs: measure.Micros(theirTime, commitsPerRun),
	})
	return nil
}

func (w commitLoad) side(commit func(order) error) side {
	var done int
	return func() (time.Duration, error) {
		var group sync.WaitGroup
		errs := make([]error, w.writers)
		start := time.Now()
		for writer := range w.writers {
			group.Go(func() {
				for i := writer; i < commitsPerRun && errs[writer] == nil; i += w.writers {
					errs[writer] = commit(w.row(int64(done + i)))
				}
			})
		}
		group.Wait()
		done += commitsPerRun
		return time.Since(start), errors.Join(errs...)
	}
}

func openOrders(ctx context.Context, dir string) (*memlisp.DB, error) {
	db, err := memlisp.Open(dir)
	if err != nil {
		return nil, err
	}
	orders := make([]order, startRows)
	for i := range int64(startRows) {
		orders[i] = order{i, "east", i % 50, float64(i) / 100}
	}
	return db, memlisp.Insert(ctx, db, "shop", "orders", orders)
}

func openSQLite(path, operation string) (*sql.DB, *sql.Stmt, error) {
	db, err := sql.Open("sqlite3", path+"?_journal=WAL&_sync=FULL")
	if err != nil {
		return nil, nil, err
	}
	// Writers queue faster for one connection than they sleep on SQLite's lock with several.
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`
		CREATE TABLE orders (id INTEGER PRIMARY KEY, region TEXT, qty INTEGER, price REAL);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?)
		INSERT INTO orders SELECT i, 'east', i % 50, i / 100.0 FROM n`, startRows)
	if err != nil {
		return nil, nil, err
	}
	statement, err := db.Prepare(map[string]string{
		"insert": `INSERT INTO orders VALUES (?1, ?2, ?3, ?4)`,
		"update": `UPDATE orders SET region = ?2, qty = ?3, price = ?4 WHERE id = ?1`,
	}[operation])
	return db, statement, err
}

func agree(ctx context.Context, ours *memlisp.DB, theirs *sql.DB) error {
	var got, want int64
	if err := theirs.QueryRow(`SELECT sum((id % 1009 + 1) * qty) FROM orders`).Scan(&want); err != nil {
		return err
	}
	table, err := ours.NewInterp().Eval(ctx, `(table "shop" "orders")`)
	if err != nil {
		return err
	}
	for o, err := range memlisp.Rows[order](ctx, table) {
		if err != nil {
			return err
		}
		got += (o.ID%1009 + 1) * o.Qty
	}
	if got != want {
		return fmt.Errorf("the table's checksum is %d, but SQLite has %d", got, want)
	}
	return nil
}
