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
	Write func(context.Context, io.Writer, *shard.Table, *Request) error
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
