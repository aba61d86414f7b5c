// Package parallel spreads numbered tasks over forks of a Scheme thread.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
)

// A Pool says how many goroutines work may use. The zero Pool uses one for each
// processor, for work that is worth it.
type Pool struct {
	// Workers, if set, is used however small the work is.
	Workers int
}

// minWork is the least work for a goroutine, in rows through a simple kernel.
// Less takes about as long as waking one.
const minWork = 50_000

// Size returns the number of workers for tasks that add up to the given work.
func (p Pool) Size(tasks, work int) int {
	switch {
	case p.Workers > 0:
		return max(1, min(tasks, p.Workers))
	case tasks < 2 || work < 2*minWork:
		return 1
	}
	return min(tasks, work/minWork, runtime.GOMAXPROCS(0))
}

// A Queue hands out the numbers of tasks in order.
type Queue struct {
	next  *atomic.Int64
	tasks int
	last  int // the task that this worker has taken
}

// All yields the tasks that fall to this worker.
func (q *Queue) All(yield func(task int) bool) {
	for {
		task := int(q.next.Add(1) - 1)
		if task >= q.tasks {
			return
		}
		if q.last = task; !yield(task) {
			return
		}
	}
}

// Run calls worker on each of that many goroutines, and waits for them. They must
// not write state that they share. If some raise errors, no more tasks are begun,
// and Run raises the error of the earliest task.
func Run(t *lisp.Thread, workers, tasks int, worker func(t *lisp.Thread, q *Queue)) {
	next := new(atomic.Int64)
	if workers <= 1 {
		worker(t, &Queue{next: next, tasks: tasks})
		return
	}
	queues, errs := make([]Queue, workers), make([]error, workers)
	work := func(i int) {
		fork := t.Fork()
		defer fork.Join()
		queues[i] = Queue{next: next, tasks: tasks}
		if errs[i] = fork.Try(func() { worker(fork, &queues[i]) }); errs[i] != nil {
			next.Store(int64(tasks))
		}
	}
	var others sync.WaitGroup
	for i := 1; i < workers; i++ {
		others.Go(func() { work(i) })
	}
	work(0)
	others.Wait()
	first := 0
	for i, err := range errs {
		if err != nil && (errs[first] == nil || queues[i].last < queues[first].last) {
			first = i
		}
	}
	lisp.Check(errs[first])
}

// Each is Run for workers that keep nothing between tasks.
func Each(t *lisp.Thread, workers, tasks int, do func(t *lisp.Thread, task int)) {
	Run(t, workers, tasks, func(t *lisp.Thread, q *Queue) {
		for task := range q.All {
			do(t, task)
		}
	})
}
