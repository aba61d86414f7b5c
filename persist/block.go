package persist

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A block is some bytes, cut into segments that are each compressed in the way
// that suits them. Counts are uvarints.
//
//	block    segment …
//	segment  size | n, from 0 to 8 | the low n bits of each byte, packed
//	         size | 9 | length | zstd frame
const (
	zstdMethod = 9

	// maxSegment lets a decoder refuse a false size before it allocates.
	maxSegment = 1 << 20
	// minZstd is the size below which a frame's own overhead eats the gain.
	minZstd = 64
)

// The options are constants, so making these cannot fail.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(maxSegment),
			zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxSegment))
		return decoder
	})
)

// appendBlock compresses the sections, each by itself.
func appendBlock(dst []byte, sections ...[]byte) []byte {
	for _, section := range sections {
		for segment := range slices.Chunk(section, maxSegment) {
			dst = appendSegment(dst, segment)
		}
	}
	return dst
}

// appendSegment prefers packing, which is several times faster to undo, unless
// zstd saves a good part of it.
func appendSegment(dst, segment []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(segment)))
	n := usedBits(segment)
	if packed := packedSize(len(segment), n); packed >= minZstd {
		buf := borrow()
		defer buffers.Put(buf)
		if *buf = zstdEncoder().EncodeAll(segment, *buf); len(*buf) < packed-packed/6 {
			return appendBytes(append(dst, zstdMethod), *buf)
		}
	}
	return packBits(append(dst, byte(n)), segment, n)
}

// expandBlock appends the bytes that a block holds.
func expandBlock(dst, block []byte) ([]byte, error) {
	d := decode(block)
	for d.More() {
		size, method := d.UpTo(maxSegment), uint(d.UpTo(zstdMethod))
		start := len(dst)
		dst = slices.Grow(dst, size)[:start+size]
		if method != zstdMethod {
			if packed := d.Take(packedSize(size, method)); d.Err == nil {
				unpackBits(dst[start:], packed, method)
			}
			continue
		}
		segment, err := zstdDecoder().DecodeAll(d.bytes(), dst[start:start])
		if err != nil || len(segment) != size {
			return nil, errors.New("a segment cannot be decompressed")
		}
		copy(dst[start:], segment) // does nothing if it was decoded in place
	}
	return dst, d.Err
}

// buffers holds byte slices for work that ends with the function that borrows them.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrow() *[]byte {
	buf := buffers.Get().(*[]byte)
	*buf = (*buf)[:0]
	return buf
}
