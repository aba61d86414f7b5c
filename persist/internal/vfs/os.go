package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// OS is the real file system. What it creates is private to the user.
type OS struct{}

// Mkdir implements [FS].
func (OS) Mkdir(path string) error { return os.Mkdir(path, 0o700) }

// List implements [FS].
func (OS) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// SyncDir implements [FS].
func (OS) SyncDir(dir string) error { return syncDir(dir) }

// Create implements [FS].
func (OS) Create(path string) (File, error) { return open(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC) }

// Open implements [FS].
func (OS) Open(path string) (File, error) { return open(path, os.O_RDONLY) }

// Edit implements [FS].
func (OS) Edit(path string) (File, error) { return open(path, os.O_RDWR) }

// Rename implements [FS].
func (OS) Rename(from, to string) error { return rename(from, to) }

// Remove implements [FS].
func (OS) Remove(path string) error { return os.Remove(path) }

// Lock implements [FS].
func (OS) Lock(path string) (io.Closer, error) {
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, ErrLocked
	}
	return lock, nil
}

// open goes through os.Root because only files opened that way can be removed
// on Windows while they are open.
func open(path string, flag int) (File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	f, err := root.OpenFile(filepath.Base(path), flag, 0o600)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			pathErr.Path = path
		}
		return nil, err
	}
	return osFile{f}, nil
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
