package shard

// A Candidate is a shard that may have rows that meet a condition.
type Candidate struct {
	Shard *Shard
	// Rows lists, ascending, the live rows that may meet it. If it is nil, any
	// row may, and the caller has to mind Shard.Deleted.
	Rows []uint16
}

// A Selection says where to look for the rows that meet a condition. Using one
// again saves allocations, and overwrites its slices.
type Selection struct {
	// Candidates are in row order.
	Candidates []Candidate
	// Index names the index that was used, as in "(region day)" or "key (id)".
	Index string
	// Pruned counts the shards that need not be read.
	Pruned int
}

// Select fills sel with the rows that may meet c.
func (t *Table) Select(c *Condition, sel *Selection) error {
	sel.Candidates, sel.Index = sel.Candidates[:0], ""
	for _, s := range t.Shards() {
		if c.mayHold(s) {
			sel.Candidates = append(sel.Candidates, Candidate{Shard: s})
		}
	}
	sel.Pruned = t.NumShards() - len(sel.Candidates)
	return nil
}

// Observe tells the table that a scan of sel, selected by c, found the given
// number of hits. Selective scans pay for an index.
func (t *Table) Observe(c *Condition, sel *Selection, hits int) {}
