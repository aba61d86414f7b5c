//go:build !windows

package vfs

import (
	"errors"
	"os"
	"syscall"
)

func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	// EINVAL is the answer of file systems that have no such thing to do.
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

func rename(from, to string) error { return os.Rename(from, to) }
