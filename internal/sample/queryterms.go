package sample

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// In the Scheme of a template, {type} stands for an expression and {type!} for a
// constant. In its SQL they are $1, $2 and so on. The type real is a float that may
// have been rounded, and so is never compared or used as a key.

var rowTemplates = map[string][]Text{
	"int": {
		{"(+ {int} {int})", "($1 + $2)"}, {"(- {int} {int!})", "($1 - $2)"}, {"(* {int} {int!})", "($1 * $2)"},
		{"(doubled {int})", "(2 * $1)"}, {"(+ {int} threshold)", "($1 + 2)"}, {"(remainder {int} 3)", "($1 % 3)"},
		{"(if {bool} {int} {int})", "(CASE WHEN $1 THEN $2 ELSE $3 END)"}, {"(coalesce {int} {int!})", "coalesce($1, $2)"},
		{"(day {date})", "day($1)"}, {"(string-length {string})", "length($1)"}, {"(max {int} {int})", "greatest($1, $2)"},
	},
	"float": {
		{"(+ {float} {float})", "($1 + $2)"}, {"(- {float} {int})", "($1 - $2)"}, {"(* {float} 0.5)", "($1 * 0.5)"},
		{"(if {bool} {float} nil)", "(CASE WHEN $1 THEN $2 END)"}, {"(abs {float})", "abs($1)"},
	},
	"real":   {{"(/ {float} 3)", "($1 / 3)"}, {"(+ {real} {float})", "($1 + $2)"}},
	"string": {{"(string-upcase {string})", "upper($1)"}, {"(coalesce {string} {string!})", "coalesce($1, $2)"}},
	"date":   {{"(+ {date} (days 1))", "($1 + 1)"}},
	"bool": {
		{"(> {int} {int!})", "($1 > $2)"}, {"(= {int} {int!})", "($1 = $2)"}, {"(<= {int} {int})", "($1 <= $2)"},
		{"(>= {float} {float!})", "($1 >= $2)"}, {"(< {int!} {float})", "($1 < $2)"}, {"(> {int} threshold)", "($1 > 2)"},
		{"(= {string} {string!})", "($1 = $2)"}, {"(< {date} {date!})", "($1 < $2)"}, {`(>= {date} "2024-03-04")`, "($1 >= DATE '2024-03-04')"},
		{"(pair? (member {int} (list 1 3)))", "coalesce($1 IN (1, 3), false)"}, {"(nil? {int})", "($1 IS NULL)"}, {"(not (nil? {string}))", "($1 IS NOT NULL)"}, {"(not {bool})", "($1 IS NOT TRUE)"},
		{"(and {bool} {bool})", "(CASE WHEN $1 THEN $2 ELSE $1 END)"}, {"(or {bool} {bool})", "(CASE WHEN $1 THEN true ELSE $2 END)"},
		{`(string-prefix? "a" {string})`, "starts_with($1, 'a')"}, {"(equal? {int} {int})", "($1 IS NOT DISTINCT FROM $2)"},
	},
}

