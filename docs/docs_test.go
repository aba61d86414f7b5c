// Package docs_test runs the examples in the README and in the pages beside it.
// CONTRIBUTING.md describes the kinds of block.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/persist/parquet"
)

// A block is fenced text in a page.
type block struct {
	kind, text string
	line       int // of the first line of text
}

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func blocksOf(page string) (blocks []block) {
	for _, m := range fence.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{page[m[2]:m[3]], page[m[4]:m[5]], 1 + strings.Count(page[:m[4]], "\n")})
	}
	return blocks
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

var root = must(filepath.Abs(".."))

func pages() []string {
	repository := os.DirFS(root)
	return append(must(fs.Glob(repository, "*.md")), must(fs.Glob(repository, "*/*.md"))...)
}

func readPage(page string) string { return string(must(os.ReadFile(filepath.Join(root, page)))) }

func TestExamples(t *testing.T) {
	bin := t.TempDir()
	buildCommand := sync.OnceValue(func() error {
		build := exec.Command("go", "build", "-o", bin, "./cmd/memlisp")
		build.Dir, build.Stderr = root, os.Stderr
		return build.Run()
	})
	for _, page := range pages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			r := newReader(t, page)
			for _, b := range blocksOf(readPage(page)) {
				switch b.kind {
				case "scheme":
					r.runScheme(b)
				case "output":
					r.compare(b.line, r.printed.String(), b.text)
				case "console":
					if err := buildCommand(); err != nil {
						t.Fatal(err)
					}
					r.runConsole(b, bin)
				case "go":
					r.findGo(b)
				case "text", "sh":
				default:
					t.Errorf("%s:%d: a block must be scheme, output, console, go, sh or text, not %q", page, b.line, b.kind)
				}
			}
		})
	}
}

// A reader tries the examples of one page, in order, in an empty folder.
type reader struct {
	*testing.T
	page    string
	in      *memlisp.Interp
	printed *strings.Builder // by the last block of Scheme
}

func newReader(t *testing.T, page string) *reader {
	// On disk, so that a page can show what needs a directory.
	db := must(memlisp.Open(t.TempDir(), memlisp.WithNoSync()))
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	printed := new(strings.Builder)
	return &reader{t, page, db.NewInterp(
		memlisp.WithStdout(printed), memlisp.WithStderr(printed), memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()),
		memlisp.WithNotices(func(message string) { fmt.Fprintln(printed, "notice:", message) }),
	), printed}
}

func (r *reader) compare(line int, got, want string) {
	if strings.TrimSpace(got) != strings.TrimSpace(want) {
		r.Errorf("%s:%d: got\n%s\nwant\n%s", r.page, line, got, want)
	}
}

var claim = regexp.MustCompile(`;+ => (.*)`)

func (r *reader) runScheme(b block) {
	r.printed.Reset()
	start := 0
	eval := func(end int) (memlisp.Value, error) {
		// Blank lines in front make the positions of errors those of the page.
		src := strings.Repeat("\n", b.line-1+strings.Count(b.text[:start], "\n")) + b.text[start:end]
		start = end
		return r.in.EvalNamed(r.Context(), r.page, src)
	}
	for _, m := range claim.FindAllStringSubmatchIndex(b.text, -1) {
		line, want := b.line+strings.Count(b.text[:m[0]], "\n"), b.text[m[2]:m[3]]
		v, err := eval(m[1])
		if message, ok := strings.CutPrefix(want, "error: "); ok {
			if err == nil || !strings.Contains(err.Error(), message) {
				r.Errorf("%s:%d: got %v and the error %v, want one with %q", r.page, line, v, err, message)
			}
		} else if err != nil {
			r.Fatal(err)
		} else {
			r.compare(line, r.written(v), want)
		}
	}
	if _, err := eval(len(b.text)); err != nil {
		r.Fatal(err)
	}
}

func (r *reader) written(v memlisp.Value) string {
	port := must(r.in.Call(r.Context(), "open-output-string"))
	must(r.in.Call(r.Context(), "write", v, port))
	return must(memlisp.As[string](must(r.in.Call(r.Context(), "get-output-string", port))))
}

// runConsole runs each line that starts with "$ ", and expects the lines below it.
func (r *reader) runConsole(b block, bin string) {
	if _, err := exec.LookPath("sh"); err != nil {
		r.Skip("there is no shell to run commands in")
	}
	for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		shell := exec.Command("sh", "-c", command)
		shell.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		got, _ := shell.CombinedOutput() // a page may show a failure; what it prints is checked
		r.compare(b.line, string(got), want)
	}
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

var testedGo = sync.OnceValue(func() string {
	var all strings.Builder
	for _, pattern := range []string{"example*_test.go", "*/example*_test.go", "*/*/example*_test.go", "examples/*/*.go"} {
		for _, file := range must(fs.Glob(os.DirFS(root), pattern)) {
			all.WriteString(words(readPage(file)))
		}
	}
	return all.String()
})

// findGo expects each paragraph of a block to be part of an example that tests run.
func (r *reader) findGo(b block) {
	for paragraph := range strings.SplitSeq(b.text, "\n\n") {
		if !strings.Contains(testedGo(), words(paragraph)) {
			r.Errorf("%s:%d: this is in no example_test.go and no program of examples/:\n%s", r.page, b.line, paragraph)
		}
	}
}

func TestFirstCommandOfTheReadme(t *testing.T) {
	command, _, _ := strings.Cut(blocksOf(readPage("README.md"))[0].text, "#")
	args := strings.Fields(command)
	first := exec.Command(args[0], args[1:]...)
	first.Dir = root
	if got, err := first.Output(); err != nil || string(got) != readPage("examples/sales.out") {
		t.Errorf("%s printed\n%s\nand ended with %v", command, got, err)
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+[./][\w./-]*)(#[\w-]*)?\)`)
	for _, page := range pages() {
		for _, m := range link.FindAllStringSubmatch(readPage(page), -1) {
			if _, err := os.Stat(filepath.Join(root, filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, m[1])
			}
		}
	}
}
