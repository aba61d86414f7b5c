package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/memlisp/memlisp"
)

// runReduce folds the lines on standard input, and prints a result only if they are all there.
func (s settings) runReduce(console *console) error {
	return interruptibly(func(ctx context.Context) error {
		j, err := s.loadJob(ctx, console)
		if err != nil {
			return err
		}
		defer j.close()
		r := reduction{job: j, columns: map[string]typeOrigin{}}
		if r.result, err = j.copyOfNeutral(ctx); err != nil {
			return fmt.Errorf("neutral: %w", err)
		}
		lines := newLineScanner(console)
		lines.Buffer(nil, maxLine)
		for n := 1; lines.Scan(); n++ {
			if len(lines.Bytes()) == 0 {
				continue
			}
			if err := r.add(ctx, lines.Text()); err != nil {
				return fmt.Errorf("-reduce failed on line %d: %w", n, err)
			}
		}
		if err := lines.Err(); err != nil {
			return fmt.Errorf("standard input: %w", err)
		}
		return r.finish(ctx, console)
	})
}

// copyOfNeutral returns a first accumulator that combine may change.
func (j *job) copyOfNeutral(ctx context.Context) (memlisp.Value, error) {
	neutral, err := j.Eval(ctx, "neutral")
	if err != nil {
		return neutral, err
	}
	data, err := j.Marshal(ctx, neutral)
	if err != nil {
		return neutral, err
	}
	return j.Unmarshal(ctx, data)
}

// A reduction is a fold over the lines of one or more runs of -map.
type reduction struct {
	job     *job
	result  memlisp.Value
	last    head
	columns map[string]typeOrigin
}

// A typeOrigin is a column's type, and the first file that had it.
type typeOrigin struct{ typ, path string }

func (r *reduction) add(ctx context.Context, line string) error {
	p, err := parsePartial(line)
	if err != nil {
		return err
	}
	if p.Job != r.job.digest {
		return fmt.Errorf("the result for %q comes from another job, or another version of this one", p.path)
	}
	if err := r.advance(p.head); err != nil {
		return err
	}
	if err := r.checkTypes(&p); err != nil {
		return err
	}
	value, err := r.job.Unmarshal(ctx, p.Value)
	if err == nil {
		r.result, err = r.job.Call(ctx, "combine", r.result, value)
	}
	if err != nil {
		return fmt.Errorf("combining the result for %q: %w", p.path, err)
	}
	return nil
}

func (r *reduction) advance(h head) error {
	place, count := r.last.place+1, r.last.count
	if place > count { // another run starts
		place, count = 1, h.count
	}
	if h.place != place || h.count != count {
		return fmt.Errorf("expected result %d of %d, got %d of %d, for %q: lines are missing, repeated or out of order",
			place, count, h.place, h.count, h.path)
	}
	r.last = h
	return nil
}

// checkTypes refuses files that were read in different ways: the zip code "10115"
// of one would not be grouped with the number 10115 of another.
func (r *reduction) checkTypes(p *partial) error {
	isNumber := func(typ string) bool { return typ == "int" || typ == "float" }
	for _, name := range slices.Sorted(maps.Keys(p.Types)) {
		typ := p.Types[name]
		switch first, seen := r.columns[name]; {
		case typ == "any":
		case !seen:
			r.columns[name] = typeOrigin{typ, p.path}
		case typ != first.typ && (!isNumber(typ) || !isNumber(first.typ)):
			return fmt.Errorf("column %q has type %s in %q, but %s in %q; define (read-table path) in the job, and give its reader 'types",
				name, first.typ, first.path, typ, p.path)
		}
	}
	return nil
}

func (r *reduction) finish(ctx context.Context, console *console) (err error) {
	switch last := r.last; {
	case last.count == 0:
		return errors.New("-reduce got no partial result: -map failed, or was given no path")
	case last.place < last.count:
		return fmt.Errorf("-reduce got only %d of %d partial results: those after %q are missing", last.place, last.count, last.path)
	}
	j, result := r.job, r.result
	if j.defines(ctx, "finish") {
		if result, err = j.callFinish(ctx, console, result); err != nil {
			return err
		}
	}
	result, rows, err := j.asTable(ctx, result)
	if err != nil {
		return err
	}
	j.output.Writer = console
	if rows < 0 {
		return j.Print(ctx, result)
	}
	_, err = j.callStandard(ctx, "show", result, rows) // Print would stop at 20
	return err
}

// callFinish calls the job's finish. If that gives no value, what it printed is the result.
func (j *job) callFinish(ctx context.Context, console *console, result memlisp.Value) (memlisp.Value, error) {
	var printed bytes.Buffer
	j.output.Writer = &printed
	result, err := j.Call(ctx, "finish", result)
	j.output.Writer = errorStream{console}
	if err == nil && result == memlisp.Unspecified {
		j.output.Writer = console
	}
	_, writeErr := printed.WriteTo(&j.output)
	return result, errors.Join(err, writeErr)
}
