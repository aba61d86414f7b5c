package sample

import (
	"fmt"
	"slices"
	"strings"
)

// A Query is a random query on QueryTables that raises no error.
type Query struct {
	Table   string
	Ops     []string // in Scheme; any first few of them are a query too
	Columns []Column // of the result; real stands for floats that may be rounded
	SQL     string   // gives the same rows in the same order, if nulls sort last
}

// Scheme returns the query form.
func (q Query) Scheme() string {
	if len(q.Ops) == 0 {
		return "(query " + q.Table + ")"
	}
	return fmt.Sprintf("(query %s %s)", q.Table, strings.Join(q.Ops, " "))
}

// Query returns a query of about 1 to most ops.
func (r *Source) Query(most int) Query {
	table := QueryTables[0]
	if r.OneIn(8) {
		table = QueryTables[1]
	}
	m := r.startQuery(table, new(sqlSteps))
	for n := 1 + r.IntN(most); len(m.Ops) < n; {
		opMakers[r.IntN(len(opMakers))](m)
	}
	m.SQL = fmt.Sprintf("WITH %s SELECT %s FROM %s ORDER BY _o", strings.Join(m.steps.defined, ",\n"), m.names(), m.last)
	return m.Query
}

// In SQL each step is a named subquery, with the order of its rows in the column _o.
type sqlSteps struct {
	defined []string
	count   int // of the names made so far
}

type queryMaker struct {
	*Source
	Query
	steps *sqlSteps
	last  string // the step that has the present rows
	joins int
}

func (r *Source) startQuery(t Table, steps *sqlSteps) *queryMaker {
	m := &queryMaker{Source: r, Table: t.Name, Columns: slices.Clone(t.Columns), steps: steps, last: t.Name}
	m.step("SELECT * FROM ?")
	return m
}

func (m *queryMaker) newName(prefix string) string {
	m.steps.count++
	return fmt.Sprint(prefix, m.steps.count)
}

// step adds a subquery, in which ? is the one before.
func (m *queryMaker) step(format string, args ...any) {
	name := m.newName("q")
	m.steps.defined = append(m.steps.defined, name+" AS MATERIALIZED ("+strings.ReplaceAll(fmt.Sprintf(format, args...), "?", m.last)+")")
	m.last = name
}

// hoist makes an expression a hidden column, since SQL's windows do not nest.
func (m *queryMaker) hoist(sql string) string {
	name := m.newName("_w")
	m.step("SELECT *, %s AS %s FROM ?", sql, name)
	return name
}

func (m *queryMaker) op(format string, args ...any) {
	m.Ops = append(m.Ops, fmt.Sprintf(format, args...))
}

func (m *queryMaker) names() string { return strings.ReplaceAll(Names(m.Columns), " ", ", ") }

// reorder numbers the rows afresh, and drops the hidden columns.
func (m *queryMaker) reorder(by string) {
	m.step("SELECT %s, row_number() OVER (ORDER BY %s) AS _o FROM ?", m.names(), by)
}

func (m *queryMaker) columnsOf(types ...string) []Column {
	return slices.DeleteFunc(slices.Clone(m.Columns), func(c Column) bool { return !slices.Contains(types, c.Type) })
}

func (m *queryMaker) some(columns []Column, least, most int) []Column {
	m.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	return columns[:min(len(columns), least+m.IntN(most-least+1))]
}

func (m *queryMaker) keys(least, most int) (keys []Text) {
	for _, c := range m.some(m.columnsOf(exactTypes...), least, most) {
		keys = append(keys, both(c.Name))
	}
	return keys
}

// sortKeys ends in _o in SQL, which makes the order stable.
func (m *queryMaker) sortKeys(least int) Text {
	keys := m.keys(least, 2)
	for i, key := range keys {
		if m.OneIn(3) {
			keys[i] = Text{"(desc " + key.Scheme + ")", key.SQL + " DESC"}
		}
	}
	return Text{joined(keys).Scheme, joined(append(keys, both("_o"))).SQL}
}

