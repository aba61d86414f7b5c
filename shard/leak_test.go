package shard

import (
	"context"
	"runtime"
	"testing"
	"weak"
)

// A census remembers the sources of the versions of a table, without keeping them alive.
type census map[weak.Pointer[Source]]bool

func (c census) add(t *Table) {
	for _, s := range t.Shards() {
		for _, p := range s.parts {
			c[weak.Make(p.source)] = true
		}
	}
}

// expectOnly fails if any source but those of the present version is alive.
func (c census) expectOnly(f *fixture) {
	f.Helper()
	f.sel = Selection{}
	runtime.GC()
	present, stale := census{}, 0
	present.add(f.table())
	for source := range c {
		if source.Value() != nil && !present[source] {
			stale++
		}
	}
	if stale > 0 || len(c) < 5*len(present) {
		f.Errorf("%d sources are alive beside the %d in use, of %d made", stale, len(present), len(c))
	}
}

func TestIndexesKeepNoOldColumnsAlive(t *testing.T) {
	const rows = 100
	f, seen := newFixture(t, Options{}, rows, countingKeys), census{}
	for _, columns := range [][]int{{1, 2}, {2, 1}} {
		f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, columns) })
	}
	for round := range 20 {
		column := 1 + round%2
		values := vectorOf(Int, rows, func(i int) Cell { return IntCell(int64((i + round) % rows)) })
		f.write(func(tx *Txn, t *Table) error {
			_, err := tx.Update(t, t.Shard(0), everyRow()[:rows], []int{column}, []Vector{values})
			return err
		})
		if hits, read := f.scan(f.table(), Equal(column, IntCell(7))); hits != 1 || read != 1 {
			t.Fatalf("a look-up read %d rows and found %d", read, hits)
		}
		if round == 0 {
			f.table().Ordered(context.Background(), new(Condition), column, false).Next()
		}
		seen.add(f.table())
	}
	seen.expectOnly(f)
}

func TestASlidingWindowStaysLevel(t *testing.T) {
	const window = 300
	for name, row := range map[string]func(int) [3]int64{"counting keys": countingKeys, "random keys": randomKeys} {
		t.Run(name, func(t *testing.T) {
			f, seen := newFixture(t, Options{ShardRows: 64}, window, row), census{}
			f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, []int{1, 2}) })
			for i := range 10 * window {
				f.write(func(tx *Txn, t *Table) error { return insertRow(tx, t, row(window+i)) })
				f.write(func(tx *Txn, t *Table) error { return f.remove(tx, t, row(i)[0]) })
				now := f.table()
				f.scan(now, Equal(1, IntCell(row(i + 1)[1])))
				seen.add(now)
				if now.NumShards() > window/64+2 || now.keys != nil && len(now.keys.entries) > 4*window {
					t.Fatalf("after %d steps the table has grown: it has %d shards", i, now.NumShards())
				}
			}
			seen.expectOnly(f)
		})
	}
}
