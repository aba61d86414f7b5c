package shard

import (
	"cmp"
	"maps"
	"slices"
)

// ColumnInfo says how a column is stored.
type ColumnInfo struct {
	Nils  int
	Bytes int
	// Encodings lists those that its shards use, the most common first.
	Encodings []string
}

// Describe reads a whole column and says how it is stored.
func (t *Table) Describe(column int) (ColumnInfo, error) {
	var info ColumnInfo
	rows := map[string]int{}
	for _, s := range t.Shards() {
		c, err := s.Column(column)
		if err != nil {
			return ColumnInfo{}, err
		}
		deleted := s.Deleted()
		for row := range c.nils.All() {
			if !deleted.Has(row) {
				info.Nils++
			}
		}
		info.Bytes += c.Bytes()
		rows[c.Encoding()] += s.rows
	}
	info.Encodings = slices.SortedFunc(maps.Keys(rows), func(a, b string) int { return cmp.Or(rows[b]-rows[a], cmp.Compare(a, b)) })
	return info, nil
}
