package query_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// linkKeys lists families of keys, any two of which = compares.
var linkKeys = [][]string{
	{"a", "b", "a", "x", "y", "n", "n", "(modulo n 7)", "(/ n 2)", "(* n 1000003)", "(- 40 n)", "(* a 4294967296)", "(* 3 n)"},
	{"s", "u", "s", "(string-upcase u)", `(if (> n 9) s nil)`},
	{"d", "t", "(date t)", `(if d (format "~a" d) nil)`},
	{"f"}, {"p"},
}

// drawTable stores a random table, with the column n for the number of each row, and some
// rows patched and deleted. It returns an expression for it.
func drawTable(b *bench, r *sample.Source, name string, rows int) string {
	b.eval("%s %s %s", sample.CreateTable("drawn"), r.Insert("drawn", rows/2+1), r.Insert("drawn", rows/2+1))
	b.eval(`(materialize (query (table nil "drawn") (willbe n (i_))) nil %q) (drop-table nil "drawn")`, name)
	if r.OneIn(3) {
		b.eval(`(scan nil %q '(n) (lambda (n) (= (modulo n 13) 0)) '(n) (lambda (n $update)
			(if (odd? n) ($update) ($update (list "a" 3 "x" 0.125 "s" "abc")))))`, name)
	}
	return fmt.Sprintf("(table nil %q)", name)
}

