package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/persist/parquet"
)

// A job is a script that defines partial, combine and neutral, loaded into an
// interpreter of its own. docs/spark.md describes it.
type job struct {
	*memlisp.Interp
	db       *memlisp.DB
	digest   string                   // of the script
	standard map[string]memlisp.Value // taken before the script could redefine them
	output   struct{ io.Writer }      // where it prints
}

// loadJob runs the script of the job, which prints to standard error and can neither
// read standard input, nor exit, nor store a table. The caller must close the result.
func (s settings) loadJob(ctx context.Context, console *console, options ...memlisp.Option) (*job, error) {
	src, err := os.ReadFile(s.job)
	if err != nil {
		return nil, err
	}
	db, err := memlisp.Open("")
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(src)
	j := &job{db: db, digest: hex.EncodeToString(sum[:8]), standard: map[string]memlisp.Value{}}
	j.output.Writer = errorStream{console}
	j.Interp = db.NewInterp(append(options,
		memlisp.WithStdout(&j.output),
		memlisp.WithStderr(errorStream{console}),
		memlisp.WithNotices(console.notice),
		memlisp.WithOSFiles(),
		memlisp.WithFormat(parquet.Format()),
		memlisp.WithEnv(os.Environ()),
		memlisp.WithArgs(s.job),
		memlisp.WithReadOnly(),
		memlisp.WithMemoryLimit(s.memoryLimit()),
	)...)
	if err := j.start(ctx, s.job, string(src)); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *job) start(ctx context.Context, file, src string) (err error) {
	for _, name := range []string{"read-parquet", "read-csv", "read-jsonl", "describe", "row-count", "show", "table?", "query?", "materialize"} {
		if j.standard[name], err = j.Eval(ctx, name); err != nil {
			return err
		}
	}
	if _, err := j.EvalNamed(ctx, file, src); err != nil {
		return err
	}
	for _, name := range []string{"partial", "combine", "neutral"} {
		if !j.defines(ctx, name) {
			return fmt.Errorf("%s does not define %s; a job defines (partial table), (combine a b) and neutral", file, name)
		}
	}
	return nil
}

func (j *job) close() { _ = j.db.Close() } // it is in memory

func (j *job) defines(ctx context.Context, name string) bool {
	_, err := j.Eval(context.WithoutCancel(ctx), name)
	return err == nil
}

func (j *job) callStandard(ctx context.Context, name string, args ...any) (memlisp.Value, error) {
	return j.Apply(ctx, j.standard[name], args...)
}

// asTable runs v if it is a query, and counts its rows. They are -1 if it is neither that nor a table.
func (j *job) asTable(ctx context.Context, v memlisp.Value) (_ memlisp.Value, rows int, err error) {
	is := func(predicate string) bool {
		answer, err := j.callStandard(context.WithoutCancel(ctx), predicate, v)
		return err == nil && answer.Truthy()
	}
	if is("query?") {
		if v, err = j.callStandard(ctx, "materialize", v); err != nil {
			return v, 0, err
		}
	}
	if !is("table?") {
		return v, -1, nil
	}
	count, err := j.callStandard(ctx, "row-count", v)
	if err == nil {
		rows, err = memlisp.As[int](count)
	}
	return v, rows, err
}
