package persist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memlisp/memlisp/persist/internal/vfs"
	"github.com/memlisp/memlisp/shard"
)

// backupNumber is not 1, so that a backup cut short by a crash is refused for its
// missing manifest, and not taken for a new database.
const backupNumber = 2

// Backup copies the database, as of the last commit, to a directory that is new
// or empty. The copy is a compact, closed database, and durable once Backup has
// returned. Commits go on meanwhile.
func (s *Store) Backup(ctx context.Context, dir string) error {
	if s.db.Closed() {
		return ErrClosed
	}
	return save(ctx, s.db.Snapshot(), s.saved.Load(), s.dir.fs, dir)
}

// Save is [Store.Backup] for a database that lives in memory.
func Save(ctx context.Context, snapshot *shard.Snapshot, dir string) error {
	return save(ctx, snapshot, new(manifest), vfs.OS{}, dir)
}

func save(ctx context.Context, snapshot *shard.Snapshot, saved *manifest, files vfs.FS, path string) error {
	dir, err := newDirectory(files, path)
	if err == nil {
		err = dir.fill(ctx, snapshot, saved)
	}
	if err != nil {
		return fmt.Errorf("cannot back up to %s: %w", path, err)
	}
	return nil
}

// fill writes a snapshot to an empty directory, copying the blocks that saved has.
func (d directory) fill(ctx context.Context, snapshot *shard.Snapshot, saved *manifest) error {
	// The first look spares a foreign directory the lock file; the second counts.
	if err := cmp.Or(d.create(), d.requireEmpty()); err != nil {
		return err
	}
	lock, err := d.fs.Lock(d.path(lockName))
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := d.requireEmpty(); err != nil {
		return err
	}
	c, err := d.beginCheckpoint(backupNumber, saved)
	if err == nil {
		c.standalone = true
		if err = c.prepare(ctx, snapshot); err == nil {
			err = c.install()
		}
		err = errors.Join(err, c.log.Close(), c.out.Close())
	}
	var unwanted []string
	if err != nil {
		unwanted = []string{d.path(manifestName), d.path(newManifestName), d.logPath(backupNumber)}
	}
	if err != nil || c.out.size == 0 {
		unwanted = append(unwanted, d.shardsPath(backupNumber))
	}
	for _, path := range unwanted {
		_ = d.fs.Remove(path)
	}
	return err
}

func (d directory) requireEmpty() error {
	names, err := d.fs.List(d.root)
	if slices.ContainsFunc(names, func(name string) bool { return name != lockName }) {
		return errors.New("the directory is not empty")
	}
	return err
}
