package memo

import (
	"slices"

	"github.com/memlisp/memlisp/shard"
)

// A Catalog is a set of entries. It is immutable.
type Catalog struct {
	version uint64 // of the table that it was read from
	entries []*Entry
	views   map[shard.Name]*Entry
	groups  map[shard.Name]*Group
}

func newCatalog(version uint64, entries []*Entry) *Catalog {
	c := &Catalog{version: version, entries: entries, views: map[shard.Name]*Entry{}, groups: map[shard.Name]*Group{}}
	for _, e := range entries {
		if e.IsView() {
			c.views[e.View] = e
		}
		if len(e.Needs) == 0 {
			continue
		}
		g := c.groups[e.Base]
		if g == nil {
			g = new(Group)
			c.groups[e.Base] = g
		}
		g.Entries, g.Longest = append(g.Entries, e), max(g.Longest, len(e.Form.Text))
	}
	return c
}

// Entries returns the entries, oldest first. Callers must not change the slice.
func (c *Catalog) Entries() []*Entry { return c.entries }

// View returns the view of that name, or nil.
func (c *Catalog) View(name shard.Name) *Entry { return c.views[name] }

// Find returns the entry, other than a view, whose form has that text, or nil.
func (c *Catalog) Find(text string) *Entry {
	if i := slices.IndexFunc(c.entries, func(e *Entry) bool { return !e.IsView() && e.Form.Text == text }); i >= 0 {
		return c.entries[i]
	}
	return nil
}

// On returns the entries that start from a base, or nil if there are none.
func (c *Catalog) On(base shard.Name) *Group { return c.groups[base] }

// Holds reports whether a snapshot, whose catalog c is, has exactly these versions.
func (c *Catalog) Holds(snapshot *shard.Snapshot, reads []Dependency) bool {
	for _, d := range reads {
		if table := snapshot.Table(d.Name); table != nil {
			if table.Version() != d.Version {
				return false
			}
		} else if view := c.views[d.Name]; view == nil || view.ID != d.Version || view.Form.Clock.Now() != d.Clock {
			return false
		}
	}
	return true
}

// Fresh returns the result of e for a snapshot, whose catalog c is, or nil if it is stale.
func (c *Catalog) Fresh(snapshot *shard.Snapshot, e *Entry) *Result {
	if r := e.Latest(); r != nil && r.Clock == e.Form.Clock.Now() && c.Holds(snapshot, r.Reads) {
		return r
	}
	return nil
}
