package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
)

// A sumJob opens one side's database and sums a column. The files are in the
// operating system's cache.
type sumJob struct {
	DuckDB              bool
	Path, Table, Column string
}

// A sumResult is the answer, and the time from before opening until it was there.
type sumResult struct {
	Sum  float64
	Took time.Duration
}

// childVariable holds a job for this program to run in place of the benchmarks.
const childVariable = "MEMLISP_BENCH_SUM"

func init() {
	text := os.Getenv(childVariable)
	if text == "" {
		return
	}
	var job sumJob
	if err := json.Unmarshal([]byte(text), &job); err != nil {
		log.Fatal(err)
	}
	result, err := job.run()
	if err := errors.Join(err, json.NewEncoder(os.Stdout).Encode(result)); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func (j sumJob) run() (result sumResult, err error) {
	runtime.GC() // the garbage of the run before is not this one's
	start := time.Now()
	if j.DuckDB {
		db, err := dataset.OpenDuckDB(j.Path)
		if err != nil {
			return result, err
		}
		err = db.QueryRow(fmt.Sprintf("SELECT sum(%s)::DOUBLE FROM %s", j.Column, j.Table)).Scan(&result.Sum)
		result.Took = time.Since(start)
		return result, errors.Join(err, db.Close())
	}
	db, err := memlisp.Open(j.Path)
	if err != nil {
		return result, err
	}
	sum, err := db.NewInterp().Eval(context.Background(),
		fmt.Sprintf(`(scan nil %q '() (lambda () true) '(%s) (lambda (x) x) + 0)`, j.Table, j.Column))
	if err == nil {
		result.Sum, err = memlisp.As[float64](sum)
	}
	result.Took = time.Since(start)
	return result, errors.Join(err, db.Close())
}

// runInNewProcess makes the job pay for fresh memory and for setting up its library.
func (j sumJob) runInNewProcess() (result sumResult, err error) {
	self, selfErr := os.Executable()
	text, textErr := json.Marshal(j)
	if err := errors.Join(selfErr, textErr); err != nil {
		return result, err
	}
	child := exec.Command(self)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+string(text)), os.Stderr
	out, err := child.Output()
	if err == nil {
		err = json.Unmarshal(out, &result)
	}
	return result, err
}

func (s stored) measureSum(c measure.Config, r *measure.Report, column string) error {
	for _, mode := range []struct {
		note string
		run  func(sumJob) (sumResult, error)
	}{{"in a new process", sumJob.runInNewProcess}, {"again in one process", sumJob.run}} {
		var got, want float64
		sideOf := func(job sumJob, sum *float64) side {
			return func() (time.Duration, error) {
				result, err := mode.run(job)
				*sum = result.Sum
				return result.Took, err
			}
		}
		ours, theirs, err := alternate(c,
			sideOf(sumJob{false, s.ours, s.table, column}, &got), sideOf(sumJob{true, s.theirs, s.table, column}, &want))
		if err != nil {
			return err
		}
		if math.Abs(got-want) > 1e-9*math.Abs(want) {
			return fmt.Errorf("the sum of %s is %v, but DuckDB has %v", column, got, want)
		}
		r.Add(measure.Result{
			Workload: s.sumName(column), Ours: measure.Millis(ours), Theirs: measure.Millis(theirs), Peer: "DuckDB", Target: 2, Note: mode.note,
		})
	}
	return nil
}
