package corners

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/duel"
)

// Tables is writes, tables that have seen many, and rows that pass to and from Go.
var Tables = family("Corner tables", []set{
	{tables: []string{"sales"}, workloads: bulkWrites},
	{tables: []string{"sales"}, prepare: wearOrders, workloads: append(afterSingleWrites, upserts...)},
	{tables: []string{"sales"}, prepare: makeRecords, workloads: structs},
	{tables: []string{"events"}, prepare: pickPages, workloads: longStrings},
	{tables: []string{"wide"}, workloads: wideWrites},
})

// checked returns w with a check that compares the count of a table's rows and the sums of some columns.
func checked(w duel.Workload, table string, columns ...string) duel.Workload {
	var ours, theirs string
	for _, column := range columns {
		ours += fmt.Sprintf(" (%s (sum %[1]s))", column)
		theirs += fmt.Sprintf(", coalesce(sum(%s), 0)", column)
	}
	w.Rows = fmt.Sprintf(`(rows (query (table nil '%s) (tabu () (n (count))%s)))`, table, ours)
	w.Check = fmt.Sprintf(`SELECT count(*)%s FROM %s`, theirs, table)
	return w
}

const (
	dropCopy    = `(guard (e (#t #f)) (drop-table nil 'copy))`
	dropCopySQL = `DROP TABLE IF EXISTS copy;`
)

// deletion deletes from a fresh copy of sales.
func deletion(name, column, filter, where string) duel.Workload {
	return checked(duel.Workload{
		Name:   name,
		Scheme: fmt.Sprintf(`(scan nil 'copy '(%s) (lambda (%[1]s) %s) '() (lambda ($update) ($update)))`, column, filter),
		SQL:    `DELETE FROM copy WHERE ` + where,
		Before: dropCopy + `(materialize sales nil 'copy)`, BeforeSQL: dropCopySQL + `CREATE TABLE copy AS FROM sales`,
	}, "copy", "id", "price", "discount")
}

var bulkWrites = []duel.Workload{
	deletion("delete a scattered tenth", "qty", "(<= qty 5)", "qty <= 5"),
	deletion("delete a scattered 70%", "qty", "(<= qty 35)", "qty <= 35"),
	deletion("delete the older half", "day", `(< day "2025-01-01")`, "day < '2025-01-01'"),
	checked(duel.Workload{
		Name:   "copy by inserting from a scan",
		Scheme: `(scan nil sales '(store) (lambda (s) (< s 20)) '(id region price) (lambda (i r p) (insert nil 'copy '(id region price) (list (list i r p)))))`,
		SQL:    `INSERT INTO copy SELECT id, region, price FROM sales WHERE store < 20`,
		Before: dropCopy + `(create-table nil 'copy '((id int) (region string) (price float)))`, BeforeSQL: dropCopySQL + `CREATE TABLE copy (id BIGINT, region TEXT, price DOUBLE)`,
	}, "copy", "id", "price"),
	checked(duel.Workload{
		Name:   "update an integer in every row",
		Scheme: `(scan nil sales '() all '(sku) (lambda (sku $update) ($update '("sku" (+ sku 7)))))`,
		SQL:    `UPDATE sales SET sku = sku + 7`,
	}, "sales", "sku"),
	checked(duel.Workload{
		Name:   "update two floats in every row",
		Scheme: `(scan nil sales '() all '(price discount) (lambda (p d $update) ($update '("price" (* p 1.03) "discount" (/ d 2)))))`,
		SQL:    `UPDATE sales SET price = price * 1.03, discount = discount / 2`,
	}, "sales", "price", "discount"),
	{
		Name: "update a string in a third of the rows",
		Scheme: `(scan nil sales '(store) (lambda (s) (< s 66)) '(region)
		           (lambda (r $update) ($update '("region" (if (equal? r "closed") "reopened" "closed")))))`,
		SQL:  `UPDATE sales SET region = if(region = 'closed', 'reopened', 'closed') WHERE store < 66`,
		Rows: `(rows (query sales (tabu (region) (n (count)))))`, Check: `SELECT region, count(*) FROM sales GROUP BY 1 ORDER BY 1`,
	},
	checked(duel.Workload{
		Name: "add a column", Scheme: `(add-column nil 'sales 'points 'int)`, SQL: `ALTER TABLE sales ADD COLUMN points BIGINT`,
		Before: `(guard (e (#t #f)) (drop-column nil 'sales 'points))`, BeforeSQL: `ALTER TABLE sales DROP COLUMN IF EXISTS points`,
	}, "sales", "points"),
	checked(duel.Workload{
		Name: "add a column and fill it",
		Scheme: `(add-column nil 'sales 'weight 'int)
		         (scan nil sales '() all '(qty store) (lambda (q s $update) ($update '("weight" (* q s)))))`,
		SQL:    `ALTER TABLE sales ADD COLUMN weight BIGINT; UPDATE sales SET weight = qty * store`,
		Before: `(guard (e (#t #f)) (drop-column nil 'sales 'weight))`, BeforeSQL: `ALTER TABLE sales DROP COLUMN IF EXISTS weight`,
	}, "sales", "weight"),
}

