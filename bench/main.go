// Bench measures memlisp beside its peers, checks that their answers agree, and prints each ratio with its target.
//
//	go run . [flags] [family …]
//
// Without a family it runs them all.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/bench/corners"
	"github.com/memlisp/memlisp/bench/growth"
	"github.com/memlisp/memlisp/bench/interpreter"
	"github.com/memlisp/memlisp/bench/loading"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/bench/memo"
	"github.com/memlisp/memlisp/bench/ordered"
	"github.com/memlisp/memlisp/bench/queries"
	"github.com/memlisp/memlisp/bench/rows"
	"github.com/memlisp/memlisp/bench/scans"
	"github.com/memlisp/memlisp/bench/storage"
	"github.com/memlisp/memlisp/bench/views"
)

var families = []measure.Family{
	// in the order of docs/performance.md
	scans.Family,
	scans.Others,
	queries.Family,
	queries.Others,
	queries.Small,
	ordered.Family,
	ordered.Shuffled,
	memo.Family,
	views.Family,
	rows.Family,
	loading.Family,
	storage.Family,
	interpreter.Family,
	interpreter.Start,
	corners.Scans,
	corners.Queries,
	corners.Tables,
	corners.Files,
	growth.Family,
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var c measure.Config
	flag.IntVar(&c.Rows, "rows", 10_000_000, "size of the generated tables")
	flag.IntVar(&c.Seed, "seed", 1, "seed of the generated tables")
	flag.IntVar(&c.Runs, "runs", 3, "timed runs behind each median")
	flag.StringVar(&c.Data, "data", filepath.Join(os.TempDir(), "memlisp-bench"), "`directory` that keeps generated files between runs")
	only := flag.String("only", "", "run only the workloads that match this `regexp`")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()

	var err error
	if c.Only, err = regexp.Compile(*only); err != nil {
		return err
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	var all []measure.Result
	for _, family := range chosen {
		results, failure := family.Print(c, os.Stdout)
		if failure != nil { // the other families are still worth their time
			fmt.Println("\nFAILED:", failure)
			err = errors.New("a family has failed")
		}
		all = append(all, results...)
	}
	if len(chosen) == len(families) {
		measure.PrintWorst(os.Stdout, all, 10)
	}
	return err
}

func choose(names []string) ([]measure.Family, error) {
	if len(names) == 0 {
		return families, nil
	}
	var known []string
	for _, family := range families {
		known = append(known, strings.ReplaceAll(strings.ToLower(family.Name), " ", "-"))
	}
	var chosen []measure.Family
	for _, name := range names {
		i := slices.Index(known, strings.ToLower(name))
		if i < 0 {
			return nil, fmt.Errorf("no family %q; there are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, families[i])
	}
	return chosen, nil
}
