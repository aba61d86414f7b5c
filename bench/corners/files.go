package corners

import "github.com/memlisp/memlisp/bench/duel"

// Files is loads and exports of awkward tables, and work on the disk.
var Files = family("Corner files", []set{
	{tables: []string{"events"}, workloads: []duel.Workload{
		{
			Name: "count the rows", Rows: single,
			Scheme: `(row-count events)`,
			SQL:    `SELECT count(*) FROM events`,
		},
	}},
})
