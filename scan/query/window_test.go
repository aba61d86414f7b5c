package query_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A plainWindow gives the value in place i of a group, whose rows are (n z time selected order key …).
type plainWindow func(t *lisp.Thread, group []row, i int) lisp.Value

var (
	anyTerms    = []string{"a", "x", "y", "s", "f", "d", "p", "v", "(/ n 4)", "(modulo n 3)"}
	numberTerms = []string{"a", "b", "x", "y", "x", "f", "(/ n 4)", "(if (odd? n) x 0)", "(if (> n 40) a nil)"}
	orderTerms  = append([]string{"s", "d", "t", "p"}, numberTerms...)
)

// drawWindow returns an expression of z and time, the terms that suit z, and its plain meaning.
func drawWindow(r *sample.Source) (string, []string, plainWindow) {
	at := func(place func(i, n int) int) plainWindow {
		return func(_ *lisp.Thread, group []row, i int) lisp.Value {
			if j := place(i, len(group)); 0 <= j && j < len(group) {
				return group[j][1]
			}
			return lisp.Nil
		}
	}
	before := at(func(i, _ int) int { return i - 1 })
	switch r.IntN(20) {
	case 0:
		return "(prev z)", anyTerms, before
	case 1:
		return "(next z)", anyTerms, at(func(i, _ int) int { return i + 1 })
	case 2:
		return "(reverse z)", anyTerms, at(func(i, n int) int { return n - 1 - i })
	case 3:
		return "(deltas z)", []string{"a", "x", "d", "t"}, func(t *lisp.Thread, g []row, i int) lisp.Value { return lisp.Sub(t, g[i][1], before(t, g, i)) }
	case 4:
		return "(i_)", anyTerms, func(_ *lisp.Thread, _ []row, i int) lisp.Value { return lisp.Int(int64(i + 1)) }
	case 5:
		return "(fills z)", anyTerms, func(_ *lisp.Thread, g []row, i int) lisp.Value {
			for i > 0 && g[i][1].IsNil() {
				i--
			}
			return g[i][1]
		}
	case 6, 7:
		return "(rank z)", anyTerms, ranked(func(below, _ int) int { return below + 1 })
	case 8:
		return "(tile 4 z)", anyTerms, ranked(func(below, of int) int { return below*4/of + 1 })
	case 9:
		wanted := r.OneIn(2)
		return map[bool]string{true: "(any z)", false: "(all z)"}[wanted], []string{"f", "(> n 30)", "(= a 3)"}, func(_ *lisp.Thread, g []row, _ int) lisp.Value {
			return lisp.Bool(wanted == slices.ContainsFunc(g, func(r row) bool { return r[1] == lisp.Bool(wanted) }))
		}
	case 10:
		return "(count z)", anyTerms, func(_ *lisp.Thread, g []row, _ int) lisp.Value { return lisp.Int(int64(len(valuesOf(g)))) }
	case 11:
		return "(last z)", anyTerms, func(_ *lisp.Thread, g []row, _ int) lisp.Value {
			values := append([]lisp.Value{lisp.Nil}, valuesOf(g)...)
			return values[len(values)-1]
		}
	}
	return drawFold(r)
}

func valuesOf(rows []row) (values []lisp.Value) {
	for _, r := range rows {
		if !r[1].IsNil() {
			values = append(values, r[1])
		}
	}
	return values
}

func ranked(grade func(below, of int) int) plainWindow {
	return func(_ *lisp.Thread, g []row, i int) lisp.Value {
		if g[i][1].IsNil() {
			return lisp.Nil
		}
		values, below := valuesOf(g), 0
		for _, x := range values {
			if lisp.SortCompare(x, g[i][1]) < 0 {
				below++
			}
		}
		return lisp.Int(int64(grade(below, len(values))))
	}
}

func drawFold(r *sample.Source) (string, []string, plainWindow) {
	name, terms := r.Pick("sums", "avgs", "mins", "maxs", "sums", "avgs", "prds"), numberTerms
	switch name {
	case "mins", "maxs":
		terms = orderTerms
	case "prds":
		terms = []string{"(- (modulo n 4) 1)", "(if (odd? n) 1.5 nil)", "f", "(+ 1 (modulo n 2))"}
	default:
		terms = append([]string{"p"}, terms...)
	}
	switch rows := []int{1, 2, 3, 10, 70, 1 << 40}[r.IntN(6)]; r.IntN(3) {
	case 0:
		return "(" + name + " z)", terms, func(t *lisp.Thread, g []row, i int) lisp.Value { return plainFold(t, name, g[:i+1]) }
	case 1:
		return fmt.Sprintf("(%s %d z)", name, rows), terms, func(t *lisp.Thread, g []row, i int) lisp.Value {
			return plainFold(t, name, g[max(i+1-rows, 0):i+1])
		}
	}
	months, hours := []int{0, 0, 1, 2}[r.IntN(4)], []int{1, 24, 36, 240}[r.IntN(4)]
	hours *= 1 - months%2
	width := lisp.Duration(int64(months), (time.Duration(hours) * time.Hour).Microseconds())
	return fmt.Sprintf("(%s %v z time)", name, width), terms, func(t *lisp.Thread, g []row, i int) lisp.Value {
		if g[i][2].IsNil() {
			return lisp.Nil
		}
		outside := lisp.Sub(t, g[i][2], width)
		return plainFold(t, name, slices.DeleteFunc(slices.Clone(g[:i+1]), func(r row) bool { return lisp.Compare(r[2], outside) != lisp.Greater }))
	}
}

