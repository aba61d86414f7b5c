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

type progress struct {
	next   atomic.Int64
	failed atomic.Int64 // a task that has raised an error, or else the number of tasks
}

// A Queue hands out the numbers of tasks in order.
type Queue struct {
	*progress
	tasks int
	last  atomic.Int64 // the task that this worker has taken
}

// All yields the tasks that fall to this worker.
func (q *Queue) All(yield func(task int) bool) {
	for {
		task := int(q.next.Add(1) - 1)
		if task >= q.tasks {
			return
		}
		// A worker that fails now either sees this task, or is seen by it.
		if q.last.Store(int64(task)); int64(task) > q.failed.Load() || !yield(task) {
			return
		}
	}
}

// Run calls worker on each of that many goroutines, and waits for them. They must
// not write state that they share. If some raise errors, no more tasks are begun,
// and Run raises the error of the earliest task.
func Run(t *lisp.Thread, workers, tasks int, worker func(t *lisp.Thread, q *Queue)) {
	shared := new(progress)
	shared.failed.Store(int64(tasks))
	if workers <= 1 {
		worker(t, &Queue{progress: shared, tasks: tasks})
		return
	}
	queues, errs, forks := make([]Queue, workers), make([]error, workers), make([]*lisp.Thread, workers)
	for i := range forks {
		forks[i], queues[i].progress, queues[i].tasks = t.Fork(), shared, tasks
		defer forks[i].Join()
	}
	work := func(i int) {
		if errs[i] = forks[i].Try(func() { worker(forks[i], &queues[i]) }); errs[i] == nil {
			return
		}
		shared.failed.Store(queues[i].last.Load())
		for other := range queues {
			// Done in order, a later task would not have begun, so it need never end.
			if queues[other].last.Load() > queues[i].last.Load() {
				forks[other].Stop()
			}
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
		if err != nil && (errs[first] == nil || queues[i].last.Load() < queues[first].last.Load()) {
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
