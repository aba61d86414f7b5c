package memlisp_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/persist/parquet"
)

func TestDefaultInterpreterIsClosed(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("SECRET", "hunter2")
	for _, name := range []string{"here.scm", "here.sld", "here.csv"} {
		check(t, os.WriteFile(name, []byte("(define-library (here))\n1\n"), 0o600))
	}
	in := open(t).NewInterp(memlisp.WithFormat(parquet.Format()))
	eval(t, in, `(define t (make-table '(a) '((1))))`)
	for _, src := range []string{
		`(open-input-file "here.scm")`, `(open-binary-input-file "here.scm")`, `(with-input-from-file "here.scm" read)`,
		`(load "here.scm")`, `(include "here.scm")`, `(import (here))`, `(delete-file "here.scm")`,
		`(open-output-file "new")`, `(call-with-output-file "new" close-port)`,
		`(read-csv "here.csv")`, `(read-csv "*.csv")`, `(load-csv nil "t" "here.csv")`, `(read-jsonl "here.csv")`,
		`(write-csv t "new")`, `(write-jsonl t "new")`, `(write-parquet t "new")`, `(plot t "new.svg")`, `(backup "new")`,
		`(exit 0)`, `(emergency-exit 0)`,
	} {
		_, err := in.Eval(t.Context(), src)
		if _, exited := errors.AsType[*memlisp.ExitError](err); err == nil || exited || strings.Contains(err.Error(), "undefined variable") {
			t.Errorf("%s gave the error %v", src, err)
		}
	}
	for _, src := range []string{`(file-exists? "here.scm")`, `(get-environment-variable "SECRET")`, `(pair? (get-environment-variables))`, `(string? (read-line))`} {
		expect(t, in, "(guard (e (#t #f)) "+src+")", "#f")
	}
	names, err := fs.Glob(os.DirFS("."), "*")
	check(t, err)
	expectEqual(t, names, []string{"here.csv", "here.scm", "here.sld"})
}

func TestWithFSLendsReadingOnly(t *testing.T) {
	var notices []string
	in := open(t).NewInterp(memlisp.WithNotices(func(m string) { notices = append(notices, m) }), memlisp.WithFS(fstest.MapFS{
		"one.scm":      {Data: []byte(`(define one 1)`)},
		"shop/tax.sld": {Data: []byte(`(define-library (shop tax) (import (scheme base)) (export rate) (begin (define rate 19)))`)},
		"a.csv":        {Data: []byte("day\n03/04/2024\n")},
	}))
	expect(t, in, `(load "one.scm") (import (shop tax)) (list one rate (row-count (read-csv "a.csv")))`, "(1 19 1)")
	if len(notices) != 1 {
		t.Errorf("the ambiguous date gave the notices %q", notices)
	}
	for _, src := range []string{`(load "../one.scm")`, `(load "go.mod")`, `(open-output-file "one.scm")`, `(write-csv (read-csv "a.csv") "b.csv")`} {
		if _, err := in.Eval(t.Context(), src); err == nil {
			t.Errorf("%s succeeded", src)
		}
	}
}

func TestLendingTheProcess(t *testing.T) {
	t.Chdir(t.TempDir())
	var out, errs strings.Builder
	finished := 0
	in := open(t).NewInterp(
		memlisp.WithStdin(strings.NewReader("hello\n")), memlisp.WithStdout(&out), memlisp.WithStderr(&errs),
		memlisp.WithEnv([]string{"A=b"}), memlisp.WithArgs("x", "y"), memlisp.WithExit(), memlisp.WithOSFiles(),
		memlisp.WithFormat(parquet.Format()),
		memlisp.WithProgress(func(_ string, done, total int64) {
			if done == total {
				finished++
			}
		}))
	expect(t, in, `(display (read-line)) (display 1 (current-error-port)) (list (get-environment-variable "A") (command-line))`, `("b" ("x" "y"))`)
	expectEqual(t, out.String()+"/"+errs.String(), "hello/1")
	expect(t, in, `(write-parquet (make-table '(a) '((1))) "t.parquet") (row-count (read-parquet "t.parquet"))`, "1")
	if finished < 2 {
		t.Errorf("progress was complete %d times for two files", finished)
	}
	_, err := in.Eval(t.Context(), `(guard (e (#t 0)) (exit 3))`)
	if exit, ok := errors.AsType[*memlisp.ExitError](err); !ok || exit.Code != 3 {
		t.Errorf("got %v", err)
	}
	expectFailure(t, open(t).NewInterp(memlisp.WithOSFiles()), `(read-parquet "t.parquet")`, "WithFormat")
}

func TestWithSchemasAndReadOnly(t *testing.T) {
	db := open(t)
	check(t, memlisp.Insert(t.Context(), db, "ours", "lines", []line{{}}))
	check(t, memlisp.Insert(t.Context(), db, "theirs", "lines", []line{{}}))
	in := db.NewInterp(memlisp.WithSchemas("ours"), memlisp.WithReadOnly())
	expect(t, in, `(list (row-count (tables)) (row-count "ours" "lines"))`, "(1 1)")
	expectFailure(t, in, `(row-count "theirs" "lines")`, "not open")
	if _, err := in.Eval(t.Context(), `(drop-table "ours" "lines")`); !errors.Is(err, memlisp.ErrReadOnly) {
		t.Errorf("got %v", err)
	}
	expect(t, db.NewInterp(memlisp.WithSchemas()), `(row-count (tables))`, "0")
}

func TestLimitsApplyAfreshToEachRun(t *testing.T) {
	in := open(t).NewInterp(memlisp.WithStepLimit(10_000), memlisp.WithIntegerLimit(100))
	for range 5 {
		expect(t, in, `(do ((i 0 (+ i 1))) ((= i 4000) i))`, "4000")
	}
	if _, err := in.Eval(t.Context(), `(guard (e (#t 0)) (do ((i 0 (+ i 1))) ((= i 40000))))`); !errors.Is(err, memlisp.ErrStepLimit) {
		t.Errorf("got %v", err)
	}
	expectFailure(t, in, `(expt 2 200)`, "bits")
}

func TestWithResultRow(t *testing.T) {
	full := errors.New("full")
	var got []line
	in := open(t).NewInterp(memlisp.WithResultRow(func(row memlisp.Value) error {
		l, err := memlisp.As[line](row)
		if got = append(got, l); len(got) == 2 {
			return full
		}
		return err
	}))
	_, err := in.Eval(t.Context(), `(for-each (lambda (n) (resultrow (list "sku" "a" "qty" n))) '(1 2 3))`)
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	expectEqual(t, got, []line{{"a", 1}, {"a", 2}})
}

func TestHostsLinkNeitherReadlineNorParquet(t *testing.T) {
	list := func(pkg string) string {
		out, err := exec.Command("go", "list", "-deps", pkg).Output()
		check(t, err)
		return string(out)
	}
	root, command := list("."), list("./cmd/memlisp")
	for _, library := range []string{"github.com/chzyer/readline", "github.com/parquet-go/"} {
		if strings.Contains(root, library) || !strings.Contains(command, library) {
			t.Errorf("the command alone should depend on %s", library)
		}
	}
}
