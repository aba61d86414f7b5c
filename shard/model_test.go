package shard

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

var seeds = flag.Int("seeds", 60, "the number of random histories for TestRandomStatements")

var tableName = Name{"shop", "t"}

// A memoryJournal keeps the commits since the last image.
type memoryJournal struct{ commits []*Commit }

func (j *memoryJournal) Append(_ context.Context, c *Commit) (func() error, error) {
	j.commits = append(j.commits, c)
	return func() error { return nil }, nil
}

// A history runs random statements on a table and on its model.
type history struct {
	*testing.T
	r       *rand.Rand
	options Options
	batch   int // the most rows in a write
	counts  map[string]int

	db      *DB
	tx      *Txn
	model   model
	values  map[string]func(int) Cell // by column name
	serial  int
	past    []pastVersion
	journal *memoryJournal
	image   TableImage
}

type pastVersion struct {
	table *Table
	model model
}

// TestRandomStatements checks that every way of reading a table agrees with a
// plain list of rows, now and in old snapshots, whatever the configuration.
func TestRandomStatements(t *testing.T) {
	counts := map[string]int{}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 7))
			h := &history{T: t, r: r, counts: counts, values: map[string]func(int) Cell{}}
			h.options.ShardRows = []int{1, 2, 7, 64, 64, 300, 1000, 0}[r.IntN(8)]
			h.options.IndexBytes = []int64{0, 0, 1000, -1}[r.IntN(4)]
			h.batch = min(max(h.options.ShardRows, 12), 200)
			h.run()
		})
	}
	for _, event := range []string{"refused", "key", "index", "ordered", "pruned", "restart"} {
		if counts[event] < *seeds/4 && !t.Failed() && counts["histories"] == *seeds {
			t.Errorf("%q happened only %d times", event, counts[event])
		}
	}
}

func (h *history) must(err error) {
	if err != nil {
		h.Helper()
		h.Fatal(err)
	}
}

func (h *history) table() *Table { return h.tx.Snapshot().Table(tableName) }

func (h *history) begin() {
	var err error
	h.tx, err = h.db.Begin(h.Context())
	h.must(err)
}

func (h *history) newColumn() ColumnDef {
	h.serial++
	def := ColumnDef{Name: fmt.Sprint("c", h.serial), Type: []Type{Int, Int, Float, String, Bool, Any}[h.r.IntN(6)]}
	h.values[def.Name] = randomValues(h.r, def.Type)
	return def
}

// newKey returns a key column whose values mostly ascend, or often collide.
func (h *history) newKey() ColumnDef {
	def := h.newColumn()
	def.Key, def.Type = true, []Type{Int, Int, Float, String}[h.r.IntN(4)]
	var next int64
	spread, wild := []int64{20, 3000, 1 << 40}[h.r.IntN(3)], []float64{0, 0.002, 1}[h.r.IntN(3)]
	h.values[def.Name] = func(int) Cell {
		next += 1 + h.r.Int64N(50)/49
		k := next
		if h.r.Float64() < wild {
			k = h.r.Int64N(spread)
		}
		return map[Type]Cell{Int: IntCell(k), Float: FloatCell(float64(k) / 4), String: StringCell(fmt.Sprintf("key %08d", k))}[def.Type]
	}
	return def
}

func (h *history) run() {
	h.counts["histories"]++
	h.model.defs = []ColumnDef{h.newColumn(), h.newColumn(), h.newColumn()}
	h.model.defs[2].NotNull = h.r.IntN(8) == 0
	for range []int{0, 1, 1, 2}[h.r.IntN(4)] {
		h.model.defs = slices.Insert(h.model.defs, h.r.IntN(3), h.newKey())
	}
	h.db = NewDB(h.options)
	h.begin()
	_, err := h.tx.CreateTable(tableName, h.model.defs)
	h.must(err)
	h.must(h.tx.Commit())
	h.checkpoint()
	for range 30 {
		h.begin()
		before := h.model.clone()
		for range 1 + h.r.IntN(4) {
			h.statement(0)
			h.check(h.table(), &h.model)
		}
		if h.r.IntN(6) == 0 {
			h.tx.Rollback()
			h.model = before
		} else {
			h.must(h.tx.Commit())
		}
		old := h.past[h.r.IntN(len(h.past))]
		h.check(old.table, &old.model)
		if n := h.r.IntN(16); n == 0 {
			h.checkpoint()
		} else if n == 1 {
			h.restart()
		}
		h.check(h.db.Snapshot().Table(tableName), &h.model)
	}
}