func plainFold(t *lisp.Thread, name string, rows []row) (result lisp.Value) {
	values, scale := valuesOf(rows), 0.0
	result = map[string]lisp.Value{"sums": lisp.Int(0), "avgs": lisp.Int(0), "prds": lisp.Int(1)}[name]
	for _, x := range values {
		if x.IsBool() && !result.IsNil() && !result.IsBool() {
			x = map[bool]lisp.Value{true: lisp.Int(1), false: lisp.Int(0)}[x.Bool()]
		}
		switch name {
		case "mins":
			result = lisp.Min(result, x)
		case "maxs":
			result = lisp.Max(result, x)
		case "prds":
			result = lisp.Mul(t, result, x)
		default:
			if result = lisp.Add(t, result, x); x.IsNumber() && !math.IsInf(x.AsFloat(), 0) {
				scale = max(scale, math.Abs(x.AsFloat()))
			}
		}
	}
	switch {
	case result.IsFloat() && scale > 1e6*max(1, math.Abs(result.Float())):
		return unchecked
	case name != "avgs":
		return result
	case len(values) == 0:
		return lisp.Nil
	case result.IsNumber():
		return lisp.Float(result.AsFloat() / float64(len(values)))
	}
	return lisp.Div(t, result, lisp.Int(int64(len(values))))
}

// groupsOf returns the rows by their keys, which begin at a place.
func groupsOf(rows []row, keys int) (groups [][]row) {
	for _, r := range rows {
		g := slices.IndexFunc(groups, func(g []row) bool { return slices.EqualFunc(g[0][keys:], r[keys:], lisp.Equal) })
		if g < 0 {
			g, groups = len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], r)
	}
	return groups
}

// TestWindows compares column functions and edges with loops over each group's rows.
func TestWindows(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+3**seeds; seed++ {
		r, name := sample.New(seed), fmt.Sprint("seed ", seed)
		size := [][2]int{{2, 7}, {7, 40}, {64, 200}, {200, 300}, {shard.MaxRows, 300}}[r.IntN(5)]
		b := newBench(t, size[0], lisp.Config{})
		table := drawTable(b, r, "t", size[1])
		for range 16 {
			e, terms, plain := drawWindow(r)
			source, keys, clauses := "(query "+table+r.Pick("", "", " (sel (odd? n))", " (sel (< n 0))", " (sort u)"), "", ""
			source += fmt.Sprintf(" (willbe z %s) (willbe time %s) (willbe selected %s) (willbe o %s)", r.Pick(terms...),
				r.Pick("d", "t", "(+ #@2024-01-25T00:00:00Z (hours (* 7 n)))"), r.Pick("#t", "#t", "f", "(> n 5)", "(< n 0)"), r.Pick(orderTerms...))
			for i := range r.IntN(3) {
				source += fmt.Sprintf(" (willbe k%d %s)", i, r.Pick("a", "x", "s", "f", "v", "(modulo n 5)", "(quotient n 9)"))
				keys += fmt.Sprint(" k", i)
			}
			source += " (colord n z time selected o" + keys + "))"
			rows, sortBy := rowsOf(b.eval("(rows %s)", source)), 0
			if strings.Contains(e, "time") {
				clauses, sortBy = " (order time)", 2
			} else if r.OneIn(3) {
				clauses, sortBy = " (order o)", 4
			}
			if !strings.Contains(source, "selected #t") {
				clauses += " (where selected)"
			}
			want := plainOver(b, rows, sortBy, plain)
			filter := r.Pick("", "", "(sel (= (modulo n 29) 3))")
			want = slices.DeleteFunc(want, func(r row) bool { return filter != "" && r[0].Int()%29 != 3 })
			cut, want := drawCut(r, want)
			b.agrees(name, fmt.Sprintf("(query %s (willbe w (over (%s) %s%s)) %s (colord n w) %s)", source, keys, e, clauses, filter, cut), want)

			side, n := r.Pick("first", "last"), r.IntN(9)-4
			b.agrees(name, fmt.Sprintf("(query %s (edgeby (%s) %s %d))", source, keys, side, n), plainEdge(rows, side, n))
		}
	}
}

