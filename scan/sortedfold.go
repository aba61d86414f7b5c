package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/shard"
)

// chunkRows is the most sorted rows that are read together.
const chunkRows = 1 << 16

// foldSorted maps and folds rows in the order of their ranking.
func (s *Scan) foldSorted(t *lisp.Thread, f *fold, r ranking) {
	const rowsPerShard = 16 // with fewer, reading shard by shard does not pay
	var g gatherer
	cells, dense := make([]lisp.Value, s.mapper.arity), min(len(r.positions), chunkRows) >= rowsPerShard*len(r.shards)
	if s.report.Map.Serial = s.whyMapWaits(); s.report.Map.Serial == "" && s.effects()&lisp.WritesTables != 0 {
		s.report.Map.Serial = "scan_order writes in its order"
	}
	if s.report.Map.Serial == "" && s.reduce.isSet() && (dense || s.engine.AlwaysBatch) && !s.engine.few(len(r.positions)) {
		r.positions = r.positions[s.foldChunks(t, f, r):]
	}
	isAny := func(column int) bool { return s.table.Columns()[column].Type == shard.Any }
	dense = dense && !slices.ContainsFunc(s.mapper.columns, isAny) // whose copies could be large
	for positions := range slices.Chunk(r.positions, chunkRows) {
		var columns [][]lisp.Value
		if t.Poll(); dense {
			columns = g.columns(t, r.shards, positions, s.mapper.columns)
		}
		for i, p := range positions {
			number, row := order.Split(p)
			if cells = cells[:len(columns)]; !dense {
				cells = s.mapper.cells(t, r.shards[number], row, cells)
			}
			for c, values := range columns {
				cells[c] = values[i]
			}
			f.row(t, r.shards[number], row, cells)
		}
	}
}

// foldChunks runs the map in kernels, and returns how many rows it has folded.
func (s *Scan) foldChunks(t *lisp.Thread, f *fold, r ranking) int {
	mapping := s.mapping(t)
	if mapping == nil {
		return 0
	}
	chunks := slices.Collect(slices.Chunk(r.positions, chunkRows))
	done := s.foldInWaves(t, f, len(chunks), len(r.positions), func(from, to int, do task) {
		s.work(t, to-from, expr.Interpreted, mapping.program, s.mapper.inputs, nil, func(w *worker, task int) {
			do(w.thread, from+task, func(yield func(mapped)) {
				g := &w.batcher.gatherer
				out := g.gather(w.thread, r.shards, chunks[from+task], func(batch expr.Batch, all *expr.Mask) [][]lisp.Value {
					m := mapping.eval(w.machine, batch, all)
					return [][]lisp.Value{m.keys, m.values}
				})
				yield(mapped{out[0], out[1]})
				g.forget()
			})
		})
	})
	return min(done*chunkRows, len(r.positions))
}

// A gatherer computes values for rows in any order, a shard at a time.
type gatherer struct {
	starts, places []int32
	rows           []uint16
	out            [][]lisp.Value
}

// gather returns the lists that compute gives for batches, in the order of the positions. They last until the next call.
func (g *gatherer) gather(t *lisp.Thread, shards []*shard.Shard, positions []order.Position, compute func(expr.Batch, *expr.Mask) [][]lisp.Value) [][]lisp.Value {
	g.arrange(len(shards), positions)
	var all expr.Mask
	for i := range g.out {
		g.out[i] = g.out[i][:0]
	}
	for number, in := range shards {
		for from, end := int(g.starts[number]), int(g.starts[number+1]); from < end; from += expr.BatchSize {
			t.Poll()
			to := min(from+expr.BatchSize, end)
			all.Fill(to - from)
			for i, values := range compute(expr.Batch{Shard: in, Rows: g.rows[from:to]}, &all) {
				if i == len(g.out) {
					g.out = append(g.out, nil)
				}
				if len(values) > 0 {
					g.out[i] = slices.Grow(g.out[i][:0], len(positions))[:len(positions)]
				}
				for j, x := range values {
					g.out[i][g.places[from+j]] = x
				}
			}
		}
	}
	return g.out
}

// arrange lists the rows shard by shard, each with its place among the positions.
func (g *gatherer) arrange(shards int, positions []order.Position) {
	g.starts = append(g.starts[:0], make([]int32, shards+2)...)
	g.places, g.rows = slices.Grow(g.places[:0], len(positions))[:len(positions)], slices.Grow(g.rows[:0], len(positions))[:len(positions)]
	for _, p := range positions {
		number, _ := order.Split(p)
		g.starts[number+2]++
	}
	for number := range shards {
		g.starts[number+2] += g.starts[number+1]
	}
	for i, p := range positions {
		number, row := order.Split(p)
		next := &g.starts[number+1]
		g.places[*next], g.rows[*next] = int32(i), uint16(row)
		*next++
	}
}

func (g *gatherer) columns(t *lisp.Thread, shards []*shard.Shard, positions []order.Position, columns []int) [][]lisp.Value {
	vecs, values := make([]expr.Vec, len(columns)), make([][]lisp.Value, len(columns))
	return g.gather(t, shards, positions, func(batch expr.Batch, _ *expr.Mask) [][]lisp.Value {
		for i, column := range columns {
			values[i] = vecs[i].Load(t, &batch, column).Values()
		}
		return values
	})
}

// forget lets go of the values, and keeps their room.
func (g *gatherer) forget() {
	for _, values := range g.out {
		clear(values)
	}
}