// wearOrders makes two tables with a key. In orders a tenth of the rows are updated, and in
// thinned deleted: here one at a time in a scattered order, and in DuckDB by one statement.
func wearOrders(r *duel.Ring) error {
	return r.Prepare(`
		(define size (row-count sales))
		(define (scattered i) (remainder (* i 1000003) size))
		(for-each (lambda (name)
		            (create-table nil name '((id int key) (region string) (store int) (qty int) (price float)))
		            (scan nil sales '() all '(id region store qty price)
		                  (lambda row (insert nil name '(id region store qty price) (list row)))))
		          '(orders thinned))
		(define orders (table nil 'orders))
		(define thinned (table nil 'thinned))
		(do ((i 0 (+ i 1))) ((= i (quotient size 10)))
		  (let ((id (scattered i)))
		    (upsert nil orders '(id region qty price) (list (list id (if (odd? id) "west" "abroad") (remainder id 300) (/ (remainder id 7001) 4))))
		    (scan nil thinned '(id) (lambda (x) (= x id)) '() (lambda ($update) ($update)))))`, `
		CREATE TABLE touched AS SELECT i * 1000003 % n AS id FROM (SELECT count(*) AS n FROM sales), range(n // 10) t(i);
		CREATE TABLE orders AS SELECT id, region, store, qty, price FROM sales;
		CREATE TABLE thinned AS FROM orders;
		UPDATE orders SET region = if(id % 2 = 1, 'west', 'abroad'), qty = id % 300, price = id % 7001 / 4 WHERE id IN (FROM touched);
		DELETE FROM thinned WHERE id IN (FROM touched);
		CHECKPOINT`)
}

var afterSingleWrites = append(reads("orders", "scattered updates"), reads("thinned", "scattered deletes")...)

func reads(table, history string) []duel.Workload {
	return []duel.Workload{
		{
			Name: "sum after " + history, Rows: single,
			Scheme: `(scan nil ` + table + ` '() all '(qty) + 0)`, SQL: `SELECT sum(qty) FROM ` + table,
		},
		{
			Name: "filter after " + history, Rows: single,
			Scheme: `(scan nil ` + table + ` '(region qty) (lambda (r q) (and (equal? r "west") (> q 25))) '(qty price) * + 0)`,
			SQL:    `SELECT sum(qty * price) FROM ` + table + ` WHERE region = 'west' AND qty > 25`,
		},
		{
			Name: "group after " + history, Rows: `result`,
			Scheme: `(rows (query ` + table + ` (tabu (region store) (total (sum price)))))`,
			SQL:    `SELECT region, store, sum(price) FROM ` + table + ` GROUP BY ALL ORDER BY ALL`,
		},
		{
			Name: "look-up after " + history, Rows: `result`,
			Scheme: `(scan nil ` + table + ` '(id) (lambda (id) (= id 998)) '(region qty price) list (lambda (rows row) (cons row rows)) '())`,
			SQL:    `SELECT region, qty, price FROM ` + table + ` WHERE id = 998`,
		},
	}
}

// Half of the keys are new. DuckDB merges faster than it inserts on conflict, and needs no index for it.
var upserts = []duel.Workload{
	checked(duel.Workload{
		Name: "upsert a tenth from a query",
		Scheme: `(upsert nil orders '(id qty price)
		           (rows (query sales (sel (< store 20)) (amend id (- -1 id) (odd? id)) (colord id qty price))))`,
		SQL: `MERGE INTO orders USING (SELECT if(id % 2 = 1, -1 - id, id) AS id, qty, price FROM sales WHERE store < 20) new USING (id)
		      WHEN MATCHED THEN UPDATE SET qty = new.qty, price = new.price
		      WHEN NOT MATCHED THEN INSERT (id, qty, price) VALUES (new.id, new.qty, new.price)`,
		Before: `(scan nil orders '(id) negative? '() (lambda ($update) ($update)))`, BeforeSQL: `DELETE FROM orders WHERE id < 0`,
	}, "orders", "id", "qty", "price"),
}

// pickPages copies a fifth of the addresses, of which DuckDB can index no more in good time, and lists a hundred of them.
func pickPages(r *duel.Ring) error {
	fifth := r.Config.Rows / 5
	wanted, err := r.Interp.Eval(context.Background(), fmt.Sprintf(`
		(define some-events (query events (sel (< id %d)) (colord id url)))
		(define wanted (column (query some-events (sel (= 0 (remainder id %d)))) 'url))
		(define (visits url) (scan nil 'pages '(url) (lambda (u) (equal? u url)) '(id) + 0))
		(materialize some-events nil 'pages)
		(create-index nil 'pages '(url))
		wanted`, fifth, fifth/100))
	if err == nil {
		wantedPages, err = memlisp.As[[]string](wanted)
	}
	return errors.Join(err, r.Prepare("", fmt.Sprintf(`
		CREATE TABLE pages AS SELECT id, url FROM events WHERE id < %d;
		CREATE INDEX pages_by_url ON pages (url);
		CREATE TABLE wanted AS SELECT url FROM pages WHERE id %% %d = 0`, fifth, fifth/100)))
}

