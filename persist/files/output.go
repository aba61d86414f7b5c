package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Create makes the file name hold what write writes, compressed if its
// extension says so. A file that was there is replaced only once the new one is
// whole and synced, and passes on its permissions.
func (a Access) Create(name string, write func(io.Writer) error) error {
	fill := func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, streamBuffer)
		if err := compress(name, buffered, write); err != nil {
			return err
		}
		return buffered.Flush()
	}
	switch {
	case name == Standard && a.Stdout != nil:
		return fill(a.Stdout)
	case name == Standard:
		return fmt.Errorf("cannot write to standard output: %w", ErrNotLent)
	case !a.OS || a.ReadOnly:
		return fmt.Errorf("cannot write %q: writing files is closed: %w", name, ErrNotLent)
	}
	if err := replace(name, fill); err != nil {
		return fmt.Errorf("cannot write %q: %w", name, cause(err))
	}
	return nil
}

func replace(name string, fill func(io.Writer) error) error {
	old, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return renameInto(name, nil, fill)
	case err != nil:
		return err
	}
	// Opening it refuses a folder, and a read-only file that a rename would replace.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if isStream(name, old) {
		return errors.Join(fill(file), file.Close())
	}
	_ = file.Close()
	if name, err = filepath.EvalSymlinks(name); err != nil {
		return err
	}
	return renameInto(name, old, fill)
}

func renameInto(name string, old fs.FileInfo, fill func(io.Writer) error) (err error) {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(name), ".memlisp-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
			_ = os.Remove(temporary)
		}
	}()
	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, on file systems that have modes
	}
	if err := fillAndSync(file, fill); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}

// syncBytes is how much is written before the disk is set to work on it.
const syncBytes = 4 << 20

type syncer interface {
	io.Writer
	Sync() error
}

// fillAndSync syncs in the background while the file grows, so that the last
// sync has little left to wait for. A failure may be reported to only one of
// them, so each counts.
func fillAndSync(file syncer, fill func(io.Writer) error) error {
	w := &syncingWriter{file: file}
	w.syncs.SetLimit(1)
	if err := cmp.Or(fill(w), w.syncs.Wait()); err != nil {
		return err
	}
	return file.Sync()
}

type syncingWriter struct {
	file     syncer
	unsynced int
	syncs    errgroup.Group
}

func (w *syncingWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if w.unsynced += n; w.unsynced >= syncBytes && w.syncs.TryGo(w.file.Sync) {
		w.unsynced = 0
	}
	return n, err
}
