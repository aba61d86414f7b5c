package sample

import (
	"fmt"
	"slices"
	"strings"
)

// A tabulation is a tabu in the making.
type tabulation struct {
	terms
	breaks, results []Text
	columns         []Column
}

func (m *queryMaker) startTabu() *tabulation {
	t := &tabulation{terms: m.terms(3)}
	for _, c := range m.some(m.columnsOf(exactTypes...), 0, 2) {
		key := both(c.Name)
		if m.OneIn(5) {
			e := terms{queryMaker: m}.expression(c.Type, 1)
			c.Name = m.newName("c")
			key = Text{"(" + c.Name + " " + e.Scheme + ")", m.hoist(e.SQL)}
		}
		t.groups, t.columns = append(t.groups, key.SQL), append(t.columns, c)
		t.breaks = append(t.breaks, Text{key.Scheme, key.SQL + " AS " + c.Name})
	}
	return t
}

func (t *tabulation) result(typ string, e Text) (name string) {
	name = t.newName("c")
	t.columns = append(t.columns, Column{name, typ})
	t.results = append(t.results, Text{"(" + name + " " + e.Scheme + ")", fmt.Sprintf("(%s)::%s AS %s", strings.ReplaceAll(e.SQL, "@", ""), sqlTypes[typ], name)})
	return name
}

// finish ends in one row a group, or if flat in one for each row.
func (t *tabulation) finish(flat bool) {
	t.op("(tabu (%s) %s)", joined(t.breaks).Scheme, joined(t.results).Scheme)
	order, grouping := strings.Join(append(slices.Clip(t.groups), "NULL"), ", "), "GROUP BY ("+strings.Join(t.groups, ", ")+")"
	if flat {
		order, grouping = order+", _o", ""
	}
	t.step("SELECT %s, row_number() OVER (ORDER BY %s) AS _n FROM ? %s", joined(append(t.breaks, t.results...)).SQL, order, grouping)
	t.Columns = t.columns
	t.reorder("_n")
}

func (m *queryMaker) tabu() {
	t := m.startTabu()
	for range 1 + m.IntN(3) {
		typ := m.Pick(allTypes...)
		e := t.aggregate(typ, 1+m.IntN(2))
		if typ == "int" && m.OneIn(5) {
			other := t.aggregate(typ, 1)
			e = Text{fmt.Sprintf("(- %s %s)", e.Scheme, other.Scheme), e.SQL + " - " + other.SQL}
		}
		t.result(typ, e)
	}
	t.finish(false)
}

func (m *queryMaker) tabuOfEdges() {
	t, side := m.startTabu(), m.Pick("first", "last")
	for _, c := range m.some(slices.Clone(m.Columns), 1, 2) {
		t.result(c.Type, Text{"(" + side + " " + c.Name + ")", fmt.Sprintf("%s(%s ORDER BY _o) FILTER (%[2]s IS NOT NULL)", side, c.Name)})
	}
	t.finish(false)
}

// tabuOfLists makes list-valued cells, and gets rid of them again.
func (m *queryMaker) tabuOfLists() {
	t, c := m.startTabu(), m.Columns[m.IntN(len(m.Columns))]
	switch {
	case c.Type == "int" && m.OneIn(2):
		name := t.result("int", Text{c.Name, "coalesce(sum(" + c.Name + "), 0)"})
		t.finish(false)
		m.op("(amend %s (each sum %[1]s))", name)
		return
	case m.OneIn(2):
		side, n := m.Pick("first", "last"), m.IntN(4)
		m.keepEdge(strings.Join(t.groups, ", "), side, n)
		t.result(c.Type, Text{fmt.Sprintf("(%s %d %s)", side, n, c.Name), c.Name})
	default:
		t.sticky = true
		t.result(c.Type, both(c.Name))
		t.result(c.Type, t.window(c.Type, 1))
	}
	t.finish(true)
	m.op("(flatten)")
}

// other starts the query of a second source.
func (m *queryMaker) other(t Table) (*queryMaker, string) {
	o := m.startQuery(t, m.steps)
	for m.OneIn(3) {
		[]func(){o.sel, o.sel, o.sort, o.willbe}[m.IntN(4)]()
	}
	if len(o.Ops) == 0 {
		return o, t.Name
	}
	return o, o.Scheme()
}

// A pairing is a link or join in the making. In SQL our side is a, and theirs b.
type pairing struct {
	*queryMaker
	theirs     *queryMaker
	source     string
	keys       [][2]string
	conditions []string
}

func (m *queryMaker) startPairing(t Table) *pairing {
	p := &pairing{queryMaker: m, conditions: []string{"true"}}
	p.theirs, p.source = m.other(t)
	return p
}

