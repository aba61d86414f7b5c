package delta

import (
	"errors"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// A Result is the rows of a query, with the state that keeps them up to date.
// One goroutine at a time may use it, in the interpreter that made it, which has no other.
type Result struct {
	sources []*source
	tables  []lisp.Value // by source
	stored  []*source    // those that read a store
	lagging []*index     // those that catch up only when they are needed
	output  *store
	meter   *meter
	limit   int // the size beyond which the state starts afresh, which packs it; 0 at first
}

// New returns the result of a plan, which has yet to be given its tables. Columns names its
// columns, and gives their types for as long as no value tells.
func New(t *lisp.Thread, engine *scan.Engine, plan lisp.Value, columns []shard.ColumnDef) *Result {
	r, wanted := &Result{meter: meters.Get(t)}, registers{}
	r.meter.engine = engine
	for _, column := range columns {
		wanted.need(column.Name)
	}
	r.output = newStore((&parser{t, r}).parse(plan, wanted), columns, wanted)
	return r
}

// Tables returns the values that stand for tables in the plan. One may occur twice.
func (r *Result) Tables() []lisp.Value { return r.tables }

// Update returns the result for any versions of the Tables that have the same columns as before.
// It also reports whether it has started afresh, as it does at first, and where that is quicker.
func (r *Result) Update(t *lisp.Thread, tables []*shard.Table) (_ *shard.Table, afresh bool) {
	m := r.meter
	rows := r.output.table.Len()
	for i, s := range r.sources {
		s.next, rows = tables[i], rows+tables[i].Len()
	}
	m.held, m.budget = m.bytes, leastBudget+rows
	if m.bytes < r.limit {
		err := t.Try(func() { r.output.update(t) })
		if !errors.Is(err, errOverBudget) {
			lisp.Check(err)
			r.forgetChange()
			return r.output.table, false
		}
	}
	const growth, leastLimit = 4, 16 << 20
	m.bytes, m.held = 0, 0
	r.output.load(t)
	r.limit = growth*m.bytes + leastLimit + rows
	return r.output.table, true
}

// forgetChange lets go of the versions before the present ones.
func (r *Result) forgetChange() {
	for _, s := range r.sources {
		s.forgetChange()
	}
	for _, s := range r.stored {
		s.forgetChange()
	}
}

// Pinned returns the versions of the Tables that the state holds on to, beside its Bytes.
func (r *Result) Pinned() (versions []*shard.Table) {
	for _, s := range r.sources {
		versions = append(versions, s.current)
	}
	for _, x := range r.lagging {
		if x.filed != nil && x.source.store == nil {
			versions = append(versions, x.filed)
		}
	}
	return versions
}

// Bytes returns about how much memory the rows and the state take.
func (r *Result) Bytes() int { return r.meter.bytes }

// A meter is what the operators of a result share.
type meter struct {
	engine      *scan.Engine
	bytes, held int // the size of the state, and the most that it has been during this update
	budget      int // the work that this update may still do before starting afresh is quicker
}

var meters = lisp.Local[*meter]{New: func(*lisp.Thread) *meter { return new(meter) }}

// Work is counted in rows that pass in a batch.
const (
	singleRow   = 32
	leastBudget = 4096 * singleRow
)

var errOverBudget = errors.New("the change is too large")

// spend counts work that is about to be done.
func spend(t *lisp.Thread, work int) {
	m := meters.Get(t)
	if m.budget -= work; m.budget < 0 {
		lisp.Check(errOverBudget)
	}
}

// account notes that the state has grown or shrunk. What one update adds counts against the memory limit.
func account(t *lisp.Thread, bytes int) {
	m := meters.Get(t)
	if m.bytes += bytes; m.bytes > m.held {
		t.Hold(m.bytes - m.held)
		m.held = m.bytes
	}
}
