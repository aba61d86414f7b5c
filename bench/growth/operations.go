package growth

// Operations that make a Scheme value or a line of text for each row get a part of the rows.
const definitions = `
(load-parquet nil 'sales source)
(define sales (table nil 'sales))
(define size (row-count sales))
(define (part n) (query sales (sel (< id ,(quotient size n)))))
(define tenth (materialize (part 10) nil 'tenth))
(define n (quotient size 100))
(define (all) true)
(define (file name) (concat scratch "/" name))
(define (fresh name) (when (member name (column (tables) 'name)) (drop-table nil name)))
(define (copy) (fresh "copy") (materialize tenth nil 'copy))
(define (no-view) (when (member "view" (column (tables) 'name)) (drop-view nil 'view)))
(define (scattered i) (modulo (* i 48271) 2147483647))
(define numbers (map scattered (iota n)))
(define words (map number->string numbers))
(define text (string-join words " "))
(define backups 0)`

func onSales(name, ops string) operation {
	return operation{name: name, scheme: "(materialize (query sales " + ops + "))"}
}

func onCopy(name, scheme string) operation { return operation{name, scheme, "(copy)"} }

func plain(name, scheme string) operation { return operation{name: name, scheme: scheme} }

func load(format string) operation {
	path := `(file "tenth.` + format + `")`
	return operation{
		"load-" + format, "(load-" + format + " nil 'loaded " + path + ")",
		`(fresh "loaded") (unless (file-exists? ` + path + `) (write-` + format + " tenth " + path + "))",
	}
}

func view(name, ops string) operation {
	return operation{name, "(create-view nil 'view (query tenth " + ops + "))", "(no-view)"}
}

var operations = []operation{
	plain("scan: a filtered sum", `(scan nil sales '(store qty) (lambda (s q) (and (< s 100) (< q 24))) '(price discount) * + 0)`),
	plain("scan: by-key", `(scan nil sales '() all '(basket qty) (lambda (b q) (cons (quotient b 10) q)) (by-key +))`),
	plain("scan: collect", `(scan nil tenth '() all '(id) xcons '())`),
	plain("scan: with effects", `(let ((sum 0)) (scan nil tenth '() all '(qty) (lambda (q) (set! sum (+ sum q)))))`),
	plain("scan_order: top 1,000", `(scan_order nil sales '() all '(price sku) '(#t #f) 0 1000 '(id) values xcons '())`),
	plain("scan_order: all", `(scan_order nil tenth '() all '(price) '(#t) 0 -1 '(id) values - 0)`),

	onSales("sel and willbe", `(sel (> qty 25)) (willbe total (* qty price)) (colord id total)`),
	onSales("tabu, few groups", `(tabu (region) (revenue (sum (* qty price))) (spread (stddev price)))`),
	onSales("tabu, a group for 8 rows", `(tabu (basket) (revenue (sum (* qty price))))`),
	onSales("tabu, hashed keys", `(tabu ((k (scattered basket))) (n (count)))`),
	onSales("median", `(tabu (store) (middle (median price)))`),
	onSales("count-distinct", `(tabu (region) (baskets (count-distinct basket)))`),
	onSales("crosstab", `(crosstab (day) region (sum qty))`),
	onSales("distinct", `(colord basket store) (distinct)`),
	onSales("sort", `(sort price)`),
	onSales("link", `(link (query tenth (colord basket price)) (basket) (suffix "_b")) (tabu () (s (sum price_b)))`),
	onSales("join", `(join (query tenth (colord basket price)) (basket) (suffix "_b")) (tabu () (s (sum price_b)))`),
	onSales("as-of link", `(link (query tenth (colord store id price)) (store id) asof (suffix "_b")) (tabu () (s (sum price_b)))`),
	onSales("merge and unpivot", `(colord id qty sku) (merge (query tenth (colord id qty sku))) (unpivot qty sku) (tabu (name) (s (sum value)))`),
	onSales("moving average", `(tabu (store) (s (sum (avgs 100 price))))`),
	onSales("group function", `(willbe share (/ price (g_sum (basket) #t price))) (tabu () (s (max share)))`),
	onSales("rank", `(tabu () (s (sum (rank price))))`),
	onSales("edgeby", `(edgeby (basket) last 1) (colord id price)`),
	plain("lists in cells, and flatten", `(materialize (query tenth (tabu (store) (running (sums qty))) (flatten)))`),
	plain("summarize", `(summarize sales)`),
	plain("rows", `(rows (part 100))`),

	plain("memo-set!", `(memo-clear!) (memo-set! (query tenth (sel (> qty 45)) (sort price))) (memo-clear!)`),
	{"memo-scan", `(memo-scan nil sales '() all '(region qty) cons (by-key +))`, `(memo-clear!)`},
	view("create-view: tabu", `(tabu (basket) (revenue (sum (* qty price))) (top (max price)))`),
	view("create-view: top ten", `(sort (desc price)) (limit 10)`),

	{"load-parquet, all rows", `(load-parquet nil 'loaded source)`, `(no-view) (fresh "loaded")`},
	load("csv"),
	load("jsonl"),
	plain("write-csv", `(write-csv tenth (file "out.csv"))`),
	plain("write-jsonl", `(write-jsonl tenth (file "out.jsonl"))`),
	plain("write-parquet", `(write-parquet tenth (file "out.parquet"))`),
	{"backup", `(backup (file backups))`, `(fresh "loaded") (set! backups (+ backups 1))`},

	onCopy("update of every row", `(scan nil 'copy '() all '(qty) (lambda (qty $update) ($update (list "qty" (+ qty 1)))))`),
	onCopy("delete of half the rows", `(scan nil 'copy '(qty) odd? '() (lambda ($update) ($update)))`),
	onCopy("create-index, and a look-up", `(create-index nil 'copy '(customer)) (scan nil 'copy '(customer) zero? '(qty) + 0)`),
	{
		"single upserts", `(for-each (lambda (k) (upsert nil 'keyed '(k x) (list (list k 1)))) numbers)`,
		`(fresh "keyed") (create-table nil 'keyed '((k int key) (x int)))`,
	},
	{
		"single writes in one transaction", `(transaction (for-each (lambda (w) (insert nil 'keyed '(k) (list (list w)))) words))`,
		`(fresh "keyed") (create-table nil 'keyed '((k string key)))`,
	},

	plain("lists", `(length (append (reverse numbers) (filter odd? (map - numbers))))`),
	plain("sorting strings", `(sort words string<?)`),
	plain("hash tables", `(let ((h (make-hash-table))) (for-each (lambda (w) (hash-table-set! h w 1)) words) (for-each (lambda (w) (hash-table-delete! h w)) words))`),
	plain("delete-duplicates", `(delete-duplicates numbers)`),
	plain("strings", `(string-split (string-upcase (string-replace text "1" "é")) " ")`),
	plain("appending to a string", `(fold (lambda (w s) (string-append s w)) "" words)`),
	plain("writing and reading", `(let ((out (open-output-string))) (write words out) (read (open-input-string (get-output-string out))))`),
	plain("deep recursion", `(let count ((rest numbers)) (if (null? rest) 0 (+ 1 (count (cdr rest)))))`),
}
