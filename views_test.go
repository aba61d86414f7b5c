package memlisp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memlisp/memlisp"
)

const stock = `
(create-table nil 'stock '((id int key) (kind string) (n int)))
(insert nil 'stock '(id kind n) '((1 "a" 1) (2 "b" 2)))
(define stock (table nil 'stock))
(define (twice n) (* 2 n))
(create-view nil 'kinds (query stock (tabu (kind) (n (sum (twice n))))))`

type stockItem struct {
	ID   int `lisp:"id,key"`
	Kind string
	N    int
}

type stockKind struct {
	Kind string
	N    int
}

func TestViewsSurviveRestartsAndCrashes(t *testing.T) {
	dir, crashed := t.TempDir(), t.TempDir()
	db, err := memlisp.Open(dir)
	check(t, err)
	eval(t, db.NewInterp(), stock+`
		(create-view nil 'sorted (query (table nil 'kinds) (sort (desc n))))
		(insert nil 'stock '(id kind n) '((3 "a" 4)))
		(rows (table nil 'sorted))`)
	check(t, os.CopyFS(crashed, os.DirFS(dir))) // as kill -9 would leave it
	check(t, db.Close())
	for _, dir := range []string{dir, crashed} {
		db, err := memlisp.Open(dir)
		check(t, err)
		in := db.NewInterp()
		expect(t, in, `(rows (table nil 'sorted))`, `(("a" 10) ("b" 4))`)
		check(t, memlisp.Upsert(t.Context(), db, "", "stock", []stockItem{{2, "b", 7}}))
		expectEqual(t, rowsOf[stockKind](t, eval(t, in, `(table nil 'sorted)`)), []stockKind{{"b", 14}, {"a", 10}})
		expectEqual(t, db.Tables()[0], memlisp.TableInfo{Schema: "main", Name: "kinds", Columns: []string{"kind", "n"}})
		expectError(t, memlisp.Insert(t.Context(), db, "", "kinds", []stockKind{{"c", 1}}), "main.kinds is a view")
		check(t, db.Close())
	}
}

func TestViewsKeepToTheLimitsOfTheirReader(t *testing.T) {
	db := open(t)
	in := db.NewInterp()
	check(t, in.Define("tenant", memlisp.Pure(func(n int) int { return n })))
	eval(t, in, stock+`
		(create-view "open" 'copy (query stock))
		(define (stuck n) (if (< n 9) n (stuck n)))
		(create-view nil 'slow (query stock (willbe m (stuck n))))`)
	expectFailure(t, in, `(create-view nil 'no (query stock (sel (= (tenant n) 1))))`, "tenant")
	expectFailure(t, db.NewInterp(memlisp.WithSchemas("open")), `(rows (table "open" 'copy))`, `schema "main" is not open`)
	expectFailure(t, db.NewInterp(memlisp.WithReadOnly()), `(drop-view nil 'kinds)`, "read-only")

	eval(t, in, `(insert nil 'stock '(id n) '((3 9)))`)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := in.Eval(ctx, `(rows (table nil 'slow))`); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v after the deadline", err)
	}
	if _, err := db.NewInterp(memlisp.WithStepLimit(1e6)).Eval(t.Context(), `(rows (table nil 'slow))`); !errors.Is(err, memlisp.ErrStepLimit) {
		t.Errorf("got %v under a step limit", err)
	}
	eval(t, in, `(upsert nil 'stock '(id n) '((3 8)))`)
	expect(t, db.NewInterp(memlisp.WithReadOnly()), `(column (table nil 'slow) 'm)`, `(1 2 8)`)
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // pools take two
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestViewsDoNotEachHoldAVersion(t *testing.T) {
	const rows, views, versionBytes = 20_000, 40, 8 * 20_000
	db, err := memlisp.Open("", memlisp.WithMemoBudget(2*versionBytes))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { check(t, db.Close()) }()
	in := db.NewInterp()
	eval(t, in, fmt.Sprintf(`
		(create-table nil 'noise '((x float)))
		(insert nil 'noise '(x) (map (lambda (i) (list (sin i))) (iota %d)))
		(define names (map number->string (iota %d)))
		(define q (query (table nil 'noise) (tabu () (positive (sum (> x 0))))))
		(for-each (lambda (name) (create-view nil name q)) names)`, rows, views))
	before := liveBytes()
	for i := range views {
		eval(t, in, fmt.Sprintf(`
			(scan nil 'noise '() (lambda () #t) '(x $update) (lambda (x $update) ($update (list 'x (sin (* 9 x))))))
			(rows (table nil "%d"))`, i))
		time.Sleep(time.Millisecond) // reviews are spaced out
	}
	if grown := liveBytes() - before; grown > views*versionBytes/3 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	expect(t, in, `(every (lambda (name) (equal? (rows q) (rows (table nil name)))) names)`, `#t`)
}

