// Package lisptest runs tests that are written in Scheme.
//
// A test file is a script with three more forms:
//
//	(test expected expr)        ; the two values must write alike, so 1 is not 1.0
//	(test-assert expr)          ; the value must be true
//	(test-error "text" expr)    ; expr must raise an error whose line holds the text
//
// A failure is reported with its position, and the file goes on.
package lisptest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

const forms = `
(define-syntax test
  (syntax-rules () ((_ expected expr) (%test expected (lambda () expr)))))
(define-syntax test-assert
  (syntax-rules () ((_ expr) (%test #t (lambda () (if expr #t #f))))))
(define-syntax test-error
  (syntax-rules () ((_ text expr) (%test-error text (lambda () expr)))))`

// Files runs each file that matches pattern as a subtest, in an interpreter of
// its own.
func Files(t *testing.T, pattern string, newInterp func(t *testing.T) *lisp.Interp) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s (%v)", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			src, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			Run(t, newInterp(t), path, string(src))
		})
	}
}

// Run runs the tests in src.
func Run(t *testing.T, in *lisp.Interp, file, src string) {
	t.Helper()
	in.Define("%test", lisp.NewBuiltin(lisp.Builtin{
		Name: "test", Params: "expected thunk", Effects: lisp.Unknown,
		Fn2: func(th *lisp.Thread, want, thunk lisp.Value) lisp.Value {
			if got, err := th.Apply(thunk); err != nil {
				t.Errorf("%v: got error %v, want %v", th.Pos(), err, want)
			} else if written(th, got) != written(th, want) {
				t.Errorf("%v: got %v, want %v", th.Pos(), written(th, got), written(th, want))
			}
			return lisp.Unspecified
		},
	}))
	in.Define("%test-error", lisp.NewBuiltin(lisp.Builtin{
		Name: "test-error", Params: "text thunk", Effects: lisp.Unknown,
		Fn2: func(th *lisp.Thread, text, thunk lisp.Value) lisp.Value {
			if got, err := th.Apply(thunk); err == nil {
				t.Errorf("%v: got %v, want an error with %v", th.Pos(), got, text)
			} else if !strings.Contains(err.Error(), text.AsString()) {
				t.Errorf("%v: got error %q, want one with %v", th.Pos(), err, text)
			}
			return lisp.Unspecified
		},
	}))
	if _, err := in.Eval(t.Context(), "lisptest", forms); err != nil {
		t.Fatal(err)
	}
	if _, err := in.Eval(t.Context(), file, src); err != nil {
		t.Fatal(err)
	}
}

func written(th *lisp.Thread, v lisp.Value) string {
	port := th.Call(th.Lookup("open-output-string"))
	th.Call(th.Lookup("write"), v, port)
	return th.Call(th.Lookup("get-output-string"), port).Str()
}