var wantedPages []string

var longStrings = []duel.Workload{
	checked(duel.Workload{
		Name:   "materialize a selection",
		Scheme: `(materialize (query events (sel mobile)) nil 'copy)`, SQL: `CREATE TABLE copy AS FROM events WHERE mobile`,
		Before: dropCopy, BeforeSQL: dropCopySQL,
	}, "copy", "reading", "failure"),
	{
		// The first look-up builds an index here, and one for a missing value reads all of it.
		Name: "index unique strings", Rows: single,
		Scheme: `(create-index nil 'copy '(url)) (scan nil 'copy '(url) (lambda (u) (equal? u "https://example.com/help")) '(id) + 0)`,
		SQL:    `CREATE INDEX copy_by_url ON copy (url)`, Check: `SELECT count(*) FROM copy WHERE url = 'https://example.com/help'`,
		Before: dropCopy + `(materialize (query (table nil 'pages) (amend url (concat url "/"))) nil 'copy)`, BeforeSQL: dropCopySQL + `CREATE TABLE copy AS SELECT id, url || '/' AS url FROM pages`,
	},
	{
		Name: "100 indexed look-ups of strings", Rows: single,
		Scheme: `(apply + (map visits wanted))`, Check: `SELECT sum(id) FROM pages JOIN wanted USING (url)`,
		Theirs: func(db *sql.DB) error {
			return executeEach(db, `SELECT sum(id) FROM pages WHERE url = ?`, len(wantedPages), func(i int) []any { return []any{wantedPages[i]} })
		},
	},
	{
		Name:   "update a long string in 1% of the rows",
		Scheme: `(scan nil events '(failure) number? '(url) (lambda (url $update) ($update '("url" (concat url "&retry")))))`,
		SQL:    `UPDATE events SET url = url || '&retry' WHERE failure IS NOT NULL`,
		Rows:   `(rows (query events (tabu () (n (sum (string-length url))))))`, Check: `SELECT sum(length(url)) FROM events`,
	},
	{
		// The first reader pays for folding the updates in.
		Name: "update a long string, then read it", Rows: single,
		Scheme: `(scan nil events '(refund) number? '(url) (lambda (url $update) ($update '("url" (concat url "&back")))))
		         (scan nil events '(url) (lambda (url) (string-suffix? "&back" url)) '(id) + 0)`,
		SQL:   `UPDATE events SET url = url || '&back' WHERE refund IS NOT NULL; SELECT sum(id) FROM events WHERE suffix(url, '&back')`,
		Check: `SELECT sum(id) FROM events WHERE suffix(url, '&back')`,
	},
}

// executeEach prepares a statement and runs it n times.
func executeEach(db *sql.DB, query string, n int, args func(i int) []any) error {
	statement, err := db.Prepare(query)
	if err != nil {
		return err
	}
	for i := 0; i < n && err == nil; i++ {
		_, err = statement.Exec(args(i)...)
	}
	return errors.Join(err, statement.Close())
}

var wideWrites = []duel.Workload{
	checked(duel.Workload{
		Name:   "update one column of 200",
		Scheme: `(scan nil wide '(n7) odd? '(n150) (lambda (n $update) ($update '("n150" (+ n 1)))))`,
		SQL:    `UPDATE wide SET n150 = n150 + 1 WHERE n7 % 2 = 1`,
	}, "wide", "n150"),
	checked(duel.Workload{
		Name: "20 single updates on 200 columns",
		Scheme: `(do ((i 0 (+ i 1))) ((= i 20))
		           (scan nil wide '(id) (lambda (id) (= id (* i 47))) '(n3 x2) (lambda (n x $update) ($update '("n3" (+ n 1) "x2" (+ x 0.5))))))`,
		Theirs: func(db *sql.DB) error {
			return executeEach(db, `UPDATE wide SET n3 = n3 + 1, x2 = x2 + 0.5 WHERE id = ?`, 20, func(i int) []any { return []any{i * 47} })
		},
	}, "wide", "n3", "x2"),
	checked(duel.Workload{
		Name: "20 single inserts on 200 columns",
		Scheme: `(do ((i 0 (+ i 1))) ((= i 20))
		           (insert nil wide (columns wide) (list (append (make-list 190 i) (make-list 10 "new")))))`,
		Theirs: func(db *sql.DB) error {
			return executeEach(db, `INSERT INTO wide VALUES (?`+strings.Repeat(", ?", 199)+`)`, 20, func(i int) []any {
				return append(slices.Repeat([]any{i}, 190), slices.Repeat([]any{"new"}, 10)...)
			})
		},
	}, "wide", "id", "n179", "x10"),
}