// agrees checks the rows of a query against those wanted, and that they are the same bit for bit with several workers.
func (b *bench) agrees(name, query string, want []row) {
	b.t.Helper()
	b.session.Scans.Pool.Workers = 1
	first := b.eval("(rows %s)", query)
	got := rowsOf(first)
	if len(got) != len(want) {
		b.t.Fatalf("%s: %s: got %d rows, want %d", name, query, len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(got[i], want[i], near) {
			b.t.Fatalf("%s: %s: row %d is %v, want %v", name, query, i, got[i], want[i])
		}
	}
	b.session.Scans.Pool.Workers = 3
	if again := b.eval("(rows %s)", query); again.String() != first.String() {
		b.t.Fatalf("%s: %s: three workers give another result than one", name, query)
	}
}

// TestLinks compares links and joins with nested loops.
func TestLinks(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+3**seeds; seed++ {
		r := sample.New(seed)
		size := [][3]int{{2, 6, 9}, {7, 30, 30}, {64, 20, 300}, {200, 500, 40}, {shard.MaxRows, 5000, 30}, {3000, 12, 6000}}[r.IntN(6)]
		b := newBench(t, size[0], lisp.Config{})
		tables := [2]string{drawTable(b, r, "ours", size[1]), drawTable(b, r, "theirs", size[2])}
		for range 12 {
			var sides, names [2]string
			var keys string
			for side := range sides {
				sides[side] = "(query " + tables[side] + r.Pick("", "", "", " (sel (odd? n))", " (sel (< n 0))", " (sort u (desc n))")
			}
			for i := range []int{0, 1, 1, 1, 2, 2, 3}[r.IntN(7)] {
				family := linkKeys[[]int{0, 0, 0, 1, 1, 2, 2, 3, 4}[r.IntN(9)]]
				for side, prefix := range []string{"k", "j"} {
					sides[side] += fmt.Sprintf(" (willbe %s%d %s)", prefix, i, r.Pick(family...))
					names[side] += fmt.Sprintf(" %s%d", prefix, i)
				}
				keys = fmt.Sprintf("%s(k%d j%[2]d)", keys, i)
			}
			ours, theirs := sides[0]+" (colord n"+names[0]+"))", sides[1]+" (colord n"+names[1]+") (rename (n m)))"
			kind := r.Pick("plain", "select", "include", "exclude", "asof", "asof", "inner", "left", "full")
			if keys == "" && (kind == "asof" || size[1] > 500 || size[2] > 500) {
				continue
			}
			want := nestedLoops(kind, rowsOf(b.eval("(rows %s)", ours)), rowsOf(b.eval("(rows %s)", theirs)))
			op, columns := "link", "n m"
			switch kind {
			case "inner", "left", "full":
				op = "join"
			case "include", "exclude":
				columns = "n"
			}
			cut, want := drawCut(r, want)
			b.agrees(fmt.Sprint("seed ", seed), fmt.Sprintf("(query %s (%s %s (%s) %s) (colord %s) %s)", ours, op, theirs, keys, kind, columns, cut), want)
		}
	}
}

// drawCut returns an op that may keep only some rows, and those.
func drawCut(r *sample.Source, rows []row) (string, []row) {
	switch n := 1 + r.IntN(20); r.IntN(6) {
	case 0:
		return fmt.Sprintf("(limit %d)", n), rows[:min(n, len(rows))]
	case 1:
		return fmt.Sprintf("(edgeby () last %d)", n), rows[max(len(rows)-n, 0):]
	}
	return "", rows
}

// nestedLoops links or joins rows whose first value names them and whose others are their keys.
func nestedLoops(kind string, ours, theirs []row) (result []row) {
	matched := make([]bool, len(theirs))
	for _, a := range ours {
		var matches []row
		for i, b := range theirs {
			holds := true
			for key := 1; key < len(a) && holds; key++ {
				operator := lisp.Same
				if kind == "asof" && key == len(a)-1 {
					operator |= lisp.Greater
				}
				holds = lisp.Compare(a[key], b[key])&operator != 0
			}
			if holds {
				matches, matched[i] = append(matches, b), true
			}
		}
		result = append(result, linked(kind, a[0], matches)...)
	}
	for i, b := range theirs {
		if kind == "full" && !matched[i] {
			result = append(result, row{lisp.Nil, b[0]})
		}
	}
	return result
}

func linked(kind string, n lisp.Value, matches []row) (result []row) {
	switch {
	case kind == "include" || kind == "exclude":
		if (matches == nil) == (kind == "exclude") {
			return []row{{n}}
		}
		return nil
	case matches == nil && kind != "select" && kind != "inner":
		return []row{{n, lisp.Nil}}
	case matches == nil:
	case kind == "plain" || kind == "select":
		matches = matches[:1]
	case kind == "asof":
		slices.Reverse(matches)
		matches = []row{slices.MaxFunc(matches, func(a, b row) int { return lisp.SortCompare(a[len(a)-1], b[len(b)-1]) })}
	}
	for _, b := range matches {
		result = append(result, row{n, b[0]})
	}
	return result
}

func TestHugeJoinsAreRefused(t *testing.T) {
	b := newBench(t, shard.MaxRows, lisp.Config{MemoryLimit: 24 << 20})
	b.eval(numbers, 100)
	b.eval(`(define other (query big (willbe k (modulo i 5)) (rename (i j))))`)
	for _, src := range []string{
		`(row-count (query big (join thousand ())))`,
		`(row-count (query big (willbe k (modulo i 5)) (join other (k))))`,
	} {
		if _, err := b.Eval(context.Background(), "test", src); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: got %v, want the memory limit", src, err)
		}
	}
	_, err := b.Eval(context.Background(), "test", `(row-count (query big (join other ())))`)
	if err == nil || !strings.Contains(err.Error(), "would have 10000000000 rows") {
		t.Errorf("got %v, want too many rows", err)
	}
}

func TestLastPriceReadsOnlyTheEnd(t *testing.T) {
	b := newBench(t, 1000, lisp.Config{})
	var notices []string
	b.session.Notice = func(line string) { notices = append(notices, line) }
	b.eval(numbers, 50)
	got := b.eval(`(define ticks (materialize (query big (willbe id (modulo i 40)) (willbe price (* i 2))) nil "ticks"))
		(define base (make-table '(id name) (map (lambda (id) (list id (concat "n" id))) (iota 40))))
		(profile (rows (select ((price (last price))) (from ticks (join base (id))) (assuming name i) (where (= name "n7")))))`)
	if report := strings.Join(notices, "\n"); got.String() != "((99934))" || !regexp.MustCompile(`, 4[5-9] pruned`).MatchString(report) {
		t.Errorf("got %v after\n%s", got, report)
	}
}
