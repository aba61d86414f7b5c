package memlisp_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memlisp/memlisp"
)

// A runaway is a script that must end soon, and leave its host and its interpreter well.
type runaway struct {
	limit   string // the row of docs/limits.md that it meets, if any
	src     string
	options []memlisp.Option
	large   bool // it runs only with -large

	deadline time.Duration
	then     func(*memlisp.Interp, memlisp.Value) error // what the host does with the value

	// One of these says how it ends.
	value, message string
	cause          error
}

var large = flag.Bool("large", false, "also meet the limits that take gigabytes to reach")

// caps returns what the system allows r's process. Its time is that of the processor,
// which a busy machine does not use up.
func (r runaway) caps() (kib, seconds int) {
	if r.large {
		return 4 << 20, 30
	}
	return 1 << 20, 5
}

// TestRunaways runs each in a process of its own.
func TestRunaways(t *testing.T) {
	const variable = "MEMLISP_TEST_RUNAWAY"
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("it needs ulimit -d, and more time than -short allows")
	}
	for i, r := range runaways {
		if chosen := os.Getenv(variable); chosen != "" {
			if chosen == fmt.Sprint(i) {
				r.run(t)
				t.Log("survived")
			}
			continue
		}
		t.Run(r.limit, func(t *testing.T) {
			if r.large && !*large {
				t.Skip("it needs -large")
			}
			t.Parallel()
			kib, seconds := r.caps()
			caps := fmt.Sprintf(`ulimit -d %d && ulimit -t %d && exec "$@"`, kib, seconds)
			child := exec.Command("sh", "-c", caps, "sh", os.Args[0], "-test.run=^TestRunaways$", "-test.v", "-test.timeout=60s")
			child.Env = append(os.Environ(), fmt.Sprint(variable, "=", i), "GOMAXPROCS=2")
			if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "survived") {
				t.Errorf("%.200s: %v\n%.1000s", r.src, err, out)
			}
			t.Log(child.ProcessState.UserTime()+child.ProcessState.SystemTime(), "of processor time")
		})
	}
}

func TestEachStatedLimitHasARunaway(t *testing.T) {
	page, err := os.ReadFile("docs/limits.md")
	check(t, err)
	var stated, met []string
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(line, " | "); len(cells) > 1 && cells[0] != "| What" {
			stated = append(stated, strings.TrimPrefix(cells[0], "| "))
		}
	}
	for _, r := range runaways {
		if r.limit != "" && !slices.Contains(met, r.limit) {
			met = append(met, r.limit)
		}
	}
	expectEqual(t, met, stated)
}

const runawayHelpers = `
	(define (ring) (let ((x (list 1 2))) (set-cdr! (cdr x) x) x))
	(define (nest) (let ((x (list 1))) (set-car! x x) x))
	(define (wrapped n wrap x) (if (= n 0) x (wrapped (- n 1) wrap (wrap x))))
	(define (countless) (wrapped 100 (lambda (x) (list x x)) '()))
	(define (names n) (map (lambda (i) (concat "c" i)) (iota n)))
	(define (numbers n) (make-table '(a) (map list (iota n))))`

func (r runaway) run(t *testing.T) {
	db, err := memlisp.Open("", memlisp.WithMemoBudget(1<<20))
	check(t, err)
	in := db.NewInterp(append([]memlisp.Option{memlisp.WithMemoryLimit(32 << 20), memlisp.WithFS(runawayFiles)}, r.options...)...)
	check(t, in.Define("crash", func(i int) int { return []int{}[i] }))
	check(t, in.Define("page", func() string { return strings.Repeat("x", 4096) }))
	check(t, in.Define("call-back", func(f func()) { f() }))
	check(t, in.Define("endless-link", func() any { var p any; p = &p; return p }))
	eval(t, in, runawayHelpers)
	ctx := t.Context()
	if r.deadline > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, r.deadline)
		defer cancel()
	}
	v, err := in.Eval(ctx, r.src)
	if r.then != nil {
		check(t, err)
		err = r.then(in, v)
	}
	switch {
	case r.value != "":
		check(t, err)
		expectEqual(t, v.String(), r.value)
	case r.message != "":
		expectError(t, err, r.message)
	case !errors.Is(err, r.cause):
		t.Errorf("got the error %v, want %v", err, r.cause)
	}
	expect(t, in, `(length (iota 10000))`, "10000")
}
