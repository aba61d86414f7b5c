package shard

import (
	"cmp"
	"context"
	"slices"
)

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
	// Exact says that every listed row meets the condition.
	Exact bool

	rows    []uint16
	found   []Position
	indexed indexedShard
}

// Release drops the shards that sel refers to, and keeps its room.
func (sel *Selection) Release() {
	clear(sel.Candidates)
	clear(sel.found)
	clear(sel.indexed.parts)
	sel.indexed.Shard, sel.indexed.order = nil, nil
}

// Select fills sel with the rows that may meet c, found by key, by an index or
// by the bounds of the shards. Only building an index takes long enough to heed ctx.
func (t *Table) Select(ctx context.Context, c *Condition, sel *Selection) error {
	sel.Candidates, sel.Index, sel.Exact, sel.rows = sel.Candidates[:0], "", false, sel.rows[:0]
	byKey, err := t.selectByKey(c, sel)
	if !byKey && err == nil {
		for _, s := range t.Shards() {
			if c.mayHold(s) {
				sel.Candidates = append(sel.Candidates, Candidate{Shard: s})
			}
		}
		if lookups := t.plan(c); lookups != nil {
			sel.Exact = len(lookups) == 1 && lookups[0].implies(c)
			err = t.narrow(ctx, lookups, sel)
		}
	}
	sel.Pruned = t.NumShards() - len(sel.Candidates)
	return err
}

// pinnedKey appends the one key that c allows, if it plainly allows only one.
func (t *Table) pinnedKey(c *Condition, key []Cell) ([]Cell, bool) {
	for _, column := range t.def.key {
		value := c.pinned(column)
		if value == nil {
			return nil, false
		}
		key = append(key, *value)
	}
	return key, t.def.key != nil
}

// selectByKey fills sel if c confines every key column to some values.
func (t *Table) selectByKey(c *Condition, sel *Selection) (ok bool, err error) {
	var few [4]Cell
	if key, ok := t.pinnedKey(c, few[:0]); ok {
		sel.Exact = c.Op == InRange
		sel.found, err = t.findKey(key, sel.found[:0])
	} else if sel.found, ok, err = t.findKeys(c, sel.found[:0]); !ok {
		return false, err
	}
	if len(sel.found) > 1 {
		slices.SortFunc(sel.found, func(a, b Position) int { return cmp.Or(cmp.Compare(a.Shard.first, b.Shard.first), a.Row-b.Row) })
		sel.found = slices.Compact(sel.found)
	}
	start := 0
	for i, p := range sel.found {
		sel.rows = append(sel.rows, uint16(p.Row))
		if i+1 == len(sel.found) || sel.found[i+1].Shard != p.Shard {
			sel.Candidates = append(sel.Candidates, Candidate{p.Shard, sel.rows[start : i+1 : i+1]})
			start = i + 1
		}
	}
	sel.Index = t.def.keyName
	return true, err
}

// findKeys appends the rows of the several keys that c allows, if it lists them.
func (t *Table) findKeys(c *Condition, found []Position) (_ []Position, ok bool, err error) {
	if t.def.key == nil || c.Op == Always {
		return found, false, nil
	}
	probes, depth := c.probes(t.def.key)
	if depth < len(t.def.key) || slices.ContainsFunc(probes, func(p probe) bool { return !arePoints(p) || p.hasNil() }) {
		return found, false, nil
	}
	key := make([]Cell, depth)
	for _, p := range probes {
		for i := range p {
			key[i] = p[i].low
		}
		if found, err = t.findKey(key, found); err != nil {
			return nil, false, err
		}
	}
	return found, true, nil
}

func (p probe) hasNil() bool {
	return slices.ContainsFunc(p, func(in interval) bool { return in.isNil })
}
