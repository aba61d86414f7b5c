package shard

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
)

// atSizes runs a benchmark on tables of two sizes, whose costs should agree.
func atSizes(b *testing.B, row func(int) [3]int64, run func(b *testing.B, f *fixture, rows int)) {
	for _, rows := range []int{500_000, 5_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.ReportAllocs()
			run(b, newFixture(b, Options{}, rows, row), rows)
		})
	}
}

func byKeys(b *testing.B, step func(f *fixture, row func(int) [3]int64, rows, i int)) {
	for _, keys := range []struct {
		name string
		row  func(int) [3]int64
	}{{"counting", countingKeys}, {"random", randomKeys}} {
		b.Run(keys.name, func(b *testing.B) {
			atSizes(b, keys.row, func(b *testing.B, f *fixture, rows int) {
				for i := 0; b.Loop(); i++ {
					step(f, keys.row, rows, i)
				}
			})
		})
	}
}

func BenchmarkLookUp(b *testing.B) {
	byKeys(b, func(f *fixture, row func(int) [3]int64, rows, _ int) { f.get(f.table(), row(rand.IntN(rows))[0], 1) })
}

func BenchmarkInsert(b *testing.B) {
	byKeys(b, func(f *fixture, row func(int) [3]int64, rows, i int) {
		f.write(func(tx *Txn, t *Table) error { return insertRow(tx, t, row(rows+i)) })
	})
}

func BenchmarkUpdate(b *testing.B) {
	byKeys(b, func(f *fixture, row func(int) [3]int64, rows, i int) {
		f.write(func(tx *Txn, t *Table) error { return f.set(tx, t, row(rand.IntN(rows))[0], 1, int64(i%50_000)) })
	})
}

func BenchmarkIndexed(b *testing.B) {
	for name, step := range map[string]func(f *fixture){
		"least": func(f *fixture) { f.takeLeast() },
		"equal": func(f *fixture) {
			c := Equal(1, IntCell(mixed(rand.IntN(500_000))>>20))
			f.must(f.table().Select(context.Background(), &c, &f.sel))
		},
	} {
		b.Run(name, func(b *testing.B) {
			atSizes(b, func(i int) [3]int64 { return [3]int64{int64(i), mixed(i) >> 20, 0} }, func(b *testing.B, f *fixture, _ int) {
				f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, []int{1}) })
				f.scan(f.table(), Equal(1, IntCell(1<<41)))
				for b.Loop() {
					step(f)
				}
			})
		})
	}
}

// BenchmarkScatteredUpdate changes the same one row in 200, again and again.
func BenchmarkScatteredUpdate(b *testing.B) {
	var rows []uint16
	for row := 0; row < MaxRows; row += 200 {
		rows = append(rows, uint16(row))
	}
	values := []Vector{vectorOf(Int, len(rows), func(i int) Cell { return IntCell(int64(i)) })}
	f := newFixture(b, Options{}, 153*MaxRows, countingKeys)
	for b.Loop() {
		f.write(func(tx *Txn, t *Table) error {
			for _, s := range t.Shards() {
				_, err := tx.Update(t, s, rows, []int{1}, values)
				f.must(err)
			}
			return nil
		})
	}
}
