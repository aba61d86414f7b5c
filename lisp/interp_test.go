package lisp_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
)

const tally = `(define-library (memlisp tally)
  (export tally! ; a comment (among the exports)
          twice unless-zero %private)
  (begin
    (define total 0)
    (define (%private) 0)

    ;; Adds n to the total,
    ;; and returns that.
    (define (tally! n . ignored)
      (set! total (+ total n))
      total)

    (define (twice x) (list (car x) (car x)))

    ;; (unless-zero n body ...)
    ;; Runs body.
    (define-macro (unless-zero n . body)
      (list (syntax-close 'if) (list (syntax-close 'zero?) n) 0 (cons (syntax-close 'begin) body)))))`

func tallyEnvironment() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{
		Builtins:  library.Builtins(),
		Libraries: fstest.MapFS{"tally.scm": {Data: []byte(tally)}},
		Rewrites: []lisp.Rewrite{{Name: "$twice", Fn: func(call lisp.Value) lisp.Value {
			return lisp.List(call.Car(), call.Cdr().Car(), call.Cdr().Car())
		}}},
	})
}

func TestStandardLibraries(t *testing.T) {
	env := tallyEnvironment()
	a, b := env.NewInterp(lisp.Config{}), env.NewInterp(lisp.Config{})
	expect(t, a, "(tally! 1) (tally! 2)", "3")
	expect(t, b, "(tally! 5)", "5")
	expect(t, a, "(define (car x) 'mine) (define (zero? x) #t) (unless-zero 1 (twice '(1)))", "(1 1)")
	expect(t, a, "(define (f) (twice '(2))) (f) (define (twice x) 'mine) (f)", "mine")
	expect(t, b, "(twice '(2))", "(2 2)")
	expect(t, b, "((lambda ($twice) ($twice 4)) *)", "16")

	entries := slices.DeleteFunc(env.Entries(), func(e lisp.Entry) bool {
		return !slices.Contains([]string{"tally!", "unless-zero", "%private"}, e.Name)
	})
	if want := []lisp.Entry{
		{Name: "tally!", Params: "n ignored ...", Doc: "Adds n to the total, and returns that."},
		{Name: "unless-zero", Params: "n body ...", Doc: "Runs body.", Syntax: true},
	}; !slices.Equal(entries, want) {
		t.Errorf("got %+v, want %+v", entries, want)
	}
}

func TestOneProgramInManyInterpreters(t *testing.T) {
	env := tallyEnvironment()
	p, err := env.Compile("shared.scm", `
		(define-record-type account (open balance) account? (balance balance set-balance!))
		(define-syntax add! (syntax-rules () ((_ a n) (set-balance! a (+ (balance a) n)))))
		(define mine (open 0))
		(define rate (make-parameter id))
		(do ((i 0 (+ i 1))) ((= i 100)) (unless-zero i (add! mine (rate)) (tally! id)))
		(define-macro (both) '(list (balance mine) (tally! 0)))
		(both)`)
	if err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for id := range 100 {
		wg.Go(func() {
			in := env.NewInterp(lisp.Config{})
			in.Define("id", lisp.Int(int64(id)))
			for run := 1; run <= 2; run++ {
				v, err := in.Run(t.Context(), p)
				if want := fmt.Sprintf("(%d %d)", 99*id, 99*id*run); err != nil || v.String() != want {
					t.Errorf("got %v, %v, want %s", v, err, want)
				}
			}
		})
	}
	wg.Wait()
}

func TestProgramsFollowTheirInterpreter(t *testing.T) {
	p, err := standard.Compile("p.scm", "(f (car '(1 2)))")
	if err != nil {
		t.Fatal(err)
	}
	in := standard.NewInterp(lisp.Config{})
	for _, step := range [][2]string{
		{"(define f -)", "-1"},
		{"(define car cadr)", "-2"},
		{"(define-syntax f (syntax-rules () ((_ (op x)) 'op)))", "car"},
		{"(define f list)", "(2)"},
	} {
		eval(t, in, step[0])
		if v, err := in.Run(t.Context(), p); err != nil || v.String() != step[1] {
			t.Errorf("after %s: got %v, %v, want %s", step[0], v, err, step[1])
		}
	}
}

func TestCompileRunsNothing(t *testing.T) {
	if _, err := standard.Compile("p.scm", `(error "ran") (define-macro m (error "ran")) (m (if))`); err != nil {
		t.Error(err)
	}
	if _, err := standard.Compile("p.scm", "1\n(define (f) (let ((x)) x))"); err == nil || !strings.HasPrefix(err.Error(), "p.scm:2:13: let:") {
		t.Errorf("got %v, want a syntax error", err)
	}
}

func TestProcedureRunsOnlyForItsInterpreter(t *testing.T) {
	a, b := standard.NewInterp(lisp.Config{}), standard.NewInterp(lisp.Config{})
	proc, _ := a.Eval(t.Context(), "", "(define (f) 1) (f) f")
	if _, err := b.Call(t.Context(), proc); err == nil || !strings.Contains(err.Error(), "another interpreter") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	_, err := in.Eval(t.Context(), "f.scm", `(define (inner x) (+ 1 (car x)))
(define (outer l) (list (map inner l)))
(outer '(5))`)
	const want = `f.scm:1:24: car: expected a pair, got 5
  in inner at f.scm:1:24
  in outer at f.scm:2:25
  in top level at f.scm:3:1`
	if e, ok := errors.AsType[*lisp.Error](err); !ok || e.Backtrace() != want {
		t.Errorf("got %v, want\n%s", e.Backtrace(), want)
	}
	for src, want := range map[string]string{
		"(list 1\n  nowhere)":                "f.scm:2:3: undefined variable nowhere",
		"\n nowhere":                         "f.scm:2:2: undefined variable nowhere",
		"(define (f) (error \"no\" 1))\n(f)": "f.scm:1:13: f: no 1",
		"(define-syntax m (syntax-rules () ((_) (car 0))))\n\n (m)":    "f.scm:3:2: car: expected a pair, got 0",
		"(define (f n) (if (= n 0) (car n) (+ 1 (f (- n 1))))) (f 99)": "  … 81 more calls\n",
	} {
		_, err := in.Eval(t.Context(), "f.scm", src)
		if e, ok := errors.AsType[*lisp.Error](err); !ok || !strings.Contains(e.Backtrace(), want) {
			t.Errorf("%s: got %v, want %s", src, err, want)
		}
	}
}

