package shard

import (
	"context"
	"fmt"
)

// A Journal makes commits durable.
type Journal interface {
	// Append is called in commit order, during the writer's turn. If it fails,
	// the commit has not happened. Otherwise the turn passes on, and readers see
	// the commit once wait has returned nil. Any number of goroutines may call
	// wait, any number of times. After a wait has failed, so must every later
	// Append.
	Append(ctx context.Context, c *Commit) (wait func() error, err error)
}

// A Commit is what one transaction did. It is immutable.
type Commit struct {
	// Version is that of the last change, and of After.
	Version uint64
	Changes []Change
	After   *Snapshot
}

// A ChangeKind says what a Change does, and so which of its fields count.
type ChangeKind uint8

// The kinds of change. Their numbers are part of the file format.
const (
	CreateTable  ChangeKind = iota + 1 // Defs
	DropTable                          //
	AddColumn                          // Defs[0]
	DropColumn                         // Columns[0]
	RenameColumn                       // Columns[0] gets the name of Defs[0]
	CreateIndex                        // Columns
	InsertRows                         // Columns and their Values; other columns are nil
	AppendShards                       // Shards, whose rows get the next ordinals
	UpdateRows                         // Ordinals, Columns and their Values
	DeleteRows                         // Ordinals
)

// A Change is one write to one table. It names rows by their ordinals, so it
// does not depend on how they are spread over shards.
type Change struct {
	Kind  ChangeKind
	Table Name
	// Version is the table's version afterwards.
	Version  uint64
	Defs     []ColumnDef
	Columns  []int
	Ordinals []int64 // strictly ascending
	Values   []Vector
	Shards   []ShardImage

	prepared *step // the outcome, if an Edit has worked it out
}

// Replay commits changes that a journal has read back, with the versions that
// they had. It trusts them to keep keys unique, and so reads few columns.
func (db *DB) Replay(changes []Change) error {
	tx, err := db.Begin(context.Background())
	if err != nil {
		return err
	}
	defer tx.Rollback()
	tx.replaying = true
	for i := range changes {
		c := &changes[i]
		if c.Version <= tx.snapshot.version {
			return fmt.Errorf("a change of version %d follows version %d", c.Version, tx.snapshot.version)
		}
		db.clock = c.Version - 1
		if _, err := tx.apply(tx.snapshot.Table(c.Table), c); err != nil {
			return err
		}
	}
	return tx.Commit()
}
