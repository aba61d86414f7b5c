package lisp

import (
	"io/fs"
	"strings"
)

// indexParts finds the standard libraries in folders, whose exports need an import:
// (memlisp a b) is a/b.scm.
func indexParts(files fs.FS) map[string]*stdLibrary {
	parts := map[string]*stdLibrary{}
	if files == nil {
		return parts
	}
	others, err := fs.Glob(files, "*.scm")
	Check(err)
	paths, err := fs.Glob(files, "*/*.scm")
	Check(err)
	for i, path := range paths {
		text, err := fs.ReadFile(files, path)
		Check(err)
		parts["memlisp/"+strings.TrimSuffix(path, ".scm")] = &stdLibrary{file: "stdlib/" + path, source: string(text), index: len(others) + i}
	}
	return parts
}

// partExports returns the exports of a standard library in a folder, or nil if there is none of that name.
func (u *use) partExports(name string) importSet {
	l := u.t.in.env.parts()[name]
	if l == nil {
		return nil
	}
	if u.t.ensureLoaded(l); !l.loaded.Load() {
		u.fail("the library in " + l.file + " imports itself")
	}
	set := importSet{}
	for id, b := range l.exports {
		set[id] = imported{binding: b}
	}
	return set
}
