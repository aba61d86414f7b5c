package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A fold is the plain meaning of map and reduce: rows go in one at a time, in order.
type fold struct {
	*Scan
	// state holds the accumulator and, with a second stage, the list of the results of
	// earlier shards, last first. It is a pair so that the memory limit can see them.
	state *lisp.Pair
	shard *shard.Shard // the one that the accumulator belongs to
	open  bool         // the accumulator is a shard's
}

func (s *Scan) newFold() fold {
	*s.state.Pair() = lisp.Pair{Car: s.call.Neutral, Cdr: lisp.Empty}
	return fold{Scan: s, state: s.state.Pair()}
}

func (f *fold) twoStages() bool { return f.reduce.isSet() && f.reduce2.isSet() }

func (f *fold) add(t *lisp.Thread, x lisp.Value) { f.state.Car = f.reduce.apply(t, f.state.Car, x) }

// addShards takes the results of the first stage for the next shards.
func (f *fold) addShards(results ...lisp.Value) {
	for _, result := range results {
		f.state.Cdr = lisp.Cons(result, f.state.Cdr)
	}
}

// row maps and folds one row, of no shard for the row of an outer scan.
func (f *fold) row(t *lisp.Thread, s *shard.Shard, row int, cells []lisp.Value) {
	if f.twoStages() && (s != f.shard || !f.open) {
		if f.open {
			f.addShards(f.state.Car)
		}
		f.state.Car, f.shard, f.open = lisp.Copy(t, f.call.Neutral), s, true
	}
	var updater lisp.Value
	if f.mapper.updater != noUpdater {
		updater = f.updaterOf(s, row)
	}
	f.add(t, f.mapper.call(t, cells, updater))
}

// finish returns the result of the scan.
func (f *fold) finish(t *lisp.Thread) lisp.Value {
	if f.call.Outer && f.report.Hits == 0 {
		f.row(t, nil, 0, make([]lisp.Value, len(f.mapper.columns)))
	}
	if f.report.Reduce == "" && f.reduce.isSet() {
		if f.report.Reduce = "one fold"; f.twoStages() {
			f.report.Reduce = "two stages"
		}
	}
	if f.twoStages() {
		if f.open {
			f.addShards(f.state.Car)
		}
		f.state.Car = f.call.Neutral
		for _, result := range slices.Backward(f.state.Cdr.AsList()) {
			f.state.Car = f.reduce2.apply(t, f.state.Car, result)
		}
	}
	return f.state.Car
}

// inOrder maps and folds rows that have passed the filter. If that assigns a variable
// which the filter reads, it goes on with interleave, and reports false.
func (s *Scan) inOrder(t *lisp.Thread, f *fold, selections []Selection) bool {
	watch := s.effects()&(lisp.Shared|lisp.Unknown) != 0
	for i := range selections {
		in, next := selections[i].Shard, 0
		if !s.batcher.eachRow(t, &selections[i], &s.mapper, func(row int, cells []lisp.Value) bool {
			f.row(t, in, row, cells)
			next = row + 1
			return !watch || s.filter.Unchanged(t, s.filter.inputs)
		}) {
			s.report.Filter.Serial = "the scan assigns a variable that the filter reads"
			s.interleave(t, f, in, next)
			return false
		}
	}
	return true
}

// interleave filters, maps and folds each row before it looks at the next. It starts at
// a row of the given shard, or with nil at the start of the table.
func (s *Scan) interleave(t *lisp.Thread, f *fold, first *shard.Shard, firstRow int) {
	var mapCells []lisp.Value
	s.filterInOrder(t, first, firstRow, func(_ int, in *shard.Shard, row int) {
		mapCells = s.mapper.cells(t, in, row, mapCells)
		f.row(t, in, row, mapCells)
	})
}

// filterInOrder interprets the filter for every row from the given one on, and visits those that pass.
func (s *Scan) filterInOrder(t *lisp.Thread, first *shard.Shard, firstRow int, visit func(number int, in *shard.Shard, row int)) {
	s.report.Read, s.report.Pruned, s.report.Index, s.report.Rows = s.table.NumShards(), 0, "", s.table.Len()
	for number, in := range s.table.Shards() {
		if first != nil && in != first {
			continue
		}
		all := Candidates(shard.Candidate{Shard: in})
		t.Step(all.Count)
		s.sifter.batcher.eachRow(t, &all, &s.filter.callback, func(row int, cells []lisp.Value) bool {
			if row >= firstRow && t.Call(s.filter.proc, cells...).Truthy() {
				s.report.Hits++
				visit(number, in, row)
			}
			return true
		})
		first, firstRow = nil, 0
	}
}
