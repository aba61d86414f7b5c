package corners

import "github.com/memlisp/memlisp/bench/duel"

// Scans is scan and scan_order on awkward columns, with awkward callbacks.
var Scans = family("Corner scans", []set{
	{tables: []string{"events"}, workloads: []duel.Workload{
		{
			Name: "sum of a mostly nil column", Rows: single,
			Scheme: `(scan nil "events" '() all '(refund) + 0)`,
			SQL:    `SELECT sum(refund) FROM events`,
		},
	}},
})
