package stdlib_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/shard"
)

func viewScript(t *testing.T, name string) string {
	t.Helper()
	src, err := os.ReadFile("testdata/views/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(src)
}

func viewInterp(t *testing.T, seed int) (*sample.Source, *lisp.Interp) {
	t.Helper()
	r, in := sample.New(uint64(seed)), newInterp([]int{shard.MaxRows, 3, 16}[seed%3], false)
	in.Define("pick", lisp.NewBuiltin(lisp.Builtin{Name: "pick", Params: "n", Effects: lisp.Random,
		Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value { return lisp.Int(int64(r.IntN(n.AsCount()))) }}))
	eval(t, in, viewScript(t, "support.scm"))
	return r, in
}

func TestViews(t *testing.T) {
	for name, runs := range map[string]int{"cases.scm": 2, "large.scm": 1, "rules.scm": *seeds / 10} {
		for seed := *firstSeed; seed < *firstSeed+runs; seed++ {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				_, in := viewInterp(t, seed)
				lisptest.Run(t, in, name, viewScript(t, name))
			})
		}
	}
}

func TestViewsOfRandomQueries(t *testing.T) {
	const views = 10
	updates, passes := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*seeds/2; seed++ {
		r, in := viewInterp(t, seed)
		eval(t, in, r.QueryData(40).Scheme)
		for i := range views {
			eval(t, in, fmt.Sprintf("(define q%d %s) (define v%[1]d (view-of 'v%[1]d q%[1]d))", i, r.Query(4).Scheme()))
		}
		for round := range 6 {
			for _, table := range sample.QueryTables {
				eval(t, in, r.Rows(table, 1000+10*round, r.IntN(4)).Scheme)
				eval(t, in, fmt.Sprintf(`(delete-rows! %[1]s (car (columns %[1]s)) (lambda (_) (= (pick 12) 0)))`, table.Name))
			}
			for i := range views {
				if _, err := in.Eval(t.Context(), "check", fmt.Sprintf("(check-view v%d q%[1]d)", i)); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
			}
		}
		for i := range views {
			updates += eval(t, in, fmt.Sprintf("(updates v%d)", i)).AsCount()
			passes += eval(t, in, fmt.Sprintf("(passes v%d)", i)).AsCount()
		}
	}
	if t.Logf("%d updates by rule and %d passes", updates, passes); updates < passes/2 {
		t.Error("too few results came from the delta rules")
	}
}
