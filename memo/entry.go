package memo

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/shard"
)

// A Definition is the part of an entry that never changes.
type Definition struct {
	// Form is the query: its base, and then its ops.
	Form closed.Form
	// Base names the table that it starts from, unless that is temporary.
	Base shard.Name
	// View is its name if it is a view, which is never evicted.
	View shard.Name
	// Needs lists what a query must offer to be worth comparing with it.
	Needs []Need
	// Gives lists the keys that a query may wish for.
	Gives []uint64
	// Label is its ops, for people to read.
	Label string
	// Rules stands for the added rules that a private entry was computed under, or is nil.
	Rules lisp.Value `json:"-"`
}

// An Entry is a stored query. Goroutines may share it.
type Entry struct {
	// ID tells it from every other entry that the database has had.
	ID uint64
	Definition

	latest atomic.Pointer[Result]
	saved  atomic.Pointer[Result] // the last one that was written to its table
	hits   atomic.Int64
	used   atomic.Int64 // when, in microseconds

	scalars atomic.Pointer[[]uint64] // the hashes of those in its form, once they are known
}

// IsView reports whether the entry has a name.
func (e *Entry) IsView() bool { return e.View != shard.Name{} }

// Latest returns the last result that was kept, which may be stale, or nil.
func (e *Entry) Latest() *Result { return e.latest.Load() }

// Reads reports whether the query names a table or view, or its latest result has read it.
func (e *Entry) Reads(name shard.Name) bool {
	last := e.Latest()
	return slices.Contains(e.Form.Tables, name) ||
		last != nil && slices.ContainsFunc(last.Reads, func(d Dependency) bool { return d.Name == name })
}

// Hit counts one use of the entry.
func (e *Entry) Hit() {
	e.hits.Add(1)
	e.touch()
}

func (e *Entry) touch() { e.used.Store(time.Now().UnixMicro()) }

// Hits returns how often the entry was used since the database was opened.
func (e *Entry) Hits() int { return int(e.hits.Load()) }

// A Result is the rows of a query at one time. It is immutable.
type Result struct {
	// Table is a temporary table.
	Table *shard.Table
	Stamp
	// Upkeep may be nil.
	Upkeep Upkeep
}

// A Stamp says what a result was computed from, and what it is worth.
type Stamp struct {
	Reads []Dependency
	// Clock is what the form's clock gave before the query ran.
	Clock int64
	// Cost is how long the query took.
	Cost time.Duration
	// Bytes is the size of the result.
	Bytes int
}

// A Dependency is a version of a table, or a view and its ID.
type Dependency struct {
	Name    shard.Name
	Version uint64
	// Clock is that of a view's result.
	Clock int64
}

// Untracked stands for a read that no version covers, such as that of the list of tables. It never holds.
var Untracked = Dependency{}

// With returns reads with the added dependencies that it lacks.
func With(reads []Dependency, added ...Dependency) []Dependency {
	for _, d := range added {
		if !slices.Contains(reads, d) {
			reads = append(reads, d)
		}
	}
	return reads
}
