package builtins

import (
	"errors"
	"io"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/persist/csv"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/jsonl"
	"github.com/memlisp/memlisp/shard"
)

// Files holds a session's settings for reading and writing tables as files.
// Which files it may use is in its lisp.Config.
type Files struct {
	// Formats are those beside CSV and JSON Lines.
	Formats []exchange.Format
	// Progress, if it is set, hears how far the work on a file is. Its calls
	// never overlap, and the last for each file has done equal to total.
	Progress func(what string, done, total int64)
}

func (f *Files) format(name string) exchange.Format {
	for _, format := range append([]exchange.Format{csv.Format(), jsonl.Format()}, f.Formats...) {
		if format.Name == name {
			return format
		}
	}
	lisp.Fail("this format is not enabled; the host can do that with memlisp.WithFormat(%s.Format())", name)
	return exchange.Format{}
}

// FileAccess returns the files and standard streams that t's host has lent.
func FileAccess(t *lisp.Thread) files.Access {
	c := t.Config()
	return files.Access{FS: c.FS, OS: c.OSFiles, ReadOnly: c.ReadOnlyFiles, Stdin: currentPorts{t}, Stdout: currentPorts{t}}
}

// currentPorts makes "-" mean the current ports, so that it keeps its place
// among what the script itself reads and prints.
type currentPorts struct{ t *lisp.Thread }

func (p currentPorts) Read(b []byte) (n int, err error) {
	err = p.t.Try(func() { n = copy(b, library.CurrentInput(p.t).Take(p.t, len(b))) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (p currentPorts) Write(b []byte) (int, error) {
	if err := p.t.Try(func() { library.CurrentOutput(p.t).Write(p.t, b) }); err != nil {
		return 0, err
	}
	return len(b), nil
}

// A transfer is one reading or writing of a path. The format's goroutines take
// turns with its thread, a fork of the caller's.
type transfer struct {
	t       *lisp.Thread
	path    string
	format  exchange.Format
	request *exchange.Request
	held    int   // bytes that count against the memory limit
	total   int64 // as last reported
}

func startTransfer(t *lisp.Thread, format string, path lisp.Value, request *exchange.Request) *transfer {
	s := SessionOf(t)
	tr := &transfer{path: path.AsString(), format: s.Files.format(format), request: request}
	request.OnNotice, request.OnMemory = s.Notice, tr.hold
	if s.Files.Progress != nil {
		request.OnProgress = func(done, total int64) {
			tr.total = total
			s.Files.Progress(tr.path, done, total)
		}
	}
	tr.t = t.Fork()
	return tr
}

func (tr *transfer) end() {
	tr.release()
	tr.t.Join()
	if tr.total > 0 {
		tr.request.Progress(tr.total, tr.total)
	}
}

func (tr *transfer) hold(bytes int) error {
	return tr.t.Try(func() {
		if bytes < 0 {
			tr.t.Release(min(-bytes, tr.held))
		} else {
			tr.t.Hold(bytes)
		}
		tr.held = max(tr.held+bytes, 0)
	})
}

// release stops counting what was read, and returns its bytes.
func (tr *transfer) release() (bytes int) {
	bytes, tr.held = tr.held, 0
	tr.t.Release(bytes)
	return bytes
}

func (tr *transfer) find() files.Inputs {
	inputs, err := FileAccess(tr.t).Find(tr.t.Context(), tr.path)
	tr.check(err)
	return inputs
}

func (tr *transfer) read(inputs files.Inputs, target []exchange.Field) *exchange.Table {
	tr.release()
	tr.request.Target = target
	table, err := tr.format.Read(tr.t.Context(), inputs, tr.request)
	tr.check(err)
	return table
}

func (tr *transfer) write(table *shard.Table) {
	tr.check(FileAccess(tr.t).Create(tr.path, func(w io.Writer) error {
		return tr.format.Write(tr.t.Context(), w, table, tr.request)
	}))
}

// check raises err. What the interpreter itself raised goes on unwrapped, and a
// cancellation as its own, so that guard can catch neither that nor a limit.
func (tr *transfer) check(err error) {
	if raised, ok := errors.AsType[*lisp.Error](err); ok {
		panic(raised)
	}
	lisp.Check(tr.t.Context().Err())
	lisp.CheckFile(err)
}
