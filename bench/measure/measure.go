// Package measure times workloads beside their peers and prints the ratios.
//
// A Family runs its workloads on both sides, checks that the answers agree and adds one Result a workload to a Report.
package measure

import (
	"regexp"
	"runtime"
	"slices"
	"time"
)

// Config is what the command line chooses for every family.
type Config struct {
	Rows int            // size of the generated tables
	Seed int            // seed of the generated tables
	Runs int            // timed runs behind each median
	Only *regexp.Regexp // workloads to run
	Data string         // directory that keeps generated files between runs
}

// Wants reports whether the named workload was asked for.
func (c Config) Wants(workload string) bool { return c.Only.MatchString(workload) }

// A Family is a group of workloads with a common target.
type Family struct {
	Name string
	Mean float64 // target for the geometric mean of the ratios, or 0
	Run  func(Config, *Report) error
}

// Timing is the time that one piece of work takes.
type Timing struct {
	First  time.Duration // the first run, before any cache or index exists
	Median time.Duration // of the runs after it
}

// Time runs work once and then Runs times more.
func (c Config) Time(work func() error) (Timing, error) {
	return c.TimeAfter(func() error { return nil }, work)
}

// TimeAfter is Time with an untimed step ahead of each run.
func (c Config) TimeAfter(before, work func() error) (Timing, error) {
	runtime.GC() // the garbage of the set-up is not the workload's
	times := make([]time.Duration, 1+c.Runs)
	for i := range times {
		if err := before(); err != nil {
			return Timing{}, err
		}
		start := time.Now()
		if err := work(); err != nil {
			return Timing{}, err
		}
		times[i] = time.Since(start)
	}
	warm := times[1:]
	slices.Sort(warm)
	return Timing{First: times[0], Median: warm[len(warm)/2]}, nil
}
