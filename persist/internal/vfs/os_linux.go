package vfs

import (
	"errors"
	"io/fs"
	"syscall"
)

// Sync leaves out the file's times, which would cost a second write to the
// disk. Elsewhere os.File's own Sync serves, which on macOS is F_FULLFSYNC.
func (f osFile) Sync() error {
	for {
		err := syscall.Fdatasync(int(f.Fd()))
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
