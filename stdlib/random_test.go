package stdlib_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
	"github.com/memlisp/memlisp/stdlib"
)

var (
	seeds     = flag.Int("seeds", 40, "how many sets of random tables to query")
	firstSeed = flag.Int("seed", 0, "the first of them")
)

// forRandomTables calls f with an interpreter that has the naive evaluator and tables from each seed.
func forRandomTables(t *testing.T, seeds int, f func(seed int, r *sample.Source, in *lisp.Interp)) {
	t.Helper()
	naive, err := os.ReadFile("testdata/naive/naive.scm")
	if err != nil {
		t.Fatal(err)
	}
	for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
		r, in := sample.New(uint64(seed)), newInterp([]int{3, 16, shard.MaxRows}[seed%3], seed%2 == 0)
		eval(t, in, string(naive)+r.QueryData(70).Scheme)
		f(seed, r, in)
	}
}

// fault says how a query differs from its naive result, if it does.
func fault(t *testing.T, in *lisp.Interp, q sample.Query) string {
	v, err := in.Eval(t.Context(), "query", fmt.Sprintf("(difference %s '%[1]s)", q.Scheme()))
	if err != nil {
		return err.Error()
	}
	if v.IsString() {
		return v.Str()
	}
	return ""
}

func TestRandomQueriesEqualTheNaiveEvaluator(t *testing.T) {
	var explained strings.Builder
	failures := 0
	forRandomTables(t, *seeds, func(seed int, r *sample.Source, in *lisp.Interp) {
		for range 25 {
			q := r.Query(6)
			if fault(t, in, q) == "" {
				explained.WriteString(eval(t, in, "(with-output-to-string (lambda () (explain "+q.Scheme()+")))").Str())
				continue
			}
			short := q
			for short.Ops = q.Ops[:1]; fault(t, in, short) == ""; {
				short.Ops = q.Ops[:len(short.Ops)+1]
			}
			t.Errorf("seed %d: %s\n%.1500s", seed, short.Scheme(), fault(t, in, short))
			if failures++; failures == 10 {
				t.FailNow()
			}
		}
	})
	if *seeds < 40 {
		return
	}
	for _, name := range ruleNames(t) {
		if !strings.Contains(explained.String(), "rule "+name+":") {
			t.Errorf("no query made the rule %s fire", name)
		}
	}
}

func ruleNames(t *testing.T) (names []string) {
	t.Helper()
	files, err := fs.Glob(stdlib.Files, "query/*.scm")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		text, err := fs.ReadFile(stdlib.Files, file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?m)^ +\(rule \(?([a-z-]+) `).FindAllStringSubmatch(string(text), -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// Whenever the rules let two neighbouring ops swap, the naive results are the same.
func TestSwapsChangeNothing(t *testing.T) {
	swaps := 0
	forRandomTables(t, *seeds/4, func(seed int, r *sample.Source, in *lisp.Interp) {
		eval(t, in, `
			(import (only (memlisp query swap) can-precede?) (only (memlisp query ops) source-columns make-source))
			(define (swap-faults base ops)
			  (let ((resolved (%query-spec (make-query base ops))))
			    (append-map
			     (lambda (i)
			       (if (can-precede? (list-ref resolved (+ i 1)) (list-ref resolved i) (source-columns (make-source base (take resolved i))))
			           (let* ((want (naive base (take ops (+ i 2))))
			                  (swapped (append (take ops i) (reverse (take (drop ops i) 2)) (list (cons 'colord (car want))))))
			             (list (and (not (close? want (naive base swapped))) (format "~s" swapped))))
			           '()))
			     (iota (- (length ops) 1)))))`)
		for range 25 {
			q := r.Query(6)
			for result := range eval(t, in, fmt.Sprintf("(swap-faults %s '(%s))", q.Table, strings.Join(q.Ops, " "))).Items() {
				if swaps++; result.IsString() {
					t.Errorf("seed %d: %s\nis not %s", seed, q.Scheme(), result.Str())
				}
			}
		}
	})
	if swaps < *seeds {
		t.Errorf("only %d pairs of ops could swap", swaps)
	}
}
