package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/memlisp/memlisp/shard"
)

// A state is what a directory holds: a checkpoint, and the logs that continue it.
type state struct {
	*manifest
	logs []logImage
	// lastNumber is the greatest that a new checkpoint must not use.
	lastNumber uint64
	// sealed means that a checkpoint was the last thing to happen, and finished.
	sealed bool
}

// readState reads the manifest and the logs, and writes nothing.
func (d directory) readState() (*state, error) {
	names, err := d.fs.List(d.root)
	if err != nil {
		return nil, err
	}
	logs, shards := numbers(names, logSuffix), numbers(names, shardsSuffix)
	st := &state{manifest: new(manifest)}
	// Only the first checkpoint, which is empty, can be implied by its log.
	isNew := !slices.Contains(names, manifestName) &&
		(slices.Contains(logs, 1) || slices.Max(slices.Concat(logs, shards, []uint64{0})) <= 1)
	if !isNew {
		if st.manifest, err = d.readManifest(); err != nil {
			return nil, err
		}
		logs = append(slices.DeleteFunc(logs, func(number uint64) bool { return number <= st.number }), st.number)
		slices.Sort(logs)
	}
	for _, number := range logs {
		path := d.logPath(number)
		data, err := d.readFile(path)
		if err == nil && number != st.number && len(data) <= headerSize {
			continue // a checkpoint had only begun to create it
		}
		var log logImage
		if err == nil {
			log, err = parseLog(path, data)
		}
		if err != nil {
			st.closeFiles()
			return nil, err
		}
		st.logs, st.lastNumber = append(st.logs, log), number
		st.sealed = len(data) == headerSize && len(d.leftovers(names, st.manifest)) == 0
	}
	return st, nil
}

// restore builds the database that the state describes.
func (s *Store) restore(st *state) (*shard.DB, error) {
	db, err := shard.Restore(s.options.Tables, st.version, st.tables)
	if err != nil {
		return nil, &CorruptError{s.dir.path(manifestName), headerSize, err.Error()}
	}
	for i, log := range st.logs {
		for j, record := range log.records {
			err := replay(db, record.payload)
			if errors.Is(err, errGap) && i > 0 && j == 0 {
				return nil, st.logs[i-1].lostCommits()
			}
			if _, damaged := errors.AsType[*CorruptError](err); damaged || isIOError(err) {
				return nil, err // in a column that the commit needs
			}
			if err != nil {
				return nil, &CorruptError{log.path, record.offset, "a commit cannot be replayed: " + err.Error()}
			}
		}
	}
	return db, nil
}

func isIOError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

var errGap = errors.New("it does not follow the commit before it")

func replay(db *shard.DB, payload []byte) error {
	for d := decode(payload); d.More(); {
		base, changes := d.commit()
		if d.Err != nil {
			return d.Err
		}
		if base != db.Snapshot().Version() {
			return errGap
		}
		if err := db.Replay(changes); err != nil {
			return err
		}
	}
	return nil
}

func (l *logImage) lostCommits() error {
	return &CorruptError{l.path, l.end, "commits that had been written are damaged or missing"}
}

func (l *logImage) tornNotice() string {
	return fmt.Sprintf("%s: dropped %d bytes at offset %d, left by a commit that a crash or a failed write cut short",
		l.path, l.torn, l.end)
}
