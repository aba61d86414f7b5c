// Package crashfs is a file system in memory for testing durability. It keeps
// only the promises of [vfs.FS]: at a power loss, any subset of the changes to
// names that were not synced survives, and writes that were not synced are
// kept, dropped or torn. What a failed sync covered stays readable but is never
// made durable by a later one, as on Linux.
package crashfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/persist/internal/vfs"
)

// ErrSkip is what a hook returns to make a sync succeed without doing anything.
var ErrSkip = errors.New("skip this sync")

// A Hook runs before each call, with no lock held. An error fails the call.
// The op is the name of the method.
type Hook func(op, path string) error

// FS implements [vfs.FS]. At first it holds only the root directory.
type FS struct {
	// Hook may be nil. It must not be changed while a call is running.
	Hook Hook

	mu      sync.Mutex
	names   map[string]*node // what a running program sees
	durable map[string]*node
	pending []nameChange // the way from durable to names
	locked  map[string]bool
}

// A nameChange takes effect as a whole. Either path may be empty.
type nameChange struct {
	remove, add string
	node        *node
}

func (c nameChange) dir() string { return filepath.Dir(max(c.remove, c.add)) }

func (c nameChange) apply(names map[string]*node) {
	delete(names, c.remove)
	if c.add != "" {
		names[c.add] = c.node
	}
}

// New returns an empty file system.
func New() *FS {
	return &FS{names: map[string]*node{}, durable: map[string]*node{}, locked: map[string]bool{}}
}

// Killed returns a copy as the next process would find it if this one were
// killed now: nothing is lost yet, and what was not synced still is not.
func (f *FS) Killed() *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	copies := map[*node]*node{nil: nil}
	copyOf := func(n *node) *node {
		if _, ok := copies[n]; !ok {
			copies[n] = n.clone()
		}
		return copies[n]
	}
	after := New()
	for path, n := range f.names {
		after.names[path] = copyOf(n)
	}
	for path, n := range f.durable {
		after.durable[path] = copyOf(n)
	}
	for _, c := range f.pending {
		after.pending = append(after.pending, nameChange{c.remove, c.add, copyOf(c.node)})
	}
	return after
}

// PowerLost returns a copy as it might be found if the power were lost now.
func (f *FS) PowerLost(rng *rand.Rand) *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	survivors := maps.Clone(f.durable)
	for _, c := range f.pending {
		if rng.IntN(2) == 0 {
			c.apply(survivors)
		}
	}
	after := New()
	for _, path := range slices.Sorted(maps.Keys(survivors)) { // parents come first
		if after.isDir(filepath.Dir(path)) {
			after.names[path] = survivors[path].powerLost(rng)
		}
	}
	after.durable = maps.Clone(after.names)
	return after
}

func (f *FS) isDir(path string) bool {
	n := f.names[path]
	return path == filepath.Dir(path) || n != nil && n.dir
}

func (f *FS) change(c nameChange) {
	c.apply(f.names)
	f.pending = append(f.pending, c)
}

// call runs the hook and then, under the lock, either do or failed.
func (f *FS) call(op, path string, do func() error, failed func()) error {
	var err error
	if f.Hook != nil {
		err = f.Hook(op, path)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case errors.Is(err, ErrSkip):
		return nil
	case err == nil:
		err = do()
	case failed != nil:
		failed()
	}
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// Mkdir implements [vfs.FS].
func (f *FS) Mkdir(path string) error {
	return f.call("Mkdir", path, func() error {
		if f.names[path] != nil || f.isDir(path) {
			return fs.ErrExist
		}
		return f.add(path, &node{dir: true})
	}, nil)
}

func (f *FS) add(path string, n *node) error {
	if !f.isDir(filepath.Dir(path)) {
		return fs.ErrNotExist
	}
	f.change(nameChange{add: path, node: n})
	return nil
}

// List implements [vfs.FS].
func (f *FS) List(dir string) (names []string, err error) {
	err = f.call("List", dir, func() error {
		if !f.isDir(dir) {
			return fs.ErrNotExist
		}
		for path := range f.names {
			if filepath.Dir(path) == dir {
				names = append(names, filepath.Base(path))
			}
		}
		return nil
	}, nil)
	slices.Sort(names)
	return names, err
}

// SyncDir implements [vfs.FS].
func (f *FS) SyncDir(dir string) error {
	return f.call("SyncDir", dir, func() error {
		f.pending = slices.DeleteFunc(f.pending, func(c nameChange) bool {
			if c.dir() != dir {
				return false
			}
			c.apply(f.durable)
			return true
		})
		return nil
	}, nil)
}

// Create implements [vfs.FS].
func (f *FS) Create(path string) (vfs.File, error) {
	n := &node{}
	if err := f.call("Create", path, func() error { return f.add(path, n) }, nil); err != nil {
		return nil, err
	}
	return &file{fs: f, path: path, node: n, writable: true}, nil
}

// Open implements [vfs.FS].
func (f *FS) Open(path string) (vfs.File, error) { return f.open("Open", path, false) }

// Edit implements [vfs.FS].
func (f *FS) Edit(path string) (vfs.File, error) { return f.open("Edit", path, true) }

func (f *FS) open(op, path string, writable bool) (opened vfs.File, err error) {
	err = f.withNode(op, path, func(n *node) {
		opened = &file{fs: f, path: path, node: n, writable: writable}
	})
	return opened, err
}

// Rename implements [vfs.FS].
func (f *FS) Rename(from, to string) error {
	return f.withNode("Rename", from, func(n *node) { f.change(nameChange{from, to, n}) })
}

// Remove implements [vfs.FS].
func (f *FS) Remove(path string) error {
	return f.withNode("Remove", path, func(*node) { f.change(nameChange{remove: path}) })
}

func (f *FS) withNode(op, path string, do func(*node)) error {
	return f.call(op, path, func() error {
		n := f.names[path]
		if n == nil {
			return fs.ErrNotExist
		}
		do(n)
		return nil
	}, nil)
}

// Lock implements [vfs.FS].
func (f *FS) Lock(path string) (io.Closer, error) {
	err := f.call("Lock", path, func() error {
		if f.locked[path] {
			return vfs.ErrLocked
		}
		f.locked[path] = true
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}
	return lock{f, path}, nil
}

type lock struct {
	fs   *FS
	path string
}

func (l lock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	delete(l.fs.locked, l.path)
	return nil
}
