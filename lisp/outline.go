package lisp

import (
	"io/fs"
	"strings"
	"sync"
)

// Starting up and help must not read the standard libraries as Scheme, which
// takes milliseconds. They go by the text instead: one (export name …), and
// definitions that each start a line, under their comment.

func indexLibraries(files fs.FS) map[string]*stdLibrary {
	exports := map[string]*stdLibrary{}
	if files == nil {
		return exports
	}
	paths, err := fs.Glob(files, "*.scm")
	Check(err)
	for i, path := range paths {
		text, err := fs.ReadFile(files, path)
		Check(err)
		l := &stdLibrary{file: "stdlib/" + path, source: string(text), index: i}
		l.outline = sync.OnceValue(func() map[string]outlined { return outline(l.source) })
		_, list, _ := strings.Cut(l.source, "(export")
		for line := range strings.Lines(list) {
			line, _, _ = strings.Cut(line, ";")
			line, _, last := strings.Cut(line, ")")
			for name := range strings.FieldsSeq(line) {
				exports[name] = l
			}
			if last {
				break
			}
		}
	}
	return exports
}

// outlined is what the text says about a definition.
type outlined struct {
	isSyntax bool
	comment  string // the comment lines above it
	rest     string // the text after its name, if that is in parentheses
	indent   int
}

func outline(source string) map[string]outlined {
	definitions := map[string]outlined{}
	offset, commentStart := 0, 0
	for line := range strings.Lines(source) {
		start := offset
		offset += len(line)
		text := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(text, ";") {
			continue
		}
		d := outlined{comment: source[commentStart:start], indent: len(line) - len(text)}
		commentStart = offset
		keyword, text, _ := strings.Cut(strings.TrimPrefix(text, "(begin "), " ")
		if !strings.HasPrefix(keyword, "(define") {
			continue
		}
		d.isSyntax = keyword == "(define-syntax" || keyword == "(define-macro"
		text, hasParams := strings.CutPrefix(text, "(")
		end := strings.IndexAny(text+" ", " )\r\n")
		if hasParams {
			d.rest = source[offset-len(text)+end:]
		}
		if other, ok := definitions[text[:end]]; !ok || d.indent < other.indent {
			definitions[text[:end]] = d
		}
	}
	return definitions
}

// entry describes an export. Its parameters come from a first line of comment
// such as `;; (name a [b])`, or else from the definition.
func (l *stdLibrary) entry(name string) Entry {
	d := l.outline()[name]
	params, _, _ := strings.Cut(d.rest, ")")
	if fixed, rest, ok := strings.Cut(params, " . "); ok {
		params = fixed + " " + rest + " ..."
	}
	var doc []string
	for line := range strings.Lines(d.comment) {
		line = strings.TrimSpace(strings.TrimLeft(line, "; \t"))
		if usage, ok := strings.CutPrefix(line, "("+name); ok && doc == nil && strings.HasSuffix(usage, ")") {
			params = strings.TrimSuffix(usage, ")")
		} else if line != "" {
			doc = append(doc, line)
		}
	}
	return Entry{name, strings.Join(strings.Fields(params), " "), strings.Join(doc, " "), d.isSyntax}
}
