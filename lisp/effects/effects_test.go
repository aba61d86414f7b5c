package effects_test

import (
	"testing"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/stdlib"
)

var environment = lisp.NewEnvironment(lisp.Definitions{Builtins: library.Builtins(), Libraries: stdlib.Files})

const definitions = `
(define n 0)
(define shared (vector 0))
(define actions (list print))
(define (fact k) (if (< k 2) 1 (* k (fact (- k 1)))))
(define (call f x) (f x))
(define (counter) (let ((count 0)) (lambda (x) (set! count (+ count 1)))))
(define-record-type box (make-box item) box? (item unbox set-box!))
(define setting (make-parameter shared))`

func eval(t *testing.T, in *lisp.Interp, src string) lisp.Value {
	t.Helper()
	v, err := in.Eval(t.Context(), "test", src)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func on(t *testing.T, in *lisp.Interp, f func(*lisp.Thread)) {
	t.Helper()
	if err := in.Do(t.Context(), f); err != nil {
		t.Fatal(err)
	}
}

func TestEffects(t *testing.T) {
	const unsafe = lisp.Shared | lisp.Unknown | lisp.Random
	for src, cause := range map[string]string{
		`fact`: "",
		`(lambda (x) (let ((sum 0)) (for-each (lambda (y) (set! sum (+ sum y))) (iota x)) sum))`: "",
		`(lambda (x) (let ((v (make-vector 1))) (vector-set! v 0 (vector-ref shared 0)) v))`:     "",
		`(lambda (x) (let ((b (make-box 1))) (set-box! b x) b))`:                                 "",
		`(lambda (x) (fold + n (map fact (list x))))`:                                            "",
		`(lambda (x) (call/cc (lambda (k) (k x))))`:                                              "",
		`(lambda (x) (guard (e ((string? e) 0)) (/ 1 x)))`:                                       "",
		`(lambda (x) (match x ((a b) (+ a b)) (_ 0)))`:                                           "",

		`(lambda (x) (set! n x))`:                     "set! of n",
		`(counter)`:                                   "set! of count",
		`(lambda (x) (call print x))`:                 "print",
		`(lambda (x) (apply apply (list print '())))`: "print",
		`(lambda (x) (random-integer x))`:             "random-integer",
		`(lambda (x) ((car actions) x))`:              "a procedure that is taken from data",
		`(lambda (x) (for-each (car actions) x))`:     "a procedure that is taken from data",

		`(lambda (x) (vector-fill! (car (list shared)) x))`:                                                   "vector-fill! on shared data",
		`(lambda (x) (map vector-fill! (list shared) (list x)))`:                                              "vector-fill! on shared data",
		`(lambda (x) (let ((b (make-box 1))) (set-box! b shared) (vector-fill! (unbox b) x)))`:                "vector-fill! on shared data",
		`(lambda (x) (guard (e (#t (vector-fill! e x))) (raise shared)))`:                                     "vector-fill! on shared data",
		`(lambda (x) (vector-fill! (call/cc (lambda (k) (k shared) (vector))) x))`:                            "vector-fill! on shared data",
		`(lambda (x) (guard (e (#t (set! n 1))) (/ 1 x)))`:                                                    "set! of n",
		`(lambda (x) (vector-fill! (setting) x))`:                                                             "vector-fill! on shared data",
		`(lambda (x) (let ((v (vector))) (do ((i 0 (+ i 1))) ((= i 2)) (vector-fill! v x) (set! v shared))))`: "vector-fill! on shared data",
	} {
		in := environment.NewInterp(lisp.Config{})
		proc := eval(t, in, definitions+src)
		on(t, in, func(th *lisp.Thread) {
			if summary, _ := effects.Analyze(th, proc, 1); summary.Cause(unsafe) != cause {
				t.Errorf("%s: the cause is %q, want %q", src, summary.Cause(unsafe), cause)
			}
		})
	}
}

func TestArguments(t *testing.T) {
	in := environment.NewInterp(lisp.Config{})
	proc := eval(t, in, definitions+`(lambda (a b c) (set-car! a 1) (b) (list c shared))`)
	on(t, in, func(th *lisp.Thread) {
		s, _ := effects.Analyze(th, proc, 3)
		if want := effects.Arg(2) | effects.Outside; s.Mutated != effects.Arg(0) || s.Called != effects.Arg(1) || s.Result&want != want {
			t.Errorf("mutated %b, called %b, result %b", s.Mutated, s.Called, s.Result)
		}
	})
}

func TestSummaryHoldsWhileTheInputsKeepTheirShape(t *testing.T) {
	in := environment.NewInterp(lisp.Config{})
	proc := eval(t, in, definitions+`(define (make k) (lambda (x) (call fact (+ x k n)))) (make 1)`)
	var summary *effects.Summary
	on(t, in, func(th *lisp.Thread) { summary, _ = effects.Analyze(th, proc, 1) })
	for _, step := range []struct {
		src   string
		holds bool
	}{
		{`(make 2.5)`, true},
		{`(set! n "five") (make 1)`, true},
		{`(make shared)`, false},
		{`fact`, false},
		{`(set! fact print) (make 1)`, false},
	} {
		other := eval(t, in, step.src)
		on(t, in, func(th *lisp.Thread) {
			if _, holds := summary.Read(th, other, nil); holds != step.holds {
				t.Errorf("after %s it holds: %v", step.src, holds)
			}
		})
	}
}
