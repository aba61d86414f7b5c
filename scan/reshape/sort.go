// Package reshape holds the operators that reorder, repeat or turn the rows of a
// relation. They work out where each row comes from, and leave the values where they are.
package reshape

import (
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Sort returns the numbers of r's rows in the stable order of the keys, or nil if they are in that order.
func Sort(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool) []int32 {
	n := r.Len(t)
	if n < 2 || len(keys) == 0 || len(keys) == 1 && !descending[0] && storedInOrder(t, r, keys[0]) {
		return nil
	}
	relation.CheckRows(n)
	columns := make([]order.Column, len(keys))
	for i, a := range r.ValuesOf(t, keys) {
		columns[i] = order.Column{Vector: a.Vector, Boxed: a.Boxed, Descending: descending[i]}
	}
	r.Run.Hold(t, 20*n)
	defer r.Run.Release(t, 16*n)
	return order.Sort(t, r.Run.Engine.Pool, columns)
}

// storedInOrder reports whether the summaries of the shards show that a column ascends.
func storedInOrder(t *lisp.Thread, r *relation.Relation, key *relation.Column) bool {
	index, stored := key.Stored()
	if !stored || key.Type == shard.Any {
		return false
	}
	var greatest shard.Cell
	for i, p := range r.Parts(t) {
		bounds := p.Shard.Bounds(index)
		if !bounds.Sorted || i > 0 && bounds.Min.Compare(greatest) < 0 {
			return false
		}
		greatest = bounds.Max
	}
	return true
}

// Top returns the numbers of the first n rows in the stable order of one or more keys, or of all if there are fewer.
func Top(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool, n int) []int32 {
	if n = min(n, r.Len(t)); n > 0 && n < r.Len(t)/8 {
		return selectTop(t, r, keys, descending, n)
	}
	if sorted := Sort(t, r, keys, descending); sorted != nil {
		return sorted[:n]
	}
	r.Run.Hold(t, 4*n)
	return numbersBelow(n, 1)
}

// numbersBelow returns i/times for each i below n.
func numbersBelow(n, times int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i / times)
	}
	return numbers
}

// selectTop keeps the best rows so far on each worker, and skips the shards that cannot beat them.
func selectTop(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool, n int) []int32 {
	relation.CheckRows(r.Len(t))
	w := r.Walk(t, keys...)
	index, bounded := keys[0].Stored()
	bounded = bounded && keys[0].Type != shard.Any
	bounds := func(part int) shard.Stats { return w.Parts[part].Shard.Bounds(index) }
	tasks := numbersBelow(len(w.Parts), 1)
	if bounded {
		order.BestFirst(tasks, bounds, descending[0])
	}
	var mu sync.Mutex
	tops := map[*relation.Reader]*order.Top{}
	var found []*order.Rows
	w.Tasks(t, len(tasks), func(in *relation.Reader, task int) {
		mu.Lock()
		top := tops[in]
		if top == nil {
			top = order.NewTop(descending, n)
			tops[in], found = top, append(found, top.Rows)
		}
		mu.Unlock()
		if top.Len() == 0 {
			r.Run.Hold(in.Thread, 32*(n+expr.BatchSize)*(len(keys)+2))
		}
		number := int(tasks[task])
		if bounded {
			if stats := bounds(number); top.Excludes(number, &stats) {
				return
			}
		}
		p := &w.Parts[number]
		var values []*expr.Vec
		for count := range in.Batches(p) {
			ranks := expr.Batch{From: in.First - p.First, To: in.First - p.First + count}
			if *in.Live = *top.Contenders(number, &ranks, in.Live, in.Read(keys[0])); in.Live.Any() {
				values = in.ReadAll(keys, values)
				top.AddBatch(in.Thread, number, &ranks, in.Live, values)
				top.Trim(in.Thread)
			}
		}
	})
	numbers := make([]int32, n)
	for i, position := range order.Join(t, found).Sorted(t, r.Run.Engine.Pool)[:n] {
		part, rank := order.Split(position)
		numbers[i] = int32(w.Parts[part].First + rank)
	}
	return numbers
}
