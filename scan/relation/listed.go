package relation

import (
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// Listed returns some rows of a table, which are given in row order.
func (run *Run) Listed(rows []shard.Candidate) *Relation {
	selections := make([]scan.Selection, len(rows))
	for i, c := range rows {
		selections[i] = scan.Candidates(c)
	}
	r := run.relation(nil)
	r.set(selections)
	return r
}
