package sample

import (
	"fmt"
	"strings"
)

// A Table is one of those that random queries read. Its values are few and tame, so
// that keys repeat, sums of floats are exact and SQL agrees with Scheme.
type Table struct {
	Name    string
	Columns []Column
	Keyed   bool // its first column is a key, and ascends
}

// QueryTables lists the tables of random queries. The first is the large one.
var QueryTables = []Table{
	{"facts", []Column{{"id", "int"}, {"k", "int"}, {"n", "int"}, {"x", "float"}, {"s", "string"}, {"b", "bool"}, {"d", "date"}}, true},
	{"others", []Column{{"k", "int"}, {"s", "string"}, {"w", "int"}, {"d", "date"}}, false},
	{"kinds", []Column{{"k", "int"}, {"label", "string"}, {"z", "float"}}, true},
}

// QueryHelpers defines the procedures and variables that queries use.
const QueryHelpers = `
(define threshold 2)
(define (doubled n) (* 2 n))`

// A Text says one thing in both languages.
type Text struct{ Scheme, SQL string }

// Create returns the statements that create the table, and in Scheme a variable of its name.
// In SQL the column _o holds the order of the rows.
func (t Table) Create() Text {
	var scheme, sql []string
	for i, c := range t.Columns {
		key := ""
		if t.Keyed && i == 0 {
			key = " key"
		}
		scheme = append(scheme, fmt.Sprintf("(%s %s%s)", c.Name, c.Type, key))
		sql = append(sql, c.Name+" "+sqlTypes[c.Type])
	}
	return Text{
		fmt.Sprintf("(create-table nil %q '(%s)) (define %[1]s (table nil %[1]q))", t.Name, strings.Join(scheme, " ")),
		fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s, _o BIGINT);", t.Name, strings.Join(sql, ", ")),
	}
}

var sqlTypes = map[string]string{"int": "BIGINT", "float": "DOUBLE", "real": "DOUBLE", "string": "VARCHAR", "bool": "BOOLEAN", "date": "DATE"}

// Rows returns statements that add n rows to a table, numbered and keyed from first.
func (r *Source) Rows(t Table, first, n int) Text {
	if n == 0 {
		return Text{}
	}
	nils := make([]float64, len(t.Columns))
	for i := range nils {
		nils[i] = []float64{0, 0, 0.15, 0.15, 0.6}[r.IntN(5)]
	}
	var scheme, sql []string
	for row := first; row < first+n; row++ {
		var cells []Text
		for i, c := range t.Columns {
			switch {
			case t.Keyed && i == 0:
				cells = append(cells, both(row))
			case r.Float64() < nils[i]:
				cells = append(cells, Text{"nil", "NULL"})
			default:
				cells = append(cells, r.literal(c.Type))
			}
		}
		all := joined(cells)
		scheme, sql = append(scheme, "("+all.Scheme+")"), append(sql, fmt.Sprintf("(%s, %d)", all.SQL, row))
	}
	return Text{
		fmt.Sprintf("(insert nil %q '(%s) '(%s))", t.Name, Names(t.Columns), strings.Join(scheme, " ")),
		fmt.Sprintf("INSERT INTO %s VALUES %s;", t.Name, strings.Join(sql, ", ")),
	}
}

// QueryData returns statements that define the helpers, and create and fill all tables.
// Some stay empty, and none gets more than most rows.
func (r *Source) QueryData(most int) Text {
	data := Text{Scheme: QueryHelpers}
	for i, t := range QueryTables {
		sizes := []int{0, 1, 4, 4, 6, 6, 12, 12}
		if i == 0 {
			sizes = []int{0, 1, 7, 30, 30, most, most, most}
		}
		create, rows := t.Create(), r.Rows(t, 0, min(most, sizes[r.IntN(len(sizes))]))
		data = Text{data.Scheme + "\n" + create.Scheme + rows.Scheme, data.SQL + create.SQL + rows.SQL}
	}
	return data
}

func (r *Source) literal(typ string) Text {
	switch typ {
	case "int":
		n := r.IntN(7) - 1
		return Text{fmt.Sprint(n), fmt.Sprintf("(%d)::BIGINT", n)}
	case "float", "real":
		x := float64(r.IntN(17)-4) / 4
		return Text{fmt.Sprintf("%.2f", x), fmt.Sprintf("(%.2f)::DOUBLE", x)}
	case "string":
		s := r.Pick("", "a", "ab", "b", "B")
		return Text{`"` + s + `"`, "'" + s + "'"}
	case "date":
		d := fmt.Sprintf("2024-03-%02d", 1+r.IntN(9))
		return Text{"#@" + d, "DATE '" + d + "'"}
	}
	return both(r.Pick("true", "false"))
}

func both(x any) Text { return Text{fmt.Sprint(x), fmt.Sprint(x)} }

// joined puts spaces between the parts in Scheme, and commas in SQL.
func joined(parts []Text) Text {
	var scheme, sql []string
	for _, part := range parts {
		scheme, sql = append(scheme, part.Scheme), append(sql, part.SQL)
	}
	return Text{strings.Join(scheme, " "), strings.Join(sql, ", ")}
}
