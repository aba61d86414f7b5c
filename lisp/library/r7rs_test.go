package library_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/stdlib"
)

var environment = sync.OnceValue(func() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{Builtins: library.Builtins(), Libraries: stdlib.Files})
})

func TestData(t *testing.T) {
	lisptest.Files(t, "testdata/data/*.scm", func(*testing.T) *lisp.Interp {
		return environment().NewInterp(lisp.Config{OSFiles: true})
	})
}

// The files in testdata/r7rs are portable, and Guile is their second opinion.

const testVariable = "R7RS_TEST=on"

func TestR7RS(t *testing.T) {
	runPortableTests(t, func(t *testing.T, program string) string {
		var out strings.Builder
		in := environment().NewInterp(lisp.Config{Stdout: &out, OSFiles: true, Environ: []string{testVariable}})
		if _, err := in.Eval(t.Context(), "test", program); err != nil {
			t.Error(err)
		}
		return out.String()
	})
}

func TestR7RSInGuile(t *testing.T) {
	guile, err := exec.LookPath("guile")
	if err != nil {
		t.Skip("guile is not installed")
	}
	imports := contentOf(t, "testdata/r7rs/support/guile.scm")
	runPortableTests(t, func(t *testing.T, program string) string {
		if err := os.WriteFile("test.scm", []byte(imports+program), 0o600); err != nil {
			t.Fatal(err)
		}
		var warnings strings.Builder
		cmd := exec.CommandContext(t.Context(), guile, "--no-auto-compile", "--r7rs", "test.scm")
		cmd.Env, cmd.Stderr = append(os.Environ(), testVariable, "LC_ALL=C.UTF-8"), &warnings
		out, err := cmd.Output()
		if err != nil {
			t.Errorf("%v\n%s", err, &warnings)
		}
		return string(out)
	})
}

// runPortableTests has run print the report of each file, in an empty directory.
func runPortableTests(t *testing.T, run func(t *testing.T, program string) string) {
	t.Helper()
	paths, err := filepath.Glob("testdata/r7rs/*.scm")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no tests (%v)", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			program := contentOf(t, "testdata/r7rs/support/check.scm") + contentOf(t, path) + "(report)"
			t.Chdir(t.TempDir())
			if report := run(t, program); strings.Contains(report, "FAIL") || !strings.HasSuffix(report, " passed\n") {
				t.Error(report)
			}
		})
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestEveryR7RSNameIsDefined(t *testing.T) {
	defined := map[string]bool{}
	for _, entry := range environment().Entries() {
		defined[entry.Name] = true
	}
	for name := range strings.FieldsSeq(contentOf(t, "testdata/r7rs/support/names.txt")) {
		if !defined[name] {
			t.Errorf("%s is not defined", name)
		}
	}
}
