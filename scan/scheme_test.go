package scan_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/shard"
)

// session returns a session on a new database. With workers, it takes the fast ways however few the rows.
func session(shardRows, workers int) *builtins.Session {
	s := &builtins.Session{DB: shard.NewDB(shard.Options{ShardRows: shardRows})}
	s.Scans.Pool.Workers, s.Scans.AlwaysBatch = workers, workers > 0
	return s
}

func TestScheme(t *testing.T) {
	for _, setting := range [][2]int{{shard.MaxRows, 0}, {2, 0}, {2, 3}} {
		t.Run(fmt.Sprintf("%d rows a shard, %d workers", setting[0], setting[1]), func(t *testing.T) {
			lisptest.Files(t, "testdata/*.scm", func(*testing.T) *lisp.Interp {
				return environment().NewInterp(lisp.Config{Host: session(setting[0], setting[1]), Stdout: new(bytes.Buffer)})
			})
		})
	}
}

func TestRetailAnswers(t *testing.T) {
	const path = "../../shared/data/online_retail_2010-12.csv"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the retail file is not beside the project:", err)
	}
	for _, rows := range []int{shard.MaxRows, 5000} {
		lisptest.Files(t, "testdata/retail/*.scm", func(*testing.T) *lisp.Interp {
			in := environment().NewInterp(lisp.Config{Host: session(rows, 2), OSFiles: true})
			in.Define("path", lisp.String(path))
			return in
		})
	}
}

const numbers = `
(create-table nil "t" '((k int) (name string)))
(insert nil "t" '(k name) (map (lambda (k) (list k (if (even? k) "even" "odd"))) (iota 4000)))
(define (all) true)`

func withNumbers(t *testing.T, config lisp.Config) (*lisp.Interp, *builtins.Session) {
	t.Helper()
	s := session(1000, 2)
	config.Host = s
	in := environment().NewInterp(config)
	lisptest.Run(t, in, "setup", numbers)
	return in, s
}

func TestProfileSaysHowCallbacksRan(t *testing.T) {
	for scan, wants := range map[string][]string{
		`'(k) (lambda (k) (>= k 2000)) '(k) + 0`: {
			"scan of main.t at test:1:", "shards: 2 read, 2 pruned", "2000 tested, 2000 passed",
			"filter: kernels, in parallel on 2 workers", "map:    kernels, in parallel", "reduce: aggregates"},
		`'(k) (lambda (k) (and (odd? k) (like (number->string k) "1_"))) '(k) + 0`:                     {"kernels, and 2000 interpreted calls (like)"},
		`'(k) (lambda (k) (and (>= k 1000) (< k 2000))) '(k) + 0`:                                      {"shards: 1 read, 3 pruned", "filter: kernels"},
		`'(k) odd? '(k) (lambda (k) (set! seen k))`:                                                    {"filter: kernels, in parallel", "map:    interpreted, in row order (set! of seen)"},
		`'(k) (lambda (k) (> (random-integer 2) 0)) '(k) + 0`:                                          {"filter: interpreted, in row order (random-integer)"},
		`'() all '(k) (lambda (k) (insert nil "t" '(k) (list (list k) (list 0))))`:                     {"map:    interpreted (insert), in parallel"},
		`'() all '(k) (lambda (k) (insert nil "t" '(k) (list (list k))))`:                              {"map:    kernels, in parallel"},
		`'() all '(k) (lambda (k $update) ($update '("k" (+ k 1))))`:                                   {"map:    kernels, in parallel"},
		`'() all '(k) (lambda (k) (do ((n k (quotient n 2)) (bits 0 (+ bits 1))) ((= n 0) bits))) + 0`: {"map:    kernels, in parallel"},
		`'() all '(name k) (lambda (n k) (cons n (* k (hash-table-ref rates n))))
		 (lambda (h p) (hash-table-update!/default h (car p) (lambda (s) (+ s (cdr p))) 0) h) (make-hash-table) (by-key +)`: {
			"in parallel", "reduce: aggregates"},
		`'() all '(k) (lambda (mean k) (/ (+ mean k) 2)) 0 +`:                        {"in parallel", "reduce: two stages"},
		`'() all '(k name) list (lambda (a b) (if (> (car b) (car a)) b a)) '(0 "")`: {"reduce: contenders"},
		`'(k) (lambda (k) (> k (least))) '(k) (lambda (k) (* k (least))) (lambda (a k) (+ a k (least))) 0`: {
			"filter: kernels, in parallel", "map:    kernels, in parallel", "reduce: aggregates"},
		`'() all '(k) (lambda (k) rates) (lambda (a h) (hash-table-set! h 1 1) a) 0 +`: {"in row order (the reduce may change shared data)"},
	} {
		in, s := withNumbers(t, lisp.Config{})
		var report strings.Builder
		s.Notice = func(line string) { report.WriteString(line + "\n") }
		lisptest.Run(t, in, "setup", `(define seen 0) (define least (make-parameter 2)) (define rates (alist->hash-table '(("odd" . 2) ("even" . 3))))`)
		lisptest.Run(t, in, "test", `(profile (scan nil "t" `+scan+`))`)
		for _, want := range wants {
			if !strings.Contains(report.String(), want) {
				t.Errorf("%s\nreports\n%swant %q", scan, &report, want)
			}
		}
	}
}

