// Package dataset generates the benchmark's tables, one for each file in tables/, and hands them to DuckDB and as files.
package dataset

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // the "duckdb" driver

	"github.com/memlisp/memlisp/bench/measure"
)

//go:embed tables
var definitions embed.FS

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
	var script strings.Builder
	for _, table := range tables {
		source, err := generated(c, table)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&script, "ATTACH %s AS source (READ_ONLY); CREATE TABLE %s AS FROM source.%[2]s; DETACH source;", Quote(source), table)
	}
	return openWith("", script.String())
}

// DuckDBFile opens a new, checkpointed DuckDB file that holds a copy of the first
// table. Each of the others has a file of its own beside it.
func DuckDBFile(c measure.Config, path, first string, others ...string) (*sql.DB, error) {
	if err := copyGenerated(c, first, path); err != nil {
		return nil, err
	}
	script, search := "", "current_database() || '.main'"
	for _, table := range others {
		if err := copyGenerated(c, table, path+"."+table); err != nil {
			return nil, err
		}
		script += fmt.Sprintf("ATTACH %s AS file_%s;", Quote(path+"."+table), table)
		search += fmt.Sprintf(" || ',file_%s.main'", table)
	}
	return openWith(path, script+"SET search_path = "+search)
}

func copyGenerated(c measure.Config, table, path string) error {
	source, err := generated(c, table)
	if err != nil {
		return err
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Sync(), to.Close()) // or the disk would be busy during the timings
}

// File gives the path of a table as DuckDB exports it in a format: "csv", "jsonl" or "parquet".
func File(c measure.Config, table, format string) (string, error) {
	source, err := generated(c, table)
	if err != nil {
		return "", err
	}
	return cached(c, table+"."+format, func(path string) error {
		return execute("", fmt.Sprintf("ATTACH %s AS source (READ_ONLY); COPY source.%s TO %s", Quote(source), table, Quote(path)))
	})
}

// generated gives the path of a DuckDB file with the table.
func generated(c measure.Config, table string) (string, error) {
	return cached(c, table+".duckdb", func(path string) error {
		script := fmt.Appendf(nil, "SET VARIABLE rows = %d; SET VARIABLE seed = %d;\n", c.Rows, c.Seed)
		for _, name := range []string{"macros", table} {
			text, err := definitions.ReadFile("tables/" + name + ".sql")
			if err != nil {
				return err
			}
			script = append(script, text...)
		}
		return execute(path, string(script))
	})
}

func openWith(path, script string) (*sql.DB, error) {
	db, err := OpenDuckDB(path)
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(script); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func execute(path, script string) error {
	db, err := openWith(path, script)
	if err != nil {
		return err
	}
	return db.Close()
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
	partial := filepath.Join(scratch, "partial-"+name) // DuckDB names a database after its file, and a table must differ
	if err = write(partial); err == nil {
		err = os.Rename(partial, path)
	}
	return path, errors.Join(err, os.RemoveAll(scratch))
}
