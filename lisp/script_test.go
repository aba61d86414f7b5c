package lisp_test

import (
	"os"
	"testing"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/stdlib"
)

var standard = lisp.NewEnvironment(lisp.Definitions{Builtins: library.Builtins(), Libraries: stdlib.Files})

func TestEvaluator(t *testing.T) {
	lisptest.Files(t, "testdata/eval_*.scm", func(*testing.T) *lisp.Interp {
		return standard.NewInterp(lisp.Config{FS: os.DirFS(".")})
	})
}

// eval returns what write prints for the value of src.
func eval(t *testing.T, in *lisp.Interp, src string) string {
	t.Helper()
	v, err := in.Eval(t.Context(), "test.scm", src)
	if err != nil {
		t.Fatalf("%.200s: %v", src, err)
	}
	return v.String()
}

func expect(t *testing.T, in *lisp.Interp, src, want string) {
	t.Helper()
	if got := eval(t, in, src); got != want {
		t.Errorf("%.200s gives %s, want %s", src, got, want)
	}
}
