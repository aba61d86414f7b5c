package persist

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/shard"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(bankVariable); dir != "" {
		runBank(dir)
	}
	// The shared codecs' channels must not be made inside a synctest bubble.
	_, _ = expandBlock(nil, appendBlock(nil, []byte(strings.Repeat("warm", 100))))
	os.Exit(m.Run())
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// tiny makes a few rows fill shards and logs.
var tiny = Options{Tables: shard.Options{ShardRows: 8}, logLimit: 400}

func transact(ctx context.Context, db *shard.DB, body func(tx *shard.Txn) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := body(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// dump spells out all that a snapshot holds, however it is spread over shards.
func dump(snapshot *shard.Snapshot) (string, error) {
	var b []byte
	for _, t := range snapshot.Tables() {
		image, err := t.Image()
		if err != nil {
			return "", err
		}
		b = fmt.Appendln(b, t.Name(), t.Columns(), image.Indexes, image.NextOrdinal, t.Len())
		for _, at := range liveRows(t) {
			b = fmt.Append(b, at.Ordinal(), ":")
			for column := range t.Columns() {
				c, err := at.Shard.Get(column, at.Row)
				if err != nil {
					return "", err
				}
				b = appendCell(append(b, ' '), c)
			}
			b = append(b, '\n')
		}
	}
	return string(b), nil
}

func appendCell(b []byte, c shard.Cell) []byte {
	switch {
	case c.IsNil():
		return append(b, "nil"...)
	case c.Type == shard.Float:
		return fmt.Appendf(b, "%#x", math.Float64bits(c.Float))
	case c.Type.UsesStrings():
		return fmt.Appendf(b, "%q", c.Str)
	}
	return fmt.Append(b, c.Int)
}

func mustDump(tb testing.TB, db *shard.DB) string {
	tb.Helper()
	text, err := dump(db.Snapshot())
	must(tb, err)
	return text
}

func liveRows(t *shard.Table) []shard.Position {
	var rows []shard.Position
	for _, s := range t.Shards() {
		for row := range s.Len() {
			if !s.Deleted().Has(row) {
				rows = append(rows, shard.Position{Shard: s, Row: row})
			}
		}
	}
	return rows
}

// A script is a seeded list of transactions, and the states between them as a
// database in memory has them.
type script struct {
	seed   uint64
	states []string
}

func newScript(tb testing.TB, seed uint64, length int) *script {
	tb.Helper()
	s := &script{seed: seed, states: []string{""}}
	db := shard.NewDB(tiny.Tables)
	for i := range length {
		must(tb, transact(tb.Context(), db, func(tx *shard.Txn) error { return s.play(tx, i) }))
		s.states = append(s.states, mustDump(tb, db))
	}
	return s
}

func (s *script) length() int { return len(s.states) - 1 }

// play runs transaction i. Statements that break a rule are undone, as are some
// that do not; only the errors of the disk are returned.
func (s *script) play(tx *shard.Txn, i int) error {
	r := rand.New(rand.NewPCG(s.seed, uint64(i)))
	for range 1 + r.IntN(3) {
		start := tx.Savepoint()
		err := randomStatement(tx, r)
		if err == nil {
			err = tx.Release(start)
		}
		if isIOError(err) {
			return err
		}
		if err != nil || r.IntN(12) == 0 {
			tx.RollbackTo(start)
		}
	}
	return nil
}

// playAll commits the whole script.
func (s *script) playAll(tb testing.TB, db *shard.DB) {
	tb.Helper()
	for i := range s.length() {
		must(tb, transact(tb.Context(), db, func(tx *shard.Txn) error { return s.play(tx, i) }))
	}
}

func randomStatement(tx *shard.Txn, r *rand.Rand) error {
	name := shard.Name{Schema: "../s", Table: []string{"a", "b/\x00"}[r.IntN(2)]}
	t := tx.Snapshot().Table(name)
	if t == nil {
		_, err := tx.CreateTable(name, []shard.ColumnDef{{Name: "k", Type: shard.Int, Key: r.IntN(2) == 0}, randomDef(r), randomDef(r)})
		return err
	}
	column := r.IntN(len(t.Columns()))
	switch choice := r.IntN(40); {
	case choice == 0:
		return tx.DropTable(t)
	case choice == 1:
		return tx.AddColumn(t, randomDef(r))
	case choice == 2:
		return tx.DropColumn(t, column)
	case choice == 3:
		return tx.RenameColumn(t, column, randomDef(r).Name)
	case choice == 4:
		return tx.CreateIndex(t, []int{column})
	case choice < 7:
		_, values := randomRows(t, r, 5+r.IntN(12))
		return tx.Append(t, shard.EncodeShards(values, 8))
	case choice < 19:
		columns, values := randomRows(t, r, 1+r.IntN(4))
		return tx.Insert(t, columns, values)
	case choice < 22:
		columns, values := randomRows(t, r, 2)
		return tx.Upsert(t, columns, values)
	}
	deleting := r.IntN(3) == 0
	for _, at := range liveRows(t) {
		var err error
		switch rows := []uint16{uint16(at.Row)}; {
		case r.IntN(3) > 0:
		case deleting:
			_, err = tx.Delete(t, at.Shard, rows)
		default:
			_, err = tx.Update(t, at.Shard, rows, []int{column}, []shard.Vector{randomVector(t.Columns()[column], r, 1)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func randomDef(r *rand.Rand) shard.ColumnDef {
	return shard.ColumnDef{Name: fmt.Sprint("c", r.IntN(1000)), Type: shard.Int + shard.Type(r.IntN(int(shard.Any)))}
}

func randomRows(t *shard.Table, r *rand.Rand, n int) (columns []int, values []shard.Vector) {
	for column, def := range t.Columns() {
		columns, values = append(columns, column), append(values, randomVector(def, r, n))
	}
	return slices.Clip(columns), values
}

func randomVector(def shard.ColumnDef, r *rand.Rand, n int) shard.Vector {
	v := shard.Vector{Type: def.Type}
	for range n {
		c := shard.Cell{Type: def.Type}
		switch {
		case def.Key:
			c.Int = r.Int64N(500)
		case r.IntN(5) == 0:
			c = shard.Cell{}
		case def.Type == shard.Float:
			c.Float = []float64{math.NaN(), math.Copysign(0, -1), 0.25, r.Float64()}[r.IntN(4)]
		case def.Type.UsesStrings():
			c.Str = strings.Repeat("é\x00", r.IntN(4))
		case def.Type == shard.Bool:
			c.Int = r.Int64N(2)
		default:
			c.Int = int64(r.Uint64()) >> r.IntN(64)
		}
		v.Append(c)
	}
	return v
}
