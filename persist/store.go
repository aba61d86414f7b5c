package persist

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"weak"

	"github.com/memlisp/memlisp/persist/internal/vfs"
	"github.com/memlisp/memlisp/shard"
)

// defaultLogLimit keeps the replay after a crash to a fraction of a second.
const defaultLogLimit = 4 << 20

// Options tune a store. The zero value gives the defaults.
type Options struct {
	// NoSync lets a commit return once the operating system has it. It then
	// outlives the process, but a power loss may take the last commits.
	NoSync bool
	// Notice, unless it is nil, is told during Open what recovery had to do.
	Notice func(text string)
	// Tables tunes the tables in memory.
	Tables shard.Options

	// logLimit is the size of the log at which a checkpoint starts.
	logLimit int
}

// A Store keeps a database in a directory. Goroutines may share it.
type Store struct {
	dir     directory
	options Options
	lock    io.Closer
	db      *shard.DB
	log     logWriter
	saved   atomic.Pointer[manifest] // the last checkpoint
	// untold is a failure in the background that no commit has returned yet.
	untold atomic.Pointer[error]

	// saving holds a token during a checkpoint, and guards the fields below.
	saving  chan struct{}
	number  uint64                    // of the last checkpoint that began
	retired []weak.Pointer[shardFile] // removed, but old snapshots may read them
	closed  bool
}

// Open opens the database in a directory, and creates either if need be. The
// store must be closed.
func Open(dir string, options Options) (*Store, error) {
	root, err := newDirectory(vfs.OS{}, dir)
	if err != nil {
		return nil, err
	}
	s, err := open(root, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", dir, err)
	}
	return s, nil
}

func open(dir directory, options Options) (*Store, error) {
	lock, err := dir.lock()
	if err != nil {
		return nil, err
	}
	options.logLimit = cmp.Or(options.logLimit, defaultLogLimit)
	s := &Store{dir: dir, options: options, lock: lock, saving: make(chan struct{}, 1)}
	s.log.noSync, s.log.turn = options.NoSync, make(chan struct{}, 1)
	s.saved.Store(new(manifest))
	if err := s.recover(); err != nil {
		_ = s.release()
		return nil, err
	}
	s.db.SetJournal(journal{s})
	return s, nil
}

// recover loads the database and readies the log. It never appends to a log that
// has been used: after a crash or a failed sync, what can be read from a file is
// no proof of what is on the disk. A checkpoint writes it all afresh.
func (s *Store) recover() error {
	st, err := s.dir.readState()
	if err != nil {
		return err
	}
	s.saved.Store(st.manifest)
	if s.db, err = s.restore(st); err != nil {
		return err
	}
	s.log.head, s.number = s.db.Snapshot(), st.lastNumber
	for _, log := range st.logs {
		if log.torn > 0 {
			s.notice(log.tornNotice())
		}
	}
	if st.sealed {
		// A database that cannot be written can still be read.
		if file, err := s.dir.fs.Edit(st.logs[0].path); err != nil {
			_ = s.log.fail(err)
		} else {
			s.log.file = emptyLog(file, st.logs[0].salt)
		}
		return nil
	}
	if s.checkpoint(context.Background(), nil) != nil {
		if len(st.logs) == 0 {
			return s.log.failed()
		}
		s.notice(fmt.Sprintf("the database is open only for reading: %v", s.log.failed()))
	}
	return nil
}

func (s *Store) notice(text string) {
	if s.options.Notice != nil {
		s.options.Notice(text)
	}
}

// DB returns the tables. Their commits go to the directory.
func (s *Store) DB() *shard.DB { return s.db }

// Close seals the log, by a checkpoint that empties it, and lets others open the
// directory. Its error means that commits are left in the log, not that any is
// lost. Afterwards, columns that were never read cannot be. Closing again does nothing.
func (s *Store) Close() error {
	s.db.Close()
	s.saving <- struct{}{}
	defer func() { <-s.saving }()
	if s.closed {
		return nil
	}
	s.closed = true
	if s.log.failed() == nil && (s.log.size() > 0 || s.number != s.saved.Load().number) {
		s.checkpointAside()
	}
	err := s.release()
	if untold := s.untold.Load(); untold != nil {
		return fmt.Errorf("the last commits stay in the log, because a checkpoint failed: %w", *untold)
	}
	return err
}

func (s *Store) release() error {
	s.log.close()
	s.saved.Load().closeFiles()
	for _, pointer := range s.retired {
		if f := pointer.Value(); f != nil {
			_ = f.Close()
		}
	}
	return s.lock.Close()
}

// takeSaving waits until no checkpoint runs, and keeps it so until s.saving is drained.
func (s *Store) takeSaving(ctx context.Context) error {
	select {
	case s.saving <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.closed {
		<-s.saving
		return ErrClosed
	}
	return nil
}

// checkpointAside runs a checkpoint that no commit waits for.
func (s *Store) checkpointAside() {
	if s.checkpoint(context.Background(), nil) != nil {
		cause := s.log.failed()
		s.untold.Store(&cause)
	}
}
