package parquet

import (
	"context"
	"encoding/binary"
	"io"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

// The library's own writer takes values one by one, and builds dictionaries that
// a shard already has. So files are laid out here, from the library's structures
// and encodings, with a row group for each shard:
//
//	PAR1 | row group … | footer | length of the footer | PAR1
const magic = "PAR1"

// A fileWriter is what the row groups so far have added to a file.
type fileWriter struct {
	out    io.Writer
	size   int64
	footer format.FileMetaData
}

func write(ctx context.Context, out io.Writer, source *shard.Table, r *exchange.Request) error {
	f := &fileWriter{out: out, footer: emptyFooter(source.Columns(), r)}
	if err := f.write([]byte(magic)); err != nil {
		return err
	}
	err := exchange.WriteParts(ctx, source, r, func() exchange.PartWriter {
		return &groupWriter{file: f, chunks: chunkWriter{request: r}}
	})
	if err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.footer)
	if err != nil {
		return err
	}
	return f.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}

func (f *fileWriter) write(data []byte) error {
	n, err := f.out.Write(data)
	f.size += int64(n)
	return err
}

func emptyFooter(defs []shard.ColumnDef, r *exchange.Request) format.FileMetaData {
	footer := format.FileMetaData{Version: 1, CreatedBy: "memlisp version 1 (build 0)", Schema: make([]format.SchemaElement, 1+len(defs))}
	footer.Schema[0].Name = "schema"
	footer.Schema[0].NumChildren.Set(int32(len(defs)))
	types := make([]string, len(defs))
	for i, def := range defs {
		t, element := typeFor(def.Type), &footer.Schema[1+i]
		element.Name = def.Name
		element.Type.Set(*t.PhysicalType())
		element.RepetitionType.Set(format.Optional)
		if logical := t.LogicalType(); logical != nil {
			element.LogicalType = *logical
		}
		if converted := t.ConvertedType(); converted != nil {
			element.ConvertedType.Set(*converted)
		}
		footer.ColumnOrders = append(footer.ColumnOrders, *t.ColumnOrder())
		if types[i] = def.Type.String(); def.Type == shard.Any && r.PlainJSON {
			types[i] = "json"
		}
	}
	footer.KeyValueMetadata = []format.KeyValue{{Key: typesKey, Value: strings.Join(types, " ")}}
	return footer
}

func typeFor(t shard.Type) pq.Type {
	switch t {
	case shard.Float:
		return pq.DoubleType
	case shard.String:
		return pq.String().Type()
	case shard.Bool:
		return pq.BooleanType
	case shard.Date:
		return pq.Date().Type()
	case shard.Timestamp:
		return pq.Timestamp(pq.Microsecond).Type()
	case shard.Any:
		return pq.JSON().Type()
	default: // a duration is its microseconds, since Parquet's intervals are coarser
		return pq.Int(64).Type()
	}
}

// A groupWriter writes each part as a row group.
type groupWriter struct {
	file   *fileWriter
	chunks chunkWriter
	group  format.RowGroup // until Commit, offsets count from the start of each chunk
}

func (w *groupWriter) Prepare(ctx context.Context, columns []*shard.Column) error {
	w.chunks.out = w.chunks.out[:0]
	w.group = format.RowGroup{NumRows: int64(columns[0].Len()), Columns: make([]format.ColumnChunk, len(columns))}
	for i, c := range columns {
		element, chunk := &w.file.footer.Schema[1+i], &w.group.Columns[i].MetaData
		chunk.Type, chunk.PathInSchema = element.Type.V, []string{element.Name}
		if err := w.chunks.add(c, i, chunk); err != nil {
			return err
		}
		w.group.TotalByteSize += chunk.TotalUncompressedSize
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (w *groupWriter) Commit() error {
	f, group := w.file, &w.group
	if group.NumRows == 0 {
		return nil
	}
	group.FileOffset, group.TotalCompressedSize, group.Ordinal = f.size, int64(len(w.chunks.out)), int16(len(f.footer.RowGroups))
	start := f.size
	for i := range group.Columns {
		chunk := &group.Columns[i].MetaData
		if chunk.DataPageOffset > 0 {
			chunk.DictionaryPageOffset = start
		}
		chunk.DataPageOffset += start
		start += chunk.TotalCompressedSize
	}
	f.footer.RowGroups, f.footer.NumRows = append(f.footer.RowGroups, *group), f.footer.NumRows+group.NumRows
	return f.write(w.chunks.out)
}
