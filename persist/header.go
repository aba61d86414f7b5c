package persist

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
)

// Every file starts with a header. Integers are little-endian.
//
//	0       7      8         12     16    20
//	"memlisp" kind | version | salt | CRC
//
// The salt is random. Only logs use it, to seed their checksums.
const (
	formatVersion = 1
	headerSize    = 20
	magic         = "memlisp"
)

// A fileKind is the last byte of a file's magic.
type fileKind byte

const (
	manifestKind fileKind = 'M'
	logKind      fileKind = 'L'
	shardsKind   fileKind = 'S'
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

func newHeader(kind fileKind) (header []byte, salt uint32) {
	salt = rand.Uint32()
	header = append([]byte(magic), byte(kind))
	header = le.AppendUint32(header, formatVersion)
	header = le.AppendUint32(header, salt)
	return le.AppendUint32(header, checksum(header)), salt
}

// parseHeader checks the header at the start of data. The version comes before
// the checksum, because a later version may lay out the rest differently.
func parseHeader(path string, data []byte, kind fileKind) (salt uint32, err error) {
	switch {
	case len(data) < headerSize:
		return 0, &CorruptError{path, 0, "the file is shorter than its header"}
	case string(data[:7]) != magic || data[7] != byte(kind):
		return 0, &CorruptError{path, 0, "it does not start as a memlisp file of its kind does"}
	case le.Uint32(data[8:]) > formatVersion:
		return 0, &VersionError{path, le.Uint32(data[8:])}
	case le.Uint32(data[16:]) != checksum(data[:16]):
		return 0, &CorruptError{path, 0, "the header's checksum is wrong"}
	}
	return le.Uint32(data[12:]), nil
}
