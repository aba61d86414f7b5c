package shard

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

func between(column int, low, high int64) Condition {
	return Condition{Op: InRange, Column: column, Low: IntCell(low), High: IntCell(high)}
}

func TestSelectiveScansEarnAnIndex(t *testing.T) {
	const rows = 70_000
	for name, test := range map[string]struct {
		c    Condition
		want string
	}{
		"equality":         {Equal(1, IntCell(7)), "(a)"},
		"range":            {between(1, 100, 400), "(a)"},
		"set":              {Condition{Op: InSet, Column: 1, Values: []Cell{IntCell(7), IntCell(9000)}}, "(a)"},
		"points first":     {Condition{Op: And, Terms: []Condition{between(1, 100, 400), Equal(2, IntCell(3))}}, "(b a)"},
		"either column":    {Condition{Op: Or, Terms: []Condition{Equal(1, IntCell(7)), between(0, 0, 1<<50)}}, "(a) or (id)"},
		"not selective":    {Equal(2, IntCell(3)), ""},
		"no common column": {Condition{Op: Or, Terms: []Condition{Equal(1, IntCell(7)), {}}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{}, rows, randomKeys)
			var want int
			for range scansPerIndex {
				if want, _ = f.scan(f.table(), test.c); f.sel.Index != "" {
					t.Fatal("the index came unpaid")
				}
			}
			got, read := f.scan(f.table(), test.c)
			if f.sel.Index != test.want || got != want || test.want != "" && read != got {
				t.Errorf("index %q reads %d rows for %d hits, want %q and %d", f.sel.Index, read, got, test.want, want)
			}
		})
	}
}

func TestIndexesStayInUseUnderWrites(t *testing.T) {
	f := newFixture(t, Options{}, 70_000, countingKeys)
	f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, []int{1}) })
	for i := range int64(1500) {
		f.write(func(tx *Txn, t *Table) error {
			return errors.Join(insertRow(tx, t, [3]int64{100_000 + i, -1 - i, 0}), f.set(tx, t, 2*i, 1, -1-i), f.remove(tx, t, 2*i+1))
		})
		if hits, read := f.scan(f.table(), Equal(1, IntCell(-1-i/2))); hits != 2 || read != 2 || f.sel.Index != "(a)" {
			t.Fatalf("after %d writes, index %q reads %d rows for %d hits", i, f.sel.Index, read, hits)
		}
	}
}

func TestTheLeastUsedIndexIsEvicted(t *testing.T) {
	const rows = 20_000
	for budget, want := range map[int64][]string{-1: nil, rows: nil, 4 * rows: {"(b)"}, 7 * rows: {"(a)", "(b)"}} {
		f := newFixture(t, Options{IndexBytes: budget}, rows, func(i int) [3]int64 { return [3]int64{int64(i), mixed(i), mixed(i + 1)} })
		for _, column := range []int{1, 2} {
			for range scansPerIndex + 1 {
				f.scan(f.table(), Equal(column, IntCell(mixed(5))))
			}
		}
		var got []string
		for _, index := range f.table().Indexes()[1:] {
			got = append(got, index.Name)
		}
		if kept := f.table().Shard(0).parts[1].source.knownOrders(); !slices.Equal(got, want) || len(kept) != len(want)/2 {
			t.Errorf("a budget of %d keeps %v and %d orders on a, want %v", budget, got, len(kept), want)
		}
	}
}

func TestTemporaryTablesEarnIndexesToo(t *testing.T) {
	values := []Vector{vectorOf(Int, 1000, func(i int) Cell { return IntCell(mixed(i)) })}
	table, err := NewTable([]ColumnDef{{Name: "a", Type: Int}}, EncodeShards(values, MaxRows))
	if err != nil {
		t.Fatal(err)
	}
	c, sel := Equal(0, IntCell(mixed(5))), Selection{}
	for range scansPerIndex + 1 {
		err = errors.Join(err, table.Select(t.Context(), &c, &sel))
		table.Observe(&c, &sel, 1)
	}
	if err != nil || sel.Index != "(a)" || !slices.Equal(sel.Candidates[0].Rows, []uint16{5}) {
		t.Errorf("got %+v, %v", sel.Candidates, err)
	}
}

func TestBuildingAnIndexCanBeCancelled(t *testing.T) {
	f := newFixture(t, Options{}, 10_000, countingKeys)
	f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, []int{1}) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := Equal(1, IntCell(7))
	if err := f.table().Select(ctx, &c, &f.sel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// takeLeast deletes the row with the least a, and returns that value.
func (f *fixture) takeLeast() (least int64, opened int) {
	f.write(func(tx *Txn, t *Table) error {
		o := t.Ordered(context.Background(), new(Condition), 1, false)
		p, _ := o.Next()
		least, opened = p.Shard.parts[1].get(p.Row).Int, len(o.cursors)
		_, err := tx.Delete(t, p.Shard, []uint16{uint16(p.Row)})
		return err
	})
	return least, opened
}

func TestTakingTheLeastRowOpensFewShards(t *testing.T) {
	const rows = 10_000
	f := newFixture(t, Options{ShardRows: 200}, rows, func(i int) [3]int64 { return [3]int64{int64(i), int64(i) * 7919 % rows, 0} })
	f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, []int{1}) })
	total := 0
	for want := range int64(rows) {
		least, opened := f.takeLeast()
		if total += opened; least != want {
			t.Fatalf("took %d, want %d", least, want)
		}
	}
	if total > 3*rows {
		t.Errorf("%d takes opened %d shards", rows, total)
	}
}

func TestHasPrefix(t *testing.T) {
	for _, prefix := range awkwardTexts {
		c := HasPrefix(0, prefix)
		for _, text := range append([]string{"a\xff", "b", "\xff\xff\x00"}, awkwardTexts...) {
			if got := meets(&c, []Cell{StringCell(text)}); got != strings.HasPrefix(text, prefix) {
				t.Errorf("%q has the prefix %q: %v", text, prefix, got)
			}
		}
	}
}

func TestAWideRangeBuildsNoOrderInsideIt(t *testing.T) {
	f := newFixture(t, Options{ShardRows: 100}, 1000, func(i int) [3]int64 { return [3]int64{int64(i), int64(i), 0} })
	f.write(func(tx *Txn, t *Table) error { return tx.CreateIndex(t, []int{1}) })
	if hits, read := f.scan(f.table(), Condition{Op: InRange, Column: 1, High: IntCell(902)}); hits != 903 || read != 903 {
		t.Errorf("%d hits among %d rows", hits, read)
	}
	for i, s := range f.table().Shards() {
		if built := s.parts[1].source.knownOrders() != nil; built != (i == 9) {
			t.Errorf("shard %d has an order: %v", i, built)
		}
	}
}
