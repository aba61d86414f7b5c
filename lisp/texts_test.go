package lisp_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

// The oracle gets each text with a comment of its own, and so never meets one twice.
func TestKeptTextsGiveWhatNewOnesDo(t *testing.T) {
	texts := []string{
		"(f n)", "(list n (f 1))", "(set! n (+ n 1)) n", "(define n 0)", "(define (f x) (* x 2))", "(define (f x) (g x))",
		"(define (g x) (car x))", "(define (car x) 'mine)", "(define-syntax f (syntax-rules () ((_ x) 'x)))",
		"(define-macro (g x) (set! n (+ n 1)) n)", "(g 1)", "(begin (f 1) (g 2))", "(define (when a b) 'plain)", "(when #f n)",
		"(define-record-type point (point) point?)", "(define p (point))", "(point? p)",
		"(let () (define-record-type point (point) point?) (point? p))",
		"(match-let ((a 1) (b n)) (list a b))", "(define (vector . all) all)", "(eval '(define n 7)) n", "(car '(1",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		kept, oracle := standard.NewInterp(lisp.Config{}), standard.NewInterp(lisp.Config{})
		var history []string
		for i := range 150 {
			src := texts[random.IntN(len(texts))]
			history = append(history, src)
			got := fmt.Sprint(kept.Eval(t.Context(), "test.scm", src))
			if want := fmt.Sprint(oracle.Eval(t.Context(), "test.scm", fmt.Sprint(src, " ;", i))); got != want {
				t.Fatalf("got %s, want %s, after\n%s", got, want, strings.Join(history, "\n"))
			}
		}
	}
}

func TestKeptTextIsNotExpandedAgain(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	allocations := testing.AllocsPerRun(50, func() {
		if _, err := in.Eval(t.Context(), "test.scm", "(let* ((a 1) (b 2)) (cond ((< a b) (+ a b)) (else (* a b))))"); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 3 {
		t.Errorf("%v allocations for each run", allocations)
	}
}
