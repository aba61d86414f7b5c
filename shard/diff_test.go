package shard_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memlisp/memlisp/shard"
)

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// valuesByOrdinal reads the first column of some rows.
func valuesByOrdinal(t *testing.T, candidates []shard.Candidate) map[int64]int64 {
	t.Helper()
	values := map[int64]int64{}
	for _, c := range candidates {
		for row := range c.Shard.Len() {
			if _, listed := slices.BinarySearch(c.Rows, uint16(row)); listed || c.Rows == nil && !c.Shard.Deleted().Has(row) {
				value, err := c.Shard.Get(0, row)
				mustSucceed(t, err)
				values[c.Shard.Ordinal(row)] = value.Int
			}
		}
	}
	return values
}

func allValues(t *testing.T, table *shard.Table) map[int64]int64 {
	t.Helper()
	var all []shard.Candidate
	for _, s := range table.Shards() {
		all = append(all, shard.Candidate{Shard: s})
	}
	return valuesByOrdinal(t, all)
}

// checkDiff compares a Diff with one that looks at every row.
func checkDiff(t *testing.T, from, to *shard.Table) {
	t.Helper()
	var diff shard.Diff
	mustSucceed(t, diff.Compare(from, to, []int{0}))
	removed, added := allValues(t, from), allValues(t, to)
	for ordinal, old := range removed {
		if value, ok := added[ordinal]; ok && value == old {
			delete(removed, ordinal)
			delete(added, ordinal)
		}
	}
	if !maps.Equal(valuesByOrdinal(t, diff.Removed), removed) || !maps.Equal(valuesByOrdinal(t, diff.Added), added) {
		t.Fatalf("the diff is not that %v went and %v came", removed, added)
	}
}

func someInts(r *rand.Rand, n int) []shard.Vector {
	v := shard.Vector{Type: shard.Int}
	for range n {
		v.Ints = append(v.Ints, r.Int64N(5))
	}
	return []shard.Vector{v}
}

func TestDiffOfAnyTwoVersions(t *testing.T) {
	for seed, shardRows := range []int{2, 16, 300, shard.MaxRows} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		tx, err := shard.NewDB(shard.Options{ShardRows: shardRows}).Begin(t.Context())
		mustSucceed(t, err)
		table, err := tx.CreateTable(shard.Name{Schema: "s", Table: "t"}, []shard.ColumnDef{{Name: "x", Type: shard.Int}})
		mustSucceed(t, err)
		versions := []*shard.Table{table}
		for range 350 {
			start := tx.Savepoint()
			if table, _ = tx.Current(table); table.Len() == 0 || r.IntN(4) == 0 {
				err = tx.Insert(table, []int{0}, someInts(r, 1+r.IntN(20)))
			} else {
				s := table.Shard(r.IntN(table.NumShards()))
				rows := []uint16{uint16(r.IntN(s.Len()))}
				for next := rows[0] + 1; int(next) < s.Len() && r.IntN(3) == 0; next++ {
					rows = append(rows, next)
				}
				switch r.IntN(8) {
				case 0:
					_, err = s.Column(0) // which folds its patches
				case 1, 2, 3:
					_, err = tx.Delete(table, s, rows)
				default:
					_, err = tx.Update(table, s, rows, []int{0}, someInts(r, len(rows)))
				}
			}
			mustSucceed(t, err)
			next, _ := tx.Current(table)
			other := versions[len(versions)-1-r.IntN(1+r.IntN(len(versions)))]
			checkDiff(t, table, next)
			checkDiff(t, next, other)
			if versions = append(versions, next); r.IntN(10) == 0 {
				tx.RollbackTo(start)
			}
		}
		tx.Rollback()
	}
}
