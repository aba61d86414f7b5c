// Package reshape holds the operators that reorder, repeat or turn the rows of a
// relation. They work out where each row comes from, and leave the values where they are.
package reshape

import (
	"math"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/distinct"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// Sort returns the numbers of r's rows in the stable order of the keys, or nil if they are in that order.
func Sort(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool) []int32 {
	if KnownInOrder(t, r, keys, descending) {
		return nil
	}
	n := r.Len(t)
	relation.CheckRows(n)
	codes := make([]*relation.Code, len(keys))
	if n > fewRows {
		r.ShareAmong(t, keys)
	}
	for i := 0; n > fewRows && i < len(keys); i++ {
		if codes[i] = codeOf(t, r, keys[i]); codes[i] != nil && descending[i] {
			codes[i] = codes[i].Reversed()
		}
	}
	if leading, size := fitting(codes); leading == len(keys) && size <= n/4 {
		return sortByCounting(t, r, relation.Combined(codes...))
	}
	var words []*relation.Column
	var directions []bool
	for i := 0; i < len(keys); i++ {
		if leading, _ := fitting(codes[i:]); leading > 0 {
			words, directions = append(words, r.Run.Digits(codes[i:i+leading]...)), append(directions, false)
			i += leading - 1
		} else {
			words, directions = append(words, keys[i]), append(directions, descending[i])
		}
	}
	return r.Run.Sort(t, r.ValuesOf(t, words), directions)
}

// KnownInOrder reports whether it can tell without reading them that r's rows are in the order of the keys.
func KnownInOrder(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool) bool {
	return r.Len(t) < 2 || len(keys) == 0 || len(keys) == 1 && !descending[0] && storedInOrder(t, r, keys[0])
}

// fewRows is the most that are sorted by their values, even if they have codes.
const fewRows = 1 << 10

// codeOf returns the code of a key, or nil if its values sort as quickly as they could be ranked.
func codeOf(t *lisp.Thread, r *relation.Relation, key *relation.Column) *relation.Code {
	if code := r.Code(t, key); code != nil {
		return code
	}
	if _, stored := key.Stored(); !stored {
		key = r.Spread(r.Values(t, key))
	}
	if key.Type == shard.String && repeats(t, r, key) {
		return tabulate.Ascending(t, r, key)
	}
	return r.Code(t, key)
}

// repeats guesses from a sample whether the values of a column come several times each, so
// that it pays to sort only the distinct ones.
func repeats(t *lisp.Thread, r *relation.Relation, key *relation.Column) bool {
	const times = 4
	// Of k rows drawn from d values, about k*k/2d repeat one. Here that is 32 times as many as each value comes.
	n := r.Len(t)
	numbers := make([]int32, min(n, 8*int(math.Sqrt(float64(n)))))
	for i := range numbers {
		numbers[i] = int32(i * n / len(numbers))
	}
	return len(numbers)-distinct.Of(t, r.Subset(t, numbers), key, 0).Len > 32*(times-1)
}

// fitting counts the leading codes that can be the digits of one integer, and multiplies their sizes.
func fitting(codes []*relation.Code) (n, size int) {
	for size = 1; n < len(codes) && codes[n] != nil && codes[n].Size <= math.MaxInt/size; n++ {
		size *= codes[n].Size
	}
	return n, size
}

func sortByCounting(t *lisp.Thread, r *relation.Relation, code *relation.Code) []int32 {
	numbers, pool := relation.Numbers[int32](t, r, code), r.Run.Engine.Pool
	if slices.IsSorted(numbers) {
		return nil
	}
	r.Run.Hold(t, group.LayoutBytes(len(numbers), code.Size)+4*len(numbers))
	return group.NewLayout(t, pool, numbers, code.Size).Rows(t, pool)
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
	return relation.Counting(n)
}

// selectTop keeps the best rows so far on each worker, and skips the shards that cannot beat them.
func selectTop(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, descending []bool, n int) []int32 {
	relation.CheckRows(r.Len(t))
	w := r.Walk(t, keys...)
	index, bounded := keys[0].Stored()
	bounded = bounded && keys[0].Type != shard.Any
	bounds := func(part int) shard.Stats { return w.Parts[part].Shard.Bounds(index) }
	tasks := relation.Counting(len(w.Parts))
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
				top.Offer(in.Thread, number, &ranks, in.Live, values)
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