func plainOver(b *bench, rows []row, sortBy int, plain plainWindow) (result []row) {
	values := map[lisp.Value]lisp.Value{}
	err := b.Do(context.Background(), func(t *lisp.Thread) {
		for _, g := range groupsOf(rows, 5) {
			if g = slices.DeleteFunc(g, func(r row) bool { return !r[3].Truthy() }); sortBy > 0 {
				slices.SortStableFunc(g, func(a, b row) int { return lisp.SortCompare(a[sortBy], b[sortBy]) })
			}
			for i, r := range g {
				values[r[0]] = plain(t, g, i)
			}
		}
	})
	if err != nil {
		b.t.Fatal(err)
	}
	for _, r := range rows {
		result = append(result, row{r[0], values[r[0]]})
	}
	return result
}

func plainEdge(rows []row, side string, n int) []row {
	atEdge := map[lisp.Value]bool{}
	for _, g := range groupsOf(rows, 5) {
		if side == "last" {
			slices.Reverse(g)
		}
		for _, r := range g[:min(len(g), max(n, -n))] {
			atEdge[r[0]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return atEdge[r[0]] != (n >= 0) })
}

// Long groups are cut into stretches, and the sums of consecutive integers are known.
func TestLongWindows(t *testing.T) {
	b := newBench(t, shard.MaxRows, lisp.Config{})
	b.eval(numbers, 280)
	for _, c := range []struct{ keys, step string }{{"", "1"}, {"(modulo i 2)", "2"}} {
		for _, n := range []int{3, 10_000, 50_000} {
			b.agrees("long", fmt.Sprintf(`(query big (willbe m (min %d (+ 1 (quotient i %s)))) (willbe low (- i (* %[2]s (- m 1))))
				(tabu () (wrong (sum (over (%s) (not (and (= (* 2 (sums %[1]d i)) (* m (+ low i))) (= (mins %[1]d i) low)
				                                          (= (* 2 (avgs (* %[1]d %[2]s) i i)) (+ low i)))))))))`, n, c.step, c.keys), []row{{lisp.Int(0)}})
		}
	}
	var first string
	for workers := 1; workers <= 3; workers++ {
		b.session.Scans.Pool.Workers = workers
		got := b.eval(`(column (query big (willbe s (sums 777 (/ 1.0 (+ i 3)))) (sel (= (modulo i 997) 0))) 's)`).String()
		if workers == 1 {
			first = got
		} else if got != first {
			t.Errorf("%d workers round a moving sum otherwise than one", workers)
		}
	}
}

// Ties reach across the spans in which a long group is ranked, and lists across the shards that they become.
func TestLongRanksAndLists(t *testing.T) {
	b := newBench(t, shard.MaxRows, lisp.Config{})
	b.eval(numbers, 280)
	for _, factor := range []string{"1", "1e-9"} { // counted, and sorted
		b.agrees("rank", `(query big (willbe k (quotient i 1000))
			(tabu () (wrong (sum (not (= (rank (* k `+factor+`)) (+ 1 (* k 1000))))))))`, []row{{lisp.Int(0)}})
	}
	b.agrees("flatten", `(query big (tabu ((k (quotient i 50000))) (j i)) (flatten) (willbe place (i_ 0))
		(tabu () (wrong (sum (not (and (= j place) (= k (quotient j 50000))))))))`, []row{{lisp.Int(0)}})
}

func TestWindowsAndLinksHeedLimits(t *testing.T) {
	small, b := newBench(t, shard.MaxRows, lisp.Config{MemoryLimit: 12 << 20}), newBench(t, shard.MaxRows, lisp.Config{})
	small.eval(numbers, 300)
	b.eval(numbers, 300)
	for _, ops := range []string{
		`(tabu ((k (modulo i 9))) (s (sum (+ (avgs 5 i) (avgs 6 i) (avgs 7 i) (maxs 8 i) (sums i)))))`,
		`(tabu ((k (modulo i 9))) (s (sum (+ (rank (* i 0.37)) (rank (- i)) (reverse i)))))`,
		`(willbe k (concat "key" i)) (link (query big (willbe k (concat "key" i)) (willbe j i)) (k i) asof) (tabu () (s (sum j)))`,
	} {
		src := `(let again () (rows (query big ` + ops + `)) (again))`
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		if _, err := small.Eval(ctx, "test", src); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: got %v, want the memory limit", ops, err)
		}
		cancel()
		ctx, cancel = context.WithTimeout(context.Background(), 20*time.Millisecond)
		if _, err := b.Eval(ctx, "test", src); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the deadline", ops, err)
		}
		cancel()
	}
}
