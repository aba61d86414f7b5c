package shard

import "slices"

// An Edit works out writes to many rows of one shard ahead of Txn.Apply, so that
// several goroutines can share that work, each on a shard of its own. It may be
// made only during the writer's turn. Rows are live and strictly ascend, and an
// Edit keeps none of the slices that it is given.
type Edit struct {
	latest *Shard
	steps  []step
}

// A step is one update or, without columns, a deletion.
type step struct {
	before, after *Shard // after is nil if no row is left
	rows          []uint16
	columns       []int
}

// NewEdit returns an edit of s that changes nothing yet.
func NewEdit(s *Shard) *Edit { return &Edit{latest: s} }

// Update sets columns of some rows to values of their types.
func (e *Edit) Update(rows []uint16, columns []int, values []Vector) error {
	if err := e.latest.ready(columns); err != nil {
		return err
	}
	after, err := e.latest.updated(rows, columns, values)
	e.add(after, rows, slices.Clone(columns))
	return err
}

// Delete deletes some rows. It must come last.
func (e *Edit) Delete(rows []uint16) error {
	after, err := e.latest.without(rows)
	e.add(after, rows, nil)
	return err
}

func (e *Edit) add(after *Shard, rows []uint16, columns []int) {
	if len(rows) == e.latest.rows {
		rows = everyRow()[:len(rows)]
	} else {
		rows = slices.Clone(rows)
	}
	e.latest, e.steps = after, append(e.steps, step{e.latest, after, rows, columns})
}

// Apply makes the writes of an edit that has not failed to a shard of t, with
// the same outcome as Update and Delete.
func (tx *Txn) Apply(t *Table, e *Edit) error {
	for i := range e.steps {
		current, err := tx.Current(t)
		if err != nil {
			return err
		}
		s := &e.steps[i]
		c := Change{Kind: DeleteRows, Table: t.Name(), Columns: s.columns}
		if s.columns != nil {
			c.Kind = UpdateRows
		}
		if s.fits(current) {
			c.prepared = s
		}
		if c.prepared == nil || tx.db.journal != nil {
			c.Ordinals, c.Values = tx.ordinalsOf(s.before, s.rows), make([]Vector, len(s.columns))
			for i, column := range s.columns {
				if c.Values[i], err = s.after.Gather(column, s.rows, new(Scratch)); err != nil {
					return err
				}
			}
		}
		if _, err := tx.apply(current, &c); err != nil {
			return err
		}
	}
	return nil
}

// fits reports whether t still has the shard that the step started from, and
// needs no check of its keys or not-null columns afterwards.
func (s *step) fits(t *Table) bool {
	i := t.shardOf(s.before.first)
	return i >= 0 && t.Shard(i) == s.before && !slices.ContainsFunc(s.columns, func(column int) bool {
		def := &t.def.columns[column]
		return def.Key || def.NotNull && s.after.Bounds(column).Nils > 0
	})
}

// take puts the outcome of a step that fits in its place.
func (t *Table) take(s *step) (rows int, err error) {
	return len(s.rows), t.replace(t.shardOf(s.before.first), s.after)
}