func TestViewsStayLevelUnderEndlessChanges(t *testing.T) {
	in := open(t).NewInterp()
	eval(t, in, stock+`
		(create-table nil 'labels '((kind string key) (label int)))
		(insert nil 'labels '(kind label) '(("a" 1)))
		(define queries
		  (list (query stock (tabu (n) (most (max id)) (latest (last id))))
		        (query stock (join (table nil 'labels) (kind)))
		        (query stock (colord n) (distinct))
		        (query stock (sort (desc n)) (limit 5))))
		(define names (map number->string (iota (length queries))))
		(for-each (lambda (name q) (create-view nil name q)) names queries)
		(define next 10)
		(define (churn rounds)
		  (do ((i 0 (+ i 1))) ((= i rounds))
		    (insert nil 'stock '(id kind n) (map (lambda (id) (list id "a" id)) (iota 100 next)))
		    (scan nil 'stock '(id) (lambda (id) (< id next)) '($update) (lambda ($update) ($update)))
		    (set! next (+ next 100))
		    (for-each (lambda (name) (row-count nil name)) names)))
		(churn 50)`)
	before := liveBytes()
	eval(t, in, `(churn 150)`)
	if grown := liveBytes() - before; grown > 1<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	eval(t, in, `(upsert nil 'labels '(kind label) '(("a" 2)))`)
	expect(t, in, `(map (lambda (name q) (equal? (rows q) (rows (table nil name)))) names queries)`, `(#t #t #t #t)`)
}

func TestUnreadViewHoldsNoChanges(t *testing.T) {
	db := open(t)
	in := db.NewInterp()
	eval(t, in, stock)
	heapAfter := func(writes int) int64 {
		eval(t, in, fmt.Sprintf(`(do ((i 0 (+ i 1))) ((= i %d)) (upsert nil 'stock '(id n) (list (list 1 i))))`, writes))
		return liveBytes()
	}
	if before, after := heapAfter(1000), heapAfter(200_000); after-before > 1<<20 {
		t.Errorf("the heap grew by %d bytes", after-before)
	}
	expect(t, in, `(rows (table nil 'kinds))`, `(("a" 399998) ("b" 4))`)
}

func TestViewFollowsTheDate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t)
		in := db.NewInterp()
		eval(t, in, `
			(create-table nil 'due '((id int) (day date)))
			(insert nil 'due '(id day) (list (list 1 (today)) (list 2 (+ (today) 1))))
			(create-view nil 'now (query (table nil 'due) (sel (= day (today)))))
			(create-view nil 'ids (query (table nil 'now) (colord id)))`)
		var seen []int
		for change, err := range db.Watch(t.Context(), "", "ids") {
			check(t, err)
			if seen = append(seen, rowsOf[int](t, change.Added)...); len(seen) == 2 {
				break
			}
		}
		expectEqual(t, seen, []int{1, 2})
		expect(t, in, `(column (table nil 'now) 'id)`, `(2)`)
	})
}

