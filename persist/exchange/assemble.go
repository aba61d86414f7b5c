package exchange

import "github.com/memlisp/memlisp/shard"

// ShardRows returns how many rows make a shard of a table with that many
// columns. Only a very wide table gets less than full shards, so that one that
// is not yet encoded never takes much memory.
func ShardRows(columns int) int {
	const mostCells, leastRows = 8 << 20, 1024
	rows := shard.MaxRows
	for rows > leastRows && rows*columns > mostCells {
		rows /= 2
	}
	return rows
}

// An assembler joins the rows of blocks into shards. Its load's lock guards it.
type assembler struct {
	*load
	rows    int
	filling *pendingShard
	spare   []*pendingShard
}

// A pendingShard is a shard that is not yet encoded.
type pendingShard struct {
	index   int
	rows    int
	bytes   int
	vectors []shard.Vector // by column
	columns []*column      // nil where the vector is not in use
}

// add appends a part's rows, and appends to full the shards that they complete.
func (a *assembler) add(part *Part, full []*pendingShard) ([]*pendingShard, error) {
	for from := 0; from < part.Rows(); {
		if a.filling == nil {
			a.start()
		}
		s := a.filling
		to := min(part.Rows(), from+a.shardRows-s.rows)
		bytes := 0
		for i, c := range s.columns {
			if c != nil && c.reading != 0 {
				bytes += appendRows(&s.vectors[i], c.source, from, to)
			}
		}
		s.bytes, s.rows, a.rows, from = s.bytes+bytes, s.rows+to-from, a.rows+to-from, to
		if err := a.request.Hold(bytes); err != nil {
			return nil, err
		}
		if s.rows == a.shardRows {
			full, a.filling = append(full, s), nil
		}
	}
	return full, nil
}

// appendRows returns about how many bytes it added.
func appendRows(v *shard.Vector, source *partColumn, from, to int) int {
	before := v.Len()
	if source != nil && from < source.Values.Len() {
		v.AppendRange(&source.Values, from, min(to, source.Values.Len()))
	}
	for v.Len() < before+to-from {
		v.AppendNil()
	}
	if !v.Type.UsesStrings() {
		return 8 * (to - from)
	}
	return (&shard.Vector{Strings: v.Strings[before:]}).Bytes()
}

func (a *assembler) start() {
	s := new(pendingShard)
	if n := len(a.spare); n > 0 {
		s, a.spare = a.spare[n-1], a.spare[:n-1]
	} else {
		s.vectors, s.columns = make([]shard.Vector, len(a.columns)), make([]*column, len(a.columns))
	}
	s.index, s.rows, s.bytes = a.rows/a.shardRows, 0, 0
	for i := range s.columns {
		c := a.columns[i]
		if s.columns[i] = nil; c.reading == 0 || c.done {
			continue
		}
		s.columns[i], s.vectors[i].Type, c.encoded = c, c.Type, append(c.encoded, nil)
		if s.vectors[i].Reset(); s.index > 0 {
			s.vectors[i].Grow(a.shardRows)
		}
	}
	a.filling = s
}

// encode compresses a shard's columns, for the most part without the lock.
func (a *assembler) encode(s *pendingShard) error {
	encoded := make([]*shard.Column, len(s.columns))
	for i, c := range s.columns {
		if c != nil && s.vectors[i].Len() == s.rows {
			encoded[i] = shard.Encode(s.vectors[i])
		}
		clear(s.vectors[i].Strings)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	bytes := -s.bytes
	for i, c := range s.columns {
		if c != nil && c.reading != 0 {
			c.encoded[s.index] = encoded[i]
			bytes += encoded[i].Bytes()
		}
	}
	a.spare = append(a.spare, s)
	return a.request.Hold(bytes)
}