// In the SQL of an aggregate, @ is where a window goes when each row gets the value.
var aggregateTemplates = map[string][]Text{
	"int": {
		{"(count)", "count(*)@"}, {"(n_)", "count(*)@"}, {"(count {string})", "count($1)@"}, {"(count-distinct {int})", "count(DISTINCT $1)@"},
		{"(sum {int})", "coalesce(sum($1)@, 0)::BIGINT"}, {"(sum {bool})", "coalesce(sum($1::INT)@, 0)::BIGINT"},
		{"(fold + 0 {int})", "coalesce(sum($1)@, 0)::BIGINT"}, {"(prod (if {bool} -1 1))", "coalesce(product(CASE WHEN $1 THEN -1 ELSE 1 END)@, 1)::BIGINT"},
		{"(min {int})", "min($1)@"}, {"(max {int})", "max($1)@"}, {"(first {int})", "arg_min($1, _o)@"}, {"(last {int})", "arg_max($1, _o)@"},
	},
	"float": {
		{"(sum {float})", "coalesce(sum($1)@, 0)"}, {"(max {float})", "max($1)@"}, {"(last {float})", "arg_max($1, _o)@"},
		{"(median {int})", "quantile_cont($1::DOUBLE, 0.5)@"},
	},
	"real": {
		{"(avg {int})", "avg($1)@"}, {"(avg {float})", "avg($1)@"}, {"(avg {bool})", "avg($1::INT)@"}, {"(sum {real})", "coalesce(sum($1)@, 0)"},
		{"(variance {float})", "var_samp($1)@"}, {"(stddev {int})", "stddev_samp($1)@"}, {"(quantile 0.9 {float})", "quantile_cont($1, 0.9)@"},
		{"(wavg {int} {float})", "(sum($1 * $2)@ / nullif(sum(CASE WHEN $2 IS NOT NULL THEN $1 END)@, 0))"},
		{"(corr {int} {float})", "nullif(corr($1, $2)@, 'NaN'::DOUBLE)"},
	},
	"string": {{"(min {string})", "min($1)@"}, {"(first {string})", "arg_min($1, _o)@"}},
	"date":   {{"(max {date})", "max($1)@"}, {"(last {date})", "arg_max($1, _o)@"}},
	"bool":   {{"(any {bool})", "coalesce(bool_or($1)@, false)"}, {"(all {bool})", "coalesce(bool_and($1)@, true)"}},
}

// In the SQL of a column function, # partitions by the groups. SO FAR and LAST 3 are frames.
var columnTemplates = map[string][]Text{
	"int": {
		{"(i_)", "row_number() OVER (# ORDER BY _o)"}, {"(i_ 0)", "(row_number() OVER (# ORDER BY _o) - 1)"},
		{"(prev {int})", "lag($1) OVER (# ORDER BY _o)"}, {"(deltas {int})", "($1 - lag($1) OVER (# ORDER BY _o))"},
		{"(sums {int})", "coalesce(sum($1) OVER (SO FAR), 0)::BIGINT"}, {"(sums 3 {int})", "coalesce(sum($1) OVER (LAST 3), 0)::BIGINT"},
		{"(mins {int})", "min($1) OVER (SO FAR)"}, {"(maxs 3 {int})", "max($1) OVER (LAST 3)"},
		{"(prds (if {bool} -1 1))", "(product(CASE WHEN $1 THEN -1 ELSE 1 END) OVER (SO FAR))::BIGINT"},
		{"(fills {int})", "last_value($1 IGNORE NULLS) OVER (SO FAR)"},
		{"(rank {float})", "(CASE WHEN $1 IS NOT NULL THEN rank() OVER (# ORDER BY $1) END)"},
		{"(tile 3 {int})", "(CASE WHEN $1 IS NOT NULL THEN 1 + (rank() OVER (# ORDER BY $1) - 1) * 3 // count($1) OVER (#) END)"},
		{"(reverse {int})", "(list($1) OVER (# ORDER BY _o ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))[-row_number() OVER (# ORDER BY _o)]"},
	},
	"float": {
		{"(next {float})", "lead($1) OVER (# ORDER BY _o)"}, {"(maxs {float})", "max($1) OVER (SO FAR)"},
		{"(mins 3 {float})", "min($1) OVER (LAST 3)"}, {"(sums 3 {float})", "coalesce(sum($1) OVER (LAST 3), 0)"},
	},
	"real": {
		{"(avgs {float})", "avg($1) OVER (SO FAR)"}, {"(avgs 3 {int})", "avg($1) OVER (LAST 3)"},
		{"(ratios (+ 1.0 (abs {float})))", "((1 + abs($1)) / lag(1 + abs($1)) OVER (# ORDER BY _o))"},
	},
	"string": {{"(prev {string})", "lag($1) OVER (# ORDER BY _o)"}, {"(fills {string})", "last_value($1 IGNORE NULLS) OVER (SO FAR)"}},
	"date":   {{"(mins {date})", "min($1) OVER (SO FAR)"}},
	"bool":   {{"(next {bool})", "lead($1) OVER (# ORDER BY _o)"}},
}

