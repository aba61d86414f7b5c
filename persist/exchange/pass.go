package exchange

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/persist/internal/pipeline"
	"github.com/memlisp/memlisp/shard"
)

// A pass goes over the files once.
type pass struct {
	*load
	// probe ends it after the first block, and keeps no values.
	probe bool
	// blamed, unless it is nil, ends it at that row, with the error placed there.
	blamed *shard.RowError

	size int64 // stored bytes
	done atomic.Int64

	// Where blocks are being taken.
	nextInput int
	file      *file
	ended     bool

	// Where they are being delivered.
	header []string // of the first file
	shards assembler
}

// A file is one input during one pass.
type file struct {
	*Stream
	Opening
	line    int      // lines delivered
	remarks []string // those that have been made
}

// A worker is one goroutine's block on its way through a pass.
type worker struct {
	*pass
	from  *file
	block Block
	part  Part
	lines int
	// err is from reading the block, and splitErr about a line in it.
	err, splitErr error
	full          []*pendingShard
}

// run makes the pass, and returns the number of rows.
func (l *load) run(ctx context.Context, p *pass) (int, error) {
	p.load, p.size, p.shards = l, l.inputs.Size(), assembler{load: l}
	err := pipeline.InOrder(ctx, func() pipeline.Steps {
		w := &worker{pass: p, part: Part{load: l, parsers: map[string]*partColumn{}}}
		return pipeline.Steps{Take: w.take, Work: w.work, Deliver: w.deliver, After: w.encode}
	})
	if p.file != nil {
		_ = p.file.file.Close()
	}
	if err == nil && p.shards.filling != nil {
		err = p.shards.encode(p.shards.filling)
	}
	return p.shards.rows, err
}

func (w *worker) take() bool {
	if w.ended || w.file == nil && w.nextInput == len(w.inputs) {
		return false
	}
	w.err = w.read()
	w.ended = w.err != nil || w.block.Overlong || w.probe && len(w.block.Text) > 0
	return true
}

func (w *worker) read() (err error) {
	if w.block.First = w.file == nil; w.block.First {
		if err := w.openNext(); err != nil {
			return err
		}
	}
	if w.from = w.file; w.from.Layout == nil {
		w.block = Block{First: true, Last: true}
	} else if err := w.from.next(&w.block, w.from.Opening); err != nil {
		return place(err, w.from.Name, 0)
	}
	if w.block.Last {
		err, w.file = w.from.file.Close(), nil
	}
	return err
}

func (p *pass) openNext() error {
	stream, err := openStream(p.inputs[p.nextInput], p.request, &p.done)
	if err != nil {
		return err
	}
	p.nextInput++
	p.file = &file{Stream: stream}
	p.mu.Lock() // Open may give notices
	defer p.mu.Unlock()
	if p.file.Opening, err = p.format.Open(stream, p.request); err != nil {
		return place(err, stream.Name, stream.skipped)
	}
	p.file.line = stream.skipped
	return nil
}

func (w *worker) work() {
	w.part.reset()
	if w.lines = 0; w.err != nil || w.from.Layout == nil {
		return
	}
	if !w.block.Overlong {
		w.splitErr = CheckUTF8(w.block.Text)
	}
	if w.splitErr == nil {
		w.lines, w.splitErr = w.from.Layout.Split(&w.block, &w.part)
	}
}

func (w *worker) deliver() error {
	if w.err != nil {
		return w.err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	f := w.from
	if w.splitErr != nil {
		return place(w.splitErr, f.Name, f.line)
	}
	if w.block.First {
		if err := w.addHeader(f); err != nil {
			return place(err, f.Name, 0)
		}
	}
	if err := w.mergeEvidence(f); err != nil {
		return err
	}
	if w.probe {
		return nil
	}
	if e := w.blamed; e != nil && e.Row < w.shards.rows+w.part.Rows() {
		return fmt.Errorf("%s, line %d: %w", f.Name, f.line+int(w.part.Lines[e.Row-w.shards.rows]), e.Err)
	}
	for _, r := range w.part.remarks {
		if !slices.Contains(f.remarks, r.format) {
			f.remarks = append(f.remarks, r.format)
			w.request.Notice("%s: "+r.format, f.Name, f.line+r.line)
		}
	}
	f.line += w.lines
	w.request.Progress(min(w.done.Load(), w.size-1), w.size)
	var err error
	w.full, err = w.shards.add(&w.part, w.full[:0])
	return err
}

func (p *pass) addHeader(f *file) error {
	if f.Layout == nil && len(p.inputs) > 1 {
		p.request.Notice("%s is empty", f.Name)
	}
	p.semicolons = p.semicolons || f.Semicolons
	names := make([]string, len(f.Names))
	for i, name := range f.Names {
		c, err := p.find(name)
		if err != nil {
			return err
		}
		if names[i] = c.Name; f.KeepText {
			c.evidence.KeepText()
		}
	}
	slices.Sort(names)
	switch {
	case p.header == nil && len(names) > 0:
		p.header = names
	case len(names) > 0 && !slices.Equal(names, p.header):
		p.request.Notice("%s does not have the same columns as the first file; missing cells are nil", f.Name)
	}
	return nil
}

func (w *worker) mergeEvidence(f *file) (err error) {
	for _, c := range w.columns {
		c.source = nil
	}
	for _, p := range w.part.used {
		if p.column, err = w.find(p.name); err != nil {
			return place(err, f.Name, 0)
		}
		c := p.column
		if c.source != nil {
			return fmt.Errorf("%s: %s and %s are both the table's column %s", f.Name, infer.Quote(c.source.name), infer.Quote(p.name), infer.Quote(c.Name))
		}
		if c.source = p; c.done {
			continue
		}
		c.evidence.Merge(&p.Evidence, f.Name, f.line)
		if d, found := c.evidence.Misfit(); found {
			return misfit(c, d)
		}
		if !p.Keeping() || !c.evidence.Allows(c.reading) {
			w.drop(c)
		}
	}
	return nil
}

func (w *worker) encode() error {
	for _, s := range w.full {
		if err := w.shards.encode(s); err != nil {
			return err
		}
	}
	return nil
}
