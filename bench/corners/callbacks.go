package corners

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"sync/atomic"

	duckdb "github.com/duckdb/duckdb-go/v2"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/duel"
)

const callbackDefinitions = `
(define rates '(("north" . 1.1) ("south" . 1.2) ("east" . 0.9) ("west" . 1.0)))
(define costs (scan nil "products" '() all '(sku cost) cons (by-key +)))
(define factors (vector 1.0 1.5 0.5 2.0 1.25 0.75 3.0))
(define vat (make-parameter 1.19))
(define-record-type stats (make-stats n total high) stats? (n stats-n set-stats-n!) (total stats-total set-stats-total!) (high stats-high set-stats-high!))
(define (add-tables! a b)
  (hash-table-walk b (lambda (key x) (hash-table-update!/default a key (lambda (sum) (+ sum x)) 0)))
  a)`

var callbackScans = []duel.Workload{
	scanning("assoc in a captured list", single,
		`(scan nil "sales" '() all '(region price) (lambda (r p) (let ((rate (assoc r rates))) (if rate (* p (cdr rate)) p))) + 0)`,
		`SELECT sum(price * CASE region WHEN 'north' THEN 1.1 WHEN 'south' THEN 1.2 WHEN 'east' THEN 0.9 ELSE 1.0 END) FROM sales`),
	scanning("look-up in a captured hash table", single,
		`(scan nil "sales" '() all '(sku qty) (lambda (k q) (* q (hash-table-ref costs k (lambda () 0)))) + 0)`,
		`SELECT sum(qty * coalesce(cost, 0)) FROM sales LEFT JOIN products USING (sku)`),
	scanning("look-up in a captured vector", single,
		`(scan nil "sales" '() all '(store sku price) (lambda (s k p) (* p (vector-ref factors (modulo (+ s k) 7)))) + 0)`,
		`SELECT sum(price * ([1.0, 1.5, 0.5, 2.0, 1.25, 0.75, 3.0]::DOUBLE[])[1 + (store + sku) % 7]) FROM sales`),
	scanning("a parameter in the map", single,
		`(scan nil "sales" '() all '(price) (lambda (p) (* p (vat))) + 0)`,
		`SELECT sum(price * 1.19::DOUBLE) FROM sales`),
	scanning("pure host function", single,
		`(scan nil "sales" '() all '(qty price) distance + 0)`,
		`SELECT sum(distance(qty, price)) FROM sales`),
	scanning("host function with effects", single,
		`(scan nil "sales" '(store) (lambda (s) (< s 100)) '(qty price) counted + 0)`,
		`SELECT sum(counted(qty, price)) FROM sales WHERE store < 100`),
	scanning("two stages, in a pair", `(list (list (car result) (cdr result)))`,
		`(scan nil "sales" '() all '(discount) (lambda (a d) (if d (cons (+ (car a) d) (+ (cdr a) 1)) a)) (cons 0 0)
		   (lambda (a b) (cons (+ (car a) (car b)) (+ (cdr a) (cdr b)))))`,
		`SELECT sum(discount), count(discount) FROM sales`),
	scanning("two stages, in a vector of bins", `(map list (iota 20) (vector->list result))`,
		`(scan nil "sales" '() all '(price qty) cons
		   (lambda (bins row)
		     (let ((bin (exact (floor (/ (car row) 50)))))
		       (vector-set! bins bin (+ (cdr row) (vector-ref bins bin)))
		       bins))
		   (make-vector 20 0) (lambda (a b) (vector-map + a b)))`,
		`SELECT floor(price / 50)::BIGINT, sum(qty) FROM sales GROUP BY 1 ORDER BY 1`),
	scanning("two stages, in a record", `(list (record->list result stats))`,
		`(scan nil "sales" '() all '(price)
		   (lambda (s p) (set-stats-n! s (+ (stats-n s) 1)) (set-stats-total! s (+ (stats-total s) p)) (set-stats-high! s (max (stats-high s) p)) s)
		   (make-stats 0 0 0)
		   (lambda (a b) (make-stats (+ (stats-n a) (stats-n b)) (+ (stats-total a) (stats-total b)) (max (stats-high a) (stats-high b)))))`,
		`SELECT count(*), sum(price), max(price) FROM sales`),
	scanning("two stages, in a hash table of 200 keys", entries,
		`(scan nil "sales" '() all '(store price) cons
		   (lambda (h row) (hash-table-set! h (car row) (+ (hash-table-ref/default h (car row) 0) (cdr row))) h)
		   (make-hash-table) add-tables!)`,
		`SELECT store, sum(price) FROM sales GROUP BY 1`),
	scanning("two stages, in a hash table of 50,000 keys", entries,
		`(scan nil "sales" '() all '(sku qty) list
		   (lambda (h row) (hash-table-update! h (car row) (lambda (n) (+ n (cadr row))) (lambda () 0)) h)
		   (make-hash-table) add-tables!)`,
		`SELECT sku, sum(qty) FROM sales GROUP BY 1`),
	scanning("by-key with a reducer of its own", entries,
		`(scan nil "sales" '() all '(store price id) list (by-key (lambda (a b) (if (> (car b) (car a)) b a))))`,
		`SELECT store, max(price), arg_max(id, price * 1e10 - id) FROM sales GROUP BY 1`),
	scanning("by-key with a running average", entries,
		`(scan nil "sales" '() all '(store price) cons (by-key (lambda (mean p) (+ (* 0.5 mean) (* 0.5 p)))))`,
		`SELECT store, list_reduce(list(price ORDER BY id), lambda mean, p: 0.5 * mean + 0.5 * p) FROM sales GROUP BY 1`),
}

func distance(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

// prepareCallbacks gives both sides the same two Go functions.
func prepareCallbacks(r *duel.Ring) error {
	var calls atomic.Int64
	counted := func(x, y float64) float64 { calls.Add(1); return x * y }
	return errors.Join(
		r.Interp.Define("distance", memlisp.Pure(distance)),
		r.Interp.Define("counted", counted),
		r.Prepare(callbackDefinitions, ""),
		r.EachPeer(func(db *sql.DB) error {
			return errors.Join(register(db, "distance", distance, false), register(db, "counted", counted, true))
		}),
	)
}

func register(db *sql.DB, name string, f func(x, y float64) float64, volatile bool) error {
	double, err := duckdb.NewTypeInfo(duckdb.TYPE_DOUBLE)
	if err != nil {
		return err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	config := duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{double, double}, ResultTypeInfo: double, Volatile: volatile}
	return errors.Join(duckdb.RegisterScalarUDF(conn, name, &scalarFunc{config, f}), conn.Close())
}

// A scalarFunc is a Go function as DuckDB calls it, a chunk of rows at a time.
type scalarFunc struct {
	config duckdb.ScalarFuncConfig
	f      func(x, y float64) float64
}

func (s *scalarFunc) Config() duckdb.ScalarFuncConfig { return s.config }

func (s *scalarFunc) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: func(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
		for row, err := range chunk.Rows() {
			if err == nil {
				err = row.SetResult(s.f((*row.GetValuePtr(0)).(float64), (*row.GetValuePtr(1)).(float64)))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}}
}
