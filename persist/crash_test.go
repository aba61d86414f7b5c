package persist

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memlisp/memlisp/persist/internal/crashfs"
	"github.com/memlisp/memlisp/shard"
)

var (
	firstSeed = flag.Uint64("seed", 1, "first seed of the random scripts")
	seeds     = flag.Uint64("seeds", 1, "how many random scripts to crash and fail")
)

const (
	scriptLength = 40
	writers      = 3
)

var root = filepath.FromSlash("/home/db")

// A disk is a file system, with the states of a script that it may hold.
type disk struct {
	fs          *crashfs.FS
	least, most int
	history     string
}

// A life is one process: it opens a disk, goes on with a script from several
// goroutines, and closes. It runs in a synctest bubble, where each change to the
// disk takes a seeded time, which decides how writers and checkpoints interleave.
type life struct {
	script  *script
	options Options
	hook    crashfs.Hook // may be nil

	mu sync.Mutex
	disk
	store   *Store
	reached map[*shard.Snapshot]int
	opened  int // the state that is durable even where syncing is off
	stopped bool
	calls   map[string]uint64
	crashes []disk // one for each change to the disk, just before it
}

func changesDisk(op string) bool {
	return slices.Contains([]string{"Mkdir", "Create", "WriteAt", "Sync", "SyncDir", "Rename", "Remove"}, op)
}

func (l *life) beforeCall(op, path string) error {
	// A crash at any other call leaves what a crash at the next change does.
	if changesDisk(op) {
		l.mu.Lock()
		l.calls[path]++
		r := rand.New(rand.NewPCG(l.script.seed<<32|l.calls[path], uint64(crc32.ChecksumIEEE([]byte(path)))))
		l.mu.Unlock()
		time.Sleep(time.Duration(1 + r.IntN(1e6)))
		l.crashHere(op + " " + path)
	}
	if l.hook != nil {
		return l.hook(op, path)
	}
	return nil
}

// crashHere keeps a copy of the disk. What readers can see by now must survive.
func (l *life) crashHere(call string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store != nil {
		l.least = max(l.least, l.reached[l.store.db.Snapshot()])
	}
	least := l.least
	if l.options.NoSync {
		least = l.opened
	}
	history := fmt.Sprintf("%s; stopped at change %d (%s)", l.history, len(l.crashes), call)
	l.crashes = append(l.crashes, disk{l.fs.Killed(), least, l.most, history})
}

