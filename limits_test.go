package memlisp_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/memlisp/memlisp"
)

const circular = `(define (ring) (let ((x (list 1 2))) (set-cdr! (cdr x) x) x))
	(define (nest) (let ((x (list 1))) (set-car! x x) x))`

// A runaway is a script that must end, and leave its host and its interpreter well.
type runaway struct {
	name, src string
	deadline  time.Duration
	asAny     bool // the host converts the value

	// One of these says how it ends.
	value, message string
	cause          error
}

var runaways = []runaway{
	{name: "deep recursion", src: `(let f ((n 1000000)) (if (= n 0) 0 (+ 1 (f (- n 1)))))`, value: "1000000"},
	{name: "endless recursion", src: `(let f () (+ 1 (f)))`, message: "recursion is too deep"},
	{name: "endless recursion through the host", src: `(let f () (call-back f))`, message: "deep"},
	{name: "endless macro", src: `(define-syntax m (syntax-rules () ((_ x) (m (x))))) (m 1)`, cause: memlisp.ErrMemoryLimit},
	{name: "deep source", src: strings.Repeat("(list ", 1e6) + strings.Repeat(")", 1e6), message: "nest"},
	{name: "write a circle", src: `(let ((p (open-output-string))) (write (ring) p) (get-output-string p))`, value: `"#0=(1 2 . #0#)"`},
	{name: "compare circles", src: `(list (equal? (ring) (ring)) (equal? (nest) (nest)))`, value: "(#t #t)"},
	{name: "length of a circle", src: `(length (ring))`, message: "expected a list"},
	{name: "hash a circle", src: `(let ((h (alist->hash-table (map list (iota 20))))) (hash-table-set! h (ring) 1) (hash-table-ref h (ring)))`, value: "1"},
	{name: "convert a circle", src: `(ring)`, asAny: true, message: "can hold, got (1 2 1 2"},
	{name: "convert a nest", src: `(nest)`, asAny: true, message: "circular"},
	{name: "convert shared parts", src: `(do ((i 0 (+ i 1)) (x '() (list x x))) ((= i 100) x))`, asAny: true, message: "MiB"},
	{name: "huge vector", src: `(make-vector 6250000000 0)`, cause: memlisp.ErrMemoryLimit},
	{name: "hoard strings", src: `(guard (e (#t 0)) (do ((l '() (cons (make-string 1000 #\x) l))) (#f)))`, cause: memlisp.ErrMemoryLimit},
	{name: "hoard what the host returns", src: `(do ((l '() (cons (page) l))) (#f))`, cause: memlisp.ErrMemoryLimit},
	{name: "guarded loop", src: `(let again () (guard (e (#t (again))) (let loop () (loop))))`, deadline: 50 * time.Millisecond, cause: context.DeadlineExceeded},
	{name: "panic in the host", src: `(crash 1)`, message: "crash: panic: runtime error: index out of range"},
}

// TestRunaways runs each in a process of its own, whose memory the system caps.
func TestRunaways(t *testing.T) {
	const variable = "MEMLISP_TEST_RUNAWAY"
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("it needs ulimit -d, and more time than -short allows")
	}
	for _, r := range runaways {
		if name := os.Getenv(variable); name != "" {
			if name == r.name {
				r.run(t)
				t.Log("survived")
			}
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			child := exec.Command("sh", "-c", `ulimit -d 1048576 && exec "$@"`, "sh", os.Args[0], "-test.run=^TestRunaways$", "-test.v", "-test.timeout=60s")
			child.Env = append(os.Environ(), variable+"="+r.name)
			if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "survived") {
				t.Errorf("%v\n%.2000s", err, out)
			}
		})
	}
}

func (r runaway) run(t *testing.T) {
	in := open(t).NewInterp(memlisp.WithMemoryLimit(128 << 20))
	check(t, in.Define("crash", func(i int) int { return []int{}[i] }))
	check(t, in.Define("page", func() string { return strings.Repeat("x", 4096) }))
	check(t, in.Define("call-back", func(f func()) { f() }))
	eval(t, in, circular)
	ctx := t.Context()
	if r.deadline > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, r.deadline)
		defer cancel()
	}
	v, err := in.Eval(ctx, r.src)
	if r.asAny {
		check(t, err)
		_, err = memlisp.As[any](v)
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
	expect(t, in, `(length (iota 100000))`, "100000")
}
