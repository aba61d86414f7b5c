// Package exchange is what the file formats have in common: the shape of a
// request to read or write, and the machinery that takes text to shards and
// back on all cores.
//
// A text format supplies a [Layout], which finds where rows end and splits them
// into cells. [ReadText] does the rest. It guesses the types from the first
// block, then parses every block straight into vectors and encodes a shard as
// soon as it is full. Meanwhile every cell is checked against the guess, and a
// column that turns out to be of another type is parsed again in a second pass.
// So types come from whole columns, and no more than a block for each goroutine
// is ever held as text.
package exchange

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/shard"
)

// A Format reads and writes one kind of file.
type Format struct {
	// Name is the end of its procedures' names, as in read-csv.
	Name  string
	Read  func(context.Context, files.Inputs, *Request) (*Table, error)
	Write func(context.Context, io.Writer, Source, *Request) error
}

// A Field is the name and type of a column.
type Field struct {
	Name string
	Type shard.Type
}

// A Table is what was read: for each shard, one column for each field.
type Table struct {
	Fields []Field
	Shards [][]*shard.Column
}

// NewTable returns the table whose field i has the given column in each shard.
func NewTable(fields []Field, columns func(i int) []*shard.Column) *Table {
	t := &Table{Fields: fields}
	for i := range fields {
		for s, column := range columns(i) {
			if i == 0 {
				t.Shards = append(t.Shards, make([]*shard.Column, len(fields)))
			}
			t.Shards[s][i] = column
		}
	}
	return t
}

// A Source is what is to be written, in parts of at most shard.MaxRows rows.
type Source struct {
	Fields []Field
	Parts  int
	// Column returns the values of one field in one part. They are valid until
	// scratch is used again. Goroutines may call it at once.
	Column func(part, field int, scratch *shard.Scratch) (shard.Vector, error)
}

// A Request holds a user's options and the ways to answer. Each format ignores
// the options that are not its own. The zero Request is ready for use.
type Request struct {
	infer.Rules
	// Types gives the type of some columns, and AllTypes that of the others.
	Types    []Field
	AllTypes shard.Type
	// Target lists the columns of the table that the rows will join, if any.
	Target []Field
	// Encoding is nil for UTF-8.
	Encoding encoding.Encoding

	// Separator is 0 if a reader is to find it; a writer then uses a comma.
	Separator byte
	NoHeader  bool
	// Skip is the number of lines above the header, or nil if a reader is to find it.
	Skip          *int
	KeepBlankRows bool
	RawFormulas   bool
	// PlainJSON writes any cells without the tags that keep their Scheme types.
	PlainJSON bool

	// These may be nil, and their calls never overlap. OnMemory hears of the
	// bytes that a read takes or, if they are negative, gives back; an error
	// from it ends the read.
	OnMemory   func(bytes int) error
	OnNotice   func(message string)
	OnProgress func(done, total int64)

	notices []string
}

// Notice tells the user something in one line, unless it has been said.
func (r *Request) Notice(format string, args ...any) {
	const most = 20
	message := fmt.Sprintf(format, args...)
	if r.OnNotice == nil || len(r.notices) > most || slices.Contains(r.notices, message) {
		return
	}
	if r.notices = append(r.notices, message); len(r.notices) > most {
		message = "further notices about these files are left out"
	}
	r.OnNotice(message)
}

// Progress tells the user how far the work is.
func (r *Request) Progress(done, total int64) {
	if r.OnProgress != nil {
		r.OnProgress(done, total)
	}
}

// Hold counts memory that a read takes or gives back.
func (r *Request) Hold(bytes int) error {
	if r.OnMemory == nil {
		return nil
	}
	return r.OnMemory(bytes)
}

// Spec returns what the options and the target say about a column of a file.
// Its name is then the target's.
func (r *Request) Spec(name string) (string, infer.Spec, error) {
	spec := infer.Spec{Type: r.AllTypes}
	if i := FindField(r.Types, name); i >= 0 {
		spec.Type = r.Types[i].Type
	}
	spec.Round = spec.Type != 0
	if r.Target == nil {
		return name, spec, nil
	}
	i := FindField(r.Target, name)
	if i < 0 {
		return "", spec, fmt.Errorf("the table has no column %s%s", infer.Quote(name), suggest.Hint(name, Names(r.Target)))
	}
	target := r.Target[i]
	if spec.Type != 0 && spec.Type != target.Type {
		return "", spec, fmt.Errorf("'types makes column %s %s, but in the table it is %s", infer.Quote(name), spec.Type, target.Type)
	}
	spec.Type = target.Type
	return target.Name, spec, nil
}

// CheckTypes reports a column that Types names and the files lack.
func (r *Request) CheckTypes(found []Field) error {
	for _, f := range r.Types {
		if FindField(found, f.Name) < 0 {
			return fmt.Errorf("'types names column %s, which is not in the file%s", infer.Quote(f.Name), suggest.Hint(f.Name, Names(found)))
		}
	}
	return nil
}

// FindField returns the place of the field with exactly that name, or else of
// the first with that name in another letter case, or -1.
func FindField(fields []Field, name string) int {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Names returns the names of the fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
