package persist

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/memlisp/memlisp/persist/internal/crashfs"
	"github.com/memlisp/memlisp/shard"
)

func TestBackupIsDurableOrRefused(t *testing.T) {
	script := newScript(t, 3, 60)
	fs := crashfs.New()
	s := openInMemory(t, fs, tiny)
	script.playAll(t, s.db)
	settle(s)
	var crashes []*crashfs.FS
	fs.Hook = func(op, _ string) error {
		if changesDisk(op) { // reads run in parallel
			crashes = append(crashes, fs.Killed())
		}
		return nil
	}
	target, err := newDirectory(fs, filepath.FromSlash("/backups/first"))
	must(t, err)
	must(t, s.Backup(t.Context(), target.root))
	fs.Hook = nil

	rng := rand.New(rand.NewPCG(1, 1))
	for _, crash := range crashes {
		target.fs = crash.PowerLost(rng)
		names, _ := target.fs.List(target.root)
		if copied, err := open(target, tiny); err == nil && len(names) > 0 && mustDump(t, copied.db) != script.states[60] {
			t.Errorf("an unfinished backup of %v opens with other rows", names)
		}
	}
	for range 20 {
		target.fs = fs.PowerLost(rng)
		copied, err := open(target, tiny)
		must(t, err)
		if mustDump(t, copied.db) != script.states[60] {
			t.Fatal("the backup has other rows")
		}
	}
}

func TestFailedBackupLeavesNothingAndHarmsNothing(t *testing.T) {
	fs := crashfs.New()
	s := openInMemory(t, fs, tiny)
	addNote(t, s, "x")
	target, err := newDirectory(fs, filepath.FromSlash("/backup"))
	must(t, err)
	for _, op := range []string{"Create", "WriteAt", "Sync", "SyncDir", "Rename"} {
		fs.Hook = failing(op, "")
		wantError(t, s.Backup(t.Context(), target.root), syscall.ENOSPC)
		fs.Hook = nil
		must(t, target.requireEmpty())
		addNote(t, s, op)
	}
}

func TestBackupReplacesNothing(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	s := mustOpen(t, dir, Options{})
	must(t, os.WriteFile(filepath.Join(other, "letter.txt"), nil, 0o600))
	for _, target := range []string{dir, other, ""} {
		if err := s.Backup(t.Context(), target); err == nil || !strings.Contains(err.Error(), "empty") {
			t.Errorf("backup to %q: %v", target, err)
		}
	}
	if files, _ := directorySize(t, other); files != 1 {
		t.Errorf("a refused backup left %d files", files-1)
	}
}

func TestSavingADatabaseInMemory(t *testing.T) {
	script, db, dir := newScript(t, 4, 60), shard.NewDB(tiny.Tables), t.TempDir()
	script.playAll(t, db)
	must(t, Save(t.Context(), db.Snapshot(), dir))
	if mustDump(t, mustOpen(t, dir, Options{}).db) != script.states[60] {
		t.Error("the copy has other rows")
	}
}
