// Package dataset generates the benchmark's tables, sales, ticks and products, and hands them to DuckDB and as files.
package dataset

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // the "duckdb" driver

	"github.com/memlisp/memlisp/bench/measure"
)

//go:embed tables.sql
var definitions string

// OpenDuckDB opens a DuckDB file, or with "" a database in memory, with as many threads as memlisp has.
func OpenDuckDB(path string) (*sql.DB, error) {
	db, err := sql.Open("duckdb", fmt.Sprintf("%s?threads=%d&autoinstall_known_extensions=false", path, runtime.GOMAXPROCS(0)))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // variables and transactions belong to a connection
	return db, nil
}

// Quote spells text as an SQL string.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// DuckDB opens a database in memory that holds copies of the named tables.
func DuckDB(c measure.Config, tables ...string) (*sql.DB, error) {
	return copyTables(c, "", tables)
}

// DuckDBFile opens a new, checkpointed DuckDB file that holds copies of the named tables.
func DuckDBFile(c measure.Config, path string, tables ...string) (*sql.DB, error) {
	return copyTables(c, path, tables)
}

func copyTables(c measure.Config, path string, tables []string) (*sql.DB, error) {
	source, err := generated(c)
	if err != nil {
		return nil, err
	}
	var script strings.Builder
	fmt.Fprintf(&script, "ATTACH %s AS source (READ_ONLY);", Quote(source))
	for _, table := range tables {
		fmt.Fprintf(&script, "CREATE TABLE %s AS FROM source.%[1]s;", table)
	}
	script.WriteString("DETACH source;")
	if path != "" {
		script.WriteString("CHECKPOINT;")
	}
	db, err := OpenDuckDB(path)
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(script.String()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// File gives the path of a table as DuckDB exports it in a format: "csv", "jsonl" or "parquet".
func File(c measure.Config, table, format string) (string, error) {
	source, err := generated(c)
	if err != nil {
		return "", err
	}
	return cached(c, table+"."+format, func(path string) error {
		return execute("", fmt.Sprintf("ATTACH %s AS source (READ_ONLY); COPY source.%s TO %s", Quote(source), table, Quote(path)))
	})
}

// generated gives the path of a DuckDB file with all the tables.
func generated(c measure.Config) (string, error) {
	return cached(c, "tables.duckdb", func(path string) error {
		return execute(path, fmt.Sprintf("SET VARIABLE rows = %d; SET VARIABLE seed = %d;\n%s", c.Rows, c.Seed, definitions))
	})
}

func execute(path, script string) error {
	db, err := OpenDuckDB(path)
	if err != nil {
		return err
	}
	_, err = db.Exec(script)
	return errors.Join(err, db.Close())
}

// cached gives the path of a file for this size and seed, and has it written if no earlier run left it.
func cached(c measure.Config, name string, write func(path string) error) (string, error) {
	path := filepath.Join(c.Data, fmt.Sprintf("%d-%d-%s", c.Rows, c.Seed, name))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(c.Data, 0o750); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(c.Data, "partial")
	if err != nil {
		return "", err
	}
	partial := filepath.Join(scratch, name)
	if err = write(partial); err == nil {
		err = os.Rename(partial, path)
	}
	return path, errors.Join(err, os.RemoveAll(scratch))
}
