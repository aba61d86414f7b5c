package persist

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memlisp/memlisp/persist/internal/crashfs"
	"github.com/memlisp/memlisp/shard"
)

func mustOpen(tb testing.TB, dir string, options Options) *Store {
	tb.Helper()
	s, err := Open(dir, options)
	must(tb, err)
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func openInMemory(tb testing.TB, fs *crashfs.FS, options Options) *Store {
	tb.Helper()
	s, err := open(directory{fs, root}, options)
	must(tb, err)
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func wantError(tb testing.TB, err error, targets ...error) {
	tb.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			tb.Errorf("got %v, want %v", err, target)
		}
	}
}

var notes = shard.Name{Schema: "main", Table: "notes"}

func texts(values ...string) []shard.Vector {
	return []shard.Vector{{Type: shard.String, Strings: values}}
}

// addNotes commits rows of one column, as whole shards if they are a bulk.
func addNotes(ctx context.Context, db *shard.DB, name shard.Name, bulk bool, values ...string) error {
	return transact(ctx, db, func(tx *shard.Txn) (err error) {
		t := tx.Snapshot().Table(name)
		if t == nil {
			if t, err = tx.CreateTable(name, []shard.ColumnDef{{Name: "text", Type: shard.String}}); err != nil {
				return err
			}
		}
		if bulk {
			return tx.Append(t, shard.EncodeShards(texts(values...), db.ShardRows()))
		}
		return tx.Insert(t, []int{0}, texts(values...))
	})
}

func addNote(tb testing.TB, s *Store, text string) {
	tb.Helper()
	must(tb, addNotes(tb.Context(), s.db, notes, false, text))
}

func dropNotes(tx *shard.Txn) error { return tx.DropTable(tx.Snapshot().Table(notes)) }

func noise(n int) string {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(b)
	return string(b)
}

// settle waits for a checkpoint in the background.
func settle(s *Store) {
	s.saving <- struct{}{}
	<-s.saving
}

func directorySize(tb testing.TB, dir string) (files int, bytes int64) {
	entries, err := os.ReadDir(dir)
	must(tb, err)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // a checkpoint may have removed it
			files, bytes = files+1, bytes+info.Size()
		}
	}
	return files, bytes
}

func TestReopeningKeepsRowsAndVersions(t *testing.T) {
	script := newScript(t, 7, 300)
	fs := crashfs.New()
	s := openInMemory(t, fs, tiny)
	script.playAll(t, s.db)
	before := s.db.Snapshot()
	killed := fs.Killed()
	must(t, s.Close())
	for _, fs := range []*crashfs.FS{fs, killed} {
		db := openInMemory(t, fs, tiny).db
		if mustDump(t, db) != script.states[300] || db.Snapshot().Version() != before.Version() {
			t.Error("the database has changed")
		}
		for _, want := range before.Tables() {
			if got := db.Snapshot().Table(want.Name()); got.ID() != want.ID() || got.Version() != want.Version() {
				t.Errorf("%s has another identity or version", want.Name())
			}
		}
	}
}

func TestSecondOpenerIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "db")
	s := mustOpen(t, dir, Options{})
	_, err := Open(dir, Options{})
	wantError(t, err, ErrLocked)
	addNote(t, s, "the first opener is unharmed")
	must(t, errors.Join(s.Close(), s.Close()))
	wantError(t, addNotes(t.Context(), s.db, notes, false, "late"), ErrClosed)
	wantError(t, s.Check(t.Context()), ErrClosed)
	mustOpen(t, dir, Options{})
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	others := []string{"1.wal", "data.shards", "0000001.wal", "000001.log"}
	for _, name := range others {
		must(t, os.WriteFile(name, []byte("mine"), 0o600))
	}
	s := mustOpen(t, ".", Options{})
	addNote(t, s, "x")
	must(t, s.Close())
	for _, name := range others {
		if data, _ := os.ReadFile(name); string(data) != "mine" {
			t.Errorf("%s holds %q", name, data)
		}
	}
}

