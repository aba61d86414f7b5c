package tabulate

import (
	"slices"
	"sort"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A numbered is the numbers that a stretch's index has given to the keys of one part.
type numbered struct {
	relation.Part
	// The numbers are by the codes of the part's dictionary, if it has one, or else by row.
	dictionary *shard.Column
	numbers    []uint32
	ranks      []uint32 // of the stretch's distinct keys among those of all
}

// codeByHashing codes any key by its rank among the distinct ones.
func codeByHashing(t *lisp.Thread, r *relation.Relation, key *relation.Column) *code {
	const rowsPerStretch, mostStretches = 1 << 17, 8
	run, w := r.Run, r.Walk(t, key)
	stretches := w.Stretches(min(r.Len(t)/rowsPerStretch+1, mostStretches))
	indexes, parts := make([]*group.Index, len(stretches)), make([][]numbered, len(stretches))
	held := make([]int, len(stretches))
	w.Tasks(t, len(stretches), func(in *relation.Reader, task int) {
		index := group.NewIndex(r.Len(t) / len(stretches))
		var last numbered
		for _, p := range stretches[task] {
			last = numberPart(in, run, index, key, p, last)
			parts[task] = append(parts[task], last)
			run.Hold(in.Thread, index.Bytes()-held[task])
			held[task] = index.Bytes()
		}
		indexes[task] = index
	})
	distinct, ranks := rank(t, run, indexes)
	for i := range parts {
		run.Release(t, held[i])
		for j := range parts[i] {
			parts[i][j].ranks = ranks[i]
		}
	}
	c := &code{size: max(distinct.Len(), 1), nilLast: distinct.Len() > 0 && distinct.Nils.Has(distinct.Len()-1)}
	if _, stored := key.Stored(); stored {
		c.reads = []*relation.Column{key}
	}
	all := slices.Concat(parts...)
	c.open = func() func(*relation.Reader, []uint32) {
		return (&ranker{key: key, parts: all, locator: r.Locator()}).rank
	}
	c.keys = func(numbers *relation.Column) []*relation.Column {
		values := run.Lookup(distinct, numbers)
		if values.Type == 0 {
			values.Type = key.Type
		}
		return []*relation.Column{values}
	}
	return c
}

func numberPart(in *relation.Reader, run *relation.Run, index *group.Index, key *relation.Column, p relation.Part, last numbered) numbered {
	t, n := in.Thread, numbered{Part: p, dictionary: dictionaryOf(key, &p)}
	if n.dictionary == nil {
		run.Hold(t, 4*p.Count)
		n.numbers = make([]uint32, p.Count)
		for count := range in.Batches(&p) {
			index.NumberAll(in.Read(key), in.Live, n.numbers[in.First-p.First:][:count])
		}
		return n
	}
	values := n.dictionary.Dict()
	if last.dictionary != nil && slices.Equal(values.Strings, last.dictionary.Dict().Strings) && values.Type == shard.String &&
		(n.dictionary.Nils() == nil) == (last.dictionary.Nils() == nil) {
		n.numbers = last.numbers
		return n
	}
	t.Poll()
	run.Hold(t, 4*values.Len())
	n.numbers = make([]uint32, values.Len(), values.Len()+1)
	for i := range n.numbers {
		n.numbers[i] = index.Number(cell.At(t, values, i))
	}
	if n.dictionary.Nils() != nil {
		n.numbers = append(n.numbers, index.Number(lisp.Nil))
	}
	return n
}

// dictionaryOf returns a part's column if that has a dictionary of fewer values than the part has rows.
func dictionaryOf(key *relation.Column, p *relation.Part) *shard.Column {
	index, stored := key.Stored()
	// A float's dictionary would put its 0.0 in the place of a later row's -0.0.
	if !stored || key.Type == shard.Any || key.Type == shard.Float || p.Shard.Patched(index) {
		return nil
	}
	column, err := p.Shard.Column(index)
	lisp.Check(err)
	if column.Coding() != shard.Dictionary || int(column.MaxCode()) >= p.Count {
		return nil
	}
	return column
}

// rank returns the distinct values of all indexes in order, and the place there of each value of each.
func rank(t *lisp.Thread, run *relation.Run, indexes []*group.Index) (*relation.Array, [][]uint32) {
	var values []lisp.Value
	for _, index := range indexes {
		values = append(values, index.Values()...)
	}
	n := len(values)
	run.Hold(t, 4*n)
	ranks, all := make([]uint32, n), run.Boxed(t, n, func(i int) lisp.Value { return values[i] })
	first := func(i int) int { return i } // the first value that is equal
	if all.Type == shard.Any && len(indexes) > 1 {
		// Unequal values may tie in a sort, so equal ones need not end up side by side.
		merged, firsts := group.NewIndex(n), []int(nil)
		first = func(i int) int { return firsts[merged.Number(values[i])] }
		for i, x := range values {
			if t.Step(1); int(merged.Number(x)) == len(firsts) {
				firsts = append(firsts, i)
			}
		}
	}
	run.Hold(t, 20*n)
	defer run.Release(t, 20*n)
	sorted := order.Sort(t, run.Engine.Pool, []order.Column{{Vector: all.Vector, Boxed: all.Boxed}})
	var distinct []int32
	for place := range n {
		i := place
		if sorted != nil {
			i = int(sorted[place])
		}
		switch j := first(i); {
		case j != i:
			ranks[i] = ranks[j]
		case all.Type == shard.Any || place == 0 || all.Get(i).Compare(all.Get(int(distinct[len(distinct)-1]))) != 0:
			distinct = append(distinct, int32(i))
			fallthrough
		default:
			ranks[i] = uint32(len(distinct) - 1)
		}
	}
	byIndex := make([][]uint32, len(indexes))
	for i, index := range indexes {
		byIndex[i], ranks = ranks[:len(index.Values())], ranks[len(index.Values()):]
	}
	return run.Boxed(t, len(distinct), func(i int) lisp.Value { return values[distinct[i]] }), byIndex
}

// A ranker finds the ranks of the keys of one reader's batches.
type ranker struct {
	key     *relation.Column
	parts   []numbered
	locator *relation.Locator
	part    *numbered
	table   []uint32 // the ranks by the codes of the part's dictionary
}

func (k *ranker) rank(r *relation.Reader, out []uint32) {
	if s := r.Batch.Shard; k.part == nil || k.part.Shard != s {
		k.part = &k.parts[sort.Search(len(k.parts), func(i int) bool { return k.parts[i].Shard.Ordinal(0) >= s.Ordinal(0) })]
		if k.part.dictionary != nil {
			k.table = slices.Grow(k.table[:0], len(k.part.numbers))[:len(k.part.numbers)]
			lookUp(k.part.numbers, k.part.ranks, k.table)
		}
	}
	p := k.part
	if p.dictionary == nil {
		first, rows := k.locator.Locate(r)
		if rows == nil {
			lookUp(p.numbers[first-p.First:][:len(out)], p.ranks, out)
		}
		for i, row := range rows {
			out[i] = p.ranks[p.numbers[int(row)-p.First]]
		}
		return
	}
	v := r.Read(k.key)
	switch _, codes := v.Codes(); {
	case codes.U8 != nil:
		lookUp(codes.U8, k.table, out)
	case codes.U16 != nil:
		lookUp(codes.U16, k.table, out)
	default:
		lookUp(codes.U32, k.table, out)
	}
	fill(out, v.Nils, k.table[len(k.table)-1])
}

func lookUp[L shard.Lane](places []L, table, out []uint32) {
	out = out[:len(places)]
	for i, place := range places {
		out[i] = table[place]
	}
}
