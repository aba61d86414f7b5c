package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	if err := fill(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}
