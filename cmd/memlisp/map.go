package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/memlisp/memlisp"
)

// runMap prints a line for each path on standard input, and stops at the first failure.
func (s settings) runMap(console *console) error {
	paths, err := readPaths(console)
	if err != nil {
		return err
	}
	return interruptibly(func(ctx context.Context) error {
		for i, path := range paths {
			// The head goes out before the work, so that even a killed process leaves a trace.
			h := head{i + 1, len(paths), path}
			fmt.Fprint(console, h)
			if err := console.Flush(); err != nil {
				return err
			}
			tail, err := s.mapFile(ctx, console, h)
			if err != nil {
				fmt.Fprint(console, failedTail(err))
				return fmt.Errorf("-map failed on %q: %w", path, err)
			}
			fmt.Fprint(console, tail)
		}
		return nil
	})
}

func readPaths(r io.Reader) (paths []string, err error) {
	lines := newLineScanner(r)
	for lines.Scan() {
		if strings.TrimSpace(lines.Text()) != "" {
			paths = append(paths, lines.Text())
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("-map expects one path a line on standard input: %w", err)
	}
	return paths, nil
}

// mapFile loads the job afresh, so that a result cannot depend on which files share a process.
func (s settings) mapFile(ctx context.Context, console *console, h head) (tail string, err error) {
	j, err := s.loadJob(ctx, console, memlisp.WithReadOnlyFiles())
	if err != nil {
		return "", err
	}
	defer j.close()
	table, err := j.read(ctx, h.path)
	if err != nil {
		return "", err
	}
	table, rows, err := j.asTable(ctx, table)
	if err != nil {
		return "", err
	}
	if rows < 0 {
		return "", fmt.Errorf("read-table: expected a table or a query as its result, got %v", table)
	}
	p := partial{head: h, Job: j.digest}
	if p.Types, err = j.columnTypes(ctx, table, rows); err != nil {
		return "", err
	}
	result, err := j.Call(ctx, "partial", table)
	if err != nil {
		return "", err
	}
	if p.Value, err = j.Marshal(ctx, result); err != nil {
		return "", fmt.Errorf("the result of partial cannot be sent: %w", err)
	}
	return p.tail()
}

func (j *job) read(ctx context.Context, path string) (memlisp.Value, error) {
	if path == "-" {
		path = "./-"
	}
	// A reader would take the name of a missing file for a glob, which other files might match.
	if _, err := os.Stat(path); err != nil {
		return memlisp.Value{}, err
	}
	if j.defines(ctx, "read-table") {
		return j.Call(ctx, "read-table", path)
	}
	switch filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")) {
	case ".parquet":
		return j.callStandard(ctx, "read-parquet", path)
	case ".csv", ".tsv":
		return j.callStandard(ctx, "read-csv", path)
	case ".jsonl", ".ndjson", ".json":
		return j.callStandard(ctx, "read-jsonl", path)
	}
	return memlisp.Value{}, errors.New("its name does not end in .parquet, .csv, .tsv, .jsonl, .ndjson or .json; " +
		"for other files, define (read-table path) in the job")
}

// columnTypes leaves out columns of nothing but nil, whose type is a reader's guess.
func (j *job) columnTypes(ctx context.Context, table memlisp.Value, rows int) (map[string]string, error) {
	description, err := j.callStandard(ctx, "describe", table)
	if err != nil {
		return nil, err
	}
	type column struct {
		Column, Type string
		Nils         int
	}
	types := map[string]string{}
	for c, err := range memlisp.Rows[column](ctx, description) {
		if err != nil {
			return nil, err
		}
		if c.Nils < rows {
			types[c.Column] = c.Type
		}
	}
	return types, nil
}
