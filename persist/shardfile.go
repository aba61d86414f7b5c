package persist

import (
	"slices"
	"sync/atomic"

	"github.com/memlisp/memlisp/persist/internal/vfs"
	"github.com/memlisp/memlisp/shard"
)

// A shardFile is a header and then the blocks that one checkpoint wrote, each
// one column of one shard. It stays open while any column refers to it, so an old
// snapshot can read on after a checkpoint has removed the file's name.
type shardFile struct {
	vfs.File
	number uint64
	path   string
	size   int64
}

// openShardFile opens a file that the manifest lists.
func (d directory) openShardFile(number uint64, size int64) (*shardFile, error) {
	path := d.shardsPath(number)
	file, err := d.fs.Open(path)
	if err != nil {
		return nil, missing(path, err)
	}
	f := &shardFile{file, number, path, size}
	if err := f.check(); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func (f *shardFile) check() error {
	header := make([]byte, headerSize)
	if err := readAt(f, f.path, header, 0); err != nil {
		return err
	}
	if _, err := parseHeader(f.path, header, shardsKind); err != nil {
		return err
	}
	size, err := f.Size()
	if err == nil && size < f.size {
		return &CorruptError{f.path, size, "the file ends too early"}
	}
	return err
}

// An extent is the place and checksum of a block.
type extent struct {
	file   *shardFile
	offset int64
	length int
	crc    uint32
}

// A home is where a source's block is now. Checkpoints may move the block.
type home = atomic.Pointer[extent]

func newHome(at *extent) *home {
	h := new(home)
	h.Store(at)
	return h
}

// read returns the block, unverified, in buf's memory if that is large enough.
func (at *extent) read(buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], at.length)[:at.length]
	return buf, readAt(at.file, at.file.path, buf, at.offset)
}

func (at *extent) verify(block []byte) error {
	if checksum(block) != at.crc {
		return &CorruptError{at.file.path, at.offset, "a column fails its checksum"}
	}
	return nil
}

func (at *extent) column() (column *shard.Column, err error) {
	block := borrow()
	defer buffers.Put(block)
	if *block, err = at.read(*block); err != nil {
		return nil, err
	}
	if err := at.verify(*block); err != nil {
		return nil, err
	}
	if column, err = decodeColumn(*block); err != nil {
		return nil, &CorruptError{at.file.path, at.offset, err.Error()}
	}
	return column, nil
}

func decodeColumn(block []byte) (_ *shard.Column, err error) {
	buf := borrow()
	defer buffers.Put(buf)
	if *buf, err = expandBlock(*buf, block); err != nil {
		return nil, err
	}
	return shard.UnmarshalColumn(*buf)
}
