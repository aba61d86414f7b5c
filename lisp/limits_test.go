package lisp_test

import (
	"context"
	"errors"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/memlisp/memlisp/lisp"
)

// fails runs src, which must fail, and checks that the interpreter still works.
func fails(ctx context.Context, t *testing.T, in *lisp.Interp, src string) error {
	t.Helper()
	v, err := in.Eval(ctx, "test.scm", src)
	if err == nil {
		t.Fatalf("%.200s gives %v, want an error", src, v)
	}
	expect(t, in, "(let loop ((i 0)) (if (< i 10) (loop (+ i 1)) (list i)))", "(10)")
	return err
}

func TestDeepRecursion(t *testing.T) {
	// Depth must not depend on a generous limit on Go's stacks.
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	in := standard.NewInterp(lisp.Config{MemoryLimit: 1 << 30})
	expect(t, in, "(define (f n) (if (= n 0) 0 (+ 1 (f (- n 1))))) (f 1000000)", "1000000")
	for _, step := range []string{
		"(car (map f (list (- n 1))))",
		"(vector-ref (vector-map f (vector (- n 1))) 0)",
		"(apply f (list (- n 1)))",
		"(call/cc (lambda (k) (k (f (- n 1)))))",
		"(guard (e (#f 0)) (f (- n 1)))",
		"(dynamic-wind list (lambda () (f (- n 1))) list)",
		"(force (delay (f (- n 1))))",
	} {
		expect(t, in, "(define (f n) (if (= n 0) 0 (+ 1 "+step+"))) (f 30000)", "30000")
	}
	expect(t, in, `(define (f n) (if (= n 0) (raise 'bottom) (car (append-map f (list (- n 1))))))
	               (guard (e (#t e)) (f 30000))`, "bottom")
}

func TestRunawayRecursion(t *testing.T) {
	const runaway = "(define (f n) (+ 1 (f n))) "
	in := standard.NewInterp(lisp.Config{MemoryLimit: 8 << 20})
	for _, src := range []string{
		runaway + "(guard (e (#t 0)) (f 0))",
		"(define (f n) (append-map f (list n))) (f 0)",
		"(define (f) (+ 1 (eval '(f)))) (f)",
	} {
		if err := fails(t.Context(), t, in, src); !errors.Is(err, lisp.ErrMemoryLimit) && !strings.Contains(err.Error(), "too deep") {
			t.Errorf("%s: %v", src, err)
		}
	}
}

func TestTailCallsTakeNoSpace(t *testing.T) {
	in := standard.NewInterp(lisp.Config{MemoryLimit: 1 << 20})
	for _, call := range []string{
		"(f (- n 1))", "(g (- n 1) 1 2 3)", "(apply f (list (- n 1)))", "(and #t (or #f (when #t (f (- n 1)))))",
		"(cond ((- n 1) => f))", "(call-with-values (lambda () (- n 1)) f)", "(call/cc (lambda (k) (f (- n 1))))",
		"(guard (e (#t (f e))) (raise (- n 1)))", "((case-lambda ((m) (f m))) (- n 1))",
		"(eval `(f ,(- n 1)))", "(eval `(begin (define last ,n) (f ,(- n 1))))",
	} {
		expect(t, in, "(define (g n . rest) (f n)) (define (f n) (if (= n 0) 'done "+call+")) (f 20000)", "done")
	}
}

