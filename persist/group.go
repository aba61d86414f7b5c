package persist

import (
	"sync"

	"github.com/memlisp/memlisp/shard"
)

// A logWriter gathers commits into batches that share a write and a sync. It has
// no goroutine: one of the committers that wait for a batch writes it, while
// later commits fill the next.
type logWriter struct {
	noSync bool

	// turn holds a token while somebody uses file.
	turn chan struct{}
	file *logFile

	mu      sync.Mutex
	head    *shard.Snapshot // after the last commit that was added
	filling *batch
	bytes   int   // of the commits added since the last checkpoint began
	failure error // the first; nothing is written after it
}

// A batch is the commits of one record.
type batch struct {
	log    *logWriter
	record []byte
	done   chan struct{}
	err    error // set before done is closed
}

// add queues a commit's encoded changes, and returns its batch and how full the log is.
func (w *logWriter) add(changes []byte, after *shard.Snapshot) (b *batch, bytes int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return nil, 0, refusal(w.failure)
	}
	if w.filling == nil {
		w.filling = &batch{log: w, record: make([]byte, frameSize, frameSize+256), done: make(chan struct{})}
		w.bytes += frameSize
	}
	b = w.filling
	b.record = append(appendNumber(b.record, w.head.Version()), changes...)
	w.head, w.bytes = after, w.bytes+len(changes)
	return b, w.bytes, nil
}

// wait returns once the batch is durable, or never will be.
func (b *batch) wait() error {
	w := b.log
	select {
	case <-b.done:
	case w.turn <- struct{}{}:
		w.mu.Lock()
		unwritten := w.filling == b
		if unwritten {
			w.filling = nil
		}
		w.mu.Unlock()
		if unwritten {
			w.write(b)
		}
		<-w.turn
	}
	return b.err
}

// write puts a batch in the file. The caller has the turn.
func (w *logWriter) write(b *batch) {
	defer close(b.done)
	f := w.file
	if err := w.failed(); err != nil {
		b.err = refusal(err)
		return
	}
	if !w.noSync {
		if err := f.reserve(len(b.record)); err != nil {
			b.err = refusal(w.fail(err))
			return
		}
	}
	frameRecord(b.record, f.salt, f.end, f.synced)
	_, err := f.WriteAt(b.record, f.end)
	f.end, b.record = f.end+int64(len(b.record)), nil
	if err == nil && !w.noSync {
		err = f.Sync()
		f.synced = f.end
	}
	if err != nil {
		b.err = uncertainty(w.fail(err))
	}
}

// rotate finishes the current file and goes on in next. It returns the snapshot
// that the commits in next will follow.
func (w *logWriter) rotate(next *logFile) (*shard.Snapshot, error) {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	w.mu.Lock()
	b, head := w.filling, w.head
	w.filling, w.bytes = nil, 0
	w.mu.Unlock()
	if b != nil {
		w.write(b)
	}
	if f := w.file; f != nil {
		// Even where syncing is off, no commit may outlive one before it.
		if f.synced < f.end && w.failed() == nil {
			if err := f.Sync(); err != nil {
				_ = w.fail(err)
			}
		}
		_ = f.Close()
	}
	w.file = next
	return head, w.failed()
}

// skipTo makes later commits follow one that a checkpoint has saved.
func (w *logWriter) skipTo(head *shard.Snapshot) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.head = head
}

// size returns about how many bytes the next checkpoint would let go.
func (w *logWriter) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.bytes
}

// fail stops all writing, and returns its argument.
func (w *logWriter) fail(err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = err
	}
	return err
}

func (w *logWriter) failed() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failure
}

func (w *logWriter) close() {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	_ = w.fail(ErrClosed)
	if w.file != nil {
		_ = w.file.Close()
	}
}
