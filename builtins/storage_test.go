package builtins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/persist"
)

func storedSession(t *testing.T, dir string) *builtins.Session {
	t.Helper()
	store, err := persist.Open(dir, persist.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return &builtins.Session{DB: store.DB(), Store: store}
}

func connectWithFiles(s *builtins.Session) *lisp.Interp {
	return tableEnvironment().NewInterp(lisp.Config{Host: s, OSFiles: true})
}

func TestBackupHoldsTheLastCommit(t *testing.T) {
	for _, s := range []*builtins.Session{storedSession(t, t.TempDir()), {DB: withCounter(t)}} {
		dir := t.TempDir()
		lisptest.Run(t, connectWithFiles(s), "backup", fmt.Sprintf(`
			(create-table nil 'notes '((text string)))
			(insert nil 'notes '(text) '(("committed")))
			(transaction
			  (insert nil 'notes '(text) '(("not yet")))
			  (test #t (check-database))
			  (backup %q))`, dir))
		lisptest.Run(t, connect(storedSession(t, dir)), "restore", `(test '(("committed")) (contents (table nil 'notes)))`)
	}
}

func TestBackupNeedsFilesAndEverySchema(t *testing.T) {
	s, dir := storedSession(t, t.TempDir()), filepath.Join(t.TempDir(), "copy")
	lisptest.Run(t, connect(s), "closed", fmt.Sprintf(`(test-error "does not allow" (backup %q))`, dir))
	s.Schemas = []string{"main"}
	lisptest.Run(t, connectWithFiles(s), "limited", fmt.Sprintf(`(test-error "every schema" (backup %q))`, dir))
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused backup made its directory")
	}
}

func TestCheckDatabaseNamesTheDamagedFile(t *testing.T) {
	dir := t.TempDir()
	in := connect(storedSession(t, dir))
	if err := os.WriteFile(filepath.Join(dir, "manifest"), []byte("overwritten"), 0o600); err != nil {
		t.Fatal(err)
	}
	lisptest.Run(t, in, "check", `(test-error "manifest is damaged at offset 0" (check-database))`)
}
