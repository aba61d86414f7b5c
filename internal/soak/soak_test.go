package soak

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/memlisp/memlisp"
)

var (
	length = flag.Duration("for", 2*time.Second, "how long to soak; from a minute on, resources must stay level")
	victim = flag.String("victim", "", "work on the database in this `directory` until killed")
)

const (
	samplesPerHalf = 40
	memoBudget     = 8 << 20 // small, so that entries are evicted
)

type soak struct {
	t      *testing.T
	dir    string
	counts tally
	kills  int
}

// TestSoak spends half of its time on restarts, and half on one opening, in which no restart can hide a leak.
func TestSoak(t *testing.T) {
	s := &soak{t: t, dir: t.TempDir()}
	s.opened(func(_ *memlisp.DB, in *memlisp.Interp) { s.eval(in, "(open-shop)") })
	goroutines, files := runtime.NumGoroutine(), openFiles()

	half := *length / 2
	interval := max(half/samplesPerHalf, 500*time.Millisecond)
	var restarted []usage
	for start := time.Now(); time.Since(start) < half; {
		restarted = append(restarted, s.stint(1, interval)...)
		if len(restarted)%2 == 1 {
			s.kill(interval / 4)
		}
	}
	unbroken := s.stint(max(1, int(half/interval)), interval)
	s.opened(s.audit)

	t.Logf("%d calls, %d cancelled, %d changes watched, %d restarts, %d kills",
		s.counts.calls.Load(), s.counts.cancelled.Load(), s.counts.changes.Load(), len(restarted), s.kills)
	if s.counts.calls.Load() == 0 || s.counts.cancelled.Load() == 0 {
		t.Error("the soak did too little to show anything")
	}
	if *length >= time.Minute {
		expectLevel(t, "over restarts", restarted)
		expectLevel(t, "in one opening", unbroken)
	}
	for wait := 0; runtime.NumGoroutine() > goroutines || openFiles() > files; wait++ {
		if wait == 500 {
			t.Fatalf("closing left %d goroutines and %d files", runtime.NumGoroutine()-goroutines, openFiles()-files)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *soak) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *soak) eval(in *memlisp.Interp, src string) memlisp.Value {
	s.t.Helper()
	v, err := in.Eval(s.t.Context(), src)
	s.check(err)
	return v
}

func (s *soak) opened(use func(*memlisp.DB, *memlisp.Interp)) {
	db, err := memlisp.Open(s.dir, memlisp.WithMemoBudget(memoBudget), memlisp.WithRecoveryNotices(func(notice string) { s.t.Log(notice) }))
	s.check(err)
	defer func() { s.check(db.Close()) }()
	in, err := newShop(db)
	s.check(err)
	use(db, in)
}

// audit checks every invariant, and that each transfer that returned is there.
func (s *soak) audit(_ *memlisp.DB, in *memlisp.Interp) {
	s.eval(in, "(audit)")
	stored, err := memlisp.As[int64](s.eval(in, `(booked "transfers")`))
	s.check(err)
	sure, doubtful := s.counts.transfers.Swap(stored), s.counts.doubtfulTransfers.Swap(0)
	if stored < sure || stored > sure+doubtful {
		s.t.Fatalf("%d transfers are stored, after %d that returned and %d that were cut short", stored, sure, doubtful)
	}
}

// stint opens the database and samples the usage at intervals while the actors work.
func (s *soak) stint(samples int, interval time.Duration) (usages []usage) {
	s.opened(func(db *memlisp.DB, in *memlisp.Interp) {
		s.audit(db, in)
		ctx, stop := context.WithCancel(s.t.Context())
		defer stop()
		ended := make(chan error)
		go func() { ended <- work(ctx, db, &s.counts) }()
		for range samples {
			select {
			case err := <-ended:
				s.t.Fatal(err)
			case <-time.After(interval):
				usages = append(usages, measure(s.dir))
			}
		}
		stop()
		s.check(<-ended)
	})
	return usages
}

// kill lets another process work for a while, and kills it. That process reports how many transfers it has seen committed.
func (s *soak) kill(after time.Duration) {
	child := exec.CommandContext(s.t.Context(), os.Args[0], "-test.run=TestVictim", "-victim", s.dir)
	out, err := child.StdoutPipe()
	s.check(err)
	s.check(child.Start())
	var stored int64
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if stored == 0 {
			time.AfterFunc(after/2+rand.N(after), func() { _ = child.Process.Kill() })
		}
		if _, err := fmt.Sscan(lines.Text(), &stored); err != nil {
			s.t.Errorf("the other process says: %s", lines.Text())
		}
	}
	if child.Wait() == nil || stored == 0 {
		s.t.Fatal("the other process ended before it was killed")
	}
	s.counts.transfers.Store(stored)
	s.counts.doubtfulTransfers.Store(1 << 40) // what it committed after its last report
	s.kills++
}

// TestVictim is the process that TestSoak kills.
func TestVictim(t *testing.T) {
	if *victim == "" {
		t.Skip("only TestSoak runs this")
	}
	s := &soak{t: t, dir: *victim}
	s.opened(func(db *memlisp.DB, in *memlisp.Interp) {
		ended := make(chan error)
		go func() { ended <- work(t.Context(), db, &s.counts) }()
		for {
			select {
			case err := <-ended:
				t.Fatal(err)
			case <-time.After(5 * time.Millisecond):
				fmt.Println(s.eval(in, `(transfer) (booked "transfers")`))
			}
		}
	})
}
