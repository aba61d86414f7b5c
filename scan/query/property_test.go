package query_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the property test")
	seeds     = flag.Uint64("seeds", 5, "how many random tables the property test makes")
)

// keyTerms are columns, and expressions that take each way of coding a key.
var keyTerms = strings.Split("a,b,x,y,s,u,f,d,t,p,v,n,s,x,a,(month d),(string-length s),(string-upcase u),(/ a 2),(* n 1000003),"+
	`(* n 0.37),(concat s (modulo n 50)),(concat "n" n),(if (odd? (quotient n 3000)) a x),(if (> n 2500) s nil),(quotient n 9),(if (= (modulo n 23) 0) n nil)`, ",")

// TestOperators compares grouping, sorting and distinct with plain loops over the same rows, on tables
// that are large enough for the fast ways.
func TestOperators(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		r := sample.New(seed)
		b := newBench(t, []int{700, 3000, shard.MaxRows}[r.IntN(3)], lisp.Config{})
		b.session.Scans.Pool.Workers = 1 + r.IntN(3)
		copies, trials := 1, 12
		if seed%5 == 0 {
			copies, trials = 20, 2
		}
		b.eval("%s %s %s", sample.CreateTable("drawn"), r.Insert("drawn", 2000+r.IntN(2000)), r.Insert("drawn", 2500))
		b.eval(`(materialize (query (make-table '(copy) (map list (iota %d))) (join (table nil "drawn") ()) (willbe n (i_))) nil "t")`, copies)
		if r.OneIn(2) {
			b.eval(`(scan nil "t" '(n) (lambda (n) (= (modulo n 97) 0)) '(n) (lambda (n $update)
				(if (odd? n) ($update) ($update (list "a" -9 "x" 0.125 "s" "patched")))))
				(insert nil "t" '(n x s) '((0 2.5 "tail") (-1 nil nil)))`)
		}
		for range trials {
			var keys []string
			source := `(query (table nil "t")` + r.Pick("", "", " (sel (odd? n))", " (sel (< 3 (modulo n 1000) 9))", " (sort (desc u)) (limit 1000000000)")
			for i := range 1 + r.IntN(3) {
				keys = append(keys, fmt.Sprint("k", i))
				source = fmt.Sprintf("%s (willbe k%d %s)", source, i, r.Pick(keyTerms...))
			}
			source += fmt.Sprintf(" (willbe z %s) (colord n z %s))", r.Pick("a", "b", "x", "y", "(/ n 4)"), strings.Join(keys, " "))
			c := &comparison{b, fmt.Sprint("seed ", seed), source, keys, rowsOf(b.eval("(rows %s)", source))}
			c.sorting(r)
			c.grouping()
		}
	}
}

type row = []lisp.Value

func rowsOf(list lisp.Value) (rows []row) {
	for item := range list.Items() {
		rows = append(rows, item.AsList())
	}
	return rows
}

// A comparison has a source whose columns are n, z and the keys.
type comparison struct {
	*bench
	name, source string
	keys         []string
	rows         []row
}