func TestReadingWritesNothingAndReadsOnlyWhatIsUsed(t *testing.T) {
	fs := crashfs.New()
	s := openInMemory(t, fs, tiny)
	must(t, addNotes(t.Context(), s.db, notes, true, slices.Repeat([]string{"x"}, 80)...))
	must(t, s.Close())
	reads := 0
	fs.Hook = func(op, path string) error {
		if changesDisk(op) {
			t.Errorf("%s %s", op, path)
		} else if op == "ReadAt" && strings.HasSuffix(path, shardsSuffix) {
			reads++
		}
		return nil
	}
	s = openInMemory(t, fs, tiny)
	for range 2 {
		_, err := s.db.Snapshot().Table(notes).Shard(3).Column(0)
		must(t, err)
	}
	if must(t, s.Close()); reads != 2 {
		t.Errorf("%d reads, want one of the header and one of the column", reads)
	}
}

func TestOldSnapshotReadsRemovedFiles(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, tiny)
	must(t, addNotes(t.Context(), s.db, notes, true, noise(50_000), "b"))
	want := mustDump(t, s.db)
	must(t, s.Close())

	s = mustOpen(t, dir, tiny)
	old := s.db.Snapshot()
	must(t, transact(t.Context(), s.db, dropNotes))
	settle(s)
	if _, bytes := directorySize(t, dir); bytes > 10_000 {
		t.Errorf("a dropped table still takes %d bytes", bytes)
	}
	runtime.GC()
	if got, err := dump(old); got != want {
		t.Errorf("the old snapshot has changed: %v", err)
	}
}

func TestFilesStayFewAndUnreadColumnsFollowTheirBlocks(t *testing.T) {
	dir := t.TempDir()
	reference := shard.NewDB(tiny.Tables)
	for range 3 {
		s := mustOpen(t, dir, tiny)
		for i := range 20 {
			name := shard.Name{Schema: "main", Table: noise(1 + i)}
			for _, db := range []*shard.DB{s.db, reference} {
				must(t, addNotes(t.Context(), db, name, true, slices.Repeat([]string{noise(100 + i)}, 8)...))
			}
			if files, _ := directorySize(t, dir); files > maxSmallFiles+4 {
				t.Fatalf("%d files", files)
			}
		}
		if mustDump(t, s.db) != mustDump(t, reference) {
			t.Error("the rows have changed")
		}
		must(t, s.Close())
	}
}

func TestUnchangedTablesAreNotWrittenAgain(t *testing.T) {
	s := openInMemory(t, crashfs.New(), Options{})
	addNote(t, s, noise(50_000))
	for range 2 {
		must(t, addNotes(t.Context(), s.db, accounts, true, "x"))
	}
	for _, f := range s.saved.Load().files {
		if f.number == s.number && f.size > 1000 {
			t.Errorf("a checkpoint of one row wrote %d bytes", f.size)
		}
	}
}

func TestMillionUpdatesOfOneRowStayBounded(t *testing.T) {
	updates := int64(1_000_000)
	if testing.Short() || raceDetector {
		updates = 50_000
	}
	dir := t.TempDir()
	s := openBank(t, dir, Options{NoSync: true})
	var memory runtime.MemStats
	var mostBytes int64
	var heaps []uint64
	for i := range updates {
		must(t, transact(t.Context(), s.db, func(tx *shard.Txn) error { return setBalance(tx, 0, i+1) }))
		if i%1000 == 0 {
			_, bytes := directorySize(t, dir)
			mostBytes = max(mostBytes, bytes)
		}
		if i%(updates/10) == 0 {
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heaps = append(heaps, memory.HeapAlloc)
		}
	}
	grown := slices.Max(heaps) - heaps[0]
	t.Logf("the directory reached %d bytes, and the heap grew by %d", mostBytes, grown)
	if mostBytes > 6*defaultLogLimit || grown > 8<<20 {
		t.Error("that is not bounded")
	}
	must(t, s.Close())
	if got, _, err := audit(mustOpen(t, dir, Options{}).db.Snapshot()); got != updates {
		t.Errorf("the row holds %d: %v", got, err)
	}
}

