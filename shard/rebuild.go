package shard

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// maxTailRows is the size at which a table's newest rows are encoded.
	maxTailRows = 8192
	// maxSmallShards is how many small shards may stand side by side.
	maxSmallShards = 8
)

// inParallel calls f for 0 to n-1, on several goroutines if that many values are worth it.
func inParallel(n, values int, f func(i int) error) error {
	if values <= 4*maxTailRows {
		for i := range n {
			if err := f(i); err != nil {
				return err
			}
		}
		return nil
	}
	var workers errgroup.Group
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() (err error) {
			for i := next.Add(1); i <= int64(n) && err == nil; i = next.Add(1) {
				err = f(int(i - 1))
			}
			return err
		})
	}
	return workers.Wait()
}

// EncodeShards cuts vectors of equal length into encoded shards of at most the
// given number of rows. The shards share no memory with the vectors.
func EncodeShards(values []Vector, rows int) []*Shard {
	total := values[0].Len()
	shards := make([]*Shard, (total+rows-1)/rows)
	for i := range shards {
		shards[i] = &Shard{parts: make([]*part, len(values)), rows: min(rows, total-i*rows)}
	}
	_ = inParallel(len(shards)*len(values), total*len(values), func(task int) error {
		i, column := task/len(values), task%len(values)
		shards[i].parts[column] = &part{source: NewSource(Encode(values[column].slice(i*rows, i*rows+shards[i].rows)))}
		return nil
	})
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
		var v Vector
		if p.patched() {
			v = p.vector(s.rows, &e.Scratch)
		} else {
			v = p.source.view(s.rows).Decode(0, s.rows, &e.Scratch)
		}
		if s.deleted == nil {
			out.AppendRange(&v, 0, s.rows)
		} else {
			out.AppendAt(&v, s.liveRows())
		}
	}
	return out, nil
}

// liveOrdinals returns the ordinals of the live rows of the shards, in room.
func liveOrdinals(shards []*Shard, room *Scratch) []int64 {
	ordinals := room.vector(Int, liveIn(shards)).Ints[:0]
	for _, s := range shards {
		for _, row := range s.liveRows() {
			ordinals = append(ordinals, s.Ordinal(int(row)))
		}
	}
	return ordinals
}

// rebuild replaces shards from to to-1 by one encoded shard of their live rows.
func (t *Table) rebuild(from, to int) error {
	old := make([]*Shard, 0, to-from)
	for i := from; i < to; i++ {
		old = append(old, t.Shard(i))
	}
	s, err := rebuilt(old)
	if err == nil {
		t.shards.splice(from, to, s)
	}
	return err
}

// rebuilt returns one encoded shard of the live rows of some, of which there are some.
func rebuilt(old []*Shard) (*Shard, error) {
	e := encoders.Get().(*encoder)
	defer e.release()
	ordinals := liveOrdinals(old, &e.Scratch)
	s := &Shard{parts: make([]*part, len(old[0].parts)), rows: len(ordinals), first: ordinals[0]}
	if ordinals[s.rows-1] != s.first+int64(s.rows-1) {
		s.ordinals = Encode(Vector{Type: Int, Ints: ordinals})
	}
	live := old[0].liveRows()
	return s, inParallel(len(s.parts), s.rows*len(s.parts), func(column int) error {
		e := encoders.Get().(*encoder)
		defer e.release()
		var c *Column
		if len(old) == 1 && !old[0].isTail() {
			whole, err := old[0].Column(column)
			if err != nil {
				return err
			}
			c = whole.thinned(live, &e.Scratch)
		} else {
			v, err := liveValues(old, column, &e.Scratch)
			if err != nil {
				return err
			}
			c = Encode(v)
		}
		s.parts[column] = &part{source: NewSource(c)}
		return nil
	})
}

// thinned returns a column of some ascending rows of c. Where it can, it keeps
// their codes, which is far cheaper than encoding afresh.
func (c *Column) thinned(rows []uint16, s *Scratch) *Column {
	nils := c.GatherNils(rows, s).fitted(len(rows))
	if c.coding == Plain || c.layout == Sequence && int(rows[len(rows)-1]-rows[0]) == len(rows)-1 || c.dict.Len() > len(rows)/16 || nils.Count() == len(rows) {
		return Encode(c.Gather(rows, s))
	}
	next := &Column{
		typ: c.typ, coding: c.coding, scale: c.scale, rows: len(rows), nils: nils,
		base: c.base, maxCode: c.maxCode, dict: c.dict,
	}
	switch c.Width() {
	case 1:
		next.codes.U8 = arrange(next, thin(c, c.codes.U8, rows, &s.u8), 1)
	case 2:
		next.codes.U16 = arrange(next, thin(c, c.codes.U16, rows, &s.u16), 2)
	default:
		next.codes.U32 = arrange(next, thin(c, c.codes.U32, rows, &s.u32), 4)
	}
	stats := *c.Stats()
	if stats.Nils = nils.Count(); stats.Sorted {
		stats.Min, stats.Max = next.Get(0), next.Get(len(rows)-1)
	}
	next.setStats(stats)
	return next
}

// thin returns the codes of ascending rows, which lie too densely for seeking runs to pay.
func thin[L Lane](c *Column, slots []L, rows []uint16, buf *[]L) []L {
	return lookUp(expandNumbers(c, slots, 0, c.rows, buf), rows, room(buf, len(rows)))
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
	return t.mergeAround(n-1, t.def.shardRows-t.def.shardRows/8)
}

// mergeAround merges shard i with its small neighbours once they are many or have
// more than enough rows together, so that a row is encoded only a few times.
func (t *Table) mergeAround(i, enough int) error {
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
	if to-from < maxSmallShards && total <= enough {
		return nil
	}
	return t.rebuild(from, to)
}
