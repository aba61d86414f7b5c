package scan_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/persist"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the property test")
	seeds     = flag.Uint64("seeds", 20, "how many random tables the property test makes")
)

// folds lists the arguments from the map's body on: body, reduce, neutral and reduce2.
var folds = [][4]string{
	{"{any}", "(lambda (acc x) (cons x acc))", "'()", "nil"},
	{"{number}", "(lambda (acc x) (cons x acc))", "'()", "nil"},
	{"{bool}", "(lambda (acc x) (cons x acc))", "'()", "cons"},
	{"1", "+", "0", "nil"},
	{"{number}", "+", "nil", "nil"},
	{"{int}", "+", "10", "+"},
	{"{duration}", "+", "nil", "nil"},
	{"{int}", "(lambda (a b) (+ a b))", "0", "nil"},
	{"{any}", "(lambda (n x) (+ n 1))", "0", "nil"},
	{"{int}", "(lambda (n x) (if (> x 2) (+ x n) n))", "0", "(lambda (a b) (+ (* a 2) (or b 0)))"},
	{"(modulo {int} 3)", "*", "1", "nil"},
	{"{number}", "min", "nil", "nil"},
	{"{number}", "max", "0", "nil"},
	{"{string}", "max", "nil", "max"},
	{"{date}", "(lambda (a b) (min b a))", "nil", "nil"},
	{"(list {any})", "append", "'(start)", "nil"},
	{"{any}", "(lambda (acc x) (append acc (list x)))", "'()", "append"},
	{"{number}", "(lambda (a x) (cons (+ (car a) (or x 0)) (+ (cdr a) 1)))", "'(0 . 0)", "nil"},
	{"(list {int} {int})", "(lambda (a b) (map max a b))", "'(0 0)", "nil"},
	{"{int}", "(lambda (a x) (vector-set! a 0 (+ (vector-ref a 0) (or x 1))) a)", "(vector 0)", "(lambda (a b) (vector-map + a b))"},
	{"(cons {any} {number})", "(by-key +)", "nil", "nil"},
	{"(cons {int} {int})", "(by-key +)", "nil", "(by-key +)"},
	{"(cons {string} 1)", "(by-key +)", "nil", "(by-key max)"},
	{"(cons {number} {number})", "(by-key min)", "nil", "nil"},
	{"(cons (list {bool} {int} {string}) {float})", "(by-key max)", "nil", "nil"},
	{"(cons {date} (list {any}))", "(by-key append)", "nil", "nil"},
	{"(list {string} {int} 1)", "(by-key (lambda (a b) (list (+ (car a) (car b)) (+ (cadr a) (cadr b)))))", "nil", "nil"},
	{"(cons {any} {any})", "(by-key (lambda (a b) b))", "nil", "(by-key (lambda (a b) b))"},
	{"(let ((z (* {int} 2))) z)", "(lambda (n z) (+ n (let ((w (* z z))) w)))", "0", "nil"},
	{"(cons {int} {bool})", "(lambda (n x) (if (cdr x) (- n (car x)) (let ((w (twice (car x)))) (+ 1 n w))))", "0", "nil"},
	{"{int}", "(lambda (n x) (if n (+ n x) x))", "{neutral}", "nil"},
	{"{int}", "(lambda (p x) (when x (set-car! p (+ (car p) x))) (set-cdr! p (+ 1 (cdr p))) p)", "(cons 0 0)", "{cons}"},
	{"{int}", "(lambda (p x) (set-car! (car p) (+ (caar p) 1)) (set-car! (cdr p) (max (cadr p) x)) p)", "(let ((z (cons 0 0))) (cons z {z}))", "nil"},
	{"{int}", "(lambda (r x) (set-low! r (min (low r) x)) (set-n! r (+ (n r) 1)) r)", "(make-stats 0 nil)", "{cons}"},
	{"(make-stats 1 {number})", "(lambda (a b) (make-stats (+ (n a) (n b)) (min (low a) (low b))))", "(make-stats 0 nil)", "nil"},
	{"(or (modulo {int} 20) 0)", "(lambda (v i) (vector-set! v i (+ (vector-ref v i) 1)) v)", "(make-vector 20 0)", "{cons}"},
	{"(cons {int} {int})", "(lambda (v x) (if (and (car x) (< -1 (car x) 4)) (let ((i (car x))) (vector-set! v i (max (cdr x) (vector-ref v i))))) v)", "(vector 0 1 nil 3)", "{cons}"},
	{"(or (modulo {int} 2) 0)", "(lambda (v i) (let ((e (vector-ref v i))) (vector-set! e 0 (+ (vector-ref e 0) 1))) v)", "(let ((z (vector 0))) (vector z {z}))", "nil"},
	{"{any}", "(lambda (h k) (hash-table-update!/default h k (lambda (n) (+ n 1)) {start}) h)", "{table}", "{merge}"},
	{"(cons {string} {int})", "(lambda (h x) (hash-table-set! h (car x) (+ (cdr x) (hash-table-ref/default h (car x) {start}))) h)", "{table}", "{merge}"},
	{"(list {int} {int} {bool})", "(lambda (h x) (when (third x) (hash-table-update! h (list (car x) 1) (lambda (n) (+ n (cadr x))) (lambda () 0))) h)", "{table}", "{merge}"},
	{"(cons {date} {int})", "(lambda (h x) (let ((old (hash-table-ref/default h (car x) #f))) (hash-table-set! h (car x) (if old (+ old (cdr x)) (cdr x)))) h)", "{table}", "{merge}"},
	{"(cons {string} {int})", "(lambda (h x) (hash-table-update!/default h (car x) (lambda (n) (if (odd? (cdr x)) (+ n (cdr x)) n)) 0) h)", "{table}", "{merge}"},
	{"(cons {bool} {int})", `(lambda (h x) (let ((k (car x)) (v (cdr x))) (if (hash-table-exists? h k)
	  (let ((e (hash-table-ref h k))) (vector-set! e 0 (+ (vector-ref e 0) 1)) (vector-set! e 1 (min v (vector-ref e 1))))
	  (hash-table-set! h k (vector 1 v))) h))`, "(make-hash-table)", "{cons}"},
	{"{number}", "(lambda (h k) (hash-table-set! h k #t) h)", "(make-hash-table eqv?)", "nil"},
	{"{string}", "(lambda (h k) (hash-table-set! h k #t) h)", "{table}", "{cons}"},
	{"{int}", "(lambda (h k) (hash-table-set! h k (if (hash-table-exists? h k) (+ (hash-table-ref h k) 1) k)) h)", "{table}", "{cons}"},
	{"{number}", "(lambda (best x) (if ({cmp} x best) {either}))", "3", "{cons}"},
	{"(list {number} {any})", "(lambda (best x) (if (or (not best) ({cmp} (- (car best)) (- (car x)))) {either}))", "#f", "{cons}"},
	{"(list {string} {timestamp} {int})", "(by-key (lambda (best x) (if ({cmp} (car best) (car x)) {either})))", "nil", "{cons}"},
	{"(cons {int} {number})", "(by-key (lambda (best x) (if ({cmp} x best) {either})))", "nil", "nil"},
	{"(+ {int} (offset))", "+", "0", "nil"},
	{"(begin (set! limit (modulo (+ limit 1) 7)) {int})", "+", "0", "nil"},
}

