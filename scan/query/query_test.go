package query_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/shard"
	"github.com/memlisp/memlisp/stdlib"
)

var environment = sync.OnceValue(func() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{
		Builtins: append(library.Builtins(), builtins.Builtins()...), Libraries: stdlib.Files, Rewrites: builtins.Rewrites(),
	})
})

// A bench is an interpreter on a database of its own.
type bench struct {
	*lisp.Interp
	t       *testing.T
	session *builtins.Session
}

// newBench defines (seen x), a pure procedure that returns x, and (calls), which tells how often that was called since last time.
func newBench(t *testing.T, shardRows int, config lisp.Config) *bench {
	t.Helper()
	b := &bench{t: t, session: &builtins.Session{DB: shard.NewDB(shard.Options{ShardRows: shardRows})}}
	config.Host = b.session
	b.Interp = environment().NewInterp(config)
	var calls atomic.Int64
	b.Define("seen", lisp.NewBuiltin(lisp.Builtin{Name: "seen", Params: "x", Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value {
		calls.Add(1)
		return x
	}}))
	b.Define("calls", lisp.NewBuiltin(lisp.Builtin{Name: "calls", Effects: lisp.Shared, Fn: func(*lisp.Thread, []lisp.Value) lisp.Value {
		return lisp.Int(calls.Swap(0))
	}}))
	return b
}

func (b *bench) eval(format string, args ...any) lisp.Value {
	b.t.Helper()
	src := fmt.Sprintf(format, args...)
	v, err := b.Eval(context.Background(), "test", src)
	if err != nil {
		b.t.Fatalf("%.300s: %v", src, err)
	}
	return v
}

// numbers defines the table big, whose column i counts up to n thousand.
const numbers = `
(define thousand (make-table '(a) (map list (iota 1000))))
(define big (materialize (query (make-table '(b) (map list (iota %d))) (join thousand ()) (willbe i (+ a (* b 1000))) (colord i))))`

func TestScripts(t *testing.T) {
	for _, shardRows := range []int{3, shard.MaxRows} {
		lisptest.Files(t, "testdata/*.scm", func(t *testing.T) *lisp.Interp {
			t.Helper()
			return newBench(t, shardRows, lisp.Config{}).Interp
		})
	}
}

func TestFloatsRoundAlikeWithAnyWorkers(t *testing.T) {
	b := newBench(t, 5000, lisp.Config{})
	b.eval(numbers, 300)
	var first string
	for workers := 1; workers <= 4; workers++ {
		b.session.Scans.Pool.Workers = workers
		got := b.eval(`(format "~s" (rows (query big (sel (odd? (quotient i 7))) (willbe x (/ 1.0 (+ i 3)))
			(tabu ((k (modulo i 3))) (s (sum x)) (m (avg x)) (d (stddev x)) (w (wavg i x))))))`).Str()
		if workers == 1 {
			first = got
		} else if got != first {
			t.Errorf("%d workers give %s, and one gives %s", workers, got, first)
		}
	}
}

func TestLimits(t *testing.T) {
	b := newBench(t, shard.MaxRows, lisp.Config{MemoryLimit: 24 << 20})
	b.eval(numbers, 400)
	for _, src := range []string{
		`(rows (query big (willbe a i) (willbe b i)))`,
		`(materialize (query big (willbe s (make-string 200 #\x)) (willbe u (concat s i))))`,
		`(rows (query big (tabu ((s (concat (make-string 200 #\x) i))) (n (count))) (limit 1)))`,
		`(rows (query big (limit 20000) (willbe j i) (crosstab (i) j (count))))`,
		`(rows (query big (limit 3000) (willbe l (iota 3000 i)) (flatten) (tabu () (s (sum l)))))`,
	} {
		if _, err := b.Eval(context.Background(), "test", src); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: got %v, want the memory limit", src, err)
		}
	}
	// Working memory is given back.
	b.eval(`(do ((n 0 (+ n 1))) ((= n 8)) (rows (query big (sort (desc (* i 0.37))) (at '(5)))))`)

	steps := newBench(t, shard.MaxRows, lisp.Config{StepLimit: 2_000_000})
	steps.eval(numbers, 100)
	src := `(do ((n 0 (+ n 1))) ((= n 30)) (rows (query big (tabu () (s (sum i))))))`
	if _, err := steps.Eval(context.Background(), "test", src); !errors.Is(err, lisp.ErrStepLimit) {
		t.Errorf("got %v, want the step limit", err)
	}
}

func TestCancellation(t *testing.T) {
	b := newBench(t, shard.MaxRows, lisp.Config{})
	b.eval(numbers, 300)
	for _, ops := range []string{
		`(sort (concat i "x")) (at '(1))`, `(tabu ((k (* i 0.37))) (m (median i)))`, `(sel (let spin () (spin)))`,
	} {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
		_, err := b.Eval(ctx, "test", `(let again () (materialize (query big `+ops+`)) (again))`)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the deadline", ops, err)
		}
	}
	if n := b.eval(`(row-count (query big (sel (< i 7))))`); n != lisp.Int(7) {
		t.Errorf("afterwards got %v, want 7", n)
	}
}

func TestQueriesInsideParallelCallbacks(t *testing.T) {
	b := newBench(t, 10, lisp.Config{})
	b.session.Scans.Pool.Workers = 4
	b.eval(numbers, 1)
	got := b.eval(`(define few (query big (sel (< i 5))))
		(scan nil big '() (lambda () #t) '(i) (lambda (i) (* i (row-count few))) + 0)`)
	if want := lisp.Int(5 * 999 * 1000 / 2); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestProfile(t *testing.T) {
	b := newBench(t, 1000, lisp.Config{})
	var notices []string
	b.session.Notice = func(line string) { notices = append(notices, line) }
	b.eval(numbers, 10)
	b.eval(`(materialize big nil "t") (profile (rows (query (table nil "t") (sel (>= i 7500)) (tabu () (s (sum (* i 2)))))))`)
	for _, want := range []string{"scan of main.t", "3 read, 7 pruned", "3000 tested, 2500 passed", "filter: kernels"} {
		if report := strings.Join(notices, "\n"); !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}
