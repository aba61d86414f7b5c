package shard

// ChangedSince returns the rows, in no order, that have been deleted or changed in the given
// columns since an earlier version of s. Rows that only s has are left out. It reports false
// if old is no such version, or if finding out would mean comparing all values.
func (s *Shard) ChangedSince(old *Shard, columns []int) (rows []uint16, known bool) {
	if s.first != old.first || s.ordinals != old.ordinals || s.rows < old.rows || len(s.parts) != len(old.parts) {
		return nil, false
	}
	rows = old.deleted.appendFlipped(nil, s.deleted, old.rows)
	for _, column := range columns {
		p, q := old.parts[column], s.parts[column]
		if p == q {
			continue
		}
		if p.source != q.source && p.folded.Load() != q.source {
			return nil, false
		}
		var err error
		if rows, err = appendDiffering(rows, old, s, column); err != nil {
			return nil, false
		}
	}
	return rows, true
}
