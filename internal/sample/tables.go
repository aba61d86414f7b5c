// Package sample makes seeded random tables and expressions over them, as Scheme source,
// for the tests that compare fast paths with plain ones.
package sample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A Column has a name and a type, as create-table spells them.
type Column struct{ Name, Type string }

// Columns are those of every table.
var Columns = []Column{
	{"a", "int"}, {"b", "int"}, {"x", "float"}, {"y", "float"}, {"s", "string"}, {"u", "string"},
	{"f", "bool"}, {"d", "date"}, {"t", "timestamp"}, {"p", "duration"}, {"v", "any"},
}

// A Source makes random text.
type Source struct {
	*rand.Rand
	seen map[string][]string // the values in tables so far, by type, so that constants meet them
}

// New returns the source for a seed.
func New(seed uint64) *Source {
	return &Source{rand.New(rand.NewPCG(seed, 0)), map[string][]string{}}
}

// Pick returns one of the choices.
func (r *Source) Pick(choices ...string) string { return choices[r.IntN(len(choices))] }

// OneIn is true once in n times.
func (r *Source) OneIn(n int) bool { return r.IntN(n) == 0 }

// CreateTable returns the statement that creates an empty table in the schema main.
func CreateTable(name string) string {
	var columns []string
	for _, c := range Columns {
		columns = append(columns, fmt.Sprintf("(%s %s)", c.Name, c.Type))
	}
	return fmt.Sprintf("(create-table nil %q '(%s))", name, strings.Join(columns, " "))
}

// Names returns the names of the columns, with spaces between them.
func Names(columns []Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

// Insert returns a statement that adds n rows. Each column follows a pattern that suits
// one of the encodings.
func (r *Source) Insert(table string, n int) string {
	cells := make([][]string, len(Columns))
	for i, c := range Columns {
		cells[i] = r.column(c.Type, n)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "(insert nil %q '(%s) '(", table, Names(Columns))
	for row := range n {
		b.WriteString("(")
		for i := range cells {
			b.WriteString(cells[i][row] + " ")
		}
		b.WriteString(")")
	}
	return b.String() + "))"
}

func (r *Source) column(typ string, n int) []string {
	next, values := r.pattern(typ), make([]string, n)
	runs, nils := []int{1, 1, 1, 9, 70, n}[r.IntN(6)], []float64{0, 0, 0, 0.1, 0.5, 0.97}[r.IntN(6)]
	var value string
	for i := range values {
		if i == 0 || r.OneIn(runs) {
			value = next(i)
		}
		if values[i] = value; r.Float64() < nils {
			values[i] = "nil"
		}
	}
	for range min(n, 6) {
		r.seen[typ] = append(r.seen[typ], values[r.IntN(n)])
	}
	return values
}

var (
	extremeInts = []string{"-9223372036854775808", "9223372036854775807", "4611686018427387904", "9007199254740993",
		"-9007199254740992", "4294967296", "0", "1", "-1"}
	extremeFloats = []string{"+nan.0", "+inf.0", "-inf.0", "-0.0", "0.0", "1e300", "5e-324", "0.30000000000000004",
		"2.0", "9007199254740992.0", "9223372036854775808.0"}
	words = []string{"", "a", "ab", "abc", "ABC", "Abc", "west", "westerly", "westerly wind", "east", "12", "2024-01-05", "é", "zz"}
)

// pattern returns a maker of values of a type, by row.
func (r *Source) pattern(typ string) func(row int) string {
	base := []int64{0, 0, 0, 1, -5, 1000, -1 << 40, 1 << 52}[r.IntN(8)]
	span, step := []int64{2, 7, 7, 200, 300, 70_000, 1 << 33}[r.IntN(7)], []int64{0, 0, 0, 1, -3}[r.IntN(5)]
	extreme := r.OneIn(6)
	number := func(row int) int64 {
		if step != 0 {
			return step * int64(row)
		}
		return r.Int64N(span)
	}
	scale := math.Pow10(r.IntN(4))
	if r.OneIn(5) {
		scale = 3 // no decimal
	}
	return func(row int) string {
		switch n := number(row); {
		case typ == "int" && extreme:
			return r.Pick(extremeInts...)
		case typ == "int":
			return fmt.Sprint(base + n)
		case typ == "float" && extreme:
			return r.Pick(extremeFloats...)
		case typ == "float":
			return strconv.FormatFloat(float64(base%2000+n)/scale, 'e', -1, 64)
		case typ == "string" && span <= 7:
			return strconv.Quote(r.Pick(words...))
		case typ == "string":
			return strconv.Quote(fmt.Sprint(words[base&7], "a long prefix "[:row%3*7], n))
		case typ == "bool":
			return r.Pick("#t", "#f")
		case typ == "date":
			return fmt.Sprintf("#@%d-%02d-%02d", year(n), 1+max(n, -n)/28%12, 1+max(n, -n)%28)
		case typ == "timestamp":
			return fmt.Sprintf("#@%d-01-%02dT%02d:00:%02dZ", year(n), 1+max(n, -n)/4%28, max(n, -n)%4*6, max(n, -n)/112%60)
		case typ == "duration":
			return fmt.Sprintf("#@PT%dS", max(n, -n))
		}
		return r.Pick("1", "2", "2.0", "2.5", `"a"`, "#f", "sym", "(1 2)", "100000000000000000000", "#@2024-01-05")
	}
}

// year puts negative numbers before 1970, where a moment is negative too.
func year(n int64) int {
	if n < 0 {
		return 1969
	}
	return 2024
}