func TestRunawaySyntax(t *testing.T) {
	deep := func(open, inner, closing string, n int) string {
		return strings.Repeat(open, n) + inner + strings.Repeat(closing, n)
	}
	in := standard.NewInterp(lisp.Config{MemoryLimit: 16 << 20})
	for _, src := range []string{
		"(define-syntax m (syntax-rules () ((_) (m)))) (m)",
		"(define-syntax m (syntax-rules () ((_) (list (m))))) (m)",
		"(define-syntax m (syntax-rules () ((_) (begin (m) (m))))) (m)",
		"(define-syntax m (syntax-rules () ((_ x ...) (m x ... x ...)))) (m 1)",
		"(define-syntax m (syntax-rules () ((_ () x) 'x) ((_ (n) x) (m n (x x))))) (m " + deep("(", "", ")", 60) + " 1)",
		"(define-macro (m) '(m)) (m)",
		"(define-macro (m) (eval '(m))) (m)",
		deep("(list ", "1", ")", 1_000_000),
		"(eval (do ((i 0 (+ i 1)) (x 1 (list '- x))) ((= i 100000) x)))",
		"(and" + strings.Repeat(" 1", 100_000) + ")",
		"#0=(list #0#)", "#0=(list . #0#)", "(lambda #0=(a . #0#) 1)", "`#0=(1 . #0#)", "#0=(begin #0#)",
		"(define-syntax m (syntax-rules () ((_ . #0=(_ . #0#)) 1)))",
	} {
		if err := fails(t.Context(), t, in, src); strings.Contains(err.Error(), "internal error") {
			t.Errorf("%.100s: %v", src, err)
		}
	}
	in = standard.NewInterp(lisp.Config{})
	expect(t, in, deep("(+ 1 ", "0", ")", 5000), "5000")
	expect(t, in, "(length (list"+strings.Repeat(" 1", 100_000)+"))", "100000")
	expect(t, in, "(cadr '#0=(1 2 . #0#))", "2")
}

func TestMemoryLimit(t *testing.T) {
	const hoard = "(define all '()) (let loop ((i 0)) (set! all (cons ITEM all)) (loop (+ i 1)))"
	for _, src := range []string{
		"(make-vector 6250000000 0)",
		"(let loop ((s \"x\")) (loop (string-append s s)))",
		"(let loop ((all '())) (loop (cons all all)))",
		"(let loop ((f list)) (loop (lambda () f)))",
		"(define (f . all) (f all)) (f)",
		"(map (lambda (i) (make-string 100000 #\\x)) (iota 10000))",
		"(list-tabulate 1000000000 values)",
		"(concat (do ((i 0 (+ i 1)) (x '() (list x x))) ((= i 100) x)))",
		"(format \"~s\" (do ((i 0 (+ i 1)) (x '() (vector x x))) ((= i 100) x)))",
		"(let ((h (make-hash-table))) (do ((i 0 (+ i 1))) (#f) (hash-table-set! h i i)))",
		"(let ((p (open-output-string))) (do () (#f) (write-string \"some text\" p)))",
		"(do ((i 0 (+ i 1))) (#f) (eval `(define ,(string->symbol (number->string i)) 0)))",
		strings.Replace(hoard, "ITEM", "(make-string 1000 #\\x)", 1),
		strings.Replace(hoard, "ITEM", "(string->symbol (number->string i))", 1),
		strings.Replace(hoard, "ITEM", "(delay i)", 1),
		strings.Replace(hoard, "ITEM", "(eval `(lambda () ',(iota 1000)))", 1),
		strings.Replace(hoard, "ITEM", "(guard (e (#t e)) (error \"big\" (make-vector 1000)))", 1),
	} {
		in := standard.NewInterp(lisp.Config{MemoryLimit: 2 << 20})
		if err := fails(t.Context(), t, in, "(guard (e (#t 'caught)) (eval '(begin "+src+")))"); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: %v", src, err)
		}
		expect(t, in, "(define all #f) (vector-length (make-vector 1000))", "1000")
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	in := standard.NewInterp(lisp.Config{MemoryLimit: 2 << 20})
	expect(t, in, `(define kept (make-vector 50000 "shared"))
	               (do ((i 0 (+ i 1))) ((= i 200) i) (iota 10000))`, "200")
	expect(t, in, "(length (map (lambda (i) (length (iota 5000))) (iota 300)))", "300")
	expect(t, in, "(length (filter (lambda (i) (make-vector 5000)) (iota 300)))", "300")
	expect(t, in, "(vector-length (fold (lambda (i v) (make-vector 20000)) #f (iota 100)))", "20000")
	expect(t, in, "(do ((i 0 (+ i 1)) (x '() (cdr (list (vector x x x x) i)))) ((= i 50000) x))", "(49999)")
	expect(t, in, "(do ((i 0 (+ i 1))) ((= i 30000) i) (string->symbol (number->string i)))", "30000")
}

var endless = []string{
	"(let loop () (loop))",
	"(do ((i 0 (+ i 1))) ((< i 0)))",
	"(define (f) (g)) (define (g) (f)) (f)",
	"(let retry () (guard (e (#t (retry))) (let loop () (loop))))",
	"(dynamic-wind list (lambda () (let loop () (loop))) (lambda () (let loop () (loop))))",
	"(define-macro (m) (let loop () (loop))) (m)",
	"(force (let next () (delay-force (next))))",
	"(define (f e) (with-exception-handler f (lambda () (raise e)))) (f 0)",
}

