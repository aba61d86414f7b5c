package corners

import "github.com/memlisp/memlisp/bench/duel"

// Tables is writes, tables that have seen many, and rows that pass to and from Go.
var Tables = family("Corner tables", []set{
	{tables: []string{"events"}, workloads: []duel.Workload{
		{
			Name: "materialize a selection", Rows: `(rows (query (table nil "copy") (tabu () (n (count)) (total (sum reading)))))`,
			Scheme: `(materialize (query events (sel mobile)) nil "copy")`,
			SQL:    `CREATE TABLE copy AS FROM events WHERE mobile`,
			Check:  `SELECT count(*), sum(reading) FROM copy`,
			Before: `(guard (e (#t #f)) (drop-table nil "copy"))`, BeforeSQL: `DROP TABLE IF EXISTS copy`,
		},
	}},
})
