package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
)

// The part of some rows in an aggregation is their fold without the neutral: a hash table if
// it is by key, and else a vector with a place for each aggregate. Parts merge in any grouping,
// so an incremental scan keeps them for blocks of a shard, for shards, and for runs of shards.

const (
	blockRows = 8192
	// maxBlockKeys keeps the parts of blocks small beside the work that they save.
	maxBlockKeys = 256
	// mergedAtOnce is the number of parts that make one of the next level.
	mergedAtOnce = 6
)

// hasParts reports whether the aggregation is of the kind that has parts.
func (a *aggregation) hasParts() bool {
	return a.table == expr.Maker{} && !a.trusts && (a.byKey || !a.shape.inPlace)
}

// inBlocks returns the result of each of s.selections, and reads only the blocks that have changed.
// A block without hits has nil for its part.
func (a *aggregation) inBlocks(t *lisp.Thread, s *Scan, stale []staleShard) []lisp.Value {
	blocks := make([][]lisp.Value, len(stale))
	var wanted []Selection
	var parts []*lisp.Value // where those go
	for i := range s.selections {
		selection, size := &s.selections[i], blockRows
		rows := selection.Shard.Len()
		if guessGroups(s, a.keys, selection.Shard, rows) > maxBlockKeys {
			size = rows
		}
		blocks[i] = make([]lisp.Value, (rows+size-1)/size)
		for b := range blocks[i] {
			from, to := b*size, min((b+1)*size, rows)
			if part, known := stale[i].part(b, len(blocks[i]), from, to); known {
				blocks[i][b] = part
			} else if hits := selection.within(from, to); hits.Count > 0 {
				hits.partial = stale[i].known > 0 && size < rows
				wanted, parts = append(wanted, hits), append(parts, &blocks[i][b])
			}
		}
	}
	clear(s.selections)
	s.selections = append(s.selections[:0], wanted...)
	starts := make([]int, len(wanted)+1)
	for i := range starts {
		starts[i] = i
	}
	a.tally(t, s, starts, nil, func(tallies []tally) {
		for i := range tallies {
			*parts[i] = lisp.Copy(t, a.part(t, s, &tallies[i])) // it may hold the caller's data, which could change later
		}
	})
	results := make([]lisp.Value, len(blocks))
	for i := range results {
		results[i] = lisp.Cons(a.merged(t, s, slices.DeleteFunc(slices.Clone(blocks[i]), lisp.Value.IsNil)), lisp.Vector(blocks[i]))
	}
	return results
}

// part returns the earlier part of block b among so many, which has these rows, if none of them has changed.
func (s *staleShard) part(b, blocks, from, to int) (_ lisp.Value, known bool) {
	if to > s.known || !s.earlier.hit || slices.ContainsFunc(s.changed, func(row uint16) bool { return from <= int(row) && int(row) < to }) {
		return lisp.Nil, false
	}
	if earlier := s.earlier.value.Cdr().Vector(); len(earlier) == blocks {
		return earlier[b], true
	}
	return lisp.Nil, false
}

func (a *aggregation) part(t *lisp.Thread, s *Scan, tally *tally) lisp.Value {
	if a.byKey {
		return a.result(t, s, tally, lisp.Nil)
	}
	places := make([]lisp.Value, len(a.aggregates))
	for i := range places {
		places[i] = a.aggregates[i].result(t, tally.accumulators[i], 0, nil)
	}
	return lisp.Vector(places)
}

// merged returns the part for the rows of one or more parts, and changes none of them.
func (a *aggregation) merged(t *lisp.Thread, s *Scan, parts []lisp.Value) lisp.Value {
	switch {
	case len(parts) == 1:
		return parts[0]
	case !a.byKey:
		return lisp.Vector(a.combined(t, slices.Clone(parts[0].Vector()), parts[1:]))
	}
	t.AllocN(parts[0].HashTable().Len(), lisp.HashEntrySize)
	table := parts[0].HashTable().Clone().Value()
	for _, part := range parts[1:] {
		s.reduce.apply(t, table, part)
	}
	return table
}

// mergedInTree is merged, and merges again only the runs of parts in which one is new.
func (a *aggregation) mergedInTree(t *lisp.Thread, s *Scan, parts []lisp.Value) lisp.Value {
	for len(parts) > 1 {
		var above []lisp.Value
		for run := range slices.Chunk(parts, mergedAtOnce) {
			above = append(above, s.call.memory.Merged(t, run, func() lisp.Value { return a.merged(t, s, run) }))
		}
		parts = above
	}
	return parts[0]
}

// after returns what folding the rows of a part makes of the neutral.
func (a *aggregation) after(t *lisp.Thread, s *Scan, part lisp.Value) lisp.Value {
	switch neutral := s.call.Neutral; {
	case !a.byKey:
		return a.shape.value(t, a.combined(t, a.shape.appendLeaves(nil, neutral), []lisp.Value{part}))
	case neutral.IsNil():
		return part
	default:
		return s.reduce.apply(t, lisp.Copy(t, neutral), part)
	}
}

// combined folds parts into the places of acc, and returns that.
func (a *aggregation) combined(t *lisp.Thread, acc, parts []lisp.Value) []lisp.Value {
	for i := range acc {
		acc[i] = a.aggregates[i].combine(t, acc[i], parts, i)
	}
	return acc
}

// combine folds place i of each part into acc.
func (part *aggregate) combine(t *lisp.Thread, acc lisp.Value, parts []lisp.Value, i int) lisp.Value {
	lists := []lisp.Value{acc}
	for _, places := range parts {
		switch x := places.Vector()[i]; {
		case part.op == group.Collect:
			lists = append(lists, x)
		case part.strict && (acc.IsNil() || x.IsNil()):
			return lisp.Nil
		default:
			acc = part.op.Combine(t, acc, x)
		}
	}
	if part.op == group.Collect {
		return appendAll(t, lists)
	}
	return acc
}
