package shard

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

const (
	// maxTailRows is the size at which a table's newest rows are encoded.
	maxTailRows = 8192
	// maxSmallShards is how many small shards may stand side by side.
	maxSmallShards = 8
)

// EncodeShards cuts vectors of equal length into encoded shards of at most the
// given number of rows. The shards share no memory with the vectors.
func EncodeShards(values []Vector, rows int) []*Shard {
	total := values[0].Len()
	shards := make([]*Shard, 0, (total+rows-1)/rows)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for from := 0; from < total; from += rows {
		s := &Shard{parts: make([]*part, len(values)), rows: min(rows, total-from)}
		shards = append(shards, s)
		for i := range values {
			encode := func() error {
				s.parts[i] = &part{source: NewSource(Encode(values[i].slice(from, from+s.rows)))}
				return nil
			}
			if s.rows > maxTailRows {
				workers.Go(encode)
			} else {
				_ = encode()
			}
		}
	}
	_ = workers.Wait() // encoding cannot fail
	return shards
}

func (t *Table) tailRows() int { return min(t.def.shardRows, maxTailRows) }

func liveIn(shards []*Shard) int {
	total := 0
	for _, s := range shards {
		total += s.Live()
	}
	return total
}

// liveValues returns one column's values in the live rows of the shards, in room.
func liveValues(shards []*Shard, column int, room *Scratch) (Vector, error) {
	out := room.vector(shards[0].parts[column].source.typ, liveIn(shards))
	out.Reset()
	e := encoders.Get().(*encoder)
	defer e.release()
	for _, s := range shards {
		p := s.parts[column]
		if err := p.source.ready(); err != nil {
			return Vector{}, err
		}
		v := p.source.view(s.rows).Decode(0, s.rows, &e.Scratch)
		if p.patched() {
			v = p.vector(s.rows)
		}
		from := 0
		for row := range s.deleted.All() {
			out.AppendRange(&v, from, row)
			from = row + 1
		}
		out.AppendRange(&v, from, s.rows)
	}
	return out, nil
}

// liveOrdinals returns the ordinals of the live rows of the shards, in room.
func liveOrdinals(shards []*Shard, room *Scratch) []int64 {
	ordinals := room.vector(Int, liveIn(shards)).Ints[:0]
	for _, s := range shards {
		for row := range s.rows {
			if !s.deleted.Has(row) {
				ordinals = append(ordinals, s.Ordinal(row))
			}
		}
	}
	return ordinals
}

// rebuild replaces shards from to to-1 by one encoded shard of their live rows,
// of which there are some.
func (t *Table) rebuild(from, to int) error {
	old := make([]*Shard, 0, to-from)
	for i := from; i < to; i++ {
		old = append(old, t.Shard(i))
	}
	e := encoders.Get().(*encoder)
	defer e.release()
	ordinals := liveOrdinals(old, &e.Scratch)
	s := &Shard{parts: make([]*part, len(t.def.columns)), rows: len(ordinals), first: ordinals[0]}
	if ordinals[s.rows-1] != s.first+int64(s.rows-1) {
		s.ordinals = Encode(Vector{Type: Int, Ints: ordinals})
	}
	for i := range s.parts {
		v, err := liveValues(old, i, &e.Scratch)
		if err != nil {
			return err
		}
		s.parts[i] = &part{source: NewSource(Encode(v))}
	}
	t.shards.splice(from, to, s)
	return nil
}

// seal encodes the tail, if there is one, so that another shard can follow it.
func (t *Table) seal() error {
	n := t.NumShards()
	if n == 0 {
		return nil
	}
	if t.Shard(n - 1).isTail() {
		if err := t.rebuild(n-1, n); err != nil {
			return err
		}
	}
	return t.mergeAround(n - 1)
}

// mergeAround merges shard i with its small neighbours once they are many or
// nearly fill a shard, so that a row is encoded only a few times.
func (t *Table) mergeAround(i int) error {
	size, total := t.def.shardRows, 0
	take := func(j int) bool {
		if j < 0 || j >= t.NumShards() {
			return false
		}
		s := t.Shard(j)
		if s.isTail() || s.Live() > size/2 || total+s.Live() > size {
			return false
		}
		total += s.Live()
		return true
	}
	if !take(i) {
		return nil
	}
	from, to := i, i+1
	for take(from - 1) {
		from--
	}
	for take(to) {
		to++
	}
	if to-from < maxSmallShards && total <= size-size/8 {
		return nil
	}
	return t.rebuild(from, to)
}

// tidy drops shard i if all its rows are deleted, and rebuilds it if most are.
func (t *Table) tidy(i int) error {
	switch s := t.Shard(i); {
	case s.Live() == 0:
		t.shards.splice(i, i+1)
	case s.dead > s.rows/2 && !s.isTail():
		return t.rebuild(i, i+1)
	}
	return nil
}
