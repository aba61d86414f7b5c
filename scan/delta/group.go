package delta

import "github.com/memlisp/memlisp/lisp"

// A grouping gives a row for each key, or exactly one if there are no keys.
type grouping struct {
	input      *chain
	receive    receiver
	keys       []register
	aggregates []aggregate
	outputs    []register // for the keys, and then the aggregates

	groups  map[string]*group
	touched []*group
	giving  *group
	key     []byte
}

type aggregate struct {
	input register
	start func() tally
}

type group struct {
	key            string
	rows           int
	tallies        []tally
	values         []lisp.Value // as they were last given
	given, touched bool
	bookmark       bookmark
}

func (g *grouping) changes(t *lisp.Thread, pass receiver) {
	if len(g.keys) == 0 && len(g.groups) == 0 {
		g.touch(t)
	}
	g.input.changes(t, g.receive)
	for _, gr := range g.touched {
		t.Step(1)
		g.giving, g.key = gr, append(g.key[:0], gr.key...)
		if gr.given {
			g.give(t, gr, removed, pass)
		}
		if gr.touched, gr.given = false, gr.rows > 0 || len(g.keys) == 0; !gr.given {
			account(t, -g.groupBytes())
			delete(g.groups, gr.key)
			continue
		}
		for i, tally := range gr.tallies {
			gr.values[len(g.keys)+i] = tally.result(t)
		}
		g.give(t, gr, added, pass)
	}
	clear(g.touched)
	g.touched = g.touched[:0]
}

// groupBytes returns about what the group of g.key takes.
func (g *grouping) groupBytes() int { return 120 + len(g.key) + 64*len(g.outputs) }

func (g *grouping) give(t *lisp.Thread, gr *group, sign int, pass receiver) {
	for i, out := range g.outputs {
		*out = gr.values[i]
	}
	pass(t, g.key, sign)
}

func (g *grouping) take(t *lisp.Thread, place []byte, sign int) {
	gr := g.touch(t)
	gr.rows += sign
	for i, a := range g.aggregates {
		if !a.input.IsNil() {
			gr.tallies[i].add(t, *a.input, place, sign)
		}
	}
}

// touch returns the group of the row in the registers.
func (g *grouping) touch(t *lisp.Thread) *group {
	g.key = appendKeys(g.key[:0], g.keys)
	gr := g.groups[string(g.key)]
	if gr == nil {
		account(t, g.groupBytes())
		gr = &group{key: string(g.key), tallies: make([]tally, len(g.aggregates)), values: make([]lisp.Value, len(g.outputs))}
		for i, key := range g.keys {
			gr.values[i] = *key
		}
		for i, a := range g.aggregates {
			gr.tallies[i] = a.start()
		}
		g.groups[gr.key] = gr
	}
	for i, key := range g.keys {
		// A group shows the key of its first row, and which row that is, is not kept.
		if key.IsNumber() && !identical(*key, gr.values[i]) {
			lisp.Fail("the keys %v and %v are in one group", *key, gr.values[i])
		}
	}
	if !gr.touched {
		gr.touched, g.touched = true, append(g.touched, gr)
	}
	return gr
}
