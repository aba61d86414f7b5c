package stdlib_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/persist"
	"github.com/memlisp/memlisp/shard"
)

func TestMemoScripts(t *testing.T) {
	helpers, err := os.ReadFile("testdata/memo/helpers.scm")
	if err != nil {
		t.Fatal(err)
	}
	lisptest.Files(t, "testdata/memo/test-*.scm", func(t *testing.T) *lisp.Interp {
		in := newInterp(2, true)
		eval(t, in, string(helpers))
		return in
	})
}

// memoChecks gives #f where a result is the same with and without memoization.
const memoChecks = `
(define (alike? a b)
  (cond ((and (pair? a) (pair? b)) (and (alike? (car a) (car b)) (alike? (cdr a) (cdr b))))
        ((and (number? a) (number? b) (inexact? a) (inexact? b)) (or (eqv? a b) (<= (abs (- a b)) (* 1e-9 (+ 1 (abs a))))))
        ((hash-table? a) (and (hash-table? b) (alike? (hash-table->alist a) (hash-table->alist b))))
        ((string? a) (equal? a b))
        (else (eqv? a b))))
(define (changed thunk)
  (let ((got (thunk)) (want (parameterize ((memo-enabled #f)) (thunk))))
    (and (not (alike? want got)) (format "want ~s\n got ~s" want got))))
(define (hits) (apply + (column (memo-table) 'hits)))`

const memoTables = `
(define facts (table nil 'facts))
(define others (table nil 'others))
(define kinds (table nil 'kinds))`

// A memoWorld is a database that random steps work on.
type memoWorld struct {
	*sample.Source
	t       *testing.T
	dir     string
	options persist.Options
	session *builtins.Session
	in      *lisp.Interp
	helpers string // the present definitions
	known   []sample.Query
	nextKey int
	counts  *memoCounts
}

type memoCounts struct{ queries, hits, partial, remembered int }

func (w *memoWorld) open() {
	store, err := persist.Open(w.dir, w.options)
	if err != nil {
		w.t.Fatal(err)
	}
	w.session = &builtins.Session{DB: store.DB(), Store: store, Memo: new(memo.Store), Notice: func(line string) {
		if strings.Contains(line, "remembered") {
			w.counts.remembered++
		}
	}}
	w.in = environment().NewInterp(lisp.Config{Host: w.session, Stdout: io.Discard})
}

func (w *memoWorld) restart() {
	if w.OneIn(2) {
		if err := w.session.Memo.Save(w.session.DB, time.Minute); err != nil {
			w.t.Fatal(err)
		}
	}
	w.close()
	w.open()
	w.eval(memoChecks + memoTables + w.helpers)
}

func (w *memoWorld) close() {
	if err := w.session.Store.Close(); err != nil {
		w.t.Fatal(err)
	}
}

func (w *memoWorld) eval(src string) lisp.Value { return eval(w.t, w.in, src) }

func (w *memoWorld) check(expression string) {
	if fault := w.eval("(changed (lambda () " + expression + "))"); fault.IsString() {
		w.t.Fatalf("%s\n%.2000s\n%v", expression, fault.Str(), w.eval("(column (memo-table) 'ops)").AsList())
	}
}

// relative returns the first ops of a known query, perhaps in another order or with other constants.
func (w *memoWorld) relative() sample.Query {
	for {
		q := w.known[w.IntN(len(w.known))]
		q.Ops = slices.Clone(q.Ops[:1+max(w.IntN(len(q.Ops)), w.IntN(len(q.Ops)))])
		if i := w.IntN(len(q.Ops)); i > 0 && w.OneIn(2) {
			q.Ops[i-1], q.Ops[i] = q.Ops[i], q.Ops[i-1]
		}
		if w.OneIn(4) {
			q.Ops = slices.Insert(q.Ops, w.IntN(min(3, len(q.Ops)+1)), fmt.Sprintf("(sel (%s k %d))", w.Pick(">", ">=", "=", "<"), w.IntN(4)))
		}
		if _, err := w.in.Eval(w.t.Context(), "trial", "(parameterize ((memo-enabled #f)) (rows "+q.Scheme()+"))"); err == nil {
			return q
		}
	}
}

func (w *memoWorld) query() {
	q := w.relative().Scheme()
	before := w.eval("(hits)").Int()
	w.check(fmt.Sprintf("(let ((q %s)) (list (columns q) (rows q) (row-count q) (rows (memo-get q))))", q))
	if w.counts.queries++; w.eval("(hits)").Int() > before {
		w.counts.hits++
		if w.eval("(query-ops (memo-get " + q + "))").IsPair() {
			w.counts.partial++
		}
	}
}

