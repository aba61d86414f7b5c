package library

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memlisp/memlisp/lisp"
)

var files = []lisp.Builtin{
	{Name: "open-input-file", Params: "path", Doc: "Returns a port that reads the text of a file.", Effects: lisp.Shared,
		Fn1: func(t *lisp.Thread, path lisp.Value) lisp.Value { return openInput(t, path, false) }},
	{Name: "open-binary-input-file", Params: "path", Doc: "Returns a port that reads the bytes of a file.", Effects: lisp.Shared,
		Fn1: func(t *lisp.Thread, path lisp.Value) lisp.Value { return openInput(t, path, true) }},
	{Name: "open-output-file", Params: "path", Doc: "Creates or empties a file, and returns a port that writes text to it.", Effects: lisp.Shared,
		Fn1: func(t *lisp.Thread, path lisp.Value) lisp.Value { return openOutput(t, path, false) }},
	{Name: "open-binary-output-file", Params: "path", Effects: lisp.Shared,
		Doc: "Creates or empties a file, and returns a port that writes bytes to it.",
		Fn1: func(t *lisp.Thread, path lisp.Value) lisp.Value { return openOutput(t, path, true) }},

	{Name: "call-with-input-file", Params: "path f", Doc: "Is call-with-port on a port from open-input-file.", Effects: lisp.Shared | lisp.Calls1,
		Fn2: func(t *lisp.Thread, path, f lisp.Value) lisp.Value {
			f.AsProcedure()
			return callWithPort(t, openInput(t, path, false), f)
		}},
	{Name: "call-with-output-file", Params: "path f", Doc: "Is call-with-port on a port from open-output-file.", Effects: lisp.Shared | lisp.Calls1,
		Fn2: func(t *lisp.Thread, path, f lisp.Value) lisp.Value {
			f.AsProcedure()
			return callWithPort(t, openOutput(t, path, false), f)
		}},
	{Name: "with-input-from-file", Params: "path thunk", Doc: "Calls thunk with a file as the current input port.", Effects: lisp.Shared | lisp.Calls1,
		Fn2: func(t *lisp.Thread, path, thunk lisp.Value) lisp.Value {
			return withPort(t, thunk.AsProcedure(), currentInput, openInput(t, path, false))
		}},
	{Name: "with-output-to-file", Params: "path thunk", Doc: "Calls thunk with a file as the current output port.", Effects: lisp.Shared | lisp.Calls1,
		Fn2: func(t *lisp.Thread, path, thunk lisp.Value) lisp.Value {
			return withPort(t, thunk.AsProcedure(), currentOutput, openOutput(t, path, false))
		}},

	{Name: "file-exists?", Params: "path", Doc: "Tells whether there is a file or a directory at path.", Effects: lisp.Shared, Fn1: fileExists},
	{Name: "delete-file", Params: "path", Doc: "Removes a file.", Effects: lisp.Shared,
		Fn1: func(t *lisp.Thread, path lisp.Value) lisp.Value {
			lisp.CheckFile(os.Remove(writablePath(t, path)))
			return lisp.Unspecified
		}},
}

func openInput(t *lisp.Thread, path lisp.Value, binary bool) lisp.Value {
	f, err := t.Open(path.AsString())
	lisp.CheckFile(err)
	var r io.Reader = f
	if !binary {
		r = transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	}
	return lisp.NewInputPort(t, path.Str(), r, f, binary).Value()
}

func writablePath(t *lisp.Thread, path lisp.Value) string {
	if path.AsString(); !t.Config().WritesFiles() {
		lisp.CheckFile(lisp.Errorf("the host does not allow changing files, such as %v: %w", path, fs.ErrPermission))
	}
	return path.Str()
}

func openOutput(t *lisp.Thread, path lisp.Value, binary bool) lisp.Value {
	f, err := os.Create(writablePath(t, path))
	lisp.CheckFile(err)
	return lisp.NewFileOutputPort(t, f, binary).Value()
}

func withPort(t *lisp.Thread, thunk lisp.Value, current *lisp.Parameter, port lisp.Value) lisp.Value {
	result := current.With(t, port, func() lisp.Value { return t.Call(thunk) })
	port.Port().Close()
	return result
}

func fileExists(t *lisp.Thread, path lisp.Value) lisp.Value {
	var err error
	if t.Config().OSFiles {
		_, err = os.Stat(path.AsString()) // opening would wait on a pipe
	} else if f, failure := t.Open(path.AsString()); failure == nil {
		err = f.Close()
	} else {
		err = failure
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return lisp.False
	}
	lisp.CheckFile(err)
	return lisp.True
}
