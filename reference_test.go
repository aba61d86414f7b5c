package memlisp

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

const referenceIntro = "# Reference\n\n" +
	"Every standard name, with the text that `(help name)` prints. Parameters in brackets are optional, and `...` repeats\n" +
	"the one before it. `go generate` writes this page from the definitions.\n\n" +
	"[Tables and files](#tables-and-files) · [Syntax](#syntax) · [Procedures](#procedures)\n"

func TestEveryNameHasHelp(t *testing.T) {
	for _, entry := range standard().Entries() {
		if !strings.HasSuffix(entry.Doc, ".") {
			t.Errorf("the help for %s should be whole sentences, not %q", entry.Name, entry.Doc)
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	const path = "docs/reference.md"
	want := reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is not current; run go generate (error: %v)", path, err)
	}
}

func reference() string {
	ofTables := slices.Concat(builtins.Builtins()...)
	asMarkdown := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "<", `\<`, "`", "\\`", "[", `\[`, "$", `\$`, "~", `\~`, "\n", " ")
	sections := map[string]string{}
	for _, entry := range standard().Entries() {
		title := "Procedures"
		if entry.Syntax {
			title = "Syntax"
		} else if slices.ContainsFunc(ofTables, func(b lisp.Builtin) bool { return b.Name == entry.Name }) {
			title = "Tables and files"
		}
		sections[title] += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(builtins.Signature(entry), "|", `\|`), asMarkdown.Replace(entry.Doc))
	}
	page := []string{referenceIntro}
	for _, title := range []string{"Tables and files", "Syntax", "Procedures"} {
		page = append(page, "\n## ", title, "\n\n| Form | What it does |\n|---|---|\n", sections[title])
	}
	return strings.Join(page, "")
}