func (c *comparison) check(ops string, want []row) {
	c.t.Helper()
	got := rowsOf(c.eval("(rows (query %s %s))", c.source, ops))
	if len(got) != len(want) {
		c.t.Fatalf("%s: %s %s: got %d rows, want %d", c.name, c.source, ops, len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(got[i], want[i], near) {
			c.t.Fatalf("%s: %s %s: row %d is %v, want %v", c.name, c.source, ops, i, got[i], want[i])
		}
	}
}

// unchecked stands for a result that rounding may change altogether.
var unchecked = lisp.Symbol("unchecked")

func near(got, want lisp.Value) bool {
	if got.IsFloat() && want.IsFloat() && math.Abs(got.Float()-want.Float()) <= 1e-7*max(1, math.Abs(want.Float())) {
		return true
	}
	return want == unchecked || got.Kind() == want.Kind() && lisp.SortCompare(got, want) == 0
}

func (c *comparison) sorted(descending []bool) []row {
	return slices.SortedStableFunc(slices.Values(c.rows), func(a, b row) int {
		for i, down := range descending {
			x, y := a[2+i], b[2+i]
			if down && !x.IsNil() && !y.IsNil() {
				x, y = y, x
			}
			if order := lisp.SortCompare(x, y); order != 0 {
				return order
			}
		}
		return 0
	})
}

func (c *comparison) sorting(r *sample.Source) {
	c.t.Helper()
	keys, descending := slices.Clone(c.keys), make([]bool, len(c.keys))
	for i := range keys {
		if descending[i] = r.OneIn(2); descending[i] {
			keys[i] = "(desc " + keys[i] + ")"
		}
	}
	op, want := "(sort "+strings.Join(keys, " ")+")", c.sorted(descending)
	c.check(op, want)
	n, offset := 1+r.IntN(40), r.IntN(5)
	c.check(fmt.Sprintf("%s (limit %d %d)", op, n, offset), want[min(offset, len(want)):min(offset+n, len(want))])
}

func (c *comparison) grouping() {
	c.t.Helper()
	var groups, firsts []row
	for rest := c.sorted(make([]bool, len(c.keys))); len(rest) > 0; {
		var values row
		n := 0
		for ; n < len(rest) && slices.CompareFunc(rest[n][2:], rest[0][2:], lisp.SortCompare) == 0; n++ {
			if !rest[n][1].IsNil() {
				values = append(values, rest[n][1])
			}
		}
		groups, firsts = append(groups, slices.Concat(rest[0][2:], row{lisp.Int(int64(n))}, c.aggregates(values))), append(firsts, rest[0])
		rest = rest[n:]
	}
	keys := strings.Join(c.keys, " ")
	c.check(`(tabu (`+keys+`) (r0 (count)) (r1 (count z)) (r2 (count-distinct z)) (r3 (first z)) (r4 (last z))
		(r5 (sum z)) (r6 (min z)) (r7 (max z)) (r8 (avg z)) (r9 (median z)) (r10 (variance z)))`, groups)
	// Groups that tie are in the order of their keys, even if only the best were sorted.
	size := len(c.keys)
	slices.SortStableFunc(groups, func(a, b row) int { return lisp.SortCompare(b[size], a[size]) })
	groups = groups[:min(len(groups), 9)]
	for i := range groups {
		groups[i] = groups[i][:size+1]
	}
	c.check("(tabu ("+keys+") (r0 (count))) (sort (desc r0)) (limit 9)", groups)
	place := map[lisp.Value]int{}
	for i, r := range c.rows {
		place[r[0]] = i
	}
	slices.SortFunc(firsts, func(a, b row) int { return place[a[0]] - place[b[0]] })
	for i := range firsts {
		firsts[i] = firsts[i][2:]
	}
	c.check("(colord "+keys+") (distinct)", firsts)
}

// aggregates returns r1 to r10 for a group's values.
func (c *comparison) aggregates(values row) (results row) {
	n := len(values)
	if n == 0 {
		return append(row{lisp.Int(0), lisp.Int(0), lisp.Nil, lisp.Nil, lisp.Int(0)}, make(row, 5)...)
	}
	sorted := slices.SortedFunc(slices.Values(values), lisp.SortCompare)
	distinct := slices.CompactFunc(slices.Clone(sorted), func(a, b lisp.Value) bool { return lisp.SortCompare(a, b) == 0 })
	sum, least, greatest, huge := values[0], values[0], values[0], false
	err := c.Do(context.Background(), func(t *lisp.Thread) {
		for i, x := range values {
			if huge = huge || !(math.Abs(x.AsFloat()) < 1e11); i > 0 {
				sum, least, greatest = lisp.Add(t, sum, x), lisp.Min(least, x), lisp.Max(greatest, x)
			}
		}
	})
	if err != nil {
		c.t.Fatal(err)
	}
	results = row{lisp.Int(int64(n)), lisp.Int(int64(len(distinct))), values[0], values[n-1], sum, least, greatest}
	if huge && sum.IsFloat() {
		results[4] = unchecked
	}
	if huge {
		return append(results, unchecked, unchecked, unchecked)
	}
	mean, squares, variance := sum.AsFloat()/float64(n), 0.0, lisp.Nil
	for _, x := range values {
		squares += (x.AsFloat() - mean) * (x.AsFloat() - mean)
	}
	if n > 1 {
		variance = lisp.Float(squares / float64(n-1))
	}
	return append(results, lisp.Float(mean), lisp.Float((sorted[(n-1)/2].AsFloat()+sorted[n/2].AsFloat())/2), variance)
}
