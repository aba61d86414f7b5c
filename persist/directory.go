package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/memlisp/memlisp/persist/internal/vfs"
)

// The names in a database's directory. Logs and shard files are named by the
// number of the checkpoint that made them. Any other name is left alone.
const (
	lockName        = "lock"
	manifestName    = "manifest"
	newManifestName = "manifest.new"
	logSuffix       = ".wal"
	shardsSuffix    = ".shards"
)

// A directory is where one database lives.
type directory struct {
	fs   vfs.FS
	root string // absolute, so that the process may change its own directory
}

func newDirectory(files vfs.FS, path string) (directory, error) {
	if path == "" {
		return directory{}, errors.New("the name of the directory is empty")
	}
	root, err := filepath.Abs(path)
	return directory{files, root}, err
}

func (d directory) path(name string) string { return filepath.Join(d.root, name) }

func (d directory) logPath(number uint64) string { return d.path(numbered(number, logSuffix)) }

func (d directory) shardsPath(number uint64) string { return d.path(numbered(number, shardsSuffix)) }

func numbered(number uint64, suffix string) string { return fmt.Sprintf("%06d%s", number, suffix) }

// numbers returns the numbers of the names that have a suffix, ascending.
func numbers(names []string, suffix string) []uint64 {
	var found []uint64
	for _, name := range names {
		number, err := strconv.ParseUint(strings.TrimSuffix(name, suffix), 10, 63)
		if err == nil && name == numbered(number, suffix) {
			found = append(found, number)
		}
	}
	slices.Sort(found)
	return found
}

// lock creates the directory if need be, and takes it for this opener.
func (d directory) lock() (io.Closer, error) {
	if err := d.create(); err != nil {
		return nil, err
	}
	return d.fs.Lock(d.path(lockName))
}

// create makes the directory and its missing parents, each with a durable name.
func (d directory) create() error {
	parent := directory{d.fs, filepath.Dir(d.root)}
	names, err := d.fs.List(d.root)
	if errors.Is(err, fs.ErrNotExist) && parent != d {
		if err = parent.create(); err == nil {
			err = d.fs.Mkdir(d.root)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if len(names) > 0 {
		return nil
	}
	// An empty directory may be new even if it was not made just now. Its parent
	// need not be ours to read.
	if err := d.fs.SyncDir(parent.root); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func (d directory) readFile(path string) ([]byte, error) {
	file, err := d.fs.Open(path)
	if err != nil {
		return nil, missing(path, err)
	}
	defer func() { _ = file.Close() }()
	size, err := file.Size()
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, readAt(file, path, data, 0)
}

// missing turns the absence of a file that the database needs into damage.
func missing(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &CorruptError{path, 0, "the file is missing"}
	}
	return err
}

// readAt fills buf from a file that ought to be long enough.
func readAt(file vfs.File, path string, buf []byte, offset int64) error {
	n, err := file.ReadAt(buf, offset)
	switch {
	case n == len(buf):
		return nil
	case errors.Is(err, io.EOF):
		return &CorruptError{path, offset, "the file ends too early"}
	case errors.Is(err, fs.ErrClosed):
		return ErrClosed
	}
	return err
}