func (m *queryMaker) terms(stickyOneIn int) terms {
	return terms{queryMaker: m, sticky: m.OneIn(stickyOneIn)}
}

// Ops that rules look for come often, and some come in the pairs that rules look for.
var opMakers = []func(*queryMaker){
	(*queryMaker).sel, (*queryMaker).sel, (*queryMaker).sel, (*queryMaker).sel, (*queryMaker).guardedSel,
	(*queryMaker).willbe, (*queryMaker).willbe, (*queryMaker).willbe, (*queryMaker).amend, (*queryMaker).timeWindow,
	(*queryMaker).link, (*queryMaker).link, (*queryMaker).link, (*queryMaker).asof, (*queryMaker).merge,
	(*queryMaker).tabu, (*queryMaker).tabu, (*queryMaker).tabuOfEdges, (*queryMaker).tabuOfLists, (*queryMaker).linkedTotals,
	(*queryMaker).sort, (*queryMaker).sort, (*queryMaker).sort, (*queryMaker).limit, (*queryMaker).edgeby, (*queryMaker).at,
	(*queryMaker).colord, (*queryMaker).colord, (*queryMaker).rename, (*queryMaker).distinct, (*queryMaker).unpivot,
	func(m *queryMaker) { m.sort(); m.limit() },
	func(m *queryMaker) { m.sort(); m.tabu() },
	func(m *queryMaker) { m.sort(); m.edgeby() },
	func(m *queryMaker) { m.sort(); m.tabuOfEdges() },
	func(m *queryMaker) { m.link(); m.sort() },
	func(m *queryMaker) { m.link(); m.sort() },
	func(m *queryMaker) { m.link(); m.sel() },
	func(m *queryMaker) { m.link(); m.tabu() },
	func(m *queryMaker) { m.link(); m.edgeby() },
}

func (m *queryMaker) sel() {
	g := m.terms(6)
	conditions := []Text{g.expression("bool", 1+m.IntN(2))}
	sql := conditions[0].SQL
	if m.OneIn(4) {
		conditions = append(conditions, g.expression("bool", 1))
		sql += " AND " + conditions[1].SQL
	}
	m.op("(sel %s)", joined(conditions).Scheme)
	m.step("SELECT * FROM ? WHERE %s", sql)
}

// guardedSel adds a condition that raises unless the one before it has run.
func (m *queryMaker) guardedSel() {
	if len(m.columnsOf("int")) == 0 {
		return
	}
	n := terms{queryMaker: m}.expression("int", 0)
	m.op("(sel (not (equal? %s 0)))", n.Scheme)
	m.op("(sel (< (quotient 12 %s) 5))", n.Scheme)
	m.step("SELECT * FROM ? WHERE 12 // nullif(%s, 0) < 5", n.SQL)
}

func (m *queryMaker) add(typ string, e Text) {
	name := m.newName("c")
	m.op("(willbe %s %s)", name, e.Scheme)
	m.step("SELECT *, (%s)::%s AS %s FROM ? this", e.SQL, sqlTypes[typ], name)
	m.Columns = append(m.Columns, Column{name, typ})
}

func (m *queryMaker) willbe() {
	typ := m.Pick(allTypes...)
	m.add(typ, m.terms(2).expression(typ, 2))
}

