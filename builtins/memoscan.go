package builtins

import (
	"errors"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

var memoScanBuiltins = []lisp.Builtin{
	{
		Name: "memo-scan", Params: "schema table filterColumns filter mapColumns map [reduce neutral reduce2 isOuter ...]",
		Effects: lisp.ReadsTables | lisp.Calls3 | lisp.Calls0<<5 | lisp.Calls0<<6 | lisp.Calls0<<8,
		Doc: "Like scan, with pure callbacks and a reduce that has two stages. It remembers the result of each shard, " +
			"and after a write reads only the shards that have changed.",
		Fn: memoScan,
	},
}

func memoScan(t *lisp.Thread, args []lisp.Value) (result lisp.Value) {
	s, call, source := SessionOf(t), scanCall(args), args[1]
	prepared := s.Scans.Prepare(t, &call)
	if reason := prepared.WhyNotIncremental(t); reason != "" {
		lisp.Fail("%s", reason)
	}
	s.Read(t, func() {
		table := s.scanned(t, args[0], source, prepared)
		// The shards of a query or a list are new each time.
		if memoEnabled.Get(t).Truthy() && (IsTable(source) || !source.IsObject() && !source.IsPair() && !source.IsEmpty()) {
			result = s.scanRemembering(t, prepared, table)
		} else {
			result = prepared.Run(t, (*scanHost)(s), table)
		}
	})
	return result
}

// closeIfSmall returns the closed form of a datum, unless that takes more than limit bytes.
func closeIfSmall(t *lisp.Thread, datum lisp.Value, limit int) (form closed.Form, ok bool) {
	err := t.Try(func() { form = closed.NewCloser(t, limit).Close(datum) })
	if !errors.Is(err, closed.ErrTooLarge) {
		lisp.Check(err)
	}
	return form, err == nil
}

// holds reports whether what was computed under a stamp may be used now, and if so notes its reads.
func (s *Session) holds(t *lisp.Thread, reads []memo.Dependency) bool {
	if len(reads) == 0 {
		return true
	}
	if !s.mayRead(reads) || !s.catalog(t).Holds(s.Snapshot(t), reads) {
		return false
	}
	s.noteReads(reads...)
	return true
}

func (s *Session) scanRemembering(t *lisp.Thread, prepared *scan.Scan, table *shard.Table) (result lisp.Value) {
	form, ok := closeIfSmall(t, prepared.FirstStage(t), maxFormBytes)
	if !ok {
		return prepared.Run(t, (*scanHost)(s), table)
	}
	// A renamed column keeps its shards.
	key := []byte(form.Text + table.Name().String())
	for _, column := range table.Columns() {
		key = append(append(key, 0), column.Name...)
	}
	cache, bound, shared := &s.entries().Scans, s.entries().Limit()/2, form.Private == "" && !table.Temporary()
	if !shared {
		cache, bound = &s.memo.scans, s.privateBudget(t)
	}
	stamp := memo.Stamp{Clock: form.Clock.Now()}
	earlier, _ := cache.Get(string(key), bound)
	if earlier != nil && (earlier.Clock != stamp.Clock || !s.holds(t, earlier.Reads)) {
		earlier = nil
	}
	pass := memo.NewPass(earlier, shared)
	prepared.Use(pass)
	if stamp.Reads = s.recorded(func() { result = prepared.Run(t, (*scanHost)(s), table) }); earlier != nil {
		stamp.Reads = memo.With(stamp.Reads, earlier.Reads...)
	}
	partials := pass.Partials(form, stamp)
	cache.Put(string(key), partials, partials.Bytes, bound)
	return result
}