func (h *history) checkpoint() {
	var err error
	h.image, err = h.db.Snapshot().Table(tableName).Image()
	h.must(err)
	h.journal = new(memoryJournal)
	h.db.SetJournal(h.journal)
}

// restart restores the last image, with columns that load lazily, and replays the journal.
func (h *history) restart() {
	h.counts["restart"]++
	image, version := h.image, h.db.Snapshot().Table(tableName).Version()
	image.Shards = slices.Clone(image.Shards)
	for i := range image.Shards {
		s := &image.Shards[i]
		s.Columns = slices.Clone(s.Columns)
		for k, source := range s.Columns {
			s.Columns[k] = LazySource(source.typ, s.Rows, *source.Stats(), source.Column)
		}
	}
	var err error
	h.db, err = Restore(h.options, image.Version, []TableImage{image})
	h.must(err)
	for _, c := range h.journal.commits {
		h.must(h.db.Replay(c.Changes))
	}
	h.db.SetJournal(h.journal)
	if got := h.db.Snapshot().Table(tableName).Version(); got != version {
		h.Fatalf("version %d came back as %d", version, got)
	}
}

// statement runs a random write, which must fail just if it breaks a rule.
func (h *history) statement(depth int) {
	start, before := h.tx.Savepoint(), h.model.clone()
	var err error
	switch n := h.r.IntN(40); {
	case n < 14:
		err = h.insert()
	case n < 19 && h.model.keyed():
		err = h.upsert()
	case n < 37 || depth > 0:
		h.scan(depth)
	default:
		h.alter()
	}
	if err == nil {
		err = h.tx.Release(start)
	}
	if valid := h.model.valid(); valid != (err == nil) {
		h.Fatalf("the model is valid: %v, but the error is %v", valid, err)
	}
	if err != nil {
		h.counts["refused"]++
		h.model = before
	}
	h.past = append(h.past, pastVersion{h.table(), h.model.clone()})
	if h.r.IntN(10) == 0 {
		h.tx.RollbackTo(start)
		h.model = before
	}
}

func (h *history) size() int { return 1 + h.r.IntN([]int{1, 4, h.batch}[h.r.IntN(3)]) }

// someValues picks columns, with the required ones if asked, and n values for each.
func (h *history) someValues(n int, required bool) (columns []int, values []Vector) {
	for _, column := range h.r.Perm(len(h.model.defs)) {
		def := h.model.defs[column]
		if required && (def.required() || h.r.IntN(6) > 0) || columns == nil || h.r.IntN(6) == 0 {
			columns, values = append(columns, column), append(values, vectorOf(def.Type, n, h.values[def.Name]))
		}
	}
	return columns, values
}

func (h *history) addRow(columns []int, values []Vector, place int) {
	h.serial++
	h.model.rows = append(h.model.rows, modelRow{h.serial, make([]Cell, len(h.model.defs))})
	h.model.set(len(h.model.rows)-1, columns, values, place)
}

func (h *history) insert() error {
	n := h.size()
	columns, values := h.someValues(n, true)
	for place := range n {
		h.addRow(columns, values, place)
	}
	if len(columns) < len(h.model.defs) || h.r.IntN(3) > 0 {
		return h.tx.Insert(h.table(), columns, values)
	}
	whole := make([]Vector, len(values))
	for i, column := range columns {
		whole[column] = values[i]
	}
	return h.tx.Append(h.table(), EncodeShards(whole, 1+h.r.IntN(2*h.batch)))
}

func (h *history) upsert() error {
	n := h.size()
	columns, values := h.someValues(n, true)
	for place := range n {
		if rows := h.model.rows; len(rows) > 0 && h.r.IntN(2) == 0 {
			known := rows[h.r.IntN(len(rows))]
			for i, column := range columns {
				if h.model.defs[column].Key {
					values[i].Set(place, known.cells[column])
				}
			}
		}
		for i, column := range columns {
			if def := h.model.defs[column]; def.NotNull && values[i].Nils.Has(place) {
				values[i].Set(place, Cell{Type: def.Type})
			}
		}
		h.addRow(columns, values, place)
		last := len(h.model.rows) - 1
		if i := slices.IndexFunc(h.model.rows, func(row modelRow) bool { return h.model.compareKeys(row, h.model.rows[last]) == 0 }); i < last {
			h.model.rows = h.model.rows[:last]
			h.model.set(i, columns, values, place)
		}
	}
	return h.tx.Upsert(h.table(), columns, values)
}

