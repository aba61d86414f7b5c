package shard

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// maxLooseForSelect is how many changed rows a look-up checks one by one before
// it has the shard sorted again.
const maxLooseForSelect = 256

// A lookup is the use of one index for a condition, or for a term of an Or.
type lookup struct {
	index  *index
	probes []probe
	depth  int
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

// fewRows returns the most rows that an index finds faster than a scan of s.
func (s *Shard) fewRows() int { return max(s.rows/32, 8) }

// findsAll reports whether the bounds of s show that the lookup would find all of its many rows.
func (l *lookup) findsAll(s *Shard) bool {
	b := s.Bounds(l.index.columns[0])
	return l.depth == 1 && s.Live() > s.fewRows() && b.Nils == 0 && !b.HasNaN &&
		slices.ContainsFunc(l.probes, func(p probe) bool { return p[0].locate(b.Min) == 0 && p[0].locate(b.Max) == 0 })
}

// narrow lists the rows of each candidate, where the lookups find few of them.
func (t *Table) narrow(ctx context.Context, lookups []lookup, sel *Selection) error {
	kept, used := sel.Candidates[:0], false
	for i, candidate := range sel.Candidates {
		s, start, few := candidate.Shard, len(sel.rows), true
		for _, l := range lookups {
			ok, err := sel.indexed.open(s, l.index.columns, false, maxLooseForSelect)
			if err == nil && !ok {
				if few = !l.findsAll(s); !few {
					break
				}
				if err = t.buildOrders(ctx, l, sel.Candidates[i:]); err == nil {
					err = sel.indexed.ready(s, l.index.columns, false, maxLooseForSelect)
				}
			}
			if err != nil {
				return err
			}
			if sel.rows, few = sel.indexed.appendFound(sel.rows, &l, start+s.fewRows()); !few {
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
func (t *Table) buildOrders(ctx context.Context, l lookup, candidates []Candidate) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var x indexedShard
	for _, candidate := range candidates {
		// An error comes again below.
		if ok, _ := x.open(candidate.Shard, l.index.columns, false, maxLooseForSelect); !ok && !l.findsAll(candidate.Shard) {
			workers.Go(func() error {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				return new(indexedShard).ready(candidate.Shard, l.index.columns, false, maxLooseForSelect)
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
		from, to := x.find(p)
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
