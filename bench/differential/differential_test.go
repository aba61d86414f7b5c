// Package differential_test checks that random queries give what DuckDB gives.
package differential_test

import (
	"database/sql"
	"flag"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/internal/sample"
)

var (
	queries   = flag.Int("queries", 10_000, "how many random queries to compare; -short makes it 500")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first set of tables")
)

const queriesPerSeed = 25

func TestRandomQueries(t *testing.T) {
	peer, err := sql.Open("duckdb", "?threads=1")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = peer.Close() }()
	total, withRows := *queries, 0
	if testing.Short() {
		total = 500
	}
	for i := range total / queriesPerSeed {
		withRows += compare(t, peer, *firstSeed+uint64(i))
	}
	t.Logf("%d queries, of which %d gave rows", total, withRows)
	if withRows < total/3 {
		t.Error("too few queries gave rows")
	}
}

// compare runs the queries of one seed, and counts those that give rows.
func compare(t *testing.T, peer *sql.DB, seed uint64) (withRows int) {
	t.Helper()
	db, err := memlisp.Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	r, in := sample.New(seed), db.NewInterp()
	data := r.QueryData([]int{70, 70, 70, 300}[seed%4])
	if _, err := in.Eval(t.Context(), data.Scheme); err != nil {
		t.Fatal(err)
	}
	if _, err := peer.ExecContext(t.Context(), data.SQL); err != nil {
		t.Fatal(err)
	}
	for range queriesPerSeed {
		q := r.Query(6)
		theirs, err := duel.Query(peer, q.SQL)
		if err != nil {
			t.Fatalf("seed %d: %s\n%s\n%v", seed, q.Scheme(), q.SQL, err)
		}
		var ours [][]any
		value, err := in.Eval(t.Context(), "(rows "+q.Scheme()+")")
		if err == nil {
			ours, err = memlisp.As[[][]any](value)
		}
		if err == nil {
			err = duel.Compare(ours, theirs)
		}
		if err != nil {
			t.Errorf("seed %d: %s\n%v", seed, q.Scheme(), err)
		}
		if len(theirs) > 0 {
			withRows++
		}
	}
	return withRows
}
