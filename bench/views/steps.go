package views

// A workload writes one row and then reads from a view. Both sides get the row's id, sku and qty.
type workload struct {
	name   string
	groups int64
	old    bool // it writes to rows that the table had at first

	ops, write, read string // Scheme
	// SQLite's set-up, and statements in which $1, $2 and $3 are the id, the sku and the qty.
	upkeep, writeSQL, readSQL string
	recompute                 bool // DuckDB does it too
}

const (
	bySku      = `(tabu (sku) (qty (sum qty)) (revenue (sum (* qty price))) (n (count)))`
	bySkuSQL   = `SELECT sku, CAST(sum(qty) AS BIGINT) AS qty, sum(qty * price) AS revenue, count(*) AS n FROM sales GROUP BY sku`
	insert     = `(insert "shop" "sales" '(id sku qty price) (list (list id sku qty 9.95)))`
	insertSQL  = `INSERT INTO sales VALUES ($1, $2, $3, 9.95)`
	readSku    = `(scan "shop" "view" '(sku) (lambda (other) (= other sku)) '(qty) (lambda (qty) qty) + 0)`
	readSkuSQL = `SELECT qty FROM kept WHERE sku = $2`

	keptBySku = `CREATE TABLE kept (sku INTEGER PRIMARY KEY, qty INTEGER, revenue REAL, n INTEGER);
		INSERT INTO kept ` + bySkuSQL + `;
		CREATE TRIGGER sold AFTER INSERT ON sales BEGIN
			INSERT INTO kept VALUES (new.sku, new.qty, new.qty * new.price, 1)
			ON CONFLICT (sku) DO UPDATE SET qty = qty + excluded.qty, revenue = revenue + excluded.revenue, n = n + 1;
		END;
		CREATE TRIGGER amended AFTER UPDATE OF qty ON sales BEGIN
			UPDATE kept SET qty = qty + new.qty - old.qty, revenue = revenue + (new.qty - old.qty) * new.price WHERE sku = new.sku;
		END;
		CREATE TRIGGER cancelled AFTER DELETE ON sales BEGIN
			UPDATE kept SET qty = qty - old.qty, revenue = revenue - old.qty * old.price, n = n - 1 WHERE sku = old.sku;
		END`
)

var workloads = []workload{
	{
		name: "8 groups", groups: 8, recompute: true,
		ops: bySku, write: insert, read: readSku, upkeep: keptBySku, writeSQL: insertSQL, readSQL: readSkuSQL,
	},
	{
		name: "50000 groups", groups: 50_000, recompute: true,
		ops: bySku, write: insert, read: readSku, upkeep: keptBySku, writeSQL: insertSQL, readSQL: readSkuSQL,
	},
	{
		name: "update a row", groups: 1000, old: true, ops: bySku, read: readSku, upkeep: keptBySku, readSQL: readSkuSQL,
		write:    `(upsert "shop" "sales" '(id qty) (list (list id qty)))`,
		writeSQL: `UPDATE sales SET qty = $3 WHERE id = $1`,
	},
	{
		name: "delete a row", groups: 1000, old: true, ops: bySku, read: readSku, upkeep: keptBySku, readSQL: readSkuSQL,
		write:    `(scan "shop" "sales" '(id) (lambda (other) (= other id)) '($update) (lambda ($update) ($update)))`,
		writeSQL: `DELETE FROM sales WHERE id = $1`,
	},
	{
		name: "insert into groups of a join", groups: 50_000, write: insert, writeSQL: insertSQL,
		ops:  `(join (table "shop" "products") (sku)) (tabu (dept) (qty (sum qty)))`,
		read: `(let ((wanted (modulo sku 40))) (scan "shop" "view" '(dept) (lambda (dept) (= dept wanted)) '(qty) (lambda (qty) qty) + 0))`,
		upkeep: `CREATE INDEX sales_sku ON sales (sku);
			CREATE TABLE kept (dept INTEGER PRIMARY KEY, qty INTEGER);
			INSERT INTO kept SELECT dept, sum(qty) FROM sales JOIN products USING (sku) GROUP BY dept;
			CREATE TRIGGER sold AFTER INSERT ON sales BEGIN
				INSERT INTO kept SELECT dept, new.qty FROM products WHERE sku = new.sku ON CONFLICT (dept) DO UPDATE SET qty = qty + excluded.qty;
			END`,
		readSQL: `SELECT qty FROM kept WHERE dept = $2 % 40`,
	},
	{
		name: "insert into a join", groups: 50_000, write: insert, writeSQL: insertSQL,
		ops:  `(join (table "shop" "products") (sku)) (colord id dept qty)`,
		read: `(scan "shop" "view" '(id) (lambda (other) (= other id)) '(dept) (lambda (dept) dept) + 0)`,
		upkeep: `CREATE INDEX sales_sku ON sales (sku);
			CREATE TABLE kept (id INTEGER PRIMARY KEY, dept INTEGER, qty INTEGER);
			INSERT INTO kept SELECT id, dept, qty FROM sales JOIN products USING (sku);
			CREATE TRIGGER sold AFTER INSERT ON sales BEGIN
				INSERT INTO kept SELECT new.id, dept, new.qty FROM products WHERE sku = new.sku;
			END`,
		readSQL: `SELECT dept FROM kept WHERE id = $1`,
	},
	{
		name: "insert into a top ten", groups: 50_000, write: insert, writeSQL: insertSQL,
		ops:     `(sort (desc qty) (desc id)) (limit 10)`,
		read:    `(scan "shop" "view" '() (lambda () true) '(id) (lambda (id) id) + 0)`,
		upkeep:  `CREATE INDEX sales_qty ON sales (qty, id)`,
		readSQL: `SELECT sum(id) FROM (SELECT id FROM sales ORDER BY qty DESC, id DESC LIMIT 10)`,
	},
}