// variants lists what else the words in braces of a fold's later arguments stand for.
var variants = map[string][]string{
	"{neutral}": {"0", "nil"}, "{cons}": {"nil", "cons"}, "{start}": {"0", "0", "limit"}, "{z}": {"z", "(cons 0 0)", "(vector 0)"},
	"{table}": {"(make-hash-table)", "(make-hash-table)", "(alist->hash-table '((1 . 2) (\"a\" . 3)))"},
	"{merge}": {"nil", "(by-key +)", "(by-key max)", "add-tables!"}, "{cmp}": {"<", ">", "<=", ">="}, "{either}": {"x best", "best x"},
}

const foldHelpers = `
(define offset (make-parameter 2))
(define-record-type stats (make-stats n low) stats? (n n set-n!) (low low set-low!))
(define (add-tables! a b) (hash-table-walk b (lambda (k v) (hash-table-update!/default a k (lambda (n) (+ n v)) 1))) a)`

// updates lists bodies of maps that write.
var updates = []string{
	`($update (list "a" (modulo {int} 1000)))`, `($update (list "x" (inexact {number}) "s" {string}))`, `($update '(f (and {bool} #t) v {any}))`,
	`(if {bool} ($update (list "b" 1)) 'kept)`, `(and {bool} {bool} ($update))`, `($update (list "y" {float} "d" {date}))`,
	`(list ($update (list "a" 2)) (if {bool} (and {bool} ($update)) ($update (list "a" a "u" "zz"))) ($update (list "b" 0)))`,
	`(begin (set! limit limit) ($update (list "b" (modulo {int} 9))))`,
}

type generator struct{ *sample.Source }

// callback returns a list of columns and a lambda, with the given body and more parameters.
func (g generator) callback(body string, more ...sample.Column) string {
	body = g.Fill(body, sample.Columns, g.IntN(4))
	words := strings.FieldsFunc(body, func(r rune) bool { return r == '(' || r == ')' || r == ' ' })
	columns := slices.DeleteFunc(slices.Clone(sample.Columns), func(c sample.Column) bool { return !slices.Contains(words, c.Name) })
	names := sample.Names(append(columns, more...))
	return fmt.Sprintf("'(%s) (lambda (%[1]s) %s)", names, body)
}

