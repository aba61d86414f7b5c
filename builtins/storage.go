package builtins

import (
	"io/fs"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/persist"
)

var storageBuiltins = []lisp.Builtin{
	{
		Name: "check-database", Effects: lisp.Shared | lisp.ReadsTables,
		Doc: "Reads and verifies everything that the database has on disk. Gives #t, or raises an error that names the damaged file and offset.",
		Fn: func(t *lisp.Thread, _ []lisp.Value) lisp.Value {
			if store := SessionOf(t).Store; store != nil {
				lisp.Check(store.Check(t.Context()))
			}
			return lisp.True
		},
	},
	{
		Name: "backup", Params: "directory", Effects: lisp.Shared | lisp.ReadsTables,
		Doc: "Copies the database, as of the last commit, to a new or empty directory that can then be opened. Others go on reading and writing meanwhile.",
		Fn1: func(t *lisp.Thread, directory lisp.Value) lisp.Value {
			s, dir := SessionOf(t), directory.AsString()
			switch {
			case !t.Config().WritesFiles():
				lisp.CheckFile(lisp.Errorf("the host does not allow changing files, such as %v: %w", directory, fs.ErrPermission))
			case s.Schemas != nil:
				lisp.Fail("a backup holds every schema, and this interpreter may see only some")
			case s.Store != nil:
				lisp.Check(s.Store.Backup(t.Context(), dir))
			default:
				lisp.Check(persist.Save(t.Context(), s.DB.Snapshot(), dir))
			}
			return lisp.Unspecified
		},
	},
}
