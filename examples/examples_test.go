// Package examples_test runs each script and program of this folder, and
// compares what it prints with the file of the same name that ends in .out.
// The tests of cmd/memlisp run the jobs in spark/.
package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExamples(t *testing.T) {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/memlisp", "./...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name, isScript := strings.CutSuffix(entry.Name(), ".scm")
		if _, err := os.Stat(filepath.Join(name, "main.go")); !isScript && err != nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			example := exec.Command(filepath.Join(bin, name))
			if isScript {
				example = exec.Command(filepath.Join(bin, "memlisp"), entry.Name())
			}
			example.Dir = t.TempDir()
			if err := os.CopyFS(example.Dir, os.DirFS(".")); err != nil {
				t.Fatal(err)
			}
			got, err := example.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, got)
			}
			if want, err := os.ReadFile(name + ".out"); err != nil || string(got) != string(want) {
				t.Errorf("got\n%s\nwant (error: %v)\n%s", got, err, want)
			}
		})
	}
}
