package builtins

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/lisp"
)

var helpBuiltins = []lisp.Builtin{
	{
		Name: "%help", Params: "[subject]", Effects: lisp.Shared,
		Doc: "Is what help expands to.",
		Fn:  showHelp,
	},
}

const overview = `(help name)      explains a standard name, as in (help scan)
(help "words")   searches all help for words
(tables)         lists the tables
(describe t)     lists a table's columns; see also summarize, show and plot
(load-csv "shop" "sales" "sales.csv")  loads a file
In the REPL, $_ is the last value and ,time turns timing on and off.
`

func showHelp(t *lisp.Thread, args []lisp.Value) lisp.Value {
	out, screen := output(t)
	if screen.Width == 0 || screen.Width > 100 {
		screen.Width = 100
	}
	entries := t.Interp().Environment().Entries()
	switch {
	case len(args) == 0:
		out.WriteString(t, overview)
	case args[0].IsString():
		out.WriteString(t, searchHelp(screen, entries, args[0].Str()))
	case args[0].IsSymbol():
		out.WriteString(t, explain(screen, entryFor(t, entries, args[0].SymbolName())))
	default:
		panic(&lisp.Error{Proc: "help", Message: "expected a name or a string, got", Irritants: []lisp.Value{args[0]}})
	}
	return lisp.Unspecified
}

// entryFor prefers the program's own definition of a name, as a call would.
func entryFor(t *lisp.Thread, entries []lisp.Entry, name string) lisp.Entry {
	names := t.Interp().Names()
	if slices.Contains(names, name) {
		return lisp.Entry{Name: name}
	}
	for _, entry := range entries {
		if entry.Name == name {
			return entry
		}
		names = append(names, entry.Name)
	}
	hint := cmp.Or(suggest.Hint(name, names), fmt.Sprintf("; (help %q) searches for it", name))
	panic(&lisp.Error{Proc: "help", Message: "nothing is named " + name + hint})
}

// Signature returns how a call of the entry is written.
func Signature(entry lisp.Entry) string {
	return "(" + strings.TrimSpace(entry.Name+" "+entry.Params) + ")"
}

func explain(screen grid.Screen, entry lisp.Entry) string {
	if entry.Doc == "" {
		return grid.Escape(entry.Name) + " is defined by this program or its host.\n"
	}
	lines := grid.Wrap(entry.Doc, screen.Width-2)
	return screen.Paint(grid.Bold, Signature(entry)) + "\n  " + strings.Join(lines, "\n  ") + "\n"
}

// searchHelp explains the entries that hold every word, those that hold them in
// their names first. Of many it gives only the names.
func searchHelp(screen grid.Screen, entries []lisp.Entry, query string) string {
	const mostExplained = 12
	words := strings.Fields(strings.ToLower(query))
	holdsAll := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	var named, described []lisp.Entry
	for _, entry := range entries {
		if holdsAll(entry.Name) {
			named = append(named, entry)
		} else if holdsAll(entry.Name + " " + entry.Doc) {
			described = append(described, entry)
		}
	}
	found := slices.Concat(named, described)
	if len(found) == 0 {
		return "No help mentions that.\n"
	}
	var text, others strings.Builder
	for i, entry := range found {
		if i < mostExplained {
			text.WriteString(explain(screen, entry))
		} else {
			others.WriteString(" " + entry.Name)
		}
	}
	if others.Len() > 0 {
		text.WriteString(strings.Join(grid.Wrap("Also:"+others.String(), screen.Width), "\n") + "\n")
	}
	return text.String()
}
