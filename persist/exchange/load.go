package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/shard"
)

// A TextFormat is what ReadText needs to know of a format.
type TextFormat struct {
	// Open reads the start of a file, and leaves the stream at its first row.
	Open func(*Stream, *Request) (Opening, error)
	// MaxColumns bounds the columns of all the files together.
	MaxColumns int
}

// A column is the state of one column of the result.
type column struct {
	Field
	spec     infer.Spec
	evidence infer.Evidence
	// reading is what the values of this pass are made under. It is zero once a
	// cell has ruled it out, and for a column that was not foreseen.
	reading infer.Reading
	// done says that an earlier pass has made the right values.
	done    bool
	encoded []*shard.Column // one for each shard
	// source is the column in the block that is being delivered, if that has it.
	source *partColumn
}

// A load is the state of ReadText.
type load struct {
	format  TextFormat
	inputs  files.Inputs
	request *Request
	// shardRows is the same in both passes, so that their columns line up.
	shardRows int

	// mu guards all that follows, and the columns, while a pass runs.
	mu         sync.Mutex
	columns    []*column
	byName     map[string]*column // by the name in a file, and in the result
	semicolons bool
}

// ReadText reads text files of one format as one table. Their columns are
// matched by name.
func ReadText(ctx context.Context, inputs files.Inputs, r *Request, format TextFormat) (*Table, error) {
	l := &load{format: format, inputs: inputs, request: r, byName: map[string]*column{}}
	if _, err := l.run(ctx, &pass{probe: true}); err != nil {
		return nil, err
	}
	l.plan()
	l.shardRows = ShardRows(len(l.columns))
	rows, err := l.run(ctx, new(pass))
	if err != nil {
		return nil, err
	}
	if err := l.review(rows); err != nil {
		return nil, err
	}
	if l.plan() {
		again, err := l.run(ctx, new(pass))
		if err != nil {
			return nil, err
		}
		if again != rows || l.plan() {
			return nil, fmt.Errorf("%s changed while it was being read", l.subject())
		}
	}
	for _, c := range l.columns {
		if c.looksLikeSerialDates() {
			r.Notice(`%s: column %s may hold a spreadsheet's dates, which count days from (date "1899-12-30"); it is read as numbers`, inputs[0].Name, infer.Quote(c.Name))
		}
	}
	table := NewTable(l.fields(), func(i int) []*shard.Column { return l.columns[i].encoded })
	table.Place = func(e *shard.RowError) error {
		// Finding the line again spares every load a list of them.
		_, err := l.run(ctx, &pass{blamed: e})
		return cmp.Or[error](err, e)
	}
	return table, nil
}

// looksLikeSerialDates reports a column of numbers that is named like a date,
// and whose values a spreadsheet would show as the years 1970 to 2050.
func (c *column) looksLikeSerialDates() bool {
	const first, last = 25569, 55153
	name := strings.ToLower(c.Name)
	if c.spec.Type != 0 || len(c.encoded) == 0 || !strings.HasPrefix(name, "date") && !strings.HasSuffix(name, "date") && name != "day" {
		return false
	}
	return !slices.ContainsFunc(c.encoded, func(values *shard.Column) bool {
		s := values.Stats()
		isNumber := c.Type == shard.Int || c.Type == shard.Float
		return !isNumber || float64(s.Min.Int)+s.Min.Float < first || float64(s.Max.Int)+s.Max.Float > last
	})
}

func (l *load) subject() string {
	if len(l.inputs) == 1 {
		return l.inputs[0].Name
	}
	return l.inputs[0].Name + " or a file after it"
}

func (l *load) marks() infer.Marks {
	marks := infer.Marks{Semicolons: l.semicolons}
	for _, c := range l.columns {
		marks.Note(&c.evidence)
	}
	return marks
}

// plan gives each column the reading that its evidence asks for, and reports
// whether the values of any are still to be made.
func (l *load) plan() (more bool) {
	marks := l.marks()
	for _, c := range l.columns {
		best := c.evidence.Reading(marks)
		if c.done = c.done || best == c.reading; c.done {
			continue
		}
		l.drop(c)
		c.reading, c.Type, c.evidence, more = best, best.Type(), infer.NewEvidence(c.spec), true
	}
	return more
}

// drop forgets the values of a column whose reading was wrong.
func (l *load) drop(c *column) {
	for _, encoded := range c.encoded {
		if encoded != nil {
			_ = l.request.Hold(-encoded.Bytes())
		}
	}
	c.reading, c.encoded = 0, nil
}

// find returns the column that a file calls name, and adds it if it is new.
func (l *load) find(name string) (*column, error) {
	if c := l.byName[name]; c != nil {
		return c, nil
	}
	result, spec, err := l.request.Spec(name)
	if err != nil {
		return nil, err
	}
	c := l.byName[result]
	if c == nil {
		if len(l.columns) == l.format.MaxColumns {
			return nil, fmt.Errorf("there are more than %d columns", l.format.MaxColumns)
		}
		c = &column{Name: result, spec: spec, evidence: infer.NewEvidence(spec)}
		l.columns = append(l.columns, c)
	}
	l.byName[name], l.byName[result] = c, c
	return c, nil
}

// prepare readies a parser for a block.
func (l *load) prepare(p *partColumn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.column == nil {
		p.column = l.byName[p.name]
	}
	c := p.column
	if c == nil {
		// Columns are added in the order of the file, so not before delivery,
		// which also reports an error.
		_, spec, _ := l.request.Spec(p.name)
		c = &column{evidence: infer.NewEvidence(spec)}
	}
	p.wanted = !c.done
	p.Reset(&l.request.Rules, &c.evidence, c.reading)
}

// review gives the verdict on whole columns, in notices or in an error.
func (l *load) review(rows int) error {
	r := l.request
	if rows == 0 && len(l.columns) == 0 {
		for _, f := range r.Types {
			if _, err := l.find(f.Name); err != nil {
				return err
			}
		}
	}
	if len(l.columns) == 0 && r.Target == nil {
		return errors.New(l.inputs[0].Name + " is empty: it has no columns")
	}
	if err := r.CheckTypes(l.fields()); err != nil {
		return place(err, l.inputs[0].Name, 0)
	}
	marks := l.marks()
	for _, c := range l.columns {
		d, sure := c.evidence.Doubt(marks)
		name, text := infer.Quote(c.Name), infer.Quote(d.Text)
		switch t := c.evidence.Reading(marks).Type(); {
		case !sure:
			return misfit(c, d)
		case d.Line == 0:
		case t == shard.String:
			r.Notice("%s: column %s is text: line %d has %s%s", d.File, name, d.Line, text, d.Cause)
		default:
			r.Notice("%s: column %s is %s: line %d has %s%s", d.File, name, t, d.Line, text, d.Cause)
		}
	}
	return nil
}

func misfit(c *column, d infer.Doubt) error {
	return &LineError{d.File, d.Line, fmt.Sprintf("column %s has %s%s", infer.Quote(c.Name), infer.Quote(d.Text), d.Cause)}
}

func (l *load) fields() []Field {
	fields := make([]Field, len(l.columns))
	for i, c := range l.columns {
		fields[i] = c.Field
	}
	return fields
}
