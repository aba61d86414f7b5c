package stdlib_test

import (
	"io"
	"os"
	"sync"
	"testing"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/shard"
	"github.com/memlisp/memlisp/stdlib"
)

var environment = sync.OnceValue(newEnvironment)

func newEnvironment() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{Builtins: append(library.Builtins(), builtins.Builtins()...), Libraries: stdlib.Files})
}

func newInterp(shardRows int, alwaysBatch bool) *lisp.Interp {
	s := &builtins.Session{DB: shard.NewDB(shard.Options{ShardRows: shardRows})}
	s.Scans.AlwaysBatch = alwaysBatch
	return environment().NewInterp(lisp.Config{Host: s, Stdout: io.Discard, OSFiles: true})
}

func eval(t testing.TB, in *lisp.Interp, src string) lisp.Value {
	t.Helper()
	v, err := in.Eval(t.Context(), "test", src)
	if err != nil {
		t.Fatalf("%s: %v", src, err)
	}
	return v
}

// withTally defines (tally name x), which passes for pure, gives x and counts its calls,
// and (tallied name), which gives that count and clears it.
func withTally(in *lisp.Interp) *lisp.Interp {
	var mu sync.Mutex
	counts := map[string]int64{}
	in.Define("tally", lisp.NewBuiltin(lisp.Builtin{Name: "tally", Params: "name x", Fn2: func(_ *lisp.Thread, name, x lisp.Value) lisp.Value {
		mu.Lock()
		defer mu.Unlock()
		counts[name.AsName()]++
		return x
	}}))
	in.Define("tallied", lisp.NewBuiltin(lisp.Builtin{Name: "tallied", Params: "name", Effects: lisp.Shared, Fn1: func(_ *lisp.Thread, name lisp.Value) lisp.Value {
		defer delete(counts, name.AsName())
		return lisp.Int(counts[name.AsName()])
	}}))
	return in
}

func TestQueries(t *testing.T) {
	lisptest.Files(t, "testdata/queries/*.scm", func(*testing.T) *lisp.Interp { return withTally(newInterp(shard.MaxRows, false)) })
}

func TestPublicData(t *testing.T) {
	const data = "../../shared/data/"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the public data is not in " + data)
	}
	in := newInterp(shard.MaxRows, false)
	in.Define("data", lisp.String(data))
	lisptest.Files(t, "testdata/public/*.scm", func(*testing.T) *lisp.Interp { return in })
}

func TestAddedRulesBelongToOneInterpreter(t *testing.T) {
	const count = `(row-count (query '(("a" 1) ("a" 1)) (distinct)))`
	lisptest.Run(t, newInterp(shard.MaxRows, false), "one", "(define-rule no-distinct ('(distinct)) '()) (test 2 "+count+")")
	lisptest.Run(t, newInterp(shard.MaxRows, false), "other", "(test 1 "+count+")")
}

func TestCompiledProgramsShareQueries(t *testing.T) {
	program, err := environment().Compile("count.scm", `(row-count (query (make-table '(a) '((1) (2) (3))) (sel (> a least))))`)
	if err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for least := range int64(4) {
		all.Go(func() {
			in := newInterp(shard.MaxRows, false)
			in.Define("least", lisp.Int(least))
			if got, err := in.Run(t.Context(), program); err != nil || got != lisp.Int(3-least) {
				t.Errorf("above %d: got %v, %v", least, got, err)
			}
		})
	}
	all.Wait()
}
