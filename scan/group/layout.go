package group

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
)

// A Layout puts rows one group after the other, and keeps their order within each.
type Layout struct {
	// Places has the place of each row.
	Places []int32
	// Starts has the first place of each group, and then the number of rows.
	Starts []int32
}

// LayoutBytes bounds the memory that NewLayout allocates.
func LayoutBytes(rows, groups int) int { return rows/2 + 8*groups }

// NewLayout lays out rows whose groups, all below count, are given. It takes over the slice.
func NewLayout(t *lisp.Thread, pool parallel.Pool, groups []int32, count int) *Layout {
	const rowsPerGroup = 8 // a worker has a counter for every group
	workers := pool.Size(len(groups)/(rowsPerGroup*max(count, 1)), len(groups))
	next := make([][]int32, workers)
	inShares := func(do func(next, groups []int32)) {
		parallel.Each(t, workers, workers, func(t *lisp.Thread, w int) {
			share := groups[w*len(groups)/workers : (w+1)*len(groups)/workers]
			for from, to := range parallel.Spans(t, len(share)) {
				do(next[w], share[from:to])
			}
		})
	}
	for w := range next {
		next[w] = make([]int32, count)
	}
	inShares(func(counts, groups []int32) {
		for _, g := range groups {
			counts[g]++
		}
	})
	starts := make([]int32, count+1)
	for g := range count {
		place := starts[g]
		for _, counts := range next {
			counts[g], place = place, place+counts[g]
		}
		starts[g+1] = place
	}
	inShares(func(next, groups []int32) {
		for i, g := range groups {
			groups[i] = next[g]
			next[g]++
		}
	})
	return &Layout{Places: groups, Starts: starts}
}

// Rows returns the row in each place.
func (l *Layout) Rows(t *lisp.Thread, pool parallel.Pool) []int32 {
	rows := make([]int32, len(l.Places))
	pool.EachSpan(t, len(rows), func(_ *lisp.Thread, from, to int) {
		for i, place := range l.Places[from:to] {
			rows[place] = int32(from + i)
		}
	})
	return rows
}

// EachGroup visits the places of each group that has any, in parallel. Open gives each worker its own visitor.
func (l *Layout) EachGroup(t *lisp.Thread, pool parallel.Pool, open func(t *lisp.Thread) (visit func(group, from, to int))) {
	const mostTasks = 64
	groups, rows := len(l.Starts)-1, int(l.Starts[len(l.Starts)-1])
	tasks := min(groups, mostTasks)
	firstOf := func(task int) int {
		g, _ := slices.BinarySearch(l.Starts, int32(task*rows/tasks))
		return g
	}
	parallel.Run(t, pool.Size(tasks, rows), tasks, func(t *lisp.Thread, q *parallel.Queue) {
		visit := open(t)
		for task := range q.All {
			for g, end := firstOf(task), firstOf(task+1); g < end; g++ {
				if from, to := int(l.Starts[g]), int(l.Starts[g+1]); from < to {
					t.Step(1)
					visit(g, from, to)
				}
			}
		}
	})
}