// call returns the name and the arguments of a random scan.
func (g generator) call() (name, args string) {
	filter := g.callback(g.Pick("#t", "{bool}", "{bool}", "{bool}", "(and {bool} {bool})", "(or {bool} {bool})", "(and (< a limit) {bool})"))
	fold, outer := folds[g.IntN(len(folds))], g.Pick("#f", "#f", "#t")
	mapper := g.callback(fold[0])
	for _, word := range slices.Sorted(maps.Keys(variants)) {
		for i := range fold {
			fold[i] = strings.ReplaceAll(fold[i], word, g.Pick(variants[word]...))
		}
	}
	if g.OneIn(7) {
		fold, outer = folds[0], "#f"
		if mapper = g.callback(g.Pick(updates...), sample.Column{Name: scan.UpdaterName}); g.OneIn(2) {
			fold = [4]string{"", "(lambda (n x) (if x (+ n 1) n))", "0", "nil"}
		}
	}
	if !g.OneIn(4) {
		return "scan", fmt.Sprintln(`nil "t"`, filter, mapper, fold[1], fold[2], fold[3], outer)
	}
	var keys, directions string
	for range g.IntN(4) {
		key := "'" + sample.Columns[g.IntN(len(sample.Columns))].Name
		if g.OneIn(3) {
			_, key, _ = strings.Cut(g.callback(g.Pick("{number}", "{string}", "{any}")), ") ")
		}
		keys, directions = keys+" "+key, directions+g.Pick(" #t", " #f")
	}
	if !strings.Contains(mapper, scan.UpdaterName) {
		mapper = g.Pick("'(a x s v) list", g.callback("{any}"))
	}
	return "scan_order", fmt.Sprintln(`nil "t"`, filter, "(list", keys, ") '(", directions, ")", g.Pick("0", "0", "3"), g.Pick("-1", "0", "1", "2", "5", "40"),
		mapper, folds[0][1], "'()", outer)
}

// A trial is one random table, scanned through sessions with different settings.
type trial struct {
	*testing.T
	generator
	store   *persist.Store
	dir     string
	options persist.Options
	stored  []runner // on the store's database
	counts  map[string]int
	model   *model
	// unindexed scans a copy of the model's table that has the same shards, and never an index.
	unindexed runner
}

type runner struct {
	*lisp.Interp
	session *builtins.Session
}

func (t *trial) newRunner(db *shard.DB, workers int, alwaysBatch bool) runner {
	s := &builtins.Session{DB: db}
	s.Scans.Pool.Workers, s.Scans.AlwaysBatch = workers, alwaysBatch
	r := runner{environment().NewInterp(lisp.Config{Host: s}), s}
	t.eval(r, sample.Helpers+foldHelpers)
	return r
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) eval(in runner, src string) lisp.Value {
	t.Helper()
	v, err := in.Eval(t.Context(), "test", src)
	if err != nil {
		t.Fatalf("%.300s: %v", src, err)
	}
	return v
}

func (t *trial) table() *shard.Table {
	return t.store.DB().Snapshot().Table(shard.Name{Schema: "main", Table: "t"})
}

// TestScansEqualPlainInterpretation compares kernels, threads, pruning and indexes with the model,
// and with the same scan without indexes and after a restart.
func TestScansEqualPlainInterpretation(t *testing.T) {
	counts, n := map[string]int{}, *seeds
	if testing.Short() {
		n /= 2
	}
	for seed := *firstSeed; seed < *firstSeed+n; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			(&trial{T: t, generator: generator{sample.New(seed)}, counts: counts}).run()
		})
	}
	t.Log(counts)
	for _, way := range []string{"kernels", "workers", "pruned", "index", "aggregates", "contenders", "two stages", "one fold", "errors", "writes", "restarts"} {
		if n >= 15 && counts[way] < counts["scans"]/400 {
			t.Errorf("only %d of %d scans involved %s", counts[way], counts["scans"], way)
		}
	}
}

func (t *trial) run() {
	size := [][2]int{{2, 9}, {7, 40}, {64, 300}, {200, 500}, {200, 700}, {2500, 3000}}[t.IntN(6)]
	t.dir, t.options = t.TempDir(), persist.Options{NoSync: true, Tables: shard.Options{ShardRows: size[0]}}
	t.open()
	defer func() { t.must(t.store.Close()) }()
	t.eval(t.stored[0], sample.CreateTable("t")+t.Insert("t", size[1]))
	for i := 0; i < 60 && !t.Failed(); i++ {
		switch t.IntN(12) {
		case 0:
			t.eval(t.stored[0], t.Insert("t", 1+t.IntN(size[1]/3)))
		case 1:
			_, _ = t.stored[0].Eval(t.Context(), "test", `(create-index nil "t" '(`+t.Pick("a", "b", "x", "s", "d", "t", "a b", "s x")+`))`) // it may exist
		}
		name, args := t.call()
		before, ok := t.compare(name, args)
		if ok && i%15 == 14 {
			shards := t.model.shards()
			t.restart()
			if after, ok := t.compare(name, args); ok && slices.Equal(shards, t.model.shards()) && !alike(after, before, 0) {
				t.Errorf("(%s %s)\ngave %v\n and %v after a restart", name, args, before, after)
			}
		}
	}
}

