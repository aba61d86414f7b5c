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
	limit, small := j.options.logLimit, false
	if *buf, small = appendChanges(*buf, c.Changes, limit); small && j.log.size() < 4*limit {
		wait, err = j.logCommit(*buf, c)
	} else if err = j.takeSaving(ctx); err == nil {
		wait, err = func() error { return nil }, j.checkpoint(ctx, c.After)
		<-j.saving
	}
	if err != nil && j.log.failed() != nil {
		j.untold.Store(nil)
	}
	return wait, err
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