// In a group function, G is the keys and O the order. $1 is the condition.
var groupTemplates = map[string][]Text{
	"int": {
		{"(g_sum G {bool} {int})", "coalesce(sum($2) FILTER ($1) OVER (#), 0)::BIGINT"}, {"(g_cnt G {bool})", "count(*) FILTER ($1) OVER (#)"},
		{"(g_hi G {bool} {int})", "max($2) FILTER ($1) OVER (#)"}, {"(g_ucnt G {bool} {string})", "count(DISTINCT CASE WHEN $1 THEN $2 END) OVER (#)"},
		{"(g_cumsum G {bool} O {int})", "(CASE WHEN $1 THEN coalesce(sum($2) OVER (#, $1 ORDER BY O ROWS UNBOUNDED PRECEDING), 0)::BIGINT END)"},
		{"(g_rank G {bool} O {float})", "(CASE WHEN $1 AND $2 IS NOT NULL THEN rank() OVER (#, $1 ORDER BY $2 DESC) END)"},
		{"(g_rshift G {bool} O {int} -1)", "(CASE WHEN $1 THEN lag($2) OVER (#, $1 ORDER BY O) END)"},
	},
	"float": {
		{"(g_lo G {bool} {float})", "min($2) FILTER ($1) OVER (#)"}, {"(g_median G {bool} {float})", "quantile_cont(CASE WHEN $1 THEN $2 END, 0.5) OVER (#)"},
	},
	"real":   {{"(g_avg G {bool} {int})", "avg($2) FILTER ($1) OVER (#)"}},
	"string": {{"(g_rshift G {bool} O {string} 2)", "(CASE WHEN $1 THEN lead($2, 2) OVER (#, $1 ORDER BY O) END)"}},
	"date":   {{"(g_hi G {bool} {date})", "max($2) FILTER ($1) OVER (#)"}},
	"bool": {
		{"(g_or G {bool} {bool})", "coalesce(bool_or($2) FILTER ($1) OVER (#), false)"},
		{"(g_and G {bool} {bool})", "coalesce(bool_and($2) FILTER ($1) OVER (#), true)"},
		{"(g_first1 G {bool} O)", "($1 IS TRUE AND row_number() OVER (#, $1 ORDER BY O) = 1)"},
		{"(g_last1 G {bool} O)", "($1 IS TRUE AND row_number() OVER (#, $1 ORDER BY O) = count(*) OVER (#, $1))"},
	},
}

var (
	hole       = regexp.MustCompile(`\{(\w+)(!?)\}`)
	exactTypes = []string{"int", "int", "int", "float", "string", "bool", "date"}
	allTypes   = append([]string{"real"}, exactTypes...)
)

// A terms makes expressions over the columns of a query, within groups.
type terms struct {
	*queryMaker
	groups []string // in SQL
	sticky bool     // they may look at other rows
}

func (g terms) choose(templates map[string][]Text, typ string) Text {
	return templates[typ][g.IntN(len(templates[typ]))]
}

// fill fills the holes of a template with what operand gives for their types.
func (g terms) fill(template Text, operand func(typ string) Text) Text {
	var pairs []string
	template.Scheme = hole.ReplaceAllStringFunc(template.Scheme, func(word string) string {
		typ, constant := strings.CutSuffix(strings.Trim(word, "{}"), "!")
		maker := operand
		if constant {
			maker = g.literal
		}
		part := maker(typ)
		pairs = append(pairs, fmt.Sprint("$", len(pairs)/2+1), part.SQL)
		return part.Scheme
	})
	return Text{template.Scheme, strings.NewReplacer(pairs...).Replace(template.SQL)}
}