func TestWatchMergesWhatASlowReaderMissed(t *testing.T) {
	db := open(t)
	in := db.NewInterp()
	eval(t, in, stock)
	var got []string
	for change, err := range db.Watch(t.Context(), "", "kinds") {
		if err != nil {
			got = append(got, err.Error())
			continue
		}
		got = append(got, fmt.Sprint(rowsOf[stockKind](t, change.Added), rowsOf[stockKind](t, change.Removed), rowsOf[stockKind](t, change.Table)))
		if len(got) == 1 {
			eval(t, in, `(upsert nil 'stock '(id n) '((1 3))) (upsert nil 'stock '(id n) '((1 5)))`)
		} else {
			eval(t, in, `(drop-view nil 'kinds)`)
		}
	}
	expectEqual(t, got, []string{"[{a 2} {b 4}] [] [{a 2} {b 4}]", "[{a 10}] [{a 2}] [{a 10} {b 4}]", "there is no table main.kinds"})
}

func TestWatchEnds(t *testing.T) {
	for _, want := range []error{context.Canceled, memlisp.ErrClosed} {
		db, err := memlisp.Open("")
		check(t, err)
		eval(t, db.NewInterp(), stock)
		ctx, cancel := context.WithCancel(t.Context())
		for _, err = range db.Watch(ctx, "", "stock") {
			if errors.Is(want, context.Canceled) {
				go cancel()
			} else if err == nil {
				go func() { _ = db.Close() }()
			}
		}
		if cancel(); !errors.Is(err, want) {
			t.Errorf("it ended with %v, want %v", err, want)
		}
	}
}

func TestViewsUnderConcurrentWriters(t *testing.T) {
	const writers, each = 4, 200
	db := open(t)
	eval(t, db.NewInterp(), stock)
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			_, err := db.NewInterp().Eval(t.Context(), fmt.Sprintf(`
				(define (total) (scan nil 'kinds '() (lambda () #t) '(n) + 0))
				(do ((i 0 (+ i 1))) ((= i %d))
				  (transaction (let ((before (total)))
				                 (insert nil 'stock '(id kind n) (list (list (+ %d i) (number->string (modulo i 7)) 1)))
				                 (assert (= (total) (+ before 2)))))
				  (assert (even? (total))))`, each, 10+w*each))
			if err != nil {
				t.Error(err)
			}
		})
	}
	total := 0
	for change, err := range db.Watch(t.Context(), "", "kinds") {
		check(t, err)
		for sign, table := range map[int]memlisp.Value{1: change.Added, -1: change.Removed} {
			for _, kind := range rowsOf[stockKind](t, table) {
				total += sign * kind.N
			}
		}
		if total == 6+2*writers*each || t.Failed() {
			break
		}
	}
	all.Wait()
}

func TestOnChangeSeesOtherWriters(t *testing.T) {
	db := open(t)
	var out strings.Builder
	in := db.NewInterp(memlisp.WithStdout(&out))
	eval(t, in, stock+`(on-change stock (lambda (added removed) (print (rows added) (rows removed))))`)
	check(t, memlisp.Upsert(t.Context(), db, "", "stock", []stockItem{{2, "b", 3}}))
	expectEqual(t, out.String(), "")
	eval(t, in, `(print "next")`)
	_, err := in.Call(t.Context(), "insert", nil, "stock", []string{"id"}, [][]int{{3}})
	check(t, err)
	expectEqual(t, out.String(), "((2 b 3))((2 b 2))\nnext\n((3 nil nil))()\n")
}

func TestStaleEntryCatchesUpWithoutAScan(t *testing.T) {
	var out strings.Builder
	in := open(t).NewInterp(memlisp.WithNotices(func(line string) { out.WriteString(line) }))
	eval(t, in, stock+`
		(define q (query stock (tabu (kind) (n (sum n)))))
		(memo-set! q)
		(upsert nil 'stock '(id kind n) '((3 "a" 4)))`)
	expect(t, in, `(profile (rows q))`, `(("a" 5) ("b" 2))`)
	if report := out.String(); report == "" || strings.Contains(report, "main.stock") {
		t.Errorf("the profile is %q", report)
	}
}
