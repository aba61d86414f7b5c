package ordered

import "github.com/memlisp/memlisp/bench/duel"

// Links is the workloads of the Queries family that look at other rows. They need the
// tables sales and products, also in variables of those names.
var Links = []duel.Workload{
	{
		Name: "link to 50,000 rows", Rows: "result", Target: 1.5,
		Scheme: `(rows (query sales (link products (sku)) (tabu (dept) (margin (sum (* qty (- price cost)))))))`,
		SQL:    `SELECT dept, sum(qty * (price - cost)) FROM sales LEFT JOIN products USING (sku) GROUP BY 1 ORDER BY 1`,
	},
	{
		Name: "join", Rows: "result", Target: 1.5,
		Scheme: `(rows (query sales (join products (sku)) (sel (< dept 10)) (tabu (region) (spent (sum (* qty cost))))))`,
		SQL:    `SELECT region, sum(qty * cost) FROM sales JOIN products USING (sku) WHERE dept < 10 GROUP BY 1 ORDER BY 1`,
	},
	basket("basket analysis", `(willbe has (g_or (basket) #t product)) (sel has)`, false),
	basket("basket analysis, other spelling", `(sel (g_or (basket) #t product)) (willbe has #t)`, true),
}

// OtherLinks is such workloads off the beaten track.
var OtherLinks = []duel.Workload{
	{
		Name: "join, many to many", Rows: "result", Target: 1,
		Scheme: `(rows (query sales (sel (< store 20)) (join (query sales (colord basket price) (rename (price other))) (basket))
		           (tabu (region) (pairs (count)) (gap (sum (abs (- price other)))))))`,
		SQL: `SELECT a.region, count(*), sum(abs(a.price - b.price)) FROM sales a JOIN sales b USING (basket) WHERE a.store < 20 GROUP BY 1 ORDER BY 1`,
	},
	{
		Name: "join from the small side", Rows: "result", Target: 1,
		Scheme: `(rows (query products (sel (= dept 7)) (join sales (sku)) (tabu () (spent (sum (* qty cost))))))`,
		SQL:    `SELECT sum(qty * cost) FROM products JOIN sales USING (sku) WHERE dept = 7`,
	},
	{
		Name: "link by a string and a date", Rows: "result", Target: 1,
		Scheme: `(rows (query sales (link (query sales (tabu (region day) (mean (avg price)))) (region day)) (sel (> price mean)) (tabu () (n (count)))))`,
		SQL:    `SELECT count(*) FROM sales JOIN (SELECT region, day, avg(price) AS mean FROM sales GROUP BY ALL) USING (region, day) WHERE price > mean`,
	},
	{
		Name: "link by a sparse key", Rows: "result", Target: 1,
		Scheme: `(rows (query sales (willbe k (* sku 1000003)) (link (query products (willbe k (* sku 1000003)) (colord k cost)) (k)) (tabu () (s (sum cost)))))`,
		SQL:    `SELECT sum(cost) FROM sales s LEFT JOIN products p ON s.sku * 1000003 = p.sku * 1000003`,
	},
	{
		Name: "link to as many rows", Rows: "result", Target: 1,
		Scheme: `(rows (query sales (link (query sales (colord id price) (rename (price other))) ((customer id))) (tabu () (s (sum other)))))`,
		SQL:    `SELECT coalesce(sum(b.price), 0) FROM sales a LEFT JOIN sales b ON a.customer = b.id`,
	},
	{
		Name: "share of the customer's total", Rows: "result", Target: 1,
		Scheme: `(rows (query sales (sel (> price (* 0.3 (g_sum (customer) #t price)))) (tabu () (n (count)))))`,
		SQL:    `SELECT count(*) FROM sales JOIN (SELECT customer, sum(price) AS total FROM sales GROUP BY 1) USING (customer) WHERE price > 0.3 * total`,
	},
}

// basket counts the baskets that hold one product, and those that also hold something
// from one department, with what was spent in them. DuckDB gets the semi-join that it
// runs fastest, not window functions.
func basket(name, selection string, aside bool) duel.Workload {
	return duel.Workload{
		Name: name, Rows: "result", Target: 1.5, Aside: aside,
		Scheme: `(rows (query sales (sel (= (year day) 2024)) (link products (sku))
		           (willbe product (= sku 4766)) ` + selection + `
		           (willbe one (g_first1 (basket) has ()))
		           (willbe both (and has (g_or (basket) #t (= dept 35))))
		           (willbe spent (g_sum (basket) product (* qty price)))
		           (tabu () (baskets (sum one)) (with_both (sum (g_first1 (basket) both ())))
		                    (revenue (sum (if one spent 0))) (revenue_of_both (sum (if both (* qty price) 0))))))`,
		SQL: `SELECT count(*), count(*) FILTER (has_dept), coalesce(sum(spent), 0), coalesce(sum(total) FILTER (has_dept), 0) FROM (
		        SELECT bool_or(dept = 35) AS has_dept, sum(qty * price) FILTER (sku = 4766) AS spent, sum(qty * price) AS total
		        FROM sales LEFT JOIN products USING (sku)
		        WHERE year(day) = 2024 AND basket IN (SELECT basket FROM sales WHERE year(day) = 2024 AND sku = 4766) GROUP BY basket)`,
	}
}
