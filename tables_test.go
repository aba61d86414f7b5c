package memlisp_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/memlisp/memlisp"
)

type sale struct {
	ID     int64 `lisp:"id,key"`
	Region string
	Qty    int32
	Price  float64
	At     time.Time
}

func sales(n int) []sale {
	rows := make([]sale, n)
	for i := range rows {
		rows[i] = sale{int64(i), []string{"west", "east"}[i%2], int32(i % 50), float64(i%1000) / 4, noon.Add(time.Duration(i) * time.Second)}
	}
	return rows
}

const salesTable = `(table "shop" "sales")`

func TestRowsComeBackAsTheyWereInserted(t *testing.T) {
	for _, n := range []int{0, 1, 513, 70_000} {
		db, want := open(t), sales(n)
		check(t, memlisp.Insert(t.Context(), db, "shop", "sales", want))
		if got := rowsOf[sale](t, eval(t, db.NewInterp(), salesTable)); !slices.Equal(got, want) {
			t.Errorf("%d rows came back changed", n)
		}
	}
}

func TestEveryKindOfField(t *testing.T) {
	type everything struct {
		order
		Wait  time.Duration
		Open  bool
		Bytes []byte
		Size  *uint16
		Due   *time.Time
	}
	want := []*everything{
		{order{audit: audit{noon}, ID: 1, Note: new("x"), Lines: []line{{"a", 1}}, Tags: map[string]int{"k": 1}}, time.Hour, true, []byte{0}, new(uint16(9)), &noon},
		{ID: 2, Lines: []line{}, Tags: map[string]int{}, Bytes: []byte{1}},
	}
	db := open(t)
	check(t, memlisp.Insert(t.Context(), db, "", "all", want))
	in := db.NewInterp()
	expectEqual(t, rowsOf[*everything](t, eval(t, in, `(table nil "all")`)), want)
	var types []string
	for _, column := range rowsOf[struct{ Type string }](t, eval(t, in, `(summarize (table nil "all"))`)) {
		types = append(types, column.Type)
	}
	expectEqual(t, types, []string{"timestamp", "int", "float", "string", "any", "any", "duration", "bool", "any", "int", "timestamp"})
}

func TestUpsert(t *testing.T) {
	type change struct {
		ID  int `lisp:",key"`
		Qty int
	}
	db := open(t)
	check(t, memlisp.Upsert(t.Context(), db, "shop", "sales", sales(2)))
	check(t, memlisp.Upsert(t.Context(), db, "shop", "sales", []change{{0, 9}, {5, 1}}))
	type view struct {
		Qty    int
		Region *string
	}
	expectEqual(t, rowsOf[view](t, eval(t, db.NewInterp(), salesTable)), []view{{9, new("west")}, {1, new("east")}, {1, nil}})
	expectError(t, memlisp.Upsert(t.Context(), db, "shop", "sales", []struct {
		ID     int
		Region string `lisp:",key"`
	}{{}}), "not the key")
	expectError(t, memlisp.Upsert(t.Context(), db, "shop", "lines", []line{{}}), "no key")
	expectEqual(t, len(db.Tables()), 1)
}

