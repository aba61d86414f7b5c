package corners

import (
	"fmt"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/bench/duel"
)

// Queries is the ops of queries on awkward columns.
var Queries = family("Corner queries", []set{
	{tables: []string{"events"}, workloads: slices.Concat(groupings, orderings)},
	{tables: []string{"events"}, prepare: deriveFromEvents, workloads: slices.Concat(joins, reshapings)},
	{tables: []string{"wide"}, workloads: wideQueries},
})

// ask times a query with a short result, whose rows the SQL gives in the same order.
func ask(name, query, sql string) duel.Workload {
	return duel.Workload{Name: name, Scheme: "(rows (query " + query + "))", SQL: sql, Rows: "result"}
}

// store times a query with a long result, up to a table of it. Every 97th row is checked,
// and only for that does DuckDB have to bring its rows into the given order.
func store(name, query, sql, order string) duel.Workload {
	return duel.Workload{
		Name: name, Scheme: "(materialize (query " + query + "))", SQL: sql,
		Rows:  "(rows (query result (sel (= (modulo (i_ 0) 97) 0))))",
		Check: "FROM (" + sql + ") QUALIFY row_number() OVER (ORDER BY " + order + ") % 97 = 1 ORDER BY " + order,
	}
}

var groupings = []duel.Workload{
	ask("ten most frequent long strings", `events (tabu (url) (n (count))) (sort (desc n)) (limit 10)`,
		`SELECT url, count(*) AS n FROM events GROUP BY 1 ORDER BY n DESC, url LIMIT 10`),
	store("tabu on 500,000 strings", `events (tabu (visitor) (n (count)) (mean (avg reading)) (latest (max moment)))`,
		`SELECT visitor, count(*), avg(reading), max(moment) FROM events GROUP BY 1`, "visitor"),
	store("tabu on skewed integers", `events (tabu (hot) (n (count)) (total (sum weight)))`,
		`SELECT hot, count(*), sum(weight) FROM events GROUP BY 1`, "hot"),
	store("tabu on skewed strings and a flag", `events (tabu (city mobile) (n (count)) (page (min url)))`,
		`SELECT city, mobile, count(*), min(url) FROM events GROUP BY 1, 2`, "city, mobile"),
	ask("tabu on mostly nil", `events (tabu (failure) (n (count)) (notes (count note)) (paid (sum refund)) (most (max refund)))`,
		`SELECT failure, count(*), count(note), coalesce(sum(refund), 0), max(refund) FROM events GROUP BY 1 ORDER BY 1`),
	store("tabu on hours", `events (tabu ((hour (bucket (hours 1) moment))) (n (count)) (high (max reading)))`,
		`SELECT time_bucket(INTERVAL 1 HOUR, moment) AS hour, count(*), max(reading) FROM events GROUP BY 1`, "hour"),
	ask("distinct count of long strings", `events (tabu () (n (count-distinct url)))`, `SELECT count(DISTINCT url) FROM events`),
	ask("distinct count of floats", `events (tabu () (n (count-distinct reading)) (m (count-distinct refund)))`,
		`SELECT count(DISTINCT reading), count(DISTINCT refund) FROM events`),
	ask("distinct visitors by day", `events (tabu ((day (date moment))) (n (count-distinct visitor)))`,
		`SELECT moment::DATE, count(DISTINCT visitor) FROM events GROUP BY 1 ORDER BY 1`),
	ask("distinct on skewed columns", `events (colord hot city note) (distinct) (tabu () (n (count)))`,
		`SELECT count(*) FROM (SELECT DISTINCT hot, city, note FROM events)`),
	ask("three quantiles", `events (tabu (mobile) (p50 (median weight)) (p95 (quantile 0.95 weight)) (p99 (quantile 0.99 weight)))`,
		`SELECT mobile, q[1], q[2], q[3] FROM (SELECT mobile, quantile_cont(weight, [0.5, 0.95, 0.99]) AS q FROM events GROUP BY 1) ORDER BY 1`),
	ask("median of timestamps", `events (tabu () (day (date (median moment))))`, `SELECT median(moment)::DATE FROM events`),
	ask("corr and stddev", `events (tabu () (r (corr reading weight)) (sd (stddev weight)))`,
		`SELECT corr(reading, weight), stddev(weight) FROM events`),
	store("a user's fold", `events (tabu (visitor) (peak (fold (lambda (peak x) (if (> (abs x) peak) (abs x) peak)) 0.0 reading)))`,
		`SELECT visitor, list_reduce(list(reading), lambda peak, x: if(abs(x) > peak, abs(x), peak), 0::DOUBLE) FROM events GROUP BY 1`, "visitor"),
}

