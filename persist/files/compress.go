package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxWindow is the most memory that a .zst file may ask for. It is also
	// the zstd command's own default.
	maxWindow = 128 << 20
	// writtenWindow compresses rows as well as a larger one, which takes longer to set up.
	writtenWindow = 512 << 10
	// streamBuffer is the size of reads and writes beneath a compressor.
	streamBuffer = 64 << 10
)

// compressionOf returns ".gz", ".zst" or "".
func compressionOf(name string) string {
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".gz" || ext == ".zst" {
		return ext
	}
	return ""
}

// Extension returns a name's extension in lower case, looking past .gz and .zst.
func Extension(name string) string {
	return strings.ToLower(filepath.Ext(name[:len(name)-len(compressionOf(name))]))
}

func decompress(name string, stored io.Reader) (io.ReadCloser, error) {
	switch compressionOf(name) {
	case ".gz":
		r, err := gzip.NewReader(bufio.NewReaderSize(stored, streamBuffer))
		if err != nil {
			return nil, damaged(err)
		}
		return decompressor{r}, nil
	case ".zst":
		r, err := zstd.NewReader(stored, zstd.WithDecoderMaxMemory(maxWindow))
		if err != nil {
			return nil, damaged(err)
		}
		return decompressor{r.IOReadCloser()}, nil
	}
	return io.NopCloser(stored), nil
}

// A decompressor rewords errors. Above all it hides io.ErrUnexpectedEOF, which
// callers of io.ReadFull take for the regular end of a file.
type decompressor struct{ io.ReadCloser }

func (d decompressor) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed data is truncated")
	}
	return fmt.Errorf("the compressed data is damaged, or is not what the extension says: %w", err)
}

// compress runs write on a stream that reaches w compressed as name says.
func compress(name string, w io.Writer, write func(io.Writer) error) error {
	var packer io.WriteCloser
	switch compressionOf(name) {
	case ".gz":
		packer = gzip.NewWriter(w)
	case ".zst":
		encoder, err := zstd.NewWriter(w, zstd.WithWindowSize(writtenWindow))
		if err != nil {
			return err
		}
		packer = encoder
	default:
		return write(w)
	}
	err := write(packer)
	if closeErr := packer.Close(); err == nil {
		err = closeErr
	}
	return err
}
