// Package ordered measures the queries that depend on the order of rows beside DuckDB.
package ordered

import (
	"errors"
	"fmt"
	"slices"

	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

// Family is the workloads on rows that were inserted in the order of time.
var Family = measure.Family{Name: "Ordered", Mean: 10, Run: func(c measure.Config, report *measure.Report) error {
	return run(c, report, `(define ticks (table nil "ticks"))`, "", slices.Concat(workloads, others))
}}

// Shuffled is the same workloads on the same rows, stored in a scrambled order.
var Shuffled = measure.Family{Name: "Shuffled", Run: func(c measure.Config, report *measure.Report) error {
	return run(c, report,
		`(define (scramble n) (let ((k (modulo (* n 48271) 2147483647))) (modulo (* k k) 2147483629)))
		 (define ticks (materialize (query (table nil "ticks") (sort (scramble seq))) nil "shuffled"))`,
		`CREATE OR REPLACE TABLE ticks AS FROM ticks
		 ORDER BY (seq * 48271 % 2147483647) * (seq * 48271 % 2147483647) % 2147483629, seq;`, workloads)
}}

const (
	ourTables = `
(define (store name q) (materialize q nil name))
(define trades (store "trades" (query ticks (sel (<= size 200)))))
(define quotes (store "quotes" (query ticks (sel (> size 200)) (colord seq sym price) (rename (price bid)))))
(define names (store "names" (query ticks (tabu (sym)) (willbe name (concat "company " sym)))))`
	theirTables = `
CREATE TABLE trades AS FROM ticks WHERE size <= 200;
CREATE TABLE quotes AS SELECT seq, sym, price AS bid FROM ticks WHERE size > 200;
CREATE TABLE names AS SELECT DISTINCT sym, 'company ' || sym AS name FROM ticks;
CHECKPOINT;`
)

func run(c measure.Config, report *measure.Report, scheme, statements string, workloads []duel.Workload) error {
	ring, err := duel.Open(c, "ticks")
	if err != nil {
		return err
	}
	if err = ring.Prepare(scheme+ourTables, statements+theirTables); err == nil {
		err = ring.Run(report, workloads)
	}
	return errors.Join(err, ring.Close())
}

// Where a result has a value for each row, both sides add those up, so neither is timed on delivering them.
var workloads = []duel.Workload{
	{
		Name: "best spread", Rows: "result", Target: 2,
		Scheme: `(rows (select (sym (best (max (- price (mins price))))) (from ticks) (assuming seq) (group-by sym)))`,
		SQL: `SELECT sym, max(price - low) FROM (SELECT sym, price, min(price) OVER (` + bySymbol + ` ROWS UNBOUNDED PRECEDING) AS low FROM ticks)
		      GROUP BY sym ORDER BY sym`,
	},
	moving("moving average of 10", "avg", 10, false),
	{
		// The margin keeps rounding from deciding where the averages are equal.
		Name: "crossing averages", Rows: "result", Target: 2,
		Scheme: `(rows (query ticks (sort seq)
		           (willbe gap (over (sym) (- (avgs 21 price) (avgs 105 price))))
		           (sel (and (> gap 1e-9) (<= (over (sym) (prev gap)) 1e-9)))
		           (tabu (sym) (crossings (count)) (latest (max seq)))))`,
		SQL: `SELECT sym, count(*), max(seq) FROM (
		        FROM (SELECT sym, seq, avg(price) OVER (w ROWS 20 PRECEDING) - avg(price) OVER (w ROWS 104 PRECEDING) AS gap
		              FROM ticks WINDOW w AS (` + bySymbol + `))
		        QUALIFY gap > 1e-9 AND lag(gap) OVER (` + bySymbol + `) <= 1e-9)
		      GROUP BY sym ORDER BY sym`,
	},
	{
		Name: "last price for a name", Rows: "result", Target: 2,
		Scheme: `(rows (select ((price (last price))) (from ticks (join names (sym))) (assuming name seq) (where (= name "company S417"))))`,
		SQL:    `SELECT arg_max(price, seq) FROM ticks JOIN names USING (sym) WHERE name = 'company S417'`,
	},
	{
		Name: "as-of link", Rows: "result", Target: 2,
		Scheme: `(rows (query trades (link quotes (sym seq) asof) (tabu () (n (count bid)) (worth (sum (* size bid))))))`,
		SQL:    `SELECT count(bid), sum(size * bid) FROM trades ASOF LEFT JOIN quotes USING (sym, seq)`,
	},
}

// others count towards no mean.
var others = []duel.Workload{
	moving("moving average of 10,000", "avg", 10_000, true),
	moving("moving maximum of 100", "max", 100, true),
	{
		Name: "average by time", Rows: "result", Target: 2, Aside: true,
		Scheme: `(rows (query ticks (sort seq) (tabu (sym) (total (sum (avgs 50000 price seq))))))`,
		SQL: `SELECT sym, sum(x) FROM (SELECT sym, avg(price) OVER (` + bySymbol + ` RANGE 49999 PRECEDING) AS x FROM ticks)
		      GROUP BY sym ORDER BY sym`,
	},
	{
		Name: "rank in each group", Rows: "result", Target: 1, Aside: true,
		Scheme: `(rows (query ticks (tabu () (total (sum (* size (over (sym) (rank price))))))))`,
		SQL:    `SELECT sum(size * r) FROM (SELECT size, rank() OVER (PARTITION BY sym ORDER BY price) AS r FROM ticks)`,
	},
	{
		Name: "last price of each symbol", Rows: "result", Target: 2, Aside: true,
		Scheme: `(rows (select (sym (price (last price))) (from ticks) (assuming seq) (group-by sym)))`,
		SQL:    `SELECT sym, arg_max(price, seq) FROM ticks GROUP BY sym ORDER BY sym`,
	},
}

const bySymbol = `PARTITION BY sym ORDER BY seq`

func moving(name, aggregate string, rows int, aside bool) duel.Workload {
	return duel.Workload{
		Name: name, Rows: "result", Target: 2, Aside: aside,
		Scheme: fmt.Sprintf(`(rows (select (sym (total (sum (%ss %d price)))) (from ticks) (assuming seq) (group-by sym)))`, aggregate, rows),
		SQL: fmt.Sprintf(`SELECT sym, sum(x) FROM (SELECT sym, %s(price) OVER (%s ROWS %d PRECEDING) AS x FROM ticks) GROUP BY sym ORDER BY sym`,
			aggregate, bySymbol, rows-1),
	}
}