func (m *queryMaker) amend() {
	c, g := m.Columns[m.IntN(len(m.Columns))], m.terms(4)
	e := g.expression(c.Type, 2)
	if m.OneIn(2) {
		condition := g.expression("bool", 1)
		e = Text{e.Scheme + " " + condition.Scheme, fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", condition.SQL, e.SQL, c.Name)}
	}
	m.op("(amend %s %s)", c.Name, e.Scheme)
	m.step("SELECT * REPLACE ((%s)::%s AS %s) FROM ?", e.SQL, sqlTypes[c.Type], c.Name)
}

func (m *queryMaker) timeWindow() {
	dates, numbers := m.columnsOf("date"), m.columnsOf("int", "float")
	if len(dates) == 0 || len(numbers) == 0 {
		return
	}
	day, x := dates[0].Name, numbers[m.IntN(len(numbers))].Name
	m.op("(sel (not (nil? %s)))", day)
	m.op("(sort %s)", day)
	m.step("SELECT * FROM ? WHERE %s IS NOT NULL", day)
	m.reorder(day + ", _o")
	function := m.Pick("avg", "max", "min")
	m.add("real", Text{
		fmt.Sprintf("(%ss (days 3) %s %s)", function, x, day),
		fmt.Sprintf("SELECT %s(p.%s) FROM ? p WHERE p._o <= this._o AND p.%s > this.%[3]s - 3", function, x, day),
	})
}

func (m *queryMaker) sort() {
	keys := m.sortKeys(1)
	if m.OneIn(6) {
		e := m.terms(4).expression("int", 1)
		keys = Text{e.Scheme + " " + keys.Scheme, "0 + " + e.SQL + ", " + keys.SQL}
	}
	m.op("(sort %s)", keys.Scheme)
	m.reorder(keys.SQL)
}

func (m *queryMaker) limit() {
	n, offset := m.IntN(12), m.IntN(2)*m.IntN(5)
	m.op("(limit %d %d)", n, offset)
	m.step("SELECT * FROM ? ORDER BY _o LIMIT %d OFFSET %d", n, offset)
}

func (m *queryMaker) edgeby() {
	keys, side, n := joined(m.keys(0, 2)), m.Pick("first", "last"), []int{1, 1, 2, 3, 0, -1, -2}[m.IntN(7)]
	m.op("(edgeby (%s) %s %d)", keys.Scheme, side, n)
	m.keepEdge(keys.SQL, side, n)
}

func (m *queryMaker) keepEdge(keys, side string, n int) {
	test := fmt.Sprint("<= ", n)
	if n < 0 {
		test = fmt.Sprint("> ", -n)
	}
	m.step("SELECT * FROM ? QUALIFY row_number() OVER (PARTITION BY %s ORDER BY _o %s) %s",
		strings.TrimSuffix("NULL, "+keys, ", "), map[string]string{"last": "DESC"}[side], test)
}

func (m *queryMaker) at() {
	condition := m.terms(4).expression("bool", 1)
	m.op("(at (reverse (index %s)))", condition.Scheme)
	m.step("SELECT * FROM ? WHERE %s", condition.SQL)
	m.reorder("_o DESC")
}

func (m *queryMaker) colord() {
	m.Columns = m.some(m.Columns, 1, 5)
	m.op("(colord %s)", Names(m.Columns))
	m.step("SELECT %s, _o FROM ?", m.names())
}

func (m *queryMaker) rename() {
	c, name := &m.Columns[m.IntN(len(m.Columns))], m.newName("c")
	m.op("(rename (%s %s))", c.Name, name)
	m.step("SELECT * RENAME (%s AS %s) FROM ?", c.Name, name)
	c.Name = name
}

func (m *queryMaker) distinct() {
	if m.OneIn(2) {
		m.colord()
	}
	if len(m.columnsOf("real")) == 0 {
		m.op("(distinct)")
		m.keepEdge(m.names(), "first", 1)
	}
}

func (m *queryMaker) unpivot() {
	turned := m.some(m.columnsOf("int"), 1, 2)
	if len(turned) == 0 || slices.ContainsFunc(m.Columns, func(c Column) bool { return c.Name == "name" || c.Name == "value" }) {
		return
	}
	m.op("(unpivot %s)", Names(turned))
	var parts []string
	for i, c := range turned {
		parts = append(parts, fmt.Sprintf("SELECT * EXCLUDE (%s), '%s' AS name, %[2]s AS value, %d AS _i FROM ?",
			strings.ReplaceAll(Names(turned), " ", ", "), c.Name, i))
	}
	m.step("%s", strings.Join(parts, " UNION ALL "))
	m.Columns = append(slices.DeleteFunc(m.Columns, func(c Column) bool { return slices.Contains(turned, c) }), Column{"name", "string"}, Column{"value", "int"})
	m.reorder("_o, _i")
}