func TestBuiltinFailures(t *testing.T) {
	cause := errors.New("out of paper")
	in := standard.NewInterp(lisp.Config{})
	define := func(name string, f func(*lisp.Thread, lisp.Value) lisp.Value) {
		in.Define(name, lisp.NewBuiltin(lisp.Builtin{Name: name, Params: "x", Effects: lisp.Unknown, Fn1: f}))
	}
	define("refuse", func(*lisp.Thread, lisp.Value) lisp.Value { lisp.Check(cause); return lisp.Nil })
	define("crash", func(*lisp.Thread, lisp.Value) lisp.Value { panic("a bug") })
	var cleanups int
	define("protect", func(th *lisp.Thread, thunk lisp.Value) lisp.Value {
		v, err := in.Call(th.Context(), thunk)
		cleanups++
		lisp.Check(err)
		return v
	})
	if err := fails(t.Context(), t, in, "(guard (e (#f 0)) (refuse 1))"); !errors.Is(err, cause) {
		t.Errorf("got %v, want its cause", err)
	}
	if err := fails(t.Context(), t, in, "(crash 1)"); !strings.Contains(err.Error(), "crash: internal error: a bug") {
		t.Error(err)
	}
	expect(t, in, "(call/cc (lambda (k) (protect (lambda () (k 1)))))", "1")
	expect(t, in, "(guard (e (#t e)) (protect (lambda () (raise 2))))", "2")
	expect(t, in, "(with-exception-handler - (lambda () (protect (lambda () (raise-continuable 3)))))", "-3")
	if cleanups != 3 {
		t.Errorf("%d cleanups, want 3", cleanups)
	}
}

// withParallel defines (parallel f), which returns the list of (f 0) to (f 7),
// each computed by a fork.
func withParallel(in *lisp.Interp) *lisp.Interp {
	in.Define("parallel", lisp.NewBuiltin(lisp.Builtin{Params: "f", Fn1: func(t *lisp.Thread, f lisp.Value) lisp.Value {
		results, errs := make([]lisp.Value, 8), make([]error, 8)
		var wg sync.WaitGroup
		for i := range results {
			wg.Go(func() {
				w := t.Fork()
				defer w.Join()
				results[i], errs[i] = w.Apply(f, lisp.Int(int64(i)))
			})
		}
		wg.Wait()
		for _, err := range errs {
			lisp.Check(err)
		}
		return t.List(results...)
	}}))
	return in
}

func TestForks(t *testing.T) {
	in := withParallel(tallyEnvironment().NewInterp(lisp.Config{StepLimit: 1_000_000, MemoryLimit: 4 << 20}))
	expect(t, in, `(define p (make-parameter 0))
	               (define (depth n) (if (= n 0) (p) (+ 1 (depth (- n 1)))))
	               (parameterize ((p 1)) (parallel (lambda (i) (car (twice (list (depth (* i 100))))))))`,
		"(1 101 201 301 401 501 601 701)")
	expect(t, in, "(guard (e (#t e)) (parallel (lambda (i) (when (> i 2) (raise i)))))", "3")
	expect(t, in, "(parallel (lambda (i) (do ((j 0 (+ j 1))) ((= j 50) i) (make-vector 10000))))", "(0 1 2 3 4 5 6 7)")
	for src, want := range map[string]error{
		"(parallel (lambda (i) (do ((j 0 (+ j 1))) ((= j 200000)))))":                     lisp.ErrStepLimit,
		"(parallel (lambda (i) (let loop ((l '())) (loop (cons (make-vector 1000) l)))))": lisp.ErrMemoryLimit,
		"(let loop ((l '())) (loop (cons (parallel (lambda (i) (make-vector 1000))) l)))": lisp.ErrMemoryLimit,
	} {
		if err := fails(t.Context(), t, in, src); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", src, err, want)
		}
	}
}

func TestStoppingAFork(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	spin, _ := in.Eval(t.Context(), "", "(lambda () (guard (e (#t 0)) (let loop () (loop))))")
	err := in.Do(t.Context(), func(th *lisp.Thread) {
		w, done := th.Fork(), make(chan error)
		defer w.Join()
		go func() { _, err := w.Apply(spin); done <- err }()
		w.Stop()
		lisp.Check(<-done)
	})
	if !errors.Is(err, lisp.ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestProcedureFromPartOfATree(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	f, _ := in.Eval(t.Context(), "", "(let ((k (+ 1 2))) (set! k 10) (lambda (x) (list (do ((i 0 (+ i 1)) (s k (+ s x))) ((= i 3) s)))))")
	lambda := f.Lambda()
	k, ok := f.Captured(lambda.Free[0])
	err := in.Do(t.Context(), func(th *lisp.Thread) {
		part := th.Procedure([]*lisp.Var{lambda.Free[0], lambda.Params[0]}, lambda.Body.(*lisp.Call).Args[0])
		if got := th.Call(part, k, lisp.Int(2)); !ok || got != lisp.Int(16) {
			t.Errorf("got %v", got)
		}
	})
	if err != nil {
		t.Error(err)
	}
}
