package parquet

import (
	"context"
	"io"
	"strings"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"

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
	w := pq.NewWriter(out, pq.NewSchema("schema", root), pq.Compression(&pq.Zstd), pq.DataPageVersion(1),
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
			w.values, w.text = w.values[:0], w.text[:0]
			for row := from; row < min(from+batch, v.Len()); row++ {
				value, err := w.value(v.Get(row))
				if err != nil {
					return &exchange.CellError{Row: row, Field: field, Cause: err}
				}
				present := 1
				if value.IsNull() {
					present = 0
				}
				w.values = append(w.values, value.Level(0, present, field))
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

func (w *groupWriter) value(c shard.Cell) (_ pq.Value, err error) {
	start := len(w.text)
	switch c.Type {
	case 0:
		return pq.NullValue(), nil
	case shard.Float:
		return pq.DoubleValue(c.Float), nil
	case shard.Bool:
		return pq.BooleanValue(c.Int != 0), nil
	case shard.Date:
		return pq.Int32Value(int32(c.Int)), nil
	case shard.String:
		if w.text = append(w.text, c.Str...); !utf8.ValidString(c.Str) {
			err = exchange.ErrNotUTF8
		}
	case shard.Any:
		w.text, err = w.request.AppendAny(w.text, c.Str)
	default:
		return pq.Int64Value(c.Int), nil
	}
	if err != nil {
		return pq.Value{}, err
	}
	return pq.ByteArrayValue(w.text[start:]), nil
}

func (w *groupWriter) Commit() error {
	_, err := w.group.Commit()
	return err
}
