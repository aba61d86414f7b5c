package delta

import (
	"maps"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A Result is the rows of a query, with the state that keeps them up to date.
// One goroutine at a time may use it, in the interpreter that made the plan,
// which has no other.
type Result struct {
	sources []*source
	tables  []lisp.Value // by source
	output  *store
	size    *size
}

// New returns the result of a plan over empty tables. Columns names its columns, and
// gives their types for as long as no value tells.
func New(t *lisp.Thread, plan lisp.Value, columns []shard.ColumnDef) *Result {
	r, wanted := &Result{size: stateSize.Get(t)}, registers{}
	*r.size = size{}
	for _, column := range columns {
		wanted.need(column.Name)
	}
	r.output = newStore(r.parse(plan, wanted), columns, wanted)
	return r
}

// Tables returns the values that stand for tables in the plan. One may occur twice.
func (r *Result) Tables() []lisp.Value { return r.tables }

// Update returns the result for any versions of the Tables that have the same columns as before.
func (r *Result) Update(t *lisp.Thread, tables []*shard.Table) *shard.Table {
	for i, s := range r.sources {
		s.next = tables[i]
	}
	r.size.held = r.size.bytes
	return r.output.update(t)
}

// Bytes returns about how much memory the rows and the state take.
func (r *Result) Bytes() int { return r.size.bytes }

// A size is that of the state, and the most that it has been during this update.
type size struct{ bytes, held int }

var stateSize = lisp.Local[*size]{New: func(*lisp.Thread) *size { return new(size) }}

// account notes that the state has grown or shrunk. What one update adds counts against the memory limit.
func account(t *lisp.Thread, bytes int) {
	s := stateSize.Get(t)
	if s.bytes += bytes; s.bytes > s.held {
		t.Hold(s.bytes - s.held)
		s.held = s.bytes
	}
}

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

func (r *Result) parse(plan lisp.Value, wanted registers) *chain {
	kind, args := plan.Car().AsName(), plan.Cdr().AsList()
	wanted = maps.Clone(wanted)
	switch kind {
	case "changes":
		s := newSource(slices.Sorted(maps.Keys(wanted)), wanted)
		r.sources, r.tables = append(r.sources, s), append(r.tables, args[0])
		return &chain{head: s, source: s}
	case "keep":
		return r.parseStage(args[0], args[1], nil, wanted)
	case "extend":
		if out := wanted.take(args[1]); out != nil {
			return r.parseStage(args[0], args[2], out, wanted)
		}
		return r.parse(args[0], wanted)
	case "project":
		return r.parse(args[0], wanted.takeAs(args[1:]))
	case "append":
		return &chain{head: &appended{sides: [2]*chain{r.parse(args[0], wanted), r.parse(args[1], wanted)}}}
	case "order":
		keys := parseOrder(args[1], wanted)
		return &chain{head: &ordered{input: r.parse(args[0], wanted), keys: keys}}
	case "top":
		keys, offset := parseOrder(args[1], wanted), args[3].AsCount()
		return &chain{head: &top{keys: keys, input: r.parseStored(args[0], wanted), from: offset, to: offset + args[2].AsCount()}}
	case "distinct":
		keys := wanted.needAll(args[1].AsList())
		return &chain{head: &distinct{index: newIndex(r.parseStored(args[0], wanted), keys)}}
	case "match":
		return &chain{head: r.parseJoin(args, wanted)}
	case "group":
		return &chain{head: r.parseGroup(args, wanted)}
	}
	panic(lisp.Errorf("there is no delta operator %q", kind))
}

// parseStage parses a plan and the call (procedure column …) that follows it.
func (r *Result) parseStage(plan, call lisp.Value, out register, wanted registers) *chain {
	inputs := wanted.needAll(call.Cdr().AsList())
	c := r.parse(plan, wanted)
	c.stages = append(c.stages, stage{call.Car(), inputs, make([]lisp.Value, len(inputs)), out})
	return c
}

// parseStored parses a plan whose rows will be read again, by ordinal.
func (r *Result) parseStored(plan lisp.Value, wanted registers) *chain {
	c := r.parse(plan, wanted)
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
	s.store = newStore(c, columns, wanted)
	return &chain{head: s, source: s}
}

// parseOrder parses ((column descending?) …).
func parseOrder(list lisp.Value, wanted registers) (keys ordering) {
	for key := range list.Items() {
		keys = append(keys, sortKey{wanted.need(key.Car().AsName()), key.Cdr().Car().Truthy()})
	}
	return keys
}

// parseJoin parses: ours theirs (our-key …) (their-key …) ((column their-column) …) partners unmatched?.
func (r *Result) parseJoin(args []lisp.Value, wanted registers) *join {
	gained := wanted.takeAs(args[4].AsList())
	j := &join{gained: slices.Collect(maps.Values(gained)), partners: partners(args[5].AsName()), keepsUnmatched: args[6].Truthy()}
	ourKeys, theirKeys := wanted.needAll(args[2].AsList()), gained.needAll(args[3].AsList())
	j.ours, j.theirs = newIndex(r.parseStored(args[0], wanted), ourKeys), newIndex(r.parseStored(args[1], gained), theirKeys)
	j.kinds = make([]lisp.Kind, len(ourKeys))
	return j
}

// parseGroup parses: input ((column key) …) (column aggregate [input]) ….
func (r *Result) parseGroup(args []lisp.Value, wanted registers) *grouping {
	g, inputs := &grouping{groups: map[string]*group{}}, registers{}
	for pair := range args[1].Items() {
		g.keys, g.outputs = append(g.keys, inputs.need(pair.Cdr().Car().AsName())), append(g.outputs, wanted.need(pair.Car().AsName()))
	}
	for _, form := range args[2:] {
		if out, call := wanted.take(form.Car()), form.Cdr(); out != nil {
			a := aggregate{input: new(lisp.True), start: tallyOf(call.Car().AsName())}
			if call.Cdr().IsPair() {
				a.input = inputs.need(call.Cdr().Car().AsName())
			}
			g.aggregates, g.outputs = append(g.aggregates, a), append(g.outputs, out)
		}
	}
	g.input, g.receive = r.parse(args[0], inputs), g.take
	return g
}
