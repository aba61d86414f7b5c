package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/shard"
)

// endsStretch reports whether that many rows make a stretch. Short ones spread
// the work best, but only a long one makes up for a last shard that is not full.
func endsStretch(rows int64) bool {
	return rows >= 32*shard.MaxRows || rows >= 8*shard.MaxRows && rows%shard.MaxRows == 0
}

// A group is a row group of a file.
type group struct {
	file   *file
	index  int
	before int64 // rows of the file
}

func (g group) rows() int64 { return g.file.meta.RowGroups[g.index].NumRows }

// A stretch is some consecutive row groups.
type stretch []group

// A column is the state of one column of the result.
type column struct {
	exchange.Field
	spec  infer.Spec
	nodes map[*file]*node
	// widened says that Type was chosen because the usual one lost something.
	widened bool
	misfit  *misfit
	encoded []*shard.Column
}

type load struct {
	request   *exchange.Request
	columns   []*column
	stretches []stretch
	size      int64
	mu        sync.Mutex // orders the calls to the request
}

func read(ctx context.Context, inputs files.Inputs, r *exchange.Request) (*exchange.Table, error) {
	l := &load{request: r, size: inputs.Size()}
	if err := l.plan(ctx, inputs); err != nil {
		return nil, err
	}
	for todo := l.columns; len(todo) > 0; todo = l.widen() {
		if err := l.run(ctx, todo); err != nil {
			return nil, err
		}
	}
	table := exchange.NewTable(l.fields(), func(i int) []*shard.Column { return l.columns[i].encoded })
	table.Place = l.place
	return table, nil
}

func (l *load) place(e *shard.RowError) error {
	row := int64(e.Row)
	for _, g := range slices.Concat(l.stretches...) {
		if row < g.rows() {
			return fmt.Errorf("%s, row %d: %w", g.file.Name, g.before+row+1, e.Err)
		}
		row -= g.rows()
	}
	return e
}

func (l *load) fields() []exchange.Field {
	fields := make([]exchange.Field, len(l.columns))
	for i, c := range l.columns {
		fields[i] = c.Field
	}
	return fields
}

// plan reads the footers, and matches the files' columns by name.
func (l *load) plan(ctx context.Context, inputs files.Inputs) error {
	byName := map[string]*column{}
	var rows int64 // in the last stretch
	for i, in := range inputs {
		f, err := openFile(ctx, in)
		if err != nil {
			return err
		}
		known := len(l.columns)
		if err := l.addColumns(f, byName); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if i > 0 && (len(f.roots) != known || len(l.columns) != known) {
			l.request.Notice("%s does not have the same columns as the files before it; missing cells are nil", f.Name)
		}
		for g := (group{file: f}); g.index < len(f.groups); g.index++ {
			if l.stretches == nil || endsStretch(rows) {
				l.stretches, rows = append(l.stretches, nil), 0
			}
			if last := &l.stretches[len(l.stretches)-1]; g.rows() > 0 {
				*last = append(*last, g)
			}
			rows, g.before = rows+g.rows(), g.before+g.rows()
		}
	}
	if len(l.columns) == 0 {
		return errors.New(inputs[0].Name + " has no columns")
	}
	for _, c := range l.columns {
		c.Type = cmp.Or(c.spec.Type, c.Type, shard.String)
	}
	if err := l.request.CheckTypes(l.fields()); err != nil {
		return fmt.Errorf("%s: %w", inputs[0].Name, err)
	}
	return nil
}

func (l *load) addColumns(f *file, byName map[string]*column) error {
	for i, n := range f.roots {
		name, spec, err := l.request.Spec(cmp.Or(n.Name(), fmt.Sprint("column", i+1)))
		if err != nil {
			return err
		}
		c := byName[name]
		if c == nil {
			c = &column{Name: name, spec: spec, nodes: map[*file]*node{}}
			byName[name], l.columns = c, append(l.columns, c)
		}
		if c.nodes[f] != nil {
			return fmt.Errorf("two columns are named %s", infer.Quote(name))
		}
		c.nodes[f], c.Type = n, unite(c.Type, n.cellType())
	}
	return nil
}

// unite returns the type for a column that two files give different types.
func unite(a, b shard.Type) shard.Type {
	switch low, high := min(a, b), max(a, b); {
	case low == 0 || low == high, low == shard.Int && high == shard.Float, low == shard.Date && high == shard.Timestamp:
		return high
	}
	return shard.Any
}

// widen returns the columns that must be read again, with a type that loses nothing.
func (l *load) widen() []*column {
	todo := slices.DeleteFunc(slices.Clone(l.columns), func(c *column) bool { return c.misfit == nil })
	for _, c := range todo {
		m := c.misfit
		l.request.Notice("%s: column %s is %s: %v, which type %s cannot hold; 'types overrides that", m.file, infer.Quote(c.Name), m.wide, m, c.Type)
		l.release(c.encoded)
		if c.Type = m.wide; c.widened {
			c.Type = shard.Any
		}
		c.widened, c.misfit, c.encoded = true, nil, nil
	}
	return todo
}

func (l *load) hold(bytes int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.request.Hold(bytes)
}

func (l *load) release(columns []*shard.Column) {
	for _, c := range columns {
		_ = l.hold(-c.Bytes())
	}
}
