package shard

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	defaultIndexBytes = 256 << 20
	// scansPerIndex is how many selective scans pay for an index.
	scansPerIndex = 4
	// A scan is selective if it keeps at most one row in this many.
	selectivity = 64
	// maxWishes bounds the indexes that a table remembers scans wishing for.
	maxWishes = 64
	// maxIndexColumns bounds the width of an automatic index.
	maxIndexColumns = 4
)

// An index says that shards keep an order on some columns. Each shard builds
// its own when it is first searched.
type index struct {
	columns  []int
	name     string
	lastUsed atomic.Int64 // by the budget's clock
	bothWays atomic.Bool  // descending orders are kept too
}

func (d *definition) newIndex(columns []int) *index {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = d.columns[column].Name
	}
	return &index{columns: columns, name: "(" + strings.Join(names, " ") + ")"}
}

// An advisor keeps the automatic indexes of a table, for all its versions
// between two schema changes.
type advisor struct {
	indexes atomic.Pointer[[]*index]
	wishes  []wish // guarded by the budget's lock
}

// A wish counts the scans that would have used an index.
type wish struct {
	columns []int
	scans   int
}

// A budget bounds the memory of the automatic indexes of a database, or of one
// temporary table, for which db is nil.
type budget struct {
	sync.Mutex
	limit int64 // guarded by the lock
	off   bool
	db    *DB
	clock atomic.Int64
}

func (a *advisor) current() []*index {
	if indexes := a.indexes.Load(); indexes != nil {
		return *indexes
	}
	return nil
}

func (d *definition) allIndexes() iter.Seq[*index] {
	return func(yield func(*index) bool) {
		for _, indexes := range [...][]*index{d.declared, d.advisor.current()} {
			for _, x := range indexes {
				if !yield(x) {
					return
				}
			}
		}
	}
}

// inheritAutomatic takes over the automatic indexes of a definition whose
// columns have the same places, except those that are now declared.
func (d *definition) inheritAutomatic(old *definition) {
	var kept []*index
	for _, x := range old.advisor.current() {
		if !slices.ContainsFunc(d.declared, func(y *index) bool { return slices.Equal(x.columns, y.columns) }) {
			kept = append(kept, d.newIndex(x.columns))
		}
	}
	d.advisor.indexes.Store(&kept)
}

// IndexInfo describes an index.
type IndexInfo struct {
	Name      string
	Columns   []int
	Automatic bool
}

// Indexes describes the table's key, if it has one, and then its indexes.
func (t *Table) Indexes() []IndexInfo {
	var all []IndexInfo
	if t.def.key != nil {
		all = append(all, IndexInfo{Name: t.def.keyName, Columns: t.def.key})
	}
	for x := range t.def.allIndexes() {
		all = append(all, IndexInfo{x.name, x.columns, !slices.Contains(t.def.declared, x)})
	}
	return all
}

// use notes that an index was useful, and returns its name.
func (t *Table) use(x *index) string {
	x.lastUsed.Store(t.def.budget.clock.Add(1))
	return x.name
}

// worthIndexing reports whether reading this many rows takes longer than a look-up.
func (t *Table) worthIndexing(rows int) bool {
	return !t.def.budget.off && rows >= min(256, 4*t.def.shardRows)
}

// Observe tells the table that a scan of sel, selected by c, found the given
// number of hits. Selective scans pay for an index.
func (t *Table) Observe(c *Condition, sel *Selection, hits int) {
	read := 0
	for _, candidate := range sel.Candidates {
		read += cmp.Or(len(candidate.Rows), candidate.Shard.rows)
	}
	if t.worthIndexing(read) && hits*selectivity <= read && !kernelsWin(c, sel, read, hits) {
		for _, columns := range t.wanted(c) {
			t.wishFor(columns)
		}
	}
}

// kernelsWin reports whether a scan is as fast as an index would be. In a table
// too large for the cache, each hit costs about as much as streaming 512 bytes.
func kernelsWin(c *Condition, sel *Selection, read, hits int) bool {
	const cachedRows, bytesPerHit = 1 << 21, 512
	if read <= cachedRows {
		return false
	}
	s, bytes := sel.Candidates[0].Shard, 0
	for _, column := range c.columns(nil) {
		if sample := s.parts[column].source.column.Load(); sample != nil {
			bytes += sample.Bytes()
		}
	}
	return float64(hits)*bytesPerHit > float64(bytes)/float64(s.rows)*float64(read)
}

