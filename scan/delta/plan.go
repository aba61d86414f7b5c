package delta

import (
	"maps"
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A register holds one column's value of the row that is being passed on.
type register = *lisp.Value

// Registers says where an operator is to put the columns that somebody reads.
// The others are never computed.
type registers map[string]register

func (rs registers) need(name string) register {
	if rs[name] == nil {
		rs[name] = new(lisp.Value)
	}
	return rs[name]
}

func (rs registers) needAll(names []lisp.Value) []register {
	all := make([]register, len(names))
	for i, name := range names {
		all[i] = rs.need(name.AsName())
	}
	return all
}

// take removes a column, and returns its register or nil.
func (rs registers) take(name lisp.Value) register {
	r := rs[name.AsName()]
	delete(rs, name.AsName())
	return r
}

// takeAs removes the columns new of a list of (new old), and returns them as old.
func (rs registers) takeAs(pairs []lisp.Value) registers {
	taken := registers{}
	for _, pair := range pairs {
		if r := rs.take(pair.Car()); r != nil {
			taken[pair.Cdr().Car().AsName()] = r
		}
	}
	return taken
}

// A parser makes the operators of a result.
type parser struct {
	t *lisp.Thread
	*Result
}

func (p *parser) parse(plan lisp.Value, wanted registers) *chain {
	kind, args := plan.Car().AsName(), plan.Cdr().AsList()
	wanted = maps.Clone(wanted)
	switch kind {
	case "changes":
		s := newSource(slices.Sorted(maps.Keys(wanted)), wanted)
		p.sources, p.tables = append(p.sources, s), append(p.tables, args[0])
		return &chain{head: s, source: s}
	case "keep":
		return p.parseStage(args[0], args[1], nil, wanted)
	case "extend":
		if out := wanted.take(args[1]); out != nil {
			return p.parseStage(args[0], args[2], out, wanted)
		}
		return p.parse(args[0], wanted)
	case "project":
		return p.parse(args[0], wanted.takeAs(args[1:]))
	case "append":
		return &chain{head: &appended{sides: [2]*chain{p.parse(args[0], wanted), p.parse(args[1], wanted)}, outputs: slices.Collect(maps.Values(wanted))}}
	case "order":
		keys := parseOrder(args[1], wanted)
		return &chain{head: &ordered{input: p.parse(args[0], wanted), ordering: keys}}
	case "top":
		keys, offset := parseOrder(args[1], wanted), clamped(args[3])
		return &chain{head: &top{ordering: keys, input: p.parseStored(args[0], wanted), from: offset, to: offset + clamped(args[2])}}
	case "distinct":
		keys := wanted.needAll(args[1].AsList())
		return &chain{head: &distinct{index: &index{chain: p.parseStored(args[0], wanted), keys: keys}}}
	case "match":
		return &chain{head: p.parseJoin(args, wanted)}
	case "group":
		return &chain{head: p.parseGroup(args, wanted)}
	}
	panic(lisp.Errorf("there is no delta operator %q", kind))
}

// parseStage parses a plan and the call (lambda-expression column …) that follows it.
func (p *parser) parseStage(plan, call lisp.Value, out register, wanted registers) *chain {
	inputs := wanted.needAll(call.Cdr().AsList())
	c := p.parse(plan, wanted)
	c.stages = append(c.stages, stage{p.t.EvalStandard(call.Car()), inputs, make([]lisp.Value, len(inputs)), out})
	return c
}

// parseStored parses a plan whose rows will be read again, by ordinal.
func (p *parser) parseStored(plan lisp.Value, wanted registers) *chain {
	c := p.parse(plan, wanted)
	if c.source != nil {
		return c
	}
	wanted = maps.Clone(wanted)
	if len(wanted) == 0 {
		wanted.need("value") // a table counts its rows by its columns
	}
	names := slices.Sorted(maps.Keys(wanted))
	columns := make([]shard.ColumnDef, len(names))
	for i, name := range names {
		columns[i] = shard.ColumnDef{Name: name, Type: shard.Any}
	}
	s := newSource(names, wanted)
	s.store, p.stored = newStore(c, columns, wanted), append(p.stored, s)
	return &chain{head: s, source: s}
}

// parseOrder parses ((column descending?) …).
func parseOrder(list lisp.Value, wanted registers) (o ordering) {
	for key := range list.Items() {
		o.keys, o.descending = append(o.keys, wanted.need(key.Car().AsName())), append(o.descending, key.Cdr().Car().Truthy())
	}
	return o
}

// clamped returns a number of rows to which others can be added.
func clamped(n lisp.Value) int { return int(min(n.AsInt(), math.MaxInt/8)) }

// parseJoin parses: ours theirs (our-key …) (their-key …) ((column their-column) …) partners unmatched?.
func (p *parser) parseJoin(args []lisp.Value, wanted registers) *join {
	gained := wanted.takeAs(args[4].AsList())
	j := &join{gained: slices.Collect(maps.Values(gained)), partners: partners(args[5].AsName()), keepsUnmatched: args[6].Truthy()}
	ourKeys, theirKeys := wanted.needAll(args[2].AsList()), gained.needAll(args[3].AsList())
	j.ours, j.theirs = &index{chain: p.parseStored(args[0], wanted), keys: ourKeys}, &index{chain: p.parseStored(args[1], gained), keys: theirKeys}
	p.lagging = append(p.lagging, j.ours)
	return j
}

// parseGroup parses: input ((column key) …) (column aggregate [input]) ….
func (p *parser) parseGroup(args []lisp.Value, wanted registers) *grouping {
	g, inputs := new(grouping), registers{}
	for pair := range args[1].Items() {
		g.keys, g.outputs = append(g.keys, inputs.need(pair.Cdr().Car().AsName())), append(g.outputs, wanted.need(pair.Car().AsName()))
	}
	for _, form := range args[2:] {
		if out, call := wanted.take(form.Car()), form.Cdr(); out != nil {
			a := aggregate{name: call.Car().AsName(), offset: g.width}
			if call.Cdr().IsPair() {
				a.input, a.tally, a.keeper = inputs.need(call.Cdr().Car().AsName()), tallies[a.name], keeperOf(a.name)
			}
			if g.keeps = g.keeps || a.keeper != nil; a.tally != nil {
				g.width += a.tally.width
			}
			g.aggregates, g.outputs = append(g.aggregates, a), append(g.outputs, out)
		}
	}
	g.input = p.parse(args[0], inputs)
	g.receive = g.input.staged(g.take)
	return g
}