func (w *memoWorld) scan() {
	w.check("(profile (memo-scan nil 'facts " + w.Pick(
		"'(k) (lambda (k) (> k threshold)) '(n) (lambda (n) (doubled n)) + 0",
		"'() (lambda () #t) '(s x) cons (by-key +)",
		"'(b) values '(id) values (lambda (ids id) (cons id ids)) '() append",
		"'(n) (lambda (n) (< n (row-count others))) '(x) values max",
	) + "))")
}

func (w *memoWorld) write() string {
	table := sample.QueryTables[w.IntN(len(sample.QueryTables))]
	where := fmt.Sprintf("(scan nil %q '(k) (lambda (k) (equal? k %d)) '($update) ", table.Name, w.IntN(6))
	switch w.IntN(4) {
	case 0:
		return where + "(lambda ($update) ($update)))"
	case 1:
		return fmt.Sprintf(`(scan nil 'facts '(id) (lambda (id) (= id %d)) '($update) (lambda ($update) ($update '("n" %d))))`, w.IntN(30), w.IntN(5))
	}
	w.nextKey += 3
	return w.Rows(table, w.nextKey, 1+w.IntN(3)).Scheme
}

func (w *memoWorld) rollBack() {
	_ = w.in.Do(w.t.Context(), func(t *lisp.Thread) {
		w.session.Write(t, func(*shard.Txn) {
			w.eval(w.write())
			w.eval("(memo-set! " + w.relative().Scheme() + ")")
			w.query()
			w.scan()
			lisp.Fail("undo")
		})
	})
}

func (w *memoWorld) changeSchema() {
	switch others := sample.QueryTables[1]; w.IntN(3) {
	case 0:
		w.eval("(drop-table nil 'others)" + others.Create().Scheme + w.Rows(others, 0, 6).Scheme)
	case 1:
		w.eval("(rename-column nil 'facts 'k 'was-k) (rename-column nil 'facts 'n 'k) (rename-column nil 'facts 'was-k 'n)")
	default:
		w.eval("(drop-column nil 'others 'w) (add-column nil 'others '(w int))")
	}
}

func (w *memoWorld) step() {
	switch n := w.IntN(40); {
	case n < 6:
		w.eval("(memo-set! " + w.relative().Scheme() + ")")
	case n < 7:
		w.eval("(memo-drop! " + w.relative().Scheme() + ")")
	case n < 11:
		w.eval(w.write())
	case n < 12:
		w.rollBack()
	case n < 13:
		w.helpers = fmt.Sprintf("(define threshold %d) (define (doubled n) (* %d n))", 1+w.IntN(2), 2+w.IntN(2))
		w.eval(w.helpers)
	case n < 14:
		w.changeSchema()
	case n < 15:
		w.restart()
	case n < 20:
		w.scan()
	default:
		w.query()
	}
}

func TestMemoizationChangesNoResult(t *testing.T) {
	var counts memoCounts
	for seed := *firstSeed; seed < *firstSeed+max(*seeds/4, 1); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &memoWorld{Source: sample.New(uint64(seed)), t: t, dir: t.TempDir(), helpers: sample.QueryHelpers, nextKey: 100, counts: &counts}
			w.options = persist.Options{NoSync: true, Tables: shard.Options{ShardRows: []int{4, 16, shard.MaxRows}[seed%3]}}
			w.open()
			defer w.close()
			w.eval(w.QueryData(50).Scheme + memoChecks + memoTables)
			for range 3 {
				w.known = append(w.known, w.Query(5))
			}
			for _, ops := range [][]string{
				{"(sel (> n 0))", "(tabu (k s b) (t (sum x)) (c (count x)) (lo (min d)))"},
				{"(sel (> n 0))", "(tabu (" + w.Pick("", "k", "s b", "(odd (odd? k))") + ") (mean (avg x)) (lo (min d)))", "(limit 3)"},
			} {
				w.known = append(w.known, sample.Query{Table: "facts", Ops: ops})
			}
			for range 100 {
				w.step()
			}
		})
	}
	t.Logf("%+v", counts)
	if counts.hits < counts.queries/4 || counts.partial < counts.queries/8 || counts.remembered < counts.queries/20 {
		t.Errorf("too little was answered from stored results: %+v", counts)
	}
}