func TestErrorInCallbackHasItsPositionAndStack(t *testing.T) {
	in, _ := withNumbers(t, lisp.Config{})
	_, err := in.Eval(t.Context(), "job.scm", `(define (share k)
  (+ 1 (/ 10 (- k 2500))))
(scan nil "t" '() all '(k) (lambda (k) (* 2 (share k))) + 0)`)
	failure, ok := errors.AsType[*lisp.Error](err)
	if !ok || !strings.HasPrefix(err.Error(), "job.scm:2:8: /: division by zero") || !strings.Contains(failure.Backtrace(), "in share") {
		t.Errorf("got %v, want the place of the division and the call of share", err)
	}
}

func TestCancellationLeavesNoWrite(t *testing.T) {
	in, _ := withNumbers(t, lisp.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := in.Eval(ctx, "test", `(scan nil "t" '() all '(k) (lambda (k $update) ($update) (when (= k 3999) (let loop () (loop)))))`)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
	lisptest.Run(t, in, "after", `(test 4000 (row-count (table nil "t"))) (test 1 (insert nil "t" '(k) '((1))))`)
}

// Plain interpretation never gets to the later shard.
func TestErrorEndsAnEndlessLoopInALaterShard(t *testing.T) {
	in, _ := withNumbers(t, lisp.Config{})
	lisptest.Run(t, in, "test", `
(define (trouble k) (cond ((= k 999) (error "early")) ((>= k 1000) (let loop () (loop))) (else k)))
(test-error "early" (scan nil "t" '() all '(k) trouble + 0))
(test-error "early" (scan nil "t" '(k) trouble '(k) + 0))`)
}

func TestLoopsInKernelsGiveWhatTheInterpreterDoes(t *testing.T) {
	in, _ := withNumbers(t, lisp.Config{})
	for _, loop := range []string{
		`(let go ((n (+ k 1)) (steps 0)) (cond ((= n 1) steps) ((even? n) (go (quotient n 2) (+ steps 1))) (else (go (+ 1 (* 3 n)) (+ steps 1)))))`,
		`(let go ((a k) (b 360)) (if (= b 0) a (go b (modulo a b))))`,
		`(do ((i (modulo k 30) (- i 1)) (product 1 (* product i))) ((= i 0) product))`,
		`(do ((i (modulo k 4) (- i 1)) (x 1 (+ (* x 0.5) k))) ((= i 0) x))`,
		`(do ((i (modulo k 5) (- i 1)) (s "" (concat s i)) (last nil s)) ((= i 0) last))`,
		`(let go ((i (modulo k 7))) (and (> i 0) (or (= i 3) (go (- i 2)))))`,
	} {
		lisptest.Run(t, in, "test", `(define (f k) `+loop+`)
(define (same? a b) (if (string? a) (equal? a b) (eqv? a b)))
(test #t (every same? (map f (iota 4000)) (scan nil "t" '() all '(k) (lambda (k) (list (f k))) append '())))`)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := in.Eval(ctx, "test", `(scan nil "t" '() all '(k) (lambda (k) (do ((n k (abs n))) ((< n 0) n))) + 0)`); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an endless loop: got %v, want the deadline", err)
	}
}

func TestIdleInterpreterKeepsNoOldShardAndLittleCode(t *testing.T) {
	in, s := withNumbers(t, lisp.Config{})
	s.Scans.AlwaysBatch = false
	var shards []weak.Pointer[shard.Shard]
	for _, old := range s.DB.Snapshot().Table(shard.Name{Schema: "main", Table: "t"}).Shards() {
		shards = append(shards, weak.Make(old))
	}
	heap := func() int {
		runtime.GC()
		runtime.GC() // which empties the pools
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return int(memory.HeapAlloc)
	}
	lisptest.Run(t, in, "index", `(create-index nil "t" '(k))`)
	before := heap()
	lisptest.Run(t, in, "test", strings.Repeat(`
(scan nil "t" '(k) (lambda (k) (= k 7)) '(name) (lambda (name) name) max)
(scan nil "t" '(k) (lambda (k) (< 5 k 50)) '(k name) (lambda (k name) (cons name (* k 2))) (by-key +))
`, 250)+`(drop-table nil "t")`)
	if grown := heap() - before; grown > 1<<20 {
		t.Errorf("500 scans left %d bytes behind", grown)
	}
	if slices.ContainsFunc(shards, func(p weak.Pointer[shard.Shard]) bool { return p.Value() != nil }) {
		t.Error("a shard of the dropped table is still alive")
	}
	runtime.KeepAlive(in)
}

func TestLimits(t *testing.T) {
	const limit = 16 << 20
	for scan, want := range map[string]error{
		`'(k) (lambda (k) (make-string (+ k 100000) #\a)) (lambda (acc s) (cons s acc)) '()`:        lisp.ErrMemoryLimit,
		`'(k) (lambda (k) (make-string (+ k 100000) #\a)) (lambda (acc s) (cons s acc)) '() append`: lisp.ErrMemoryLimit,
		`'(k) (lambda (k) (list (make-string (+ k 100000) #\a))) append '()`:                        lisp.ErrMemoryLimit,
		`'(k) (lambda (k) (cons (make-string (+ k 100000) #\a) 1)) (by-key +)`:                      lisp.ErrMemoryLimit,
		// One row at a time fits, although a batch does not.
		`'(k) (lambda (k) (string-length (make-string (+ k 100000) #\a))) + 0`: nil,
	} {
		in, _ := withNumbers(t, lisp.Config{MemoryLimit: limit})
		if _, err := in.Eval(t.Context(), "test", `(scan nil "t" '() all `+scan+`)`); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", scan, err, want)
		}
	}
	for _, effect := range []string{"", "(set! seen k)"} {
		in, _ := withNumbers(t, lisp.Config{MemoryLimit: limit})
		src := `(define seen 0) (scan_order nil "t" '() all (list (lambda (k) ` + effect + ` (make-string (+ k 5000) #\a))) '(#t) 0 -1 '(k) values)`
		if _, err := in.Eval(t.Context(), "test", src); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: got %v", src, err)
		}
	}
	_, s := withNumbers(t, lisp.Config{})
	in := environment().NewInterp(lisp.Config{Host: s, StepLimit: 3000})
	if _, err := in.Eval(t.Context(), "test", `(scan nil "t" '() (lambda () true) '(k) + 0)`); !errors.Is(err, lisp.ErrStepLimit) {
		t.Errorf("4,000 rows under a limit of 3,000 steps: got %v", err)
	}
}
