package loading

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/persist/parquet"
)

// A pair is an empty database of each side.
type pair struct {
	db     *memlisp.DB
	ours   *memlisp.Interp
	theirs *sql.DB
}

func newInterp() (*memlisp.DB, *memlisp.Interp, error) {
	db, err := memlisp.Open("")
	if err != nil {
		return nil, nil, err
	}
	return db, db.NewInterp(memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()), memlisp.WithMemoryLimit(0), memlisp.WithNotices(func(string) {})), nil
}

func newPair() (p pair, err error) {
	if p.db, p.ours, err = newInterp(); err == nil {
		p.theirs, err = dataset.OpenDuckDB("")
	}
	return p, err
}

func (p pair) close() { _ = errors.Join(p.db.Close(), p.theirs.Close()) }

func (p pair) eval(format string, args ...any) error {
	_, err := p.ours.Eval(context.Background(), fmt.Sprintf(format, args...))
	return err
}

func (p pair) exec(format string, args ...any) error {
	_, err := p.theirs.Exec(fmt.Sprintf(format, args...))
	return err
}

// agree checks that DuckDB finds the rows of a query in a file.
func (p pair) agree(query, path string) error {
	var same bool
	// The union gives both sides the same types.
	err := p.theirs.QueryRow(fmt.Sprintf(`SELECT count(*) = 2 AND count(DISTINCT fingerprint) = 1 FROM (
		SELECT (count(*), sum(hash(*COLUMNS(* EXCLUDE side)))) AS fingerprint
		FROM (SELECT 1 AS side, * FROM (%s) UNION ALL SELECT 2, * FROM %s) GROUP BY side)`, query, dataset.Quote(path))).Scan(&same)
	if err == nil && !same {
		return errors.New("the two tables differ")
	}
	return err
}
