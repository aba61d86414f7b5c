package stdlib_test

import (
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A form at the top level is read by its shape, and one inside a procedure is expanded.
func TestTopLevelQueriesEqualExpandedOnes(t *testing.T) {
	in, source := newInterp(shard.MaxRows, false), sample.New(1)
	eval(t, in, source.QueryData(5).Scheme+sample.QueryHelpers+memoTables+`(define (text q) (format "~s" (query-ops q)))`)
	compare := func(query string) {
		t.Helper()
		outcome := func(src string) string {
			v, err := in.Eval(t.Context(), "test", src)
			if err != nil {
				return "error: " + err.(*lisp.Error).Message //nolint:errorlint,forcetypeassert // Eval gives no other
			}
			return v.Str()
		}
		if got, want := outcome("(text "+query+")"), outcome("(text ((lambda ignored "+query+")))"); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
	for range 150 {
		compare(source.Query(4).Scheme())
	}
	for _, definitions := range []string{
		"", "(define lim 2)", "(define lim 3)", "(define lim '(1 2))", "(define lim 'k)", "(define lim others)", "(define lim nil)",
		"(define-syntax lim (syntax-rules () ((_ x) (+ x 1))))", "(define (lim x) x)", "(define (and a b) b)", "(define time 1) (define K 4)",
		"(create-table nil 'gone '((a int))) (define lim (table nil 'gone)) (drop-table nil 'gone)",
	} {
		eval(t, in, definitions)
		for ops := range strings.SplitSeq(`(sel (> k lim));(limit lim);(limit ,lim 1);(sel (member k lim));(sort lim);(willbe y (lim k));`+
			`(merge lim);(tabu () (lim (count)));(sel (and b (and b b)));(sel (or b));(willbe y (if b 1));(willbe y time);(willbe y K);`+
			`(at (0 1));(colord "k");(willbe y 'k);(willbe y '());(tabu () (quote k));(willbe y ());(sel (and b (> k 1)))`, ";") {
			compare("(query facts " + ops + ")")
		}
	}
}

func TestPlanningGrowsWithTheOps(t *testing.T) {
	for _, op := range []string{
		"`(sel (> a ,(- i)))", "`(sort (+ a ,i))", "`(willbe ,(name i) (+ a ,i))",
		"(if (even? i) `(willbe ,(name i) (+ a ,i)) `(sel (> ,(name (- i 1)) 0)))",
	} {
		in := newInterp(shard.MaxRows, false)
		eval(t, in, `(define t (make-table '(a) '((1) (2)))) (define (name i) (concat "c" i))
			(define (ops n) (map (lambda (i) (let ((name (lambda (i) (string->symbol (name i))))) `+op+`)) (iota n)))`)
		in.Config().StepLimit = 6_000_000
		if got := eval(t, in, "(length (rows (make-query t (ops 200))))"); got != lisp.Int(2) {
			t.Errorf("%s gives %v rows", op, got)
		}
	}
}
