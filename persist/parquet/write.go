package parquet

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

func write(ctx context.Context, out io.Writer, source *shard.Table, r *exchange.Request) error {
	root := orderedGroup{Group: pq.Group{}}
	types := make([]string, len(source.Columns()))
	for i, f := range source.Columns() {
		root.Group[f.Name] = pq.Optional(nodeFor(f.Type))
		root.fields = append(root.fields, pq.Group{f.Name: root.Group[f.Name]}.Fields()...)
		if types[i] = f.Type.String(); f.Type == shard.Any && r.PlainJSON {
			types[i] = "json"
		}
	}
	w := pq.NewWriter(out, pq.NewSchema("schema", root), pq.Compression(&zstd.Codec{Level: zstd.SpeedFastest}), pq.DataPageVersion(1),
		pq.PageBufferSize(1<<20), pq.DictionaryMaxBytes(256<<10), pq.KeyValueMetadata(typesKey, strings.Join(types, " ")))
	err := exchange.WriteParts(ctx, source, r, func() exchange.PartWriter {
		return &groupWriter{group: w.BeginRowGroup(), request: r}
	})
	if err != nil {
		return err
	}
	return w.Close()
}

// An orderedGroup keeps its columns in order, where a pq.Group sorts them.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

func nodeFor(t shard.Type) pq.Node {
	switch t {
	case shard.Float:
		return pq.Leaf(pq.DoubleType)
	case shard.String:
		return pq.Encoded(pq.String(), &pq.RLEDictionary)
	case shard.Bool:
		return pq.Leaf(pq.BooleanType)
	case shard.Date:
		return pq.Date()
	case shard.Timestamp:
		return pq.Timestamp(pq.Microsecond)
	case shard.Any:
		return pq.Encoded(pq.JSON(), &pq.Plain)
	default: // a duration is its microseconds, since Parquet's intervals are coarser
		return pq.Int(64)
	}
}

// A groupWriter writes each part as a row group.
type groupWriter struct {
	group   *pq.ConcurrentRowGroupWriter
	request *exchange.Request
	values  []pq.Value
	text    []byte
}

func (w *groupWriter) Prepare(ctx context.Context, columns []shard.Vector) error {
	const batch = 2048
	for field, out := range w.group.ColumnWriters() {
		v := &columns[field]
		for from := 0; from < v.Len(); from += batch {
			if err := w.convert(v, field, from, min(from+batch, v.Len())); err != nil {
				return err
			}
			if _, err := out.WriteRowValues(w.values); err != nil {
				return err
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// convert fills w.values with some rows of a column.
func (w *groupWriter) convert(v *shard.Vector, field, from, to int) (err error) {
	w.values, w.text = slices.Grow(w.values[:0], to-from)[:to-from], w.text[:0]
	for row := from; row < to; row++ {
		out, start := &w.values[row-from], len(w.text)
		switch {
		case v.Nils.Has(row):
			*out = pq.NullValue()
		case v.Type == shard.Float:
			*out = pq.DoubleValue(v.Floats[row])
		case v.Type == shard.Bool:
			*out = pq.BooleanValue(v.Ints[row] != 0)
		case v.Type == shard.Date:
			*out = pq.Int32Value(int32(v.Ints[row]))
		case v.Type.UsesInts():
			*out = pq.Int64Value(v.Ints[row])
		default:
			if w.text, err = w.appendText(w.text, v.Get(row)); err != nil {
				return &exchange.CellError{Row: row, Field: field, Cause: err}
			}
			*out = pq.ByteArrayValue(w.text[start:])
		}
	}
	for i := range w.values {
		if !v.Nils.Has(from + i) {
			w.values[i] = w.values[i].Level(0, 1, field)
		}
	}
	return nil
}

func (w *groupWriter) appendText(b []byte, c shard.Cell) ([]byte, error) {
	switch {
	case c.Type == shard.Any:
		return w.request.AppendAny(b, c.Str)
	case !utf8.ValidString(c.Str):
		return nil, exchange.ErrNotUTF8
	}
	return append(b, c.Str...), nil
}

func (w *groupWriter) Commit() error {
	_, err := w.group.Commit()
	return err
}