func TestStepLimit(t *testing.T) {
	in := standard.NewInterp(lisp.Config{StepLimit: 10_000})
	for _, src := range endless {
		if err := fails(t.Context(), t, in, src); !errors.Is(err, lisp.ErrStepLimit) {
			t.Errorf("%s: %v", src, err)
		}
	}
	for range 3 {
		expect(t, in, "(do ((i 0 (+ i 1))) ((= i 9900) i))", "9900")
	}
	if err := fails(t.Context(), t, in, "(do ((i 0 (+ i 1))) ((= i 10001) i))"); !errors.Is(err, lisp.ErrStepLimit) {
		t.Error(err)
	}
}

func TestCancellation(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	for _, src := range endless {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		if err := fails(ctx, t, in, src); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", src, err)
		}
		cancel()
	}
}

func TestClosedByDefault(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	for _, src := range []string{
		`(load "testdata/libraries/prefix.scm")`, `(include "testdata/libraries/prefix.scm")`,
		"(import (testdata libraries greeting))",
	} {
		if err := fails(t.Context(), t, in, src); !strings.Contains(err.Error(), "no access to files") {
			t.Errorf("%s: %v", src, err)
		}
	}
}

func TestRunawayMacroUnderAMemoryLimitSaysWhere(t *testing.T) {
	in := standard.NewInterp(lisp.Config{MemoryLimit: 1 << 20})
	err := fails(t.Context(), t, in, "(define-syntax m (syntax-rules () ((_ x) (m (x x)))))\n(m 1)")
	if text := err.Error(); !errors.Is(err, lisp.ErrMemoryLimit) || !strings.HasPrefix(text, "test.scm:2:1") || !strings.Contains(text, "macro") {
		t.Error(err)
	}
}

// A cancellation is noticed every so many steps, so a loop around a builtin that
// worked long for free would outlast its deadline a thousandfold.
func TestWorkInBulkCountsSteps(t *testing.T) {
	in := standard.NewInterp(lisp.Config{StepLimit: 100_000})
	expect(t, in, `(define l (make-list 20000 1)) (define l2 (list-copy l)) (define v (make-vector 20000 1)) (define v2 (vector-copy v))
	               (define s (make-string 200000 #\a)) (define s2 (string-copy s)) (define b (string->utf8 s)) (define b2 (string->utf8 s))
	               (define n (expt 3 10000)) (define h (alist->hash-table (map list (iota 20)))) 1`, "1")
	for _, work := range []string{
		"(list? l)", "(circular-list? l)", "(dotted-list? l)", "(equal? l l2)", "(equal? v v2)", "(equal? s s2)", "(equal? b b2)",
		"(equal?? s s2)", "(member l (list l2))", "(assoc s (list (list s2)))", "(string=? s s2)", "(< s s2)", "(max s s2)",
		"(string-hash s)", "(hash-table-ref/default h s 0)", "(begin (hash-table-set! h s 0) (hash-table-set! h s2 0))",
		"(hash l)", "(hash-table-exists? h l)", "(hash-table-exists? h (list s))", "(delete-duplicates (list l l2))",
		"(number->string n)",
		"(make-vector 20000)", "(string-upcase s)",
	} {
		if _, err := in.Eval(t.Context(), "test.scm", "(do ((i 0 (+ i 1))) ((= i 2000)) "+work+")"); !errors.Is(err, lisp.ErrStepLimit) {
			t.Errorf("%s: got %v", work, err)
		}
	}
}

func TestGCDOfHugeIntegersCountsSteps(t *testing.T) {
	in := standard.NewInterp(lisp.Config{StepLimit: 20_000})
	if err := fails(t.Context(), t, in, "(gcd (expt 3 160000) (+ (expt 7 90000) 2))"); !errors.Is(err, lisp.ErrStepLimit) {
		t.Error(err)
	}
}

func TestLongTextChangesCaseAsShortTextDoes(t *testing.T) {
	expect(t, standard.NewInterp(lisp.Config{}), `(define (long s) (apply string-append (make-list 20000 s)))
		(equal? (string-downcase (long "ΑΣΑΣ ")) (long "ασας "))`, "#t")
}
