package corners

import (
	"io"
	"regexp"
	"testing"

	"github.com/memlisp/memlisp/bench/measure"
)

// TestAnswersAgree runs every workload on the small tables, where it fails if DuckDB answers otherwise.
func TestAnswersAgree(t *testing.T) {
	c := measure.Config{Rows: smallRows, Seed: 2, Runs: 1, Only: regexp.MustCompile(""), Data: t.TempDir()}
	for _, f := range []measure.Family{Scans, Queries, Tables, Files} {
		t.Run(f.Name, func(t *testing.T) {
			if results, err := f.Print(c, io.Discard); err != nil || len(results) == 0 {
				t.Errorf("got %d results and the error %v", len(results), err)
			}
		})
	}
}
