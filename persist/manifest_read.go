package persist

import (
	"cmp"
	"fmt"
	"math"

	"github.com/memlisp/memlisp/shard"
)

// readManifest reads the manifest and opens the files that it lists.
func (d directory) readManifest() (*manifest, error) {
	path := d.path(manifestName)
	data, err := d.readFile(path)
	if err != nil {
		return nil, err
	}
	if _, err := parseHeader(path, data, manifestKind); err != nil {
		return nil, err
	}
	end := len(data) - 4
	if end < headerSize || le.Uint32(data[end:]) != checksum(data[:end]) {
		return nil, &CorruptError{path, headerSize, "it fails its checksum"}
	}
	r := manifestReader{dir: d, files: map[uint64]*shardFile{}}
	r.Data, r.Err = expandBlock(nil, data[headerSize:end])
	r.m = newManifest(r.number(), r.number())
	for r.More() {
		switch tag := r.UpTo(math.MaxUint8); tag {
		case fileEntry:
			r.file()
		case tableEntry:
			r.table()
		default:
			r.Fail(fmt.Errorf("entries of kind %d are unknown", tag))
		}
	}
	if r.Err != nil {
		r.m.closeFiles()
		return nil, cmp.Or[error](r.elsewhere, &CorruptError{path, headerSize, r.Err.Error()})
	}
	return r.m, nil
}

type manifestReader struct {
	decoder
	dir   directory
	m     *manifest
	files map[uint64]*shardFile
	// elsewhere is set if reading stopped for a fault in another file.
	elsewhere error
}

func (r *manifestReader) file() {
	number, size := r.number(), int64(r.number())
	if r.Err != nil {
		return
	}
	var f *shardFile
	if f, r.elsewhere = r.dir.openShardFile(number, size); r.elsewhere != nil {
		r.Fail(r.elsewhere)
		return
	}
	r.m.files, r.files[number] = append(r.m.files, f), f
}

func (r *manifestReader) table() {
	t := shard.TableImage{
		ID: r.number(), Version: r.number(), Name: r.name(),
		Columns: list(&r.decoder, r.def), Indexes: list(&r.decoder, r.places),
		NextOrdinal: int64(r.number()), KeysAscend: r.flag(),
	}
	t.Shards = list(&r.decoder, func() shard.ShardImage { return r.shard(t.Columns) })
	r.m.tables = append(r.m.tables, t)
}

func (r *manifestReader) shard(columns []shard.ColumnDef) shard.ShardImage {
	s := shard.ShardImage{Rows: r.UpTo(shard.MaxRows), FirstOrdinal: int64(r.number())}
	if r.flag() {
		s.Ordinals = r.ordinals()
	}
	s.Deleted = r.bitmap()
	s.Columns = make([]*shard.Source, len(columns))
	for i, def := range columns {
		h := newHome(r.extent())
		stats, err := shard.UnmarshalStats(def.Type, r.bytes())
		r.Fail(err)
		s.Columns[i] = shard.LazySource(def.Type, s.Rows, stats, func() (*shard.Column, error) { return h.Load().column() })
		r.m.homes[s.Columns[i]] = h
	}
	return s
}

// ordinals reads a shard's list of ordinals at once, as replaying may need it.
func (r *manifestReader) ordinals() *shard.Column {
	at := r.extent()
	if r.Err != nil {
		return nil
	}
	var column *shard.Column
	if column, r.elsewhere = at.column(); r.elsewhere != nil {
		r.Fail(r.elsewhere)
		return nil
	}
	source := shard.NewSource(column)
	r.m.ordinals[column], r.m.homes[source] = source, newHome(at)
	return column
}

func (r *manifestReader) extent() *extent {
	at := &extent{file: r.files[r.number()], offset: int64(r.number()), length: int(r.number()), crc: uint32(r.fixed(4))}
	r.Require(at.file != nil && int64(at.length) <= at.file.size-at.offset, "a column lies outside the shard files")
	return at
}
