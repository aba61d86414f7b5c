package shard

// Numbered returns a temporary table to revise, made of a new one whose last column holds
// ascending ordinals. The others get the given definitions, and only one that holds nothing
// but nils may get another type. Key is as for Revision.Start.
func Numbered(from *Table, columns []ColumnDef, key []int) (*Table, error) {
	empty, err := NewTable(columns, nil)
	if err != nil {
		return nil, err
	}
	shards := make([]*Shard, from.NumShards())
	for i, s := range from.Shards() {
		values := make([]*Column, len(columns)+1)
		for column := range values {
			if values[column], err = s.Column(column); err != nil {
				return nil, err
			}
			if column < len(columns) && values[column].typ != columns[column].Type {
				values[column] = nilColumn(columns[column].Type, s.rows)
			}
		}
		shards[i] = NewShard(values)
		shards[i].takeOrdinals(len(columns))
	}
	var r Revision
	r.Start(empty, key)
	r.table.shards, r.table.live = listOf(shards), from.live
	return r.table, nil
}
