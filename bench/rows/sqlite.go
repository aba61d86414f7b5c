package rows

import (
	"context"
	"database/sql"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver
)

type sqliteEngine struct {
	*sql.DB
	table table
}

func openSQLite(ctx context.Context, t table) (engine, error) {
	db, err := sql.Open("sqlite3", ":memory:?_journal=MEMORY&_mutex=no")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	_, err = db.ExecContext(ctx, `
		CREATE TABLE orders (id INTEGER PRIMARY KEY, region TEXT, qty INTEGER, price REAL);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?)
		INSERT INTO orders SELECT i * ? % 4294967296, 'east', i % 50, i * 7919 % 10000019 / 100.0 FROM n ORDER BY 1`,
		t.rows, t.multiplier)
	return &sqliteEngine{db, t}, err
}

func (e *sqliteEngine) checksum(ctx context.Context) (sum int64, err error) {
	err = e.QueryRowContext(ctx, `SELECT sum(id % 1009 * qty) FROM orders`).Scan(&sum)
	return sum, err
}

// statements prepares the one way in which Go calls SQLite, whatever the language.
func (e *sqliteEngine) statements(ctx context.Context, operation, _ string) (statements, error) {
	t := e.table
	statement := map[string]struct {
		setup, sql string
		reads      bool
		args       func(i int64) []any
	}{
		"look-up": {"", `SELECT qty FROM orders WHERE id = ?`, true, func(i int64) []any { return []any{t.pick(i)} }},
		"insert":  {"", `INSERT INTO orders VALUES (?, ?, ?, ?)`, false, func(i int64) []any { return []any{t.key(t.rows + i), "west", i % 50, 9.5} }},
		"update":  {"", `UPDATE orders SET qty = ? WHERE id = ?`, false, func(i int64) []any { return []any{i % 47, t.pick(i)} }},
		"take the least row": {
			`CREATE INDEX by_price ON orders (price)`,
			`DELETE FROM orders WHERE id = (SELECT id FROM orders ORDER BY price LIMIT 1) RETURNING id`,
			true, func(int64) []any { return nil },
		},
	}[strings.TrimPrefix(operation, "$")]
	if _, err := e.ExecContext(ctx, statement.setup); err != nil {
		return nil, err
	}
	prepared, err := e.PrepareContext(ctx, statement.sql) //nolint:sqlclosecheck // it is closed with the database
	return each(func(ctx context.Context, i int64) (read int64, err error) {
		if statement.reads {
			err = prepared.QueryRowContext(ctx, statement.args(i)...).Scan(&read)
		} else {
			_, err = prepared.ExecContext(ctx, statement.args(i)...)
		}
		return read, err
	}), err
}