func (t *trial) open() {
	var err error
	t.store, err = persist.Open(t.dir, t.options)
	t.must(err)
	// The last interprets few rows, as sessions do by default.
	db := t.store.DB()
	t.stored = []runner{t.newRunner(db, 1, true), t.newRunner(db, 3, true), t.newRunner(db, 2, false)}
}

// restart opens the database again: closed, or as a crash would have left it.
func (t *trial) restart() {
	if t.OneIn(2) {
		crashed := t.TempDir()
		t.must(os.CopyFS(crashed, os.DirFS(t.dir)))
		t.dir = crashed
	}
	t.must(t.store.Close())
	if t.open(); !t.model.matches(t.table()) {
		t.Error("the rows differ after a restart")
	}
	t.counts["restarts"]++
}

func (t *trial) remodel() {
	table := t.table()
	image, err := table.Image()
	t.must(err)
	image.Indexes = nil
	db, err := shard.Restore(shard.Options{IndexBytes: -1}, table.Version(), []shard.TableImage{image})
	t.must(err)
	t.model, t.unindexed = newModel(table), t.newRunner(db, 2, true)
}

// compare runs a scan in every way. It returns the result of one that only reads and does not fail.
func (t *trial) compare(name, args string) (first lisp.Value, ok bool) {
	if t.model == nil || t.model.table != t.table() || t.model.updated {
		t.remodel()
	}
	m := t.model
	m.scale = 0
	src := fmt.Sprintf("(set! limit 5) (%s %s)", name, args)
	t.stored[0].Define("plain-scan", lisp.NewBuiltin(lisp.Builtin{Params: "x ...", Fn: m.scan}))
	t.stored[0].Define("plain-scan_order", lisp.NewBuiltin(lisp.Builtin{Params: "x ...", Fn: m.scanOrder}))
	want, wantErr := t.stored[0].Eval(t.Context(), "test", strings.Replace(src, "(scan", "(plain-scan", 1))

	runners, writes := append(slices.Clip(t.stored), t.unindexed), strings.Contains(args, scan.UpdaterName)
	if writes {
		runners = runners[t.IntN(len(t.stored)):][:1]
		t.counts["writes"]++
	}
	for _, r := range runners {
		var retried error
		var index string
		r.session.Scans.Observe = func(_ *lisp.Thread, report *scan.Report) {
			if retried, index = report.Retried, report.Index; r != t.unindexed {
				t.count(report)
			}
		}
		before := t.table()
		got, err := r.Eval(t.Context(), "test", src)
		switch {
		case err != nil && wantErr == nil:
			t.Errorf("%s\nraised %v\nwant %v", src, err, want)
		case err != nil:
			if t.counts["errors"]++; t.table().Version() != before.Version() {
				t.Errorf("%s\nraised %v and changed the table", src, err)
			}
		case wantErr != nil:
			t.counts["errors skipped"]++
			if name == "scan" && strings.HasPrefix(args, `nil "t" '() `) {
				t.Errorf("%s\ngave %v\nwant the error %v", src, got, wantErr)
			}
		case !alike(got, want, m.scale*1e-9*bit(strings.Contains(args, " + ") || strings.Contains(args, "(by-key +)") || strings.Contains(args, "(+ (car a)"))):
			t.Errorf("%s\n got %v\nwant %v", src, got, want)
		case writes && !m.matches(t.table()):
			t.Errorf("%s\nleft the wrong rows", src)
		case retried != nil:
			t.Errorf("%s\nfell back to the interpreter after %v", src, retried)
		case r == t.unindexed && index != "":
			t.Errorf("%s\nused the index %s, though indexes are off", src, index)
		case !ok:
			first, ok = got, !writes
		case r.session.Scans.AlwaysBatch && !alike(got, first, 0):
			t.Errorf("%s\ngave %v on one worker\n and %v on several, with the index %q", src, first, got, index)
		}
	}
	return first, ok
}

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// count notes the ways that a scan took.
func (t *trial) count(r *scan.Report) {
	for way, taken := range map[string]bool{
		"scans": true, r.Reduce: true, "kernels": r.Filter.Batched || r.Map.Batched, "workers": r.Filter.Workers > 1 || r.Map.Workers > 1,
		"pruned": r.Pruned > 0, "index": r.Index != "",
	} {
		t.counts[way] += int(bit(taken))
	}
}
