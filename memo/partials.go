package memo

import (
	"slices"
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
	merges []merge   // in the order in which they were asked for
}

// A merge is what was made of some results.
type merge struct {
	parts []lisp.Value
	value lisp.Value
	bytes int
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
	earlier, next Partials
	shared        bool // other interpreters will get the values
}

// NewPass returns a pass that recalls earlier, unless that is nil. If the partials
// are to be shared with other interpreters, it collects only those that are plain data.
func NewPass(earlier *Partials, shared bool) *Pass {
	p := &Pass{shared: shared}
	if earlier != nil {
		p.earlier = *earlier
		p.next.shards, p.next.merges = make([]partial, 0, len(earlier.shards)+1), make([]merge, 0, len(earlier.merges))
	}
	return p
}

// Recall returns the result, and whether there were hits, of the shard that started where the next
// one does. That shard is nil if it is gone. Unless it is s, Remember must be called with its place.
func (p *Pass) Recall(s *shard.Shard) (of *shard.Shard, value lisp.Value, hit bool) {
	known := partial{first: s.Ordinal(0)}
	for ; len(p.earlier.shards) > 0 && p.earlier.shards[0].first <= known.first; p.earlier.shards = p.earlier.shards[1:] {
		if p.earlier.shards[0].first == known.first {
			known = p.earlier.shards[0]
		}
	}
	p.next.shards = append(p.next.shards, known)
	return known.shard.Value(), known.value, known.hit
}

// Remember takes over the result of the shard that was the i-th to be recalled, if it can be kept.
func (p *Pass) Remember(t *lisp.Thread, i int, s *shard.Shard, value lisp.Value, hit bool) {
	if bytes, ok := p.weigh(t, value); ok {
		p.next.shards[i] = partial{p.next.shards[i].first, weak.Make(s), value, hit, bytes}
	}
}

// Merged returns what f gives, or what it gave in the same turn of the earlier pass if that had the very same parts.
func (p *Pass) Merged(t *lisp.Thread, parts []lisp.Value, f func() lisp.Value) lisp.Value {
	if turn := len(p.next.merges); turn < len(p.earlier.merges) && slices.Equal(p.earlier.merges[turn].parts, parts) {
		p.next.merges = append(p.next.merges, p.earlier.merges[turn])
		return p.earlier.merges[turn].value
	}
	value, kept := f(), merge{}
	if bytes, ok := p.weigh(t, value); ok {
		kept = merge{slices.Clone(parts), value, bytes}
	}
	p.next.merges = append(p.next.merges, kept)
	return value
}

// weigh returns the bytes of a value, and whether it may be kept.
func (p *Pass) weigh(t *lisp.Thread, value lisp.Value) (int, bool) {
	bytes, reach := Weigh(t, value)
	return bytes, reach == Anywhere || reach == OneInterp && !p.shared
}

// Partials returns what the pass has collected.
func (p *Pass) Partials(form closed.Form, stamp Stamp) *Partials {
	const partialBytes = 64
	stamp.Bytes = partialBytes * (len(p.next.shards) + len(p.next.merges))
	for i := range p.next.shards {
		stamp.Bytes += p.next.shards[i].bytes
	}
	for i := range p.next.merges {
		stamp.Bytes += p.next.merges[i].bytes
	}
	return &Partials{form, stamp, p.next.shards, p.next.merges}
}
