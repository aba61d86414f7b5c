package memlisp_test

import (
	"errors"
	"testing"

	"github.com/memlisp/memlisp"
)

func TestTablesOutliveTheirDB(t *testing.T) {
	for _, options := range [][]memlisp.OpenOption{nil, {memlisp.WithNoSync()}} {
		dir := t.TempDir()
		db, err := memlisp.Open(dir, options...)
		check(t, err)
		check(t, memlisp.Insert(t.Context(), db, "shop", "sales", sales(3)))
		if _, err := memlisp.Open(dir); !errors.Is(err, memlisp.ErrLocked) {
			t.Errorf("a second opener got %v", err)
		}
		check(t, db.Close())
		db, err = memlisp.Open(dir)
		check(t, err)
		expectEqual(t, rowsOf[sale](t, eval(t, db.NewInterp(), salesTable)), sales(3))
		check(t, db.Close())
	}
}