func (g terms) deeper(depth int) func(string) Text {
	return func(typ string) Text { return g.expression(typ, depth-1) }
}

func (g terms) expression(typ string, depth int) Text {
	switch columns := g.columnsOf(typ); {
	case depth > 0 && g.sticky && g.OneIn(2):
		return g.window(typ, depth)
	case depth > 0 && (typ == "bool" || g.OneIn(2)):
		return g.fill(g.choose(rowTemplates, typ), g.deeper(depth))
	case len(columns) > 0:
		return both(columns[g.IntN(len(columns))].Name)
	}
	return g.literal(typ)
}

func (g terms) partition() string {
	return "PARTITION BY " + strings.Join(append([]string{"NULL"}, g.groups...), ", ")
}

func (g terms) window(typ string, depth int) Text {
	keys, order := joined(g.keys(0, 2)), g.sortKeys(0)
	inner := terms{g.queryMaker, append(slices.Clip(g.groups), strings.Fields(strings.ReplaceAll(keys.SQL, ",", ""))...), true}
	var template Text
	switch g.IntN(5) {
	case 0:
		body := inner.expression(typ, depth)
		return Text{fmt.Sprintf("(over (%s) %s)", keys.Scheme, body.Scheme), body.SQL}
	case 1:
		template = g.choose(groupTemplates, typ)
		template.Scheme = strings.NewReplacer(" G", " ("+keys.Scheme+")", " O", " ("+order.Scheme+")").Replace(template.Scheme)
		template.SQL = strings.ReplaceAll(template.SQL, "BY O", "BY "+order.SQL)
		g, depth = inner, min(depth, 2)
		g.sticky = false
	case 2:
		aggregate := g.aggregate(typ, depth)
		return Text{aggregate.Scheme, g.hoist(strings.ReplaceAll(aggregate.SQL, "@", " OVER ("+g.partition()+")"))}
	default:
		template = g.choose(columnTemplates, typ)
	}
	template.SQL = strings.NewReplacer("SO FAR", "# ORDER BY _o ROWS UNBOUNDED PRECEDING", "LAST 3", "# ORDER BY _o ROWS 2 PRECEDING").Replace(template.SQL)
	template.SQL = strings.ReplaceAll(template.SQL, "#", g.partition())
	e := g.fill(template, g.deeper(depth))
	return Text{e.Scheme, g.hoist(e.SQL)}
}

// aggregate returns one whose SQL still has its @. Its operand may be cut.
func (g terms) aggregate(typ string, depth int) Text {
	template := g.choose(aggregateTemplates, typ)
	if !g.sticky || !g.OneIn(3) || strings.Count(template.Scheme, "{") != 1 || strings.Contains(template.Scheme, "(if") {
		return g.fill(template, g.deeper(depth))
	}
	return g.fill(template, func(typ string) Text {
		position, n := g.hoist("row_number() OVER ("+g.partition()+" ORDER BY _o)"), g.IntN(4)
		if typ == "int" && g.OneIn(4) {
			c := g.expression("bool", depth-1)
			return Text{"(index " + c.Scheme + ")", fmt.Sprintf("(CASE WHEN %s THEN %s - 1 END)", c.SQL, position)}
		}
		x, cut := g.expression(typ, depth-1), g.Pick("first", "drop", "last")
		kept := fmt.Sprint(position, map[string]string{"first": " <= ", "drop": " > "}[cut], n)
		if cut == "last" {
			kept = fmt.Sprint(position, " > ", g.hoist("count(*) OVER ("+g.partition()+")"), " - ", n)
		}
		return Text{fmt.Sprintf("(%s %d %s)", cut, n, x.Scheme), fmt.Sprintf("(CASE WHEN %s THEN %s END)", kept, x.SQL)}
	})
}