// live returns an error if a promise was broken.
func (l *life) live(commits int) error {
	l.reached, l.calls, l.opened = map[*shard.Snapshot]int{}, map[string]uint64{}, l.least
	l.fs.Hook = l.beforeCall
	defer l.crashHere("the end")
	s, err := open(directory{l.fs, root}, l.options)
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	found, err := dump(s.db.Snapshot())
	if errors.Is(err, syscall.ENOSPC) {
		found, err = dump(s.db.Snapshot())
	}
	if err != nil {
		return err
	}
	state := l.least + slices.Index(l.script.states[l.least:l.most+1], found)
	if state < l.least {
		return fmt.Errorf("the database is in none of states %d to %d:\n%s", l.least, l.most, found)
	}
	if s.log.failed() != nil {
		return nil
	}
	l.store, l.least, l.most, l.opened = s, state, state, state
	var group sync.WaitGroup
	errs := make([]error, writers)
	for i := range errs {
		group.Go(func() {
			time.Sleep(time.Duration(i))
			errs[i] = l.write(min(state+commits, l.script.length()))
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// write commits the script's next transaction until the given state or a failure.
func (l *life) write(until int) error {
	for done := false; !done; {
		var i int
		err := transact(context.Background(), l.store.db, func(tx *shard.Txn) error {
			l.mu.Lock()
			i, done = l.most, l.most == until || l.stopped
			l.mu.Unlock()
			if done {
				return nil
			}
			if err := l.script.play(tx, i); err != nil {
				return err
			}
			l.mu.Lock()
			defer l.mu.Unlock()
			l.most, l.reached[tx.Snapshot()] = i+1, i+1
			return nil
		})
		l.mu.Lock()
		switch {
		case err == nil && !done:
			l.least = max(l.least, i+1)
		case errors.Is(err, ErrNotCommitted):
			l.most, l.stopped, err = min(l.most, i), true, nil
		case errors.Is(err, ErrOutcomeUnknown):
			l.stopped, err = true, nil
		case errors.Is(err, syscall.ENOSPC): // a column could not be read: try again
			err = nil
		}
		l.mu.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// An explorer lives lives, and then others after each of their possible crashes.
type explorer struct {
	script  *script
	options Options
	hook    crashfs.Hook
	rng     *rand.Rand
	lives   int
}

func newExplorer(tb testing.TB, seed uint64, noSync bool) *explorer {
	options := tiny
	options.NoSync = noSync
	return &explorer{script: newScript(tb, seed, scriptLength), options: options, rng: rand.New(rand.NewPCG(seed, 0))}
}

func (e *explorer) live(d disk, commits int, hook crashfs.Hook) (*life, error) {
	e.lives++
	l := &life{script: e.script, options: e.options, hook: hook, disk: d}
	if err := l.live(commits); err != nil {
		return nil, fmt.Errorf("seed %d%s: %w", e.script.seed, d.history, err)
	}
	return l, nil
}

func (e *explorer) losePower(d disk) disk {
	return disk{d.fs.PowerLost(e.rng), d.least, d.most, d.history + "; power lost"}
}

// explore crashes a life at every change. Up to the given depth, it does the same
// to the lives that follow, whose first changes are those of recovery.
func (e *explorer) explore(d disk, commits, depth int) error {
	l, err := e.live(d, commits, e.hook)
	if err != nil || depth == 0 {
		return err
	}
	for _, crash := range l.crashes {
		next := []disk{e.losePower(crash)}
		if depth > 1 {
			next = append(next, crash) // only killed
		}
		for _, d := range next {
			if err := e.explore(d, min(depth-1, 1), depth-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func forSeeds(t *testing.T, test func(t *testing.T, seed uint64)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		synctest.Test(t, func(t *testing.T) { test(t, seed) })
	}
}

func TestCrashAtEveryCall(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		e := newExplorer(t, seed, false)
		commits := scriptLength
		if raceDetector {
			commits /= 4
		}
		must(t, e.explore(disk{fs: crashfs.New()}, commits, 2))
		t.Logf("seed %d: %d openings", seed, e.lives)
	})
}

func TestWithoutSyncsACrashLosesOnlyTheLastCommits(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		must(t, newExplorer(t, seed, true).explore(disk{fs: crashfs.New()}, scriptLength, 1))
	})
}

func TestFailEveryCall(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		e := newExplorer(t, seed, false)
		l, err := e.live(disk{fs: crashfs.New()}, scriptLength/2, nil)
		must(t, err)
		for _, start := range []disk{{fs: crashfs.New()}, l.crashes[len(l.crashes)*2/3]} {
			failures := 0
			for e.failCall(t, start, failures) {
				failures++
			}
			if t.Logf("seed %d: failed each of %d calls", seed, failures); failures < 50 {
				t.Error("that is too few to be a test")
			}
		}
	})
}

// failCall fails call n of a life, and reports whether there was one. The database
// is then reopened with and without a power loss, written to, and crashed again.
func (e *explorer) failCall(t *testing.T, start disk, n int) bool {
	var mu sync.Mutex
	start.fs, start.history = start.fs.Killed(), fmt.Sprintf("%s; call %d fails", start.history, n)
	l, err := e.live(start, scriptLength/2, func(string, string) error {
		mu.Lock()
		defer mu.Unlock()
		if n--; n == -1 {
			return syscall.ENOSPC
		}
		return nil
	})
	must(t, err)
	end := l.crashes[len(l.crashes)-1]
	must(t, e.explore(e.losePower(end), 0, 0))
	l, err = e.live(end, 1, nil)
	must(t, err)
	for range 3 {
		must(t, e.explore(e.losePower(l.crashes[e.rng.IntN(len(l.crashes))]), 0, 0))
	}
	return n < 0
}

// TestEverySyncIsNeeded shows that the crash tests can fail: they find a broken
// promise once the syncs of any one line of this package do nothing.
func TestEverySyncIsNeeded(t *testing.T) {
	sites := syncSites(t)
	if len(sites) == 0 {
		t.Fatal("found no syncs")
	}
	synctest.Test(t, func(t *testing.T) {
		must(t, crashWithout(t, "no line"))
		for _, site := range sites {
			if err := crashWithout(t, site); err != nil {
				t.Logf("without %s: %s", site, strings.SplitN(err.Error(), "\n", 2)[0])
			} else {
				t.Errorf("nothing breaks without the sync at %s", site)
			}
		}
	})
}

func crashWithout(t *testing.T, site string) error {
	for _, noSync := range []bool{false, true} {
		e := newExplorer(t, *firstSeed, noSync)
		e.hook = func(op, _ string) error {
			if strings.HasPrefix(op, "Sync") && callSite() == site {
				return crashfs.ErrSkip
			}
			return nil
		}
		if err := e.explore(disk{fs: crashfs.New()}, scriptLength, 1); err != nil {
			return err
		}
	}
	return nil
}

// syncSites lists the calls of Sync and SyncDir in the package's source.
func syncSites(t *testing.T) (sites []string) {
	paths, err := filepath.Glob("*.go")
	must(t, err)
	positions := token.NewFileSet()
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, path, nil, 0)
		must(t, err)
		for node := range ast.Preorder(file) {
			if method, ok := node.(*ast.SelectorExpr); ok && strings.HasPrefix(method.Sel.Name, "Sync") {
				sites = append(sites, fmt.Sprintf("%s:%d", path, positions.Position(method.Pos()).Line))
			}
		}
	}
	return sites
}

// callSite returns the line of the package that called the file system.
func callSite() string {
	for depth := 1; ; depth++ {
		_, path, line, ok := runtime.Caller(depth)
		if !ok || filepath.Base(filepath.Dir(path)) == "persist" && !strings.HasSuffix(path, "_test.go") {
			return fmt.Sprintf("%s:%d", filepath.Base(path), line)
		}
	}
}