func TestFailedInsertChangesNothing(t *testing.T) {
	db, ctx := open(t), t.Context()
	check(t, memlisp.Insert(ctx, db, "shop", "sales", sales(1)))
	if err := memlisp.Insert(ctx, db, "shop", "sales", []sale{{ID: 5}, {ID: 0}}); !errors.Is(err, memlisp.ErrRepeatedKey) {
		t.Errorf("got %v", err)
	}
	expectError(t, memlisp.Insert(ctx, db, "shop", "sales", []struct{ ID, Qty float64 }{{5, 1}, {6, 1.5}}), `row 2: column "Qty"`)
	expectError(t, memlisp.Insert(ctx, db, "shop", "sales", []struct{ ID, Qyt int }{{5, 1}}), "did you mean")
	expectError(t, memlisp.Insert(ctx, db, "shop", "sales", []*sale{{ID: 5}, nil}), "row 2 is a nil pointer")
	expectError(t, memlisp.Insert(ctx, db, "shop", "sales", []sale{{ID: 5, At: noon.Add(1)}}), "row 1: field At")
	expectError(t, memlisp.Insert(ctx, db, "shop", "new", []struct{ N uint64 }{{math.MaxUint64}}), "cannot hold")
	expectError(t, memlisp.Insert(ctx, db, "shop", "new", []int{1}), "must be structs")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if err := memlisp.Insert(cancelled, db, "shop", "new", sales(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, db.NewInterp(), `(list (row-count (tables)) (row-count "shop" "sales"))`, "(1 1)")
}

func TestRowsOfOtherShapes(t *testing.T) {
	in := open(t).NewInterp()
	pairs := eval(t, in, `(make-table '(sku qty) '(("a" 1) ("b" nil)))`)
	expectEqual(t, rowsOf[map[string]any](t, pairs), []map[string]any{{"sku": "a", "qty": int64(1)}, {"sku": "b", "qty": nil}})
	expectEqual(t, rowsOf[[]any](t, pairs), [][]any{{"a", int64(1)}, {"b", nil}})
	expectEqual(t, rowsOf[float64](t, eval(t, in, `(make-table '(n) '((1) (2)))`)), []float64{1, 2})
	expectEqual(t, rowsOf[line](t, eval(t, in, `'(("sku" "a") ("qty" 2))`)), []line{{SKU: "a"}, {Qty: 2}})

	_, err := collect[line](t, pairs)
	expectError(t, err, "row 2: field Qty: expected a value that a Go uint8 can hold, got nil")
	_, err = collect[sale](t, pairs)
	expectError(t, err, `no column "id"`)
	_, err = collect[string](t, pairs)
	expectError(t, err, "2 columns")
	_, err = collect[line](t, eval(t, in, "1"))
	expectError(t, err, "expected a table")
}

func TestRowsReadsOneSnapshotAndStopsOnCancel(t *testing.T) {
	db := open(t)
	check(t, memlisp.Insert(t.Context(), db, "shop", "sales", sales(2000)))
	table, seen := eval(t, db.NewInterp(), salesTable), 0
	for row, err := range memlisp.Rows[sale](t.Context(), table) {
		check(t, err)
		row.ID += 2000
		check(t, memlisp.Insert(t.Context(), db, "shop", "sales", []sale{row}))
		seen++
	}
	expectEqual(t, seen, 2000)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range memlisp.Rows[sale](ctx, table) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("got %v", last)
	}
	check(t, db.Close())
	if _, err := collect[sale](t, table); !errors.Is(err, memlisp.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestHostFunctionJoinsItsCallersTransaction(t *testing.T) {
	db := open(t)
	in := db.NewInterp()
	check(t, memlisp.Insert(t.Context(), db, "shop", "sales", sales(0)))
	check(t, in.Define("add", func(ctx context.Context, id int64) error {
		return memlisp.Insert(ctx, db, "shop", "sales", []sale{{ID: id}})
	}))
	expect(t, in, `(transaction (add 1) (row-count "shop" "sales"))`, "1")
	expectFailure(t, in, `(transaction (add 2) (error "undo"))`, "undo")
	expect(t, in, `(row-count "shop" "sales")`, "1")
}

func TestGoroutinesShareADatabase(t *testing.T) {
	db := open(t)
	var group sync.WaitGroup
	for _, part := range slices.Collect(slices.Chunk(sales(400), 100)) {
		group.Go(func() {
			for i := range part {
				inserted := memlisp.Insert(t.Context(), db, "shop", "sales", part[i:i+1])
				v, found := db.NewInterp().Eval(t.Context(), salesTable)
				rows, read := collect[sale](t, v)
				if err := errors.Join(inserted, found, read); err != nil || !slices.Contains(rows, part[i]) {
					t.Errorf("row %d is missing: %v", part[i].ID, err)
				}
			}
		})
	}
	group.Wait()
	expect(t, db.NewInterp(), `(row-count "shop" "sales")`, "400")
}

func BenchmarkInsert(b *testing.B) {
	rows := sales(1_000_000)
	b.Run("million", func(b *testing.B) {
		for b.Loop() {
			check(b, memlisp.Insert(b.Context(), open(b), "shop", "sales", rows))
		}
	})
	b.Run("one", func(b *testing.B) {
		db, ctx, row := open(b), b.Context(), sales(1)
		for ; b.Loop(); row[0].ID++ {
			if err := memlisp.Insert(ctx, db, "shop", "sales", row); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkRows(b *testing.B) {
	for name, n := range map[string]int{"one": 1, "million": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			db, ctx := open(b), b.Context()
			check(b, memlisp.Insert(ctx, db, "shop", "sales", sales(n)))
			table := eval(b, db.NewInterp(), salesTable)
			for b.Loop() {
				for _, err := range memlisp.Rows[sale](ctx, table) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

func TestPlainFieldsRefuseWhatDoesNotFit(t *testing.T) {
	db, ctx := open(t), t.Context()
	in := db.NewInterp()
	numbers := eval(t, in, `(make-table '(n) '((127) (nil) (-1) (128)))`)
	expectEqual(t, rowsOf[struct{ N *int16 }](t, numbers), []struct{ N *int16 }{{new(int16(127))}, {}, {new(int16(-1))}, {new(int16(128))}})
	_, err := collect[struct{ N *int8 }](t, numbers)
	expectError(t, err, "row 4: field N")
	_, err = collect[struct{ N *uint64 }](t, numbers)
	expectError(t, err, "row 3: field N")

	type dated struct{ Day time.Time }
	days := []dated{{time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)}, {noon}}
	eval(t, in, `(create-table nil "days" '((day date)))`)
	expectError(t, memlisp.Insert(ctx, db, "", "days", days), "row 2: column \"day\" has type date")
	check(t, memlisp.Insert(ctx, db, "", "days", days[:1]))
	expectEqual(t, rowsOf[dated](t, eval(t, in, `(table nil "days")`)), days[:1])
}
