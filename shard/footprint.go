package shard

// bytes returns the memory of the first rows of a source, as far as it is loaded.
func (s *Source) bytes(rows int) int {
	if s.tail != nil {
		return s.view(rows).Bytes()
	}
	if c := s.column.Load(); c != nil {
		return c.Bytes()
	}
	return 0
}

// A Footprint weighs versions of tables, and counts what they share once. Its zero value is empty.
type Footprint struct {
	tables  set[*Table]
	shards  set[*Shard]
	sources set[*Source]
	patches set[*patchSet]
	keys    set[*keyIndex]

	// Visits counts the shards and columns that it has looked at.
	Visits int
}

type set[T comparable] map[T]struct{}

// add reports whether the item is new.
func (s *set[T]) add(item T) bool {
	if *s == nil {
		*s = set[T]{}
	}
	before := len(*s)
	(*s)[item] = struct{}{}
	return len(*s) > before
}

// Add returns about how many bytes t holds that no table before it does.
func (f *Footprint) Add(t *Table) (bytes int) {
	if !f.tables.add(t) {
		return 0
	}
	if t.keys != nil && t.keys.built.Load() && f.keys.add(t.keys) {
		bytes += 8 * len(t.keys.entries)
	}
	for _, s := range t.Shards() {
		if f.Visits++; !f.shards.add(s) {
			continue
		}
		if f.Visits += len(s.parts); s.deleted != nil {
			bytes += 8 * len(s.deleted.marks)
		}
		for _, p := range s.parts {
			for _, source := range []*Source{p.source, p.folded.Load()} {
				if source != nil && f.sources.add(source) {
					bytes += source.bytes(s.rows)
				}
			}
			if p.patches != nil && f.patches.add(p.patches) {
				bytes += 2*len(p.patches.rows) + p.patches.values.Bytes()
			}
		}
	}
	return bytes
}
