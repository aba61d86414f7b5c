// Package queries measures queries beside DuckDB, and a small one beside SQLite.
package queries

import (
	"errors"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/bench/ordered"
)

// Family is the workloads that have targets.
var Family = measure.Family{Name: "Queries", Mean: 3, Run: func(c measure.Config, report *measure.Report) error {
	return run(c, report, slices.Concat(workloads, ordered.Links))
}}

// Small is queries on a table so small that preparing them is most of the work.
var Small = measure.Family{Name: "Small queries", Run: addSmall}

// Others is workloads off the beaten track, each of which should at least keep up.
var Others = measure.Family{Name: "Other queries", Run: func(c measure.Config, report *measure.Report) error {
	return run(c, report, slices.Concat(others, ordered.OtherLinks))
}}

func run(c measure.Config, report *measure.Report, workloads []duel.Workload) (err error) {
	ring, err := duel.Open(c, "sales", "products")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ring.Close()) }()
	if err := ring.Prepare(`(define sales (table nil "sales")) (define products (table nil "products"))`, ""); err != nil {
		return err
	}
	return ring.Run(report, workloads)
}

// workload times ops on sales up to their materialized result. Our groups come out
// sorted, but DuckDB has to sort its own only for the check.
func workload(target float64, name, ops, sql string) duel.Workload {
	w := duel.Workload{Name: name, Scheme: "(materialize (query sales " + ops + "))", SQL: sql, Rows: "(rows result)", Target: target}
	if !strings.Contains(sql, "ORDER BY") {
		w.Check = sql + " ORDER BY ALL"
	}
	return w
}

// sampled makes a workload with a huge result check every 997th row, in the given order.
func sampled(w duel.Workload, order string) duel.Workload {
	sql, _, _ := strings.Cut(w.SQL, "ORDER BY")
	w.Rows = "(rows (query result (sel (= (modulo (i_) 997) 0))))"
	w.Check = "FROM (" + sql + ") QUALIFY row_number() OVER (ORDER BY " + order + ") % 997 = 0 ORDER BY " + order
	return w
}

var workloads = []duel.Workload{
	workload(1.5, "tabu, 8 groups", `(tabu (region) (revenue (sum (* qty price))) (n (count)))`,
		`SELECT region, sum(qty * price), count(*) FROM sales GROUP BY 1`),
	workload(1.5, "tabu, 50,000 groups", `(tabu (sku) (units (sum qty)))`,
		`SELECT sku, sum(qty) FROM sales GROUP BY 1`),
	workload(1.5, "tabu, 1,000,000 groups", `(tabu (customer) (spent (sum price)))`,
		`SELECT customer, sum(price) FROM sales GROUP BY 1`),
	workload(1.5, "tabu, two keys", `(tabu (store day) (units (sum qty)) (mean (avg price)))`,
		`SELECT store, day, sum(qty), avg(price) FROM sales GROUP BY 1, 2`),
	workload(1.5, "distinct count", `(tabu () (customers (count-distinct customer)))`,
		`SELECT count(DISTINCT customer) FROM sales`),
	sampled(workload(1.5, "full sort", `(sort price)`, `FROM sales ORDER BY price`), "price, id"),
}

var others = []duel.Workload{
	workload(1, "conditions and a sum", `(sel (< store 100) (<= 0.05 discount 0.07) (< qty 24)) (tabu () (s (sum (* price discount))))`,
		`SELECT sum(price * discount) FROM sales WHERE store < 100 AND discount BETWEEN 0.05 AND 0.07 AND qty < 24`),
	workload(1, "a year by region", `(sel (= (year day) 2024)) (willbe total (* qty price)) (tabu (region) (revenue (sum total)))`,
		`SELECT region, sum(qty * price) FROM sales WHERE year(day) = 2024 GROUP BY 1`),
	workload(1, "computed keys", `(tabu ((m (month day)) (r (string-upcase region))) (s (sum price)))`,
		`SELECT month(day), upper(region), sum(price) FROM sales GROUP BY 1, 2`),
	workload(1, "float key", `(tabu (price) (n (count)))`, `SELECT price, count(*) FROM sales GROUP BY 1`),
	workload(1, "wide integer key", `(tabu ((k (* customer 1000003))) (n (count)))`,
		`SELECT customer * 1000003, count(*) FROM sales GROUP BY 1`),
	sampled(workload(1, "nearly a group a row", `(tabu (customer sku) (units (sum qty)))`,
		`SELECT customer, sku, sum(qty) FROM sales GROUP BY 1, 2`), "customer, sku"),
	workload(1, "extremes, nils and spread", `(tabu (store) (low (min price)) (high (max qty)) (d (avg discount)) (sd (stddev price)))`,
		`SELECT store, min(price), max(qty), avg(discount), stddev(price) FROM sales GROUP BY 1`),
	workload(1, "distinct count by store", `(tabu (store) (n (count-distinct customer)))`,
		`SELECT store, count(DISTINCT customer) FROM sales GROUP BY 1`),
	workload(1, "median by store", `(tabu (store) (m (median price)))`, `SELECT store, median(price) FROM sales GROUP BY 1`),
	workload(1, "distinct rows", `(colord store sku) (distinct) (tabu () (n (count)))`,
		`SELECT count(*) FROM (SELECT DISTINCT store, sku FROM sales)`),
	workload(1, "top 10", `(sort (desc price)) (limit 10)`, `FROM sales ORDER BY price DESC, id LIMIT 10`),
	sampled(workload(1, "sort by two keys", `(colord id region price) (sort region (desc price))`,
		`SELECT id, region, price FROM sales ORDER BY region, price DESC`), "region, price DESC, id"),
}
