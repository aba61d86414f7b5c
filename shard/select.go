package shard

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// maxLooseForSelect is how many changed rows a look-up checks one by one before
// it has the shard sorted again.
const maxLooseForSelect = 256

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

// A lookup is the use of one index for a condition, or for a term of an Or.
type lookup struct {
	index  *index
	probes []probe
	depth  int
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

// plan returns lookups that together find every row that meets c, or nil.
func (t *Table) plan(c *Condition) []lookup {
	var best lookup
	score := 0
	for index := range t.def.allIndexes() {
		probes, depth := c.probes(index.columns)
		// A point narrows more than a range does.
		s := 2 * depth
		if len(probes) > 0 && !arePoints(probes[0]) {
			s--
		}
		if s > score {
			best, score = lookup{index, probes, depth}, s
		}
	}
	if score > 0 {
		return []lookup{best}
	}
	var all []lookup
	for i := range c.Terms {
		some := t.plan(&c.Terms[i])
		if c.Op == And && some != nil || c.Op == Or && some == nil {
			return some
		}
		all = append(all, some...)
	}
	return all
}

// implies reports whether every row that the lookup finds plainly meets c.
func (l *lookup) implies(c *Condition) bool {
	if c.Op == And {
		return !slices.ContainsFunc(c.Terms, func(term Condition) bool { return !l.implies(&term) })
	}
	i := slices.Index(l.index.columns[:l.depth], c.Column)
	if c.Op != InRange || i < 0 || len(l.probes) != 1 {
		return false
	}
	found, wanted := l.probes[0][i], c.interval()
	return !found.isNil && found.narrowed(&wanted) == found
}

// narrow lists the rows of each candidate, where the lookups find few of them.
func (t *Table) narrow(ctx context.Context, lookups []lookup, sel *Selection) error {
	kept, used := sel.Candidates[:0], false
	for i, candidate := range sel.Candidates {
		s, start, few := candidate.Shard, len(sel.rows), true
		for _, l := range lookups {
			ok, err := sel.indexed.open(s, l.index.columns, false, maxLooseForSelect)
			if err == nil && !ok {
				if err = t.buildOrders(ctx, l.index, sel.Candidates[i:]); err == nil {
					err = sel.indexed.ready(s, l.index.columns, false, maxLooseForSelect)
				}
			}
			if err != nil {
				return err
			}
			if sel.rows, few = sel.indexed.appendFound(sel.rows, &l, start+max(s.rows/32, 8)); !few {
				break
			}
		}
		if used = used || few; !few {
			sel.rows, kept = sel.rows[:start], append(kept, candidate)
		} else if len(sel.rows) > start {
			sel.rows = sel.rows[:start+len(ascending(sel.rows[start:]))]
			kept = append(kept, Candidate{s, slices.Clip(sel.rows[start:])})
		}
	}
	clear(sel.Candidates[len(kept):])
	sel.Candidates = kept
	for i := 0; used && i < len(lookups); i++ {
		if name := t.use(lookups[i].index); sel.Index == "" {
			sel.Index = name
		} else if !strings.Contains(sel.Index, name) {
			sel.Index += " or " + name
		}
	}
	return nil
}

// buildOrders builds the missing orders of the candidates, in parallel.
func (t *Table) buildOrders(ctx context.Context, index *index, candidates []Candidate) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var x indexedShard
	for _, candidate := range candidates {
		if ok, _ := x.open(candidate.Shard, index.columns, false, maxLooseForSelect); !ok { // an error comes again below
			workers.Go(func() error {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				return new(indexedShard).ready(candidate.Shard, index.columns, false, maxLooseForSelect)
			})
		}
	}
	defer t.keepBudget()
	return workers.Wait()
}

// appendFound appends the live rows that a lookup finds, unless that makes more
// than limit: then a scan is faster.
func (x *indexedShard) appendFound(rows []uint16, l *lookup, limit int) (_ []uint16, few bool) {
	if len(l.probes) > max(x.rows/128, 64) {
		return rows, false
	}
	patched := slices.ContainsFunc(x.parts[:l.depth], (*part).patched)
	for _, p := range l.probes {
		from, to := x.order.find(p)
		if len(rows)+to-from > limit {
			return rows, false
		}
		if x.order.rows != nil && x.deleted == nil && x.order.size <= x.rows && !patched {
			rows = append(rows, x.order.rows[from:to]...)
			continue
		}
		for place := from; place < to; place++ {
			if row := x.order.row(place); x.has(row) && (!patched || x.finds(p, row)) {
				rows = append(rows, uint16(row))
			}
		}
	}
	x.looseRows(l.depth, func(row int) {
		if slices.ContainsFunc(l.probes, func(p probe) bool { return x.finds(p, row) }) {
			rows = append(rows, uint16(row))
		}
	})
	return rows, true
}

// ascending sorts rows in place and drops repeats.
func ascending(rows []uint16) []uint16 {
	rising := 1
	for rising < len(rows) && rows[rising-1] < rows[rising] {
		rising++
	}
	if rising >= len(rows) {
		return rows
	}
	if len(rows) < 64 {
		slices.Sort(rows)
		return slices.Compact(rows)
	}
	var marks [MaxRows / 64]uint64
	for _, row := range rows {
		marks[row/64] |= 1 << (row % 64)
	}
	rows = rows[:0]
	for row := range Bitmap(marks[:]).All() {
		rows = append(rows, uint16(row))
	}
	return rows
}
