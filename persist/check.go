package persist

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Check reads everything that the database has on disk, and returns the first
// damage that it finds as a [*CorruptError]. Commits go on meanwhile.
func (s *Store) Check(ctx context.Context) error {
	if err := s.takeSaving(ctx); err != nil {
		return err
	}
	s.log.turn <- struct{}{}
	committed := s.db.Snapshot().Version()
	st, err := s.dir.readState()
	<-s.log.turn
	<-s.saving
	if err != nil {
		return err
	}
	defer st.closeFiles()
	if len(st.logs) == 0 {
		return &CorruptError{s.dir.path(manifestName), 0, "the file is missing"}
	}
	db, err := s.restore(st)
	if err != nil {
		return err
	}
	if db.Snapshot().Version() < committed {
		return st.logs[len(st.logs)-1].lostCommits()
	}
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for source := range st.sources() {
		if working.Err() != nil {
			break
		}
		workers.Go(func() error {
			_, err := st.find(source).column()
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}