// key adds one, if we have a column that suits theirs.
func (p *pairing) key(theirs Column, comparison string) bool {
	ours := slices.DeleteFunc(p.columnsOf(theirs.Type), func(c Column) bool {
		return slices.ContainsFunc(p.keys, func(key [2]string) bool { return key[0] == c.Name })
	})
	if len(ours) == 0 {
		return false
	}
	name := ours[p.IntN(len(ours))].Name
	if slices.Contains(ours, theirs) && !p.OneIn(4) {
		name = theirs.Name
	}
	p.keys, p.conditions = append(p.keys, [2]string{name, theirs.Name}), append(p.conditions, "a."+name+comparison+"b."+theirs.Name)
	return true
}

func (p *pairing) theirKeys() string {
	var names []Text
	for _, key := range p.keys {
		names = append(names, both(key[1]))
	}
	return joined(names).SQL
}

func (p *pairing) finish(op, kind, join string) {
	var keys, selected []string
	for _, key := range p.keys {
		keys = append(keys, "("+key[0]+" "+key[1]+")")
	}
	for _, c := range p.Columns {
		value := "a." + c.Name
		if i := slices.IndexFunc(p.keys, func(key [2]string) bool { return key[0] == c.Name }); i >= 0 && kind == "full" {
			value = fmt.Sprintf("coalesce(%s, b.%s)", value, p.keys[i][1])
		}
		selected = append(selected, value+" AS "+c.Name)
	}
	suffix, option, order := p.newName("_"), "", "a._o"
	if kind != "include" && kind != "exclude" {
		order += ", b._o"
		for _, c := range p.theirs.Columns {
			if slices.ContainsFunc(p.keys, func(key [2]string) bool { return key[1] == c.Name }) {
				continue
			}
			name := c.Name
			if slices.ContainsFunc(p.Columns, func(ours Column) bool { return ours.Name == name }) {
				name, option = name+suffix, fmt.Sprintf(" (suffix %q)", suffix)
			}
			selected, p.Columns = append(selected, "b."+c.Name+" AS "+name), append(p.Columns, Column{name, c.Type})
		}
	}
	p.op("(%s %s (%s) %s%s)", op, p.source, strings.Join(keys, " "), kind, option)
	p.step("SELECT %s, row_number() OVER (ORDER BY %s) AS _o FROM ? a %s JOIN %s b ON %s",
		strings.Join(selected, ", "), order, join, p.theirs.last, strings.Join(p.conditions, " AND "))
}

func (m *queryMaker) link() {
	t := QueryTables[1+m.IntN(2)]
	p := m.startPairing(t)
	if !m.OneIn(20) {
		p.key(t.Columns[0], " = ")
	}
	if m.OneIn(5) {
		p.key(t.Columns[1], " = ")
	}
	if m.joins < 2 && m.OneIn(2) {
		m.joins++
		kind := m.Pick("inner", "inner", "left", "full")
		p.finish("join", kind, kind)
		return
	}
	kind := m.Pick("", "", "select", "select", "include", "exclude")
	p.theirs.keepEdge(p.theirKeys(), "first", 1)
	p.finish("link", kind, map[string]string{"": "LEFT", "include": "SEMI", "exclude": "ANTI"}[kind])
}

func (m *queryMaker) asof() {
	t := QueryTables[1]
	p := m.startPairing(t)
	if m.OneIn(2) {
		p.key(t.Columns[1], " = ")
	}
	if p.key(t.Columns[2+m.IntN(2)], " >= ") {
		p.conditions = p.conditions[1:]
		p.theirs.keepEdge(p.theirKeys(), "last", 1)
		p.finish("link", "asof", "ASOF LEFT")
	}
}

func (m *queryMaker) merge() {
	theirs, source := m.other(QueryTables[1+m.IntN(2)])
	m.op("(merge %s)", source)
	m.step("SELECT %s, _o, 0 AS _side FROM ? UNION ALL BY NAME SELECT %s, _o, 1 AS _side FROM %s", m.names(), theirs.names(), theirs.last)
	for _, c := range theirs.Columns {
		if !slices.Contains(m.Columns, c) {
			m.Columns = append(m.Columns, c)
		}
	}
	m.reorder("_side, _o")
}

// linkedTotals aggregates our columns by one of theirs.
func (m *queryMaker) linkedTotals() {
	t, numbers := QueryTables[2], m.columnsOf("int", "float")
	p := m.startPairing(t)
	if !p.key(t.Columns[0], " = ") {
		return
	}
	kind := m.Pick("", "select")
	p.finish("link", kind, map[string]string{"": "LEFT"}[kind])
	by := m.Columns[len(m.Columns)-len(p.theirs.Columns)+1]
	totals := &tabulation{queryMaker: m, groups: []string{by.Name}, breaks: []Text{both(by.Name)}, columns: []Column{by}}
	for _, c := range m.some(numbers, 1, 2) {
		totals.result("real", totals.fill(totals.choose(totalTemplates, "real"), func(string) Text { return both(c.Name) }))
	}
	totals.finish(false)
}

var totalTemplates = map[string][]Text{"real": {
	{"(sum {x})", "coalesce(sum($1), 0)"}, {"(avg {x})", "avg($1)"}, {"(count {x})", "count($1)"}, {"(min {x})", "min($1)"},
}}