// scan updates and deletes rows of a snapshot, while nested statements move them.
func (h *history) scan(depth int) {
	t, old := h.table(), h.model.clone()
	if depth == 0 && h.r.IntN(3) == 0 {
		h.statement(depth + 1)
	}
	// Many single writes fill logs of patches; a few large ones make sets.
	writes, share := 1+h.r.IntN(3), []float64{0.02, 0.3, 0.9}[h.r.IntN(3)]
	if h.r.IntN(3) == 0 {
		writes, share = h.r.IntN([]int{60, 60, 60, 1500}[h.r.IntN(4)]), 0
	}
	for ; writes > 0 && t.Len() > 0; writes-- {
		chosen, first := h.r.IntN(t.NumShards()), 0
		for i := range chosen {
			first += t.Shard(i).Live()
		}
		s := t.Shard(chosen)
		var rows []uint16
		var places []int // in the present model, or -1
		one := h.r.IntN(s.Live())
		for i, row := range s.liveRows() {
			if i == one || h.r.Float64() < share {
				rows = append(rows, row)
				places = append(places, slices.IndexFunc(h.model.rows, func(r modelRow) bool { return r.id == old.rows[first+i].id }))
			}
		}
		h.write(t, s, rows, places, writes < 60 && h.r.IntN(4) == 0)
	}
}

func (h *history) write(t *Table, s *Shard, rows []uint16, places []int, deletes bool) {
	var count int
	var err error
	var edit *Edit
	if h.r.IntN(3) == 0 {
		edit = NewEdit(s)
	}
	if deletes {
		if edit != nil {
			err = edit.Delete(rows)
		} else {
			count, err = h.tx.Delete(t, s, rows)
		}
		for _, place := range slices.Backward(places) {
			if place >= 0 {
				h.model.rows = slices.Delete(h.model.rows, place, place+1)
			}
		}
	} else {
		columns, values := h.someValues(len(rows), false)
		if i := slices.IndexFunc(columns, func(column int) bool { return h.model.defs[column].Key }); i >= 0 && h.r.IntN(8) > 0 {
			return
		}
		if edit != nil {
			err = edit.Update(rows, columns, values)
		} else {
			count, err = h.tx.Update(t, s, rows, columns, values)
		}
		for i, place := range places {
			if place >= 0 {
				h.model.set(place, columns, values, i)
			}
		}
	}
	h.must(err)
	if edit != nil {
		h.must(h.tx.Apply(t, edit))
	} else if want := len(slices.DeleteFunc(places, func(place int) bool { return place < 0 })); count != want {
		h.Fatalf("%d rows were written, want %d", count, want)
	}
}

func (h *history) alter() {
	m, column := &h.model, h.r.IntN(len(h.model.defs))
	switch n := h.r.IntN(6); {
	case n == 0:
		def := h.newColumn()
		h.must(h.tx.AddColumn(h.table(), def))
		m.defs = append(m.defs, def)
		for i := range m.rows {
			m.rows[i].cells = append(slices.Clip(m.rows[i].cells), Cell{})
		}
	case n == 1 && !m.defs[column].Key && len(m.defs) > 2:
		h.must(h.tx.DropColumn(h.table(), column))
		m.defs = slices.Delete(m.defs, column, column+1)
		for i := range m.rows {
			m.rows[i].cells = slices.Delete(slices.Clone(m.rows[i].cells), column, column+1)
		}
	case n == 2:
		name := m.defs[column].Name + "x"
		h.must(h.tx.RenameColumn(h.table(), column, name))
		h.values[name], m.defs[column].Name = h.values[m.defs[column].Name], name
	default:
		columns := h.r.Perm(len(m.defs))[:1+h.r.IntN(2)]
		if !slices.ContainsFunc(columns, func(column int) bool { return m.defs[column].Type == Any }) {
			h.must(h.tx.CreateIndex(h.table(), columns))
		}
	}
}