func TestCommitsShareSyncsAndAreHiddenUntilThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := crashfs.New()
		s := openInMemory(t, fs, Options{})
		addNote(t, s, "first")
		var syncs atomic.Int32
		fs.Hook = func(op, _ string) error {
			if op == "Sync" {
				syncs.Add(1)
				time.Sleep(time.Second)
			}
			return nil
		}
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() { addNote(t, s, "more") })
		}
		synctest.Wait()
		if rows := s.db.Snapshot().Table(notes).Len(); rows != 1 {
			t.Errorf("readers see %d rows before the sync", rows)
		}
		group.Wait()
		if rows := s.db.Snapshot().Table(notes).Len(); rows != 9 || syncs.Load() > 2 {
			t.Errorf("%d rows after %d syncs", rows, syncs.Load())
		}
	})
}

// failing fails one kind of call on the files whose names end in suffix.
func failing(failingOp, suffix string) crashfs.Hook {
	return func(op, path string) error {
		if op == failingOp && strings.HasSuffix(path, suffix) {
			return syscall.ENOSPC
		}
		return nil
	}
}

func TestFailedWriteSaysWhatHappenedAndStopsWriting(t *testing.T) {
	for _, c := range []struct {
		name, op, suffix string
		bulk             bool
		want             error
	}{
		{"growing the log", "WriteAt", logSuffix, false, ErrNotCommitted},
		{"syncing the log", "Sync", logSuffix, false, ErrOutcomeUnknown},
		{"writing shards", "WriteAt", shardsSuffix, true, ErrNotCommitted},
		{"replacing the manifest", "Rename", newManifestName, true, ErrOutcomeUnknown},
	} {
		t.Run(c.name, func(t *testing.T) {
			fs := crashfs.New()
			s := openInMemory(t, fs, Options{})
			addNote(t, s, "safe")
			want := mustDump(t, s.db)
			fs.Hook = failing(c.op, c.suffix)
			wantError(t, addNotes(t.Context(), s.db, notes, c.bulk, noise(9000)), c.want, syscall.ENOSPC)
			fs.Hook = nil
			wantError(t, addNotes(t.Context(), s.db, notes, false, "refused"), ErrFailed, ErrNotCommitted, syscall.ENOSPC)
			if mustDump(t, s.db) != want {
				t.Error("readers see a commit that failed")
			}
			must(t, errors.Join(s.Check(t.Context()), s.Close()))
			addNote(t, openInMemory(t, fs, Options{}), "reopened")
		})
	}
}

func TestFullDiskCanStillBeRead(t *testing.T) {
	fs := crashfs.New()
	s := openInMemory(t, fs, Options{})
	addNote(t, s, "only in the log")
	want := mustDump(t, s.db)
	fs.Hook = failing("WriteAt", "")
	wantError(t, s.Close(), syscall.ENOSPC)

	var notice string
	s = openInMemory(t, fs, Options{Notice: func(text string) { notice = text }})
	if mustDump(t, s.db) != want || !strings.Contains(notice, "only for reading") {
		t.Errorf("notice %q, rows:\n%s", notice, mustDump(t, s.db))
	}
	wantError(t, addNotes(t.Context(), s.db, notes, false, "refused"), ErrFailed)
}

func TestCancelledLoadChangesNothing(t *testing.T) {
	fs := crashfs.New()
	s := openInMemory(t, fs, Options{})
	addNote(t, s, "before")
	ctx, cancel := context.WithCancel(t.Context())
	fs.Hook = func(string, string) error { cancel(); return nil }
	wantError(t, addNotes(ctx, s.db, notes, true, "cancelled"), context.Canceled)
	addNote(t, s, "after")
	db := openInMemory(t, fs.PowerLost(rand.New(rand.NewPCG(1, 1))), Options{}).db
	if got := mustDump(t, db); got != mustDump(t, s.db) || db.Snapshot().Table(notes).Len() != 2 {
		t.Errorf("the rows are:\n%s", got)
	}
}
