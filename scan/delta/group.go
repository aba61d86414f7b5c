package delta

import "github.com/memlisp/memlisp/lisp"

// A grouping gives a row for each key, or exactly one if there are no keys.
type grouping struct {
	input      *chain
	receive    receiver // for the rows of the input's head
	keys       []register
	aggregates []aggregate
	outputs    []register // for the keys, and then the aggregates
	width      int        // the slots of a group
	keeps      bool       // some aggregate has a keeper

	directory directory
	groups    []group
	vacant    []int32
	slots     slots

	// What the present change has touched: the keys, and the rows as they were.
	touched   []touch
	spellings []byte
	values    []lisp.Value

	giving *group
	key    []byte
}

// An aggregate has a tally, a keeper or both. With neither it counts rows.
type aggregate struct {
	name    string
	input   register
	tally   *tally
	offset  int // among the slots of a group
	keeper  keeper
	results []lisp.Value // of the keeper, by group
}

type group struct {
	rows     int64
	form     uint64 // of its keys
	bookmark bookmark
	touched  bool
}

type touch struct {
	id    int32
	given bool
	key   []byte
}

func (g *grouping) changes(t *lisp.Thread, pass receiver) {
	const manyRows = 512
	if s := g.input.source; s == nil {
		g.input.head.changes(t, g.receive)
	} else if rows := s.advance(t); rows < manyRows || g.keeps {
		s.passOn(t, rows, g.receive)
	} else {
		g.absorb(t, s, rows)
	}
	for i, touch := range g.touched {
		t.Step(1)
		values := g.values[i*len(g.outputs):][:len(g.outputs)]
		g.giving, g.key = &g.groups[touch.id], append(g.key[:0], touch.key...)
		if g.giving.touched = false; touch.given {
			g.give(t, values, removed, pass)
		}
		if g.giving.rows == 0 && len(g.keys) > 0 {
			g.vacate(t, touch.id)
			continue
		}
		for j := range g.aggregates {
			values[len(g.keys)+j] = g.result(t, &g.aggregates[j], touch.id)
		}
		g.give(t, values, added, pass)
	}
	g.touched, g.spellings, g.values = emptied(g.touched), emptied(g.spellings), emptied(g.values)
}

// emptied returns a slice without elements that refers to nothing, in the same room unless that is large.
func emptied[T any](items []T) []T {
	const largeRoom = 4096
	if cap(items) > largeRoom {
		return nil
	}
	clear(items)
	return items[:0]
}

func (g *grouping) give(t *lisp.Thread, values []lisp.Value, sign int, pass receiver) {
	for i, out := range g.outputs {
		*out = values[i]
	}
	pass(t, g.key, sign)
}

// result returns an aggregate of the group of g.key.
func (g *grouping) result(t *lisp.Thread, a *aggregate, id int32) lisp.Value {
	switch at := int(id)*g.width + a.offset; {
	case a.keeper != nil:
		if a.results[id] == unknown {
			a.results[id] = a.keeper.find(t, string(g.key), g.slots.all[at:])
		}
		return a.results[id]
	case a.tally != nil:
		return a.tally.result(t, &g.slots, at)
	}
	return lisp.Int(g.groups[id].rows)
}

func (g *grouping) take(t *lisp.Thread, place []byte, sign int) {
	id := g.touch(t)
	g.groups[id].rows += int64(sign)
	for i := range g.aggregates {
		a := &g.aggregates[i]
		if a.input == nil || a.input.IsNil() {
			continue
		}
		if a.tally != nil {
			a.tally.add(t, &g.slots, int(id)*g.width+a.offset, *a.input, sign)
		}
		if a.keeper != nil {
			a.results[id] = a.keeper.add(t, g.key, *a.input, place, sign, a.results[id])
		}
	}
}

// touch returns the group of the keys in the registers.
func (g *grouping) touch(t *lisp.Thread) int32 {
	g.key = appendKeys(g.key[:0], g.keys)
	id, given := g.directory.find(g.key)
	if !given {
		id = g.occupy(t)
	}
	found := &g.groups[id]
	// A group shows the keys of its first row, and which row that is, is not kept.
	if found.form != formOf(g.keys) {
		lisp.Fail(blurredKeys)
	}
	if found.touched {
		return id
	}
	found.touched, g.spellings = true, append(g.spellings, g.key...)
	g.touched = append(g.touched, touch{id, given, g.spellings[len(g.spellings)-len(g.key):]})
	for _, key := range g.keys {
		g.values = append(g.values, *key)
	}
	for i := range g.aggregates {
		var old lisp.Value
		if given {
			old = g.result(t, &g.aggregates[i], id)
		}
		g.values = append(g.values, old)
	}
	return id
}

const blurredKeys = "one group has keys that are equal but not the same, as 2 and 2.0 are"

// formOf tells keys apart that are equal but not the same.
func formOf(keys []register) (form uint64) {
	for _, key := range keys {
		if form *= 3; *key == negativeZero {
			form += 2
		} else if key.IsFloat() {
			form++
		}
	}
	return form
}

// occupy returns an empty group for g.key.
func (g *grouping) occupy(t *lisp.Thread) int32 {
	account(t, g.groupBytes())
	id := int32(len(g.groups))
	if last := len(g.vacant) - 1; last >= 0 {
		id, g.vacant = g.vacant[last], g.vacant[:last]
	} else {
		g.groups = append(g.groups, group{})
		g.slots.grow(g.width)
	}
	for i := range g.aggregates {
		if a := &g.aggregates[i]; a.keeper != nil {
			a.results = append(a.results, make([]lisp.Value, len(g.groups)-len(a.results))...)
			a.results[id] = unknown
		}
	}
	g.groups[id] = group{form: formOf(g.keys)}
	g.directory.add(g.key, id, 0)
	return id
}

// vacate gives up the group of g.key.
func (g *grouping) vacate(t *lisp.Thread, id int32) {
	account(t, -g.groupBytes())
	g.directory.remove(g.key)
	g.slots.clear(int(id)*g.width, int(id+1)*g.width)
	g.vacant = append(g.vacant, id)
}

// groupBytes returns about what the group of g.key takes.
func (g *grouping) groupBytes() int {
	const headBytes = 40
	return headBytes + directoryBytes + len(g.key) + slotBytes*g.width
}