// wanted returns the columns of the indexes that would serve c: those that it
// confines to points, and then one that it confines to a range.
func (t *Table) wanted(c *Condition) [][]int {
	var points, ranges []int
	for _, column := range c.columns(nil) {
		switch intervals, ok := c.project(column); {
		case !ok || len(intervals) > maxProbes || t.def.columns[column].Type == Any:
		case arePoints(intervals):
			points = append(points, column)
		case !intervals[0].low.IsNil() && !intervals[0].high.IsNil():
			ranges = slices.Insert(ranges, 0, column) // two ends promise fewer rows than one
		default:
			ranges = append(ranges, column)
		}
	}
	slices.Sort(points)
	if columns := slices.Concat(points, ranges[:min(len(ranges), 1)]); len(columns) > 0 {
		return [][]int{columns[:min(len(columns), maxIndexColumns)]}
	}
	var all [][]int
	for i := range c.Terms {
		some := t.wanted(&c.Terms[i])
		if c.Op == And && some != nil || c.Op == Or && some == nil {
			return some
		}
		for _, columns := range some {
			if !slices.ContainsFunc(all, func(other []int) bool { return slices.Equal(columns, other) }) {
				all = append(all, columns)
			}
		}
	}
	return all
}

// wishFor credits one scan to an index, and makes the index once it is paid for.
func (t *Table) wishFor(columns []int) {
	b, a := t.def.budget, t.def.advisor
	b.Lock()
	defer b.Unlock()
	for x := range t.def.allIndexes() {
		if len(x.columns) >= len(columns) && slices.Equal(x.columns[:len(columns)], columns) {
			return
		}
	}
	scans := 1
	if i := slices.IndexFunc(a.wishes, func(w wish) bool { return slices.Equal(w.columns, columns) }); i >= 0 {
		scans += a.wishes[i].scans
		a.wishes = slices.Delete(a.wishes, i, i+1)
	}
	if scans < scansPerIndex {
		a.wishes = append(a.wishes[max(len(a.wishes)-maxWishes, 0):], wish{columns, scans})
		return
	}
	x := t.def.newIndex(columns)
	if b.db == nil && b.limit == 0 {
		// Whoever holds a temporary table answers for its memory, and so for no more than as much again.
		b.limit = int64(t.Bytes())
	}
	if t.indexBytes(x) > b.limit {
		return
	}
	t.use(x)
	indexes := append(slices.Clip(a.current()), x)
	a.indexes.Store(&indexes)
	b.evict(t)
}

// indexBytes returns the most memory that an index takes once every shard has built it.
func (t *Table) indexBytes(x *index) int64 {
	bytes := 3*int64(t.live) + 8*int64(t.live)/fenceStride
	if x.bothWays.Load() {
		return 2 * bytes
	}
	return bytes
}

// keepBudget evicts indexes if they have outgrown their budget.
func (t *Table) keepBudget() {
	b := t.def.budget
	b.Lock()
	defer b.Unlock()
	b.evict(t)
}

// evict drops the automatic indexes that were used longest ago, until the rest
// fit. t may be newer than what readers of the database see.
func (b *budget) evict(t *Table) {
	tables := []*Table{t}
	if b.db != nil {
		tables = append(slices.DeleteFunc(b.db.Snapshot().Tables(), func(u *Table) bool { return u.ID() == t.ID() }), t)
	}
	for {
		var total int64
		var owner *Table
		var oldest *index
		for _, t := range tables {
			for _, x := range t.def.advisor.current() {
				if total += t.indexBytes(x); oldest == nil || x.lastUsed.Load() < oldest.lastUsed.Load() {
					owner, oldest = t, x
				}
			}
		}
		if oldest == nil || total <= b.limit {
			return
		}
		kept := slices.DeleteFunc(slices.Clone(owner.def.advisor.current()), func(x *index) bool { return x == oldest })
		owner.def.advisor.indexes.Store(&kept)
		owner.dropOrders(oldest.columns[0])
	}
}
