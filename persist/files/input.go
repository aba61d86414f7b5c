package files

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// An Input is a file that can be read from its start any number of times.
type Input struct {
	// Name is what messages call the file.
	Name string
	// Size is the number of bytes stored, before any decompression.
	Size int64

	open    func() (fs.File, error)
	spooled []string // temporary files to remove
	// content names a decompressed copy, if OpenAt has needed one.
	content     string
	contentSize int64
}

// Inputs are the files that one path or glob names.
type Inputs []*Input

// Size returns the number of bytes stored in all the files.
func (inputs Inputs) Size() (size int64) {
	for _, in := range inputs {
		size += in.Size
	}
	return size
}

// Close removes the copies that were made of streams.
func (inputs Inputs) Close() {
	for _, in := range inputs {
		for _, name := range in.spooled {
			_ = os.Remove(name)
		}
	}
}

// Open returns the file's content, decompressed if its extension says so, and
// adds to done the stored bytes as they are read.
func (in *Input) Open(done *atomic.Int64) (io.ReadCloser, error) {
	file, err := in.file()
	if err != nil {
		return nil, err
	}
	content, err := decompress(in.Name, counter{file, done})
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	return reader{content, file}, nil
}

// RandomAccess is an open file that can be read at any offset.
type RandomAccess interface {
	io.ReaderAt
	io.Closer
}

// OpenAt returns the file's content and its size, for formats that seek. The
// first call may have to copy the content; later calls may run at once.
func (in *Input) OpenAt(ctx context.Context) (RandomAccess, int64, error) {
	if in.content != "" {
		file, err := os.Open(in.content)
		return file, in.contentSize, err
	}
	file, err := in.file()
	if err != nil {
		return nil, 0, err
	}
	if at, ok := file.(RandomAccess); ok && compressionOf(in.Name) == "" {
		return at, in.Size, nil
	}
	_ = file.Close()
	content, err := in.Open(new(atomic.Int64))
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = content.Close() }()
	if in.content, in.contentSize, err = in.copyToTemporary(ctx, content); err != nil {
		return nil, 0, err
	}
	return in.OpenAt(ctx)
}

func (in *Input) file() (fs.File, error) {
	file, err := in.open()
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", in.Name, cause(err))
	}
	return file, nil
}

// spool makes a copy of stream the input's content.
func (in *Input) spool(ctx context.Context, stream io.Reader) error {
	name, size, err := in.copyToTemporary(ctx, stream)
	in.Size, in.open = size, func() (fs.File, error) { return os.Open(name) }
	return err
}

func (in *Input) copyToTemporary(ctx context.Context, stream io.Reader) (name string, size int64, err error) {
	file, err := os.CreateTemp("", "memlisp-input-*")
	if err != nil {
		return "", 0, fmt.Errorf("%s: %w", in.Name, err)
	}
	for n := int64(1); n > 0 && err == nil; size += n {
		const piece = 4 << 20
		if n, err = io.Copy(file, io.LimitReader(stream, piece)); ctx.Err() != nil {
			err = ctx.Err()
		}
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return "", 0, fmt.Errorf("%s: %w", in.Name, err)
	}
	in.spooled = append(in.spooled, file.Name())
	return file.Name(), size, nil
}

type counter struct {
	io.Reader
	done *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.done.Add(int64(n))
	return n, err
}

// reader closes a decompressor and then the file beneath it.
type reader struct {
	io.ReadCloser
	file io.Closer
}

func (r reader) Close() error {
	_ = r.ReadCloser.Close() // it could only repeat an error of Read
	return r.file.Close()
}
