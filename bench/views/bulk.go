package views

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

// A kept query is a view in memlisp, and a table that is made again in DuckDB. Its digest sums a column up.
type kept struct{ name, ops, sql, digest string }

var (
	bySkuKept = kept{"50000 groups", bySku, bySkuSQL, "revenue"}
	joinKept  = kept{
		"groups of a join", `(join (table nil 'products) (sku)) (tabu (dept) (cost (sum (* qty cost))))`,
		`SELECT dept, sum(qty * cost) AS cost FROM sales JOIN products USING (sku) GROUP BY dept`, "cost",
	}
	created = []kept{
		{"8 groups", `(tabu (region) (revenue (sum (* qty price))) (n (count)))`, `SELECT region, sum(qty * price) AS revenue, count(*) FROM sales GROUP BY region`, "revenue"},
		bySkuKept,
		{"customers", `(tabu (customer) (spent (sum price)))`, `SELECT customer, sum(price) AS spent FROM sales GROUP BY customer`, "spent"},
		{"extremes", `(tabu (store) (most (max price)))`, `SELECT store, max(price) AS most FROM sales GROUP BY store`, "most"},
		{"a filter", `(sel (> qty 45))`, `FROM sales WHERE qty > 45`, "price"},
		{"a top ten", `(sort (desc price)) (limit 10)`, `FROM sales ORDER BY price DESC LIMIT 10`, "price"},
		{"a sort", `(sort price) (colord id price)`, `SELECT id, price FROM sales ORDER BY price`, "id"},
		{"a join", `(join (table nil 'products) (sku)) (colord id dept qty)`, `SELECT id, dept, qty FROM sales JOIN products USING (sku)`, "dept"},
		joinKept,
	}
)

const dropView = `(guard (missing (#t #f)) (drop-view nil 'kept))`

func (k kept) create() string {
	return fmt.Sprintf(`(create-view nil 'kept (query (table nil 'sales) %s))`, k.ops)
}

// workload runs something on each side, after which the result is up to date.
func (k kept) workload(name, scheme, sql string) duel.Workload {
	return duel.Workload{
		Name: name + k.name, Scheme: scheme + `(row-count nil 'kept)`, SQL: sql + `CREATE OR REPLACE TABLE kept AS ` + k.sql, Aside: true,
		Rows:  fmt.Sprintf(`(rows (query (table nil 'kept) (tabu () (n (count)) (digest (sum %s)))))`, k.digest),
		Check: fmt.Sprintf(`SELECT count(*), sum(%s) FROM kept`, k.digest),
	}
}

func (k kept) creation() duel.Workload {
	w := k.workload("create: ", k.create(), "")
	w.Before = dropView
	return w
}

// changes returns workloads that change many rows. More names a file of a tenth of them.
func (k kept) changes(more string) []duel.Workload {
	const each = `(scan nil 'sales '(store) (lambda (store) (= store chosen)) '(qty $update) (lambda (qty $update) %s))`
	all := []duel.Workload{
		k.workload("update 0.5%: ", fmt.Sprintf(each, `($update (list 'qty (+ qty 1)))`), `UPDATE sales SET qty = qty + 1 WHERE store = (FROM chosen);`),
		k.workload("delete 0.5%: ", fmt.Sprintf(each, `($update)`), `DELETE FROM sales WHERE store = (FROM chosen);`),
		k.workload("load 10%: ", fmt.Sprintf(`(load-parquet nil 'sales %q)`, more), fmt.Sprintf(`INSERT INTO sales FROM '%s';`, more)),
	}
	for i := range all {
		all[i].Before = `(define chosen (scan nil 'sales '() (lambda () true) '(store) (lambda (store) store) min))`
		all[i].BeforeSQL = `CREATE OR REPLACE TABLE chosen AS SELECT min(store) FROM sales`
	}
	return all
}

// runBulk creates views of sales, and changes many rows under them.
func runBulk(c measure.Config, report *measure.Report) (err error) {
	wanted := func(w duel.Workload) bool { return c.Wants(w.Name) }
	changed := slices.DeleteFunc([]kept{bySkuKept, joinKept}, func(k kept) bool { return !slices.ContainsFunc(k.changes(""), wanted) })
	made := slices.DeleteFunc(slices.Clone(created), func(k kept) bool { return !wanted(k.creation()) })
	if len(changed)+len(made) == 0 {
		return nil
	}
	ring, err := duel.Open(c, "sales", "products")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ring.Close()) }()
	for _, k := range made {
		if err := errors.Join(ring.Run(report, []duel.Workload{k.creation()}), weigh(ring, report, k)); err != nil {
			return err
		}
	}
	more := filepath.Join(ring.Scratch, "more.parquet")
	if err := ring.Prepare(fmt.Sprintf(`(write-parquet (query (table nil 'sales) (limit %d)) %q)`, c.Rows/10, more), ""); err != nil {
		return err
	}
	for _, k := range changed {
		if err := errors.Join(ring.Prepare(dropView+k.create(), ""), ring.Run(report, k.changes(more))); err != nil {
			return err
		}
	}
	return nil
}

// weigh compares the memory of the view with that of sales.
func weigh(ring *duel.Ring, report *measure.Report, k kept) error {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools take two
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	with := heap()
	// The database remembers its last catalogs, and the views in them.
	err := ring.Prepare(dropView+`(create-view nil 'kept (query (table nil 'products) (limit 0)))`, "")
	without := heap()
	const noise = 100_000
	if with-without > noise {
		report.Add(measure.Result{
			Workload: "memory: " + k.name, Ours: measure.Megabytes(with - without), Theirs: measure.Megabytes(without),
			Peer: "the tables", Aside: true,
		})
	}
	return err
}
