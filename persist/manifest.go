package persist

import (
	"iter"
	"math"

	"github.com/memlisp/memlisp/shard"
)

// The manifest file is a header, a block and the CRC of both. The block holds:
//
//	checkpoint number | database version | entry …
//
//	entry   tag | body
//	file    number | size
//	table   id | version | schema | name | column definitions | indexes |
//	        next ordinal | keys ascend | shards
//	shard   rows | first ordinal | has ordinals [extent] | deleted mask |
//	        an extent and statistics for each column
//	extent  file number | offset | length | CRC
//
// A later format version can add kinds of entry and still read these.
const (
	fileEntry = iota + 1
	tableEntry
)

// A manifest is the database as of one checkpoint.
type manifest struct {
	// number is that of the checkpoint, and of the log that continues it.
	number  uint64
	version uint64
	files   []*shardFile
	tables  []shard.TableImage
	// ordinals gives the shards' lists of ordinals a source, as columns have.
	ordinals map[*shard.Column]*shard.Source
	homes    map[*shard.Source]*home
}

func newManifest(number, version uint64) *manifest {
	return &manifest{
		number: number, version: version,
		ordinals: map[*shard.Column]*shard.Source{}, homes: map[*shard.Source]*home{},
	}
}

// find returns where a source is saved, or nil.
func (m *manifest) find(source *shard.Source) *extent {
	if h := m.homes[source]; h != nil {
		return h.Load()
	}
	return nil
}

// sources yields everything that needs a block. The shards of one column come
// together, as they are read together.
func (m *manifest) sources() iter.Seq[*shard.Source] {
	return func(yield func(*shard.Source) bool) {
		for _, table := range m.tables {
			for _, s := range table.Shards {
				if s.Ordinals != nil && !yield(m.ordinals[s.Ordinals]) {
					return
				}
			}
			for column := range table.Columns {
				for _, s := range table.Shards {
					if !yield(s.Columns[column]) {
						return
					}
				}
			}
		}
	}
}

func (m *manifest) closeFiles() {
	for _, f := range m.files {
		_ = f.Close()
	}
}

// encode returns the manifest file, given where each source's block is.
func (m *manifest) encode(extents map[*shard.Source]*extent) []byte {
	b := appendNumber(appendNumber(nil, m.number), m.version)
	for _, f := range m.files {
		b = appendNumber(appendNumber(append(b, fileEntry), f.number), f.size)
	}
	appendShard := func(b []byte, s shard.ShardImage) []byte {
		b = appendFlag(appendNumber(appendNumber(b, s.Rows), s.FirstOrdinal), s.Ordinals != nil)
		if s.Ordinals != nil {
			b = appendExtent(b, extents[m.ordinals[s.Ordinals]])
		}
		b = appendBitmap(b, s.Deleted)
		for _, source := range s.Columns {
			b = appendStats(appendExtent(b, extents[source]), *source.Stats())
		}
		return b
	}
	for _, t := range m.tables {
		b = appendName(appendNumber(appendNumber(append(b, tableEntry), t.ID), t.Version), t.Name)
		b = appendList(appendList(b, t.Columns, appendDef), t.Indexes, appendPlaces)
		b = appendList(appendFlag(appendNumber(b, t.NextOrdinal), t.KeysAscend), t.Shards, appendShard)
	}
	file, _ := newHeader(manifestKind)
	file = appendBlock(file, b)
	return le.AppendUint32(file, checksum(file))
}

func appendExtent(b []byte, at *extent) []byte {
	return le.AppendUint32(appendNumber(appendNumber(appendNumber(b, at.file.number), at.offset), at.length), at.crc)
}

// appendStats widens bounds that are long texts, which every opening would read.
func appendStats(b []byte, stats shard.Stats) []byte {
	const longest = 128
	stats.Min.Str = stats.Min.Str[:min(len(stats.Min.Str), longest)]
	if high := stats.Max.Str; len(high) > longest && high[longest-1] < math.MaxUint8 {
		stats.Max.Str = string(append([]byte(high[:longest-1]), high[longest-1]+1))
	}
	encoded, _ := stats.AppendBinary(nil)
	return appendBytes(b, encoded)
}
