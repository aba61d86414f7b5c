package crashfs

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
)

// sector is the unit in which a write is torn. It is far smaller than a disk's,
// so that small tests tear small records.
const sector = 16

// A node is a file or a directory, whatever its names.
type node struct {
	dir     bool
	data    []byte // what a running program sees
	durable []byte
	pending []write
}

type write struct {
	offset int
	data   []byte
}

func (w write) apply(to []byte) []byte {
	if missing := w.offset + len(w.data) - len(to); missing > 0 {
		to = append(to, make([]byte, missing)...)
	}
	copy(to[w.offset:], w.data)
	return to
}

func (n *node) clone() *node {
	return &node{n.dir, slices.Clone(n.data), slices.Clone(n.durable), slices.Clone(n.pending)}
}

func (n *node) write(w write) {
	n.data = w.apply(n.data)
	n.pending = append(n.pending, write{w.offset, slices.Clone(w.data)})
}

func (n *node) powerLost(rng *rand.Rand) *node {
	data := slices.Clone(n.durable)
	for _, w := range n.pending {
		switch rng.IntN(4) {
		case 0: // dropped
		case 1:
			data = w.apply(data)
		case 2:
			data = write{w.offset, w.data[:rng.IntN(len(w.data)+1)]}.apply(data)
		case 3:
			for piece := range slices.Chunk(w.data, sector) {
				if rng.IntN(4) > 0 {
					data = write{w.offset, piece}.apply(data)
				}
				w.offset += len(piece)
			}
		}
	}
	return &node{dir: n.dir, data: data, durable: slices.Clone(data)}
}

type file struct {
	fs       *FS
	path     string
	node     *node
	writable bool
	closed   bool
}

func (f *file) call(op string, do func() error, failed func()) error {
	return f.fs.call(op, f.path, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		return do()
	}, failed)
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.call("ReadAt", func() error {
		n = copy(p, f.node.data[min(int(offset), len(f.node.data)):])
		if n < len(p) {
			return io.EOF
		}
		return nil
	}, nil)
	return n, err
}

// WriteAt writes half of p when it fails, as a disk that fills up does.
func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	store := func(count int) {
		n = count
		f.node.write(write{int(offset), p[:n]})
	}
	err = f.call("WriteAt", func() error {
		if !f.writable {
			return fs.ErrPermission
		}
		store(len(p))
		return nil
	}, func() { store(len(p) / 2) })
	return n, err
}

func (f *file) Size() (size int64, err error) {
	err = f.call("Size", func() error {
		size = int64(len(f.node.data))
		return nil
	}, nil)
	return size, err
}

func (f *file) Sync() error {
	n := f.node
	return f.call("Sync", func() error {
		for _, w := range n.pending {
			n.durable = w.apply(n.durable)
		}
		n.pending = nil
		return nil
	}, func() { n.pending = nil })
}

// Close runs no hook: the garbage collector may call it at any time.
func (f *file) Close() error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	f.closed = true
	return nil
}