var orderings = []duel.Workload{
	store("sort by long strings", `events (sel mobile) (colord url id) (sort url)`, `SELECT url, id FROM events WHERE mobile ORDER BY url`, "url, id"),
	store("sort by floats", `events (colord id weight token) (sort (desc weight))`,
		`SELECT id, weight, token FROM events ORDER BY weight DESC`, "weight DESC, id"),
	ask("top 100 by long strings", `events (sort (desc url)) (limit 100) (colord id url)`,
		`SELECT id, url FROM events ORDER BY url DESC, id LIMIT 100`),
	ask("top 1,000 by mostly nil and floats", `events (sort failure (desc reading)) (limit 1000) (colord id visitor)`,
		`SELECT id, visitor FROM events ORDER BY failure, reading DESC, id LIMIT 1000`),
	ask("edgeby on 500,000 strings", `events (edgeby (visitor) last 1) (tabu () (n (count)) (total (sum weight)))`,
		`SELECT count(*), sum(w) FROM (SELECT arg_max(weight, id) AS w FROM events GROUP BY visitor)`),
	ask("best three of many small groups", `events (sel (<= (g_rank (visitor) #t () weight) 3)) (tabu () (n (count)) (total (sum reading)))`,
		`SELECT count(*), sum(reading) FROM (SELECT reading FROM events QUALIFY rank() OVER (PARTITION BY visitor ORDER BY weight DESC) <= 3)`),
	ask("running sum of integers and floats", `events (tabu () (total (sum (over (city) (sums (if mobile weight 0))))))`,
		`SELECT sum(s) FROM (SELECT sum(if(mobile, weight, 0)) OVER (PARTITION BY city ORDER BY id ROWS UNBOUNDED PRECEDING) AS s FROM events)`),
}

func deriveFromEvents(ring *duel.Ring) error {
	return ring.Prepare(`
(define pages (materialize (query events (sel (= (modulo id 10) 0)) (colord url weight) (rename (weight score))) nil "pages"))
(define people (materialize (query events (sel mobile (> reading 120)) (tabu (visitor) (since (min moment)))) nil "people"))
(define clicks (materialize (query events (sel (< reading 0)) (colord token hot weight) (rename (weight bid))) nil "clicks"))`, `
CREATE TABLE pages AS SELECT url, weight AS score FROM events WHERE id % 10 = 0;
CREATE TABLE people AS SELECT visitor, min(moment) AS since FROM events WHERE mobile AND reading > 120 GROUP BY 1;
CREATE TABLE clicks AS SELECT token, hot, weight AS bid FROM events WHERE reading < 0;
CHECKPOINT;`)
}

var joins = []duel.Workload{
	ask("link by long strings", `events (link pages (url)) (tabu () (n (count score)) (total (sum score)))`,
		`SELECT count(score), sum(score) FROM events LEFT JOIN pages USING (url)`),
	ask("left join on strings", `events (join people (visitor) left) (sel (or (nil? since) (< moment since))) (tabu (mobile) (n (count)))`,
		`SELECT mobile, count(*) FROM events LEFT JOIN people USING (visitor) WHERE since IS NULL OR moment < since GROUP BY 1 ORDER BY 1`),
	ask("full join on random integers", `events (sel mobile) (colord token reading) (join (query clicks (colord token bid)) (token) full)
		(tabu () (n (count)) (readings (count reading)) (bids (sum bid)))`,
		`SELECT count(*), count(reading), sum(bid) FROM (FROM events WHERE mobile) FULL JOIN clicks USING (token)`),
	ask("link by floats", `events (link clicks ((weight bid)) include) (tabu () (n (count)))`,
		`SELECT count(*) FROM events WHERE weight IN (SELECT bid FROM clicks)`),
	ask("link by skewed integers", `events (link clicks (hot) exclude) (tabu () (n (count)))`,
		`SELECT count(*) FROM events ANTI JOIN clicks USING (hot)`),
}

var reshapings = []duel.Workload{
	ask("crosstab", `events (crosstab ((hour (hour moment))) mobile (avg reading))`,
		`PIVOT (SELECT hour(moment) AS hour, mobile, reading FROM events) ON mobile IN (false, true) USING avg(reading) ORDER BY 1`),
	ask("unpivot", `events (colord mobile reading weight refund) (unpivot reading weight refund) (tabu (mobile name) (total (sum value)))`,
		`SELECT mobile, name, sum(value) FROM (SELECT mobile, reading, weight, refund FROM events)
		 UNPIVOT INCLUDE NULLS (value FOR name IN (reading, weight, refund)) GROUP BY 1, 2 ORDER BY 1, 2`),
	store("merge", `events (colord hot weight) (merge (query clicks (colord hot bid) (rename (bid weight)))) (sel (> weight 1000)) (tabu (hot) (n (count)))`,
		`SELECT hot, count(*) FROM (SELECT hot, weight FROM events UNION ALL SELECT hot, bid FROM clicks) WHERE weight > 1000 GROUP BY 1`, "hot"),
	ask("flatten", `pages (willbe part (string-split url "/")) (flatten) (tabu ((size (string-length part))) (n (count)))`,
		`SELECT length(part), count(*) FROM (SELECT unnest(string_split(url, '/')) AS part FROM pages) GROUP BY 1 ORDER BY 1`),
}

var wideQueries = []duel.Workload{
	ask("80 aggregates of 200 columns",
		`wide (tabu (s3) `+forColumns(20, " ", "(sum%[1]d (sum n%[1]d)) (avg%[1]d (avg n1%02[1]d)) (min%[1]d (min n1%02[1]d)) (max%[1]d (max n%[1]d))")+`)`,
		`SELECT s3, `+forColumns(20, ", ", "sum(n%[1]d), avg(n1%02[1]d), min(n1%02[1]d), max(n%[1]d)")+` FROM wide GROUP BY 1 ORDER BY 1`),
	ask("top 10 of 200 columns", `wide (sel (= s1 "K")) (sort (desc x3) n7) (limit 10)`,
		`FROM wide WHERE s1 = 'K' ORDER BY x3 DESC, n7, id LIMIT 10`),
}

// forColumns joins what a format makes of the numbers from 1 to n.
func forColumns(n int, separator, format string) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(terms, separator)
}
