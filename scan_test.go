package memlisp_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/memlisp/memlisp"
)

func TestScansCallHostFunctionsInOrderUnlessPure(t *testing.T) {
	const rows = 140_000 // several shards
	db := open(t)
	check(t, memlisp.Insert(t.Context(), db, "shop", "sales", sales(rows)))
	in := db.NewInterp()
	next := 0
	var pureCalls atomic.Int64
	check(t, in.Define("in-turn?", func(id int) bool { next++; return id == next-1 }))
	check(t, in.Define("west?", memlisp.Pure(func(region string) bool { pureCalls.Add(1); return region == "west" })))
	expect(t, in, `(scan "shop" "sales" '(id) in-turn? '() (lambda () 1) + 0)`, "140000")
	expect(t, in, `(scan "shop" "sales" '(region) west? '() (lambda () 1) + 0)`, "70000")
	if calls := pureCalls.Load(); calls > rows/10 {
		t.Errorf("a pure function of two distinct values was called %d times", calls)
	}
}

func TestHostFunctionInAScanWritesWithIt(t *testing.T) {
	db := open(t)
	check(t, memlisp.Insert(t.Context(), db, "shop", "sales", sales(3)))
	in := db.NewInterp()
	check(t, in.Define("copy", func(ctx context.Context, id int64) error {
		return memlisp.Insert(ctx, db, "shop", "sales", []sale{{ID: id + 10}})
	}))
	check(t, in.Define("crash", memlisp.Pure(func(id int) int { return 1 / id })))
	expectFailure(t, in, `(scan "shop" "sales" '() (lambda () #t) '(id) crash + 0)`, "crash: panic")
	expectFailure(t, in, `(scan "shop" "sales" '() (lambda () #t) '(id) (lambda (id) (copy id) (crash (- id 2))))`, "crash: panic")
	expect(t, in, `(row-count "shop" "sales")`, "3")
	expect(t, in, `(scan "shop" "sales" '() (lambda () #t) '(id) copy) (row-count "shop" "sales")`, "6")
}

func TestAnyCellsReachGoAsCopies(t *testing.T) {
	in := open(t).NewInterp()
	table := eval(t, in, `(make-table '(items) '(((1 2))))`)
	type row struct{ Items memlisp.Value }
	check(t, in.Define("items", rowsOf[row](t, table)[0].Items))
	eval(t, in, `(set-car! items 9)`)
	expectEqual(t, rowsOf[row](t, table)[0].Items.String(), "(1 2)")
}
