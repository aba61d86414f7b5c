package tabulate

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A Call is an aggregate applied to columns.
type Call struct {
	Name   string
	Inputs []*relation.Column
	Params []lisp.Value
}

// IsAggregate reports whether a Call may have the name.
func IsAggregate(name string) bool { return aggregates[name] != nil }

// An aggregate asks a job for the tallies that it needs, and returns what makes its
// result of them once the job has run.
type aggregate func(j *job, call Call) func() *relation.Array

var aggregates = map[string]aggregate{
	"count": count, "sum": folding(group.Sum), "prod": folding(group.Product), "min": folding(group.Min), "max": folding(group.Max),
	"avg": average, "wavg": weightedAverage, "variance": variance, "stddev": deviation, "corr": correlation,
	"any": anyTrue, "all": allTrue, "first": first, "last": last,
	"count-distinct": countDistinct, "median": quantile, "quantile": quantile, "fold": fold, "list": list,
}

// A tally is a running result for each group, over a stretch of rows.
type tally interface {
	// add takes a batch in. Groups is nil if there is only one.
	add(r *relation.Reader, groups []uint32)
	// merge takes in a tally of its own type, whose rows came later.
	merge(t *lisp.Thread, later tally)
}

// A job is one pass that aggregates some rows.
type job struct {
	t      *lisp.Thread
	run    *relation.Run
	rows   *relation.Relation
	groups *Groups

	reads   []*relation.Column
	makers  []func() tally
	merged  []tally
	keys    []tallyKey
	bytes   int                 // that the tallies of one stretch take
	width   int                 // the most entries in a tally
	packed  bool                // a tally needs all places to be live
	touched func() shard.Bitmap // tells afterwards which groups have rows
}

// A tallyKey tells the tallies apart that aggregates may share.
type tallyKey struct {
	kind string
	x, y *relation.Column
}

// need asks for a tally of some bytes a group, and returns what gives it once the job has run.
func need[T tally](j *job, key tallyKey, bytes int, create func() T) func() T {
	i := slices.Index(j.keys, key)
	if i < 0 {
		i, j.keys = len(j.keys), append(j.keys, key)
		j.makers, j.reads = append(j.makers, func() tally { return create() }), append(j.reads, key.x, key.y)
		j.bytes += bytes * j.groups.Count
	}
	return func() T { return j.merged[i].(T) } //nolint:forcetypeassert // the key's kind fixes the type
}

// Aggregate returns the results of each call by group number. The rows are those that
// were grouped, or some of them. A group without rows gets a zero or nil.
func Aggregate(t *lisp.Thread, rows *relation.Relation, groups *Groups, calls []Call) []*relation.Array {
	return newJob(t, rows, groups).aggregate(calls, false)
}

func newJob(t *lisp.Thread, rows *relation.Relation, groups *Groups) *job {
	return &job{t: t, run: rows.Run, rows: rows, groups: groups, width: groups.Count}
}

func (j *job) aggregate(calls []Call, findGroups bool) []*relation.Array {
	results := make([]func() *relation.Array, len(calls))
	for i, call := range calls {
		results[i] = aggregates[call.Name](j, call)
	}
	if findGroups && j.touched == nil {
		j.count(nil)
	}
	j.pass()
	arrays := make([]*relation.Array, len(calls))
	for i, result := range results {
		j.t.Poll()
		arrays[i] = result()
	}
	return arrays
}

// stretches returns how many there should be. Many groups mean few, since each has all of them to merge.
func (j *job) stretches() int {
	const rowsPerGroup, rowsPerStretch, most = 32, 1 << 15, 32
	rows := j.rows.Len(j.t)
	worthwhile := max(2, 1<<bits.Len(uint(rows/rowsPerGroup/j.width))/2)
	return min(worthwhile, most, rows/rowsPerStretch+1)
}

func (j *job) pass() {
	if len(j.makers) == 0 {
		return
	}
	t, grouped := j.t, j.groups.Count > 1
	w := j.rows.Walk(t, append(j.reads, j.groups.Column)...)
	stretches := w.Stretches(j.stretches())
	if len(stretches) == 0 {
		stretches = append(stretches, nil)
	}
	j.run.Hold(t, len(stretches)*j.bytes)
	defer j.run.Release(t, (len(stretches)-1)*j.bytes)
	// Sums pass over a few rows faster than the rest can be gathered. Keys have no such way.
	share := 0.8
	if grouped || j.packed {
		share = 1
	} else if !slices.ContainsFunc(j.reads, func(c *relation.Column) bool { return c != nil }) {
		share = 0
	}
	tallies := make([][]tally, len(stretches))
	w.Tasks(t, len(stretches), func(r *relation.Reader, task int) {
		for _, create := range j.makers {
			tallies[task] = append(tallies[task], create())
		}
		number := j.groups.Numberer()
		for i := range stretches[task] {
			for range r.Stretches(&stretches[task][i], share) {
				var groups []uint32
				if grouped {
					groups = number(r)
				}
				for _, tally := range tallies[task] {
					tally.add(r, groups)
				}
			}
		}
	})
	j.merged = tallies[0]
	for _, later := range tallies[1:] {
		parallel.Each(t, j.run.Engine.Pool.Size(len(later), len(later)*j.width), len(later), func(t *lisp.Thread, i int) {
			t.Poll()
			j.merged[i].merge(t, later[i])
		})
	}
}

// present returns the live places of r's batch in which v is not nil. It may use the room.
func present(r *relation.Reader, v *expr.Vec, room *expr.Mask) *expr.Mask {
	if v.Nils == nil {
		return r.Live
	}
	return room.Without(r.Live, v.Nils)
}

func groupAt(groups []uint32, place int) uint32 {
	if groups == nil {
		return 0
	}
	return groups[place]
}
