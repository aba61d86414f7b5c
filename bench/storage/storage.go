// Package storage measures a database in a directory: durable commits beside
// SQLite, and opening and size beside DuckDB.
package storage

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/memlisp/memlisp/bench/measure"
)

// Family is the workloads that touch the disk.
var Family = measure.Family{Name: "Storage", Run: func(c measure.Config, r *measure.Report) error {
	return withScratch(c, func(scratch string) error {
		return cmp.Or(measureCommits(c, r, scratch), measureStored(c, r, scratch))
	})
}}

func withScratch(c measure.Config, f func(scratch string) error) error {
	// The temporary directory may be in memory, where a sync costs nothing; this one can be chosen.
	if err := os.MkdirAll(c.Data, 0o750); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(c.Data, "storage")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return f(scratch)
}

// A side runs its work once, and returns the time of the part that counts.
type side func() (time.Duration, error)

// alternate gives the median time of each side. They take turns, because a
// disk's speed drifts.
func alternate(c measure.Config, ours, theirs side) (ourTime, theirTime time.Duration, err error) {
	var times [2][]time.Duration
	for range c.Runs {
		for i, run := range []side{ours, theirs} {
			took, err := run()
			if err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], took)
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	return times[0][c.Runs/2], times[1][c.Runs/2], nil
}
