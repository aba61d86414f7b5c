package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

// A script is the same work in both languages. $source is a Parquet file of
// the upkeep's table, $copy a free path, and $commits the number of SQL's $inserts.
type script struct{ scheme, sql string }

// An upkeep is timed from before a copy of a database is opened until it is closed.
type upkeep struct {
	name, table string
	// The copy is taken after history has run, and before that database is closed.
	history, work script
	checked       string // the database whose ticks are compared, if the answer is not that of work
}

var (
	loadTicks = script{`(load-parquet nil 'ticks "$source")`, `CREATE TABLE ticks AS FROM '$source'; CHECKPOINT;`}
	// Every commit is in the log, so this is what a crash leaves.
	manyCommits = script{
		loadTicks.scheme + `(do ((i 0 (+ i 1))) ((= i $commits)) (insert nil 'ticks '(seq sym price size) (list (list (- -1 i) "late" 1.5 i))))`,
		loadTicks.sql + "$inserts",
	}
	fingerprint = script{
		`(scan nil 'ticks '() (lambda () true) '(seq size) (lambda (seq size) (* (abs seq) size)) + 0)`,
		`SELECT sum(abs(seq) * size)::VARCHAR FROM ticks`,
	}
)

var upkeeps = []upkeep{
	{name: "durable bulk load", table: "ticks", work: loadTicks, checked: "db"},
	{name: "scattered updates, and a checkpoint", table: "ticks", history: loadTicks, checked: "db", work: script{
		`(scan nil 'ticks '(size) (lambda (size) (<= size 10)) '(size) (lambda (size $update) ($update (list "size" (+ size 7)))))`,
		`UPDATE ticks SET size = size + 7 WHERE size <= 10; CHECKPOINT`,
	}},
	{name: "reopen after many commits", table: "ticks", history: manyCommits, checked: "db", work: script{`(row-count (table nil 'ticks))`, `SELECT count(*) FROM ticks`}},
	{name: "backup", table: "ticks", history: loadTicks, checked: "copy", work: script{
		`(backup "$copy")`, `ATTACH '$copy' AS other; COPY FROM DATABASE db TO other; DETACH other`,
	}},
}

var search = upkeep{
	name: "open and search long strings", table: "events",
	history: script{
		`(materialize (query (read-parquet "$source") (colord url)) nil 'pages)`,
		`CREATE TABLE pages AS SELECT url FROM '$source'; CHECKPOINT`,
	},
	work: script{`(row-count (query (table nil 'pages) (sel (like url "%abc%"))))`, `SELECT count(*) FROM pages WHERE url LIKE '%abc%'`},
}

// MeasureUpkeep times what keeps a stored table: loading, checkpoints, recovery and backups.
func MeasureUpkeep(c measure.Config, r *measure.Report) error { return measureAll(c, r, upkeeps...) }

// MeasureSearch times the first search of stored text.
func MeasureSearch(c measure.Config, r *measure.Report) error { return measureAll(c, r, search) }

func measureAll(c measure.Config, r *measure.Report, upkeeps ...upkeep) error {
	for _, u := range upkeeps {
		if !c.Wants(u.name) {
			continue
		}
		if err := withScratch(c, func(scratch string) error { return u.measure(c, r, scratch) }); err != nil {
			return fmt.Errorf("%s: %w", u.name, err)
		}
	}
	return nil
}

// An engine runs its half of a script on the database at a path, and calls then
// before it closes that. It returns the last value as text.
type engine func(path string, s script, then func() error) (string, error)

func (u upkeep) measure(c measure.Config, r *measure.Report, scratch string) error {
	source, err := dataset.File(c, u.table, "parquet")
	if err != nil {
		return err
	}
	commits := min(c.Rows/10, 5000)
	var inserts strings.Builder
	for i := range commits {
		fmt.Fprintf(&inserts, "INSERT INTO ticks VALUES (%d, 'late', 1.5, %d);", -1-i, i)
	}
	before, after := filepath.Join(scratch, "before"), filepath.Join(scratch, "after")
	fill := strings.NewReplacer("$source", source, "$copy", filepath.Join(after, "copy"), "$commits", fmt.Sprint(commits), "$inserts", inserts.String())
	history, work := u.history.with(fill), u.work.with(fill)
	nothing := func() error { return nil }

	var sides [2]side
	var answers [2]string
	for i, run := range []engine{runMemlisp, runDuckDB} {
		start := fmt.Sprint(before, i)
		if err := os.Mkdir(after, 0o750); err != nil {
			return err
		}
		_, err := run(filepath.Join(after, "db"), history, func() error { return copyDir(start, after) })
		if err := errors.Join(err, os.RemoveAll(after)); err != nil {
			return err
		}
		sides[i] = func() (time.Duration, error) {
			if err := copyDir(after, start); err != nil {
				return 0, err
			}
			runtime.GC()
			began := time.Now()
			answer, err := run(filepath.Join(after, "db"), work, nothing)
			took := time.Since(began)
			if answers[i] = answer; err == nil && u.checked != "" {
				answers[i], err = run(filepath.Join(after, u.checked), fingerprint, nothing)
			}
			return took, errors.Join(err, os.RemoveAll(after))
		}
	}
	ours, theirs, err := alternate(c, sides[0], sides[1])
	if err != nil {
		return err
	}
	if answers[0] != answers[1] {
		return fmt.Errorf("the answer is %v, but DuckDB has %v", answers[0], answers[1])
	}
	r.Add(measure.Result{Workload: u.name, Ours: measure.Millis(ours), Theirs: measure.Millis(theirs), Peer: "DuckDB", Target: 1})
	return nil
}

func (s script) with(r *strings.Replacer) script {
	return script{r.Replace(s.scheme), r.Replace(s.sql)}
}

// copyDir syncs the copies, or the timed work would have to.
func copyDir(to, from string) error {
	return cmp.Or(os.CopyFS(to, os.DirFS(from)), filepath.WalkDir(to, func(path string, _ os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	}))
}

func runMemlisp(path string, s script, then func() error) (string, error) {
	db, err := memlisp.Open(path)
	if err != nil {
		return "", err
	}
	value, err := interpOf(db).Eval(context.Background(), s.scheme)
	return value.String(), errors.Join(err, then(), db.Close())
}

func runDuckDB(path string, s script, then func() error) (string, error) {
	db, err := dataset.OpenDuckDB(path)
	if err != nil {
		return "", err
	}
	rows, err := duel.Query(db, cmp.Or(s.sql, "SELECT 1"))
	return strings.Trim(fmt.Sprint(rows), "[]"), errors.Join(err, then(), db.Close())
}
