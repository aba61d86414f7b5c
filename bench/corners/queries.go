package corners

import "github.com/memlisp/memlisp/bench/duel"

// Queries is the ops of queries on awkward columns.
var Queries = family("Corner queries", []set{
	{tables: []string{"events", "wide"}, workloads: []duel.Workload{
		{
			Name: "tabu on one of 200 columns", Rows: "result",
			Scheme: `(rows (query wide (tabu (s3) (total (sum n150)))))`,
			SQL:    `SELECT s3, sum(n150) FROM wide GROUP BY 1 ORDER BY 1`,
		},
	}},
})
