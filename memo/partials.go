package memo

import (
	"weak"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/shard"
)

// Partials are what the first stage of one scan gave for the shards of a table. A
// shard never changes, so its result holds for as long as a table has that very shard.
// They are immutable, and callers must change none of the values.
type Partials struct {
	// Form is the first stage. It is kept for the private values that its text names.
	Form closed.Form
	// Stamp covers what the callbacks read, beside the shard.
	Stamp
	shards []partial // in row order
}

type partial struct {
	first int64 // ordinal
	shard weak.Pointer[shard.Shard]
	value lisp.Value
	hit   bool
	bytes int
}

// A Pass goes through the shards of a table in row order. It recalls earlier partials and collects new ones.
type Pass struct {
	earlier []partial
	next    []partial
	shared  bool // other interpreters will get the values
}

// NewPass returns a pass that recalls earlier, unless that is nil. If the partials
// are to be shared with other interpreters, it collects only those that are plain data.
func NewPass(earlier *Partials, shared bool) *Pass {
	p := &Pass{shared: shared}
	if earlier != nil {
		p.earlier, p.next = earlier.shards, make([]partial, 0, len(earlier.shards)+1)
	}
	return p
}

// Recall returns the result of the next shard and whether it had hits, if they are known.
// If they are not, Remember must be called with its place.
func (p *Pass) Recall(s *shard.Shard) (value lisp.Value, hit, known bool) {
	first := s.Ordinal(0)
	for len(p.earlier) > 0 && p.earlier[0].first < first {
		p.earlier = p.earlier[1:]
	}
	if len(p.earlier) > 0 && p.earlier[0].shard.Value() == s {
		p.next = append(p.next, p.earlier[0])
		return p.earlier[0].value, p.earlier[0].hit, true
	}
	p.next = append(p.next, partial{first: first})
	return lisp.Nil, false, false
}

// Remember takes over the result of the shard that was the i-th to be recalled, if it can be kept.
func (p *Pass) Remember(t *lisp.Thread, i int, s *shard.Shard, value lisp.Value, hit bool) {
	if bytes, reach := Weigh(t, value); reach == Anywhere || reach == OneInterp && !p.shared {
		p.next[i] = partial{p.next[i].first, weak.Make(s), value, hit, bytes}
	}
}

// Partials returns what the pass has collected.
func (p *Pass) Partials(form closed.Form, stamp Stamp) *Partials {
	const partialBytes = 64
	stamp.Bytes = partialBytes * len(p.next)
	for i := range p.next {
		stamp.Bytes += p.next[i].bytes
	}
	return &Partials{form, stamp, p.next}
}
