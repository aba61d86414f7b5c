package persist

import (
	"context"
	"slices"

	"github.com/memlisp/memlisp/shard"
)

// journal is the store as its tables see it.
type journal struct{ *Store }

// Append logs a commit, or saves it by a checkpoint if it is large, or if the log
// has outrun the checkpoints in the background.
func (j journal) Append(ctx context.Context, c *shard.Commit) (wait func() error, err error) {
	buf := borrow()
	defer buffers.Put(buf)
	changes, small := appendChanges(*buf, c.Changes, j.options.logLimit)
	if *buf = changes; small && j.log.size() < 4*j.options.logLimit {
		wait, err = j.logCommit(changes, c)
	} else {
		wait, err = func() error { return nil }, j.saveCommit(ctx, c)
	}
	if err != nil && j.log.failed() != nil {
		j.untold.Store(nil)
	}
	return wait, err
}

func (s *Store) saveCommit(ctx context.Context, c *shard.Commit) error {
	if err := s.takeSaving(ctx); err != nil {
		return err
	}
	defer func() { <-s.saving }()
	return s.checkpoint(ctx, c.After)
}

func (s *Store) logCommit(changes []byte, c *shard.Commit) (wait func() error, err error) {
	batch, size, err := s.log.add(changes, c.After)
	if err != nil {
		return nil, err
	}
	if size >= s.options.logLimit || slices.ContainsFunc(c.Changes, freesSpace) {
		select {
		case s.saving <- struct{}{}:
			go func() {
				s.checkpointAside()
				<-s.saving
			}()
		default: // one is running
		}
	}
	return batch.wait, nil
}

func freesSpace(c shard.Change) bool { return c.Kind == shard.DropTable || c.Kind == shard.DropColumn }
