// Package files is the only door between scripts and files. A host says what it
// lends in an [Access]; readers and writers of every format go through it, and
// so share globs, "-" for the standard streams, compression by extension and
// writes that replace a file whole or not at all.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Standard is the path that stands for standard input or output.
const Standard = "-"

// ErrNotLent is the cause of every refusal to use what the host has not lent.
var ErrNotLent = errors.New("the host has not lent it")

// Access is what a host lends. The zero value lends nothing.
type Access struct {
	// FS is where files are read, unless OS is set.
	FS fs.FS
	// OS lends every path of the operating system, to read and to write.
	OS bool
	// ReadOnly takes back the writing.
	ReadOnly bool
	// Stdin and Stdout are what the path "-" reads and writes. A read that
	// waits must end when the context does.
	Stdin  io.Reader
	Stdout io.Writer
}

// Find returns the files that a path or glob names, in order of name. A file
// whose name merely looks like a glob wins over the glob. The caller must close
// the result.
func (a Access) Find(ctx context.Context, pattern string) (Inputs, error) {
	if pattern == Standard {
		if a.Stdin == nil {
			return nil, fmt.Errorf("cannot read standard input: %w", ErrNotLent)
		}
		in := &Input{Name: "standard input"}
		if err := in.spool(ctx, a.Stdin); err != nil {
			return nil, err
		}
		return Inputs{in}, nil
	}
	names, err := a.expand(pattern)
	if err != nil {
		return nil, err
	}
	var inputs Inputs
	for _, name := range names {
		in, err := a.input(ctx, name)
		if err != nil {
			inputs.Close()
			return nil, err
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

func (a Access) expand(pattern string) ([]string, error) {
	if !a.OS && a.FS == nil {
		return nil, fmt.Errorf("cannot read %q: access to files is closed: %w", pattern, ErrNotLent)
	}
	info, err := a.stat(pattern)
	switch {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("cannot read %q: it is a folder; a glob such as %q reads the files in it", pattern, path.Join(pattern, "*"))
	case err == nil:
		return []string{pattern}, nil
	}
	var names []string
	for _, name := range a.glob(pattern) {
		if info, err := a.stat(name); err != nil || !info.IsDir() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("cannot read %q: %w", pattern, cause(err))
	}
	return names, nil
}

// input describes one file. Readers go over their input more than once, so a
// pipe or device is copied first.
func (a Access) input(ctx context.Context, name string) (*Input, error) {
	info, err := a.stat(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", name, cause(err))
	}
	in := &Input{Name: name, Size: info.Size(), open: func() (fs.File, error) { return a.open(name) }}
	if !isStream(name, info) {
		return in, nil
	}
	pipe, err := in.file()
	if err != nil {
		return nil, err
	}
	defer func() { _ = pipe.Close() }()
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })() // ends a read that waits
	return in, in.spool(ctx, pipe)
}

// isStream reports a pipe, a device, or a name such as /dev/stdout, which stands
// for an open file whatever that is.
func isStream(name string, info fs.FileInfo) bool {
	dir := path.Dir(name)
	return !info.Mode().IsRegular() || dir == "/dev" || dir == "/dev/fd" || dir == "/proc/self/fd"
}

func (a Access) stat(name string) (fs.FileInfo, error) {
	if a.OS {
		return os.Stat(name)
	}
	return fs.Stat(a.FS, path.Clean(name))
}

func (a Access) open(name string) (fs.File, error) {
	if a.OS {
		return os.Open(name)
	}
	return a.FS.Open(path.Clean(name))
}

// glob treats a malformed pattern as a name that matches nothing.
func (a Access) glob(pattern string) (names []string) {
	if a.OS {
		names, _ = filepath.Glob(pattern)
	} else {
		names, _ = fs.Glob(a.FS, path.Clean(pattern))
	}
	return names
}

// cause strips the operation and path from an error, which our messages give
// in the user's terms.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
