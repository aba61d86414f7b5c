package persist

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/persist/internal/crashfs"
	"github.com/memlisp/memlisp/shard"
)

func fileNames(tb testing.TB, fs *crashfs.FS) []string {
	names, err := fs.List(root)
	must(tb, err)
	return names
}

func contents(tb testing.TB, fs *crashfs.FS, name string) []byte {
	data, err := directory{fs, root}.readFile(filepath.Join(root, name))
	must(tb, err)
	return data
}

// with returns a copy of fs in which a file holds data, or is gone if that is nil.
func with(tb testing.TB, fs *crashfs.FS, name string, data []byte) *crashfs.FS {
	fs, path := fs.Killed(), filepath.Join(root, name)
	if data == nil {
		must(tb, fs.Remove(path))
		return fs
	}
	file, err := fs.Create(path)
	must(tb, err)
	_, err = file.WriteAt(data, 0)
	must(tb, err)
	return fs
}

func flipped(data []byte, offset int, bits byte) []byte {
	data = slices.Clone(data)
	data[offset] ^= bits
	return data
}

// readAll opens a database and reads every row, and makes sure that Check agrees.
func readAll(tb testing.TB, fs *crashfs.FS) (rows string, notices []string, err error) {
	options := tiny
	options.Notice = func(text string) { notices = append(notices, text) }
	s, err := open(directory{fs, root}, options)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = s.Close() }()
	checkErr := s.Check(tb.Context())
	if rows, err = dump(s.db.Snapshot()); err != nil && checkErr == nil {
		tb.Errorf("Check missed: %v", err)
	}
	return rows, notices, err
}

func wantDamage(tb testing.TB, err error, name string, offset int) {
	tb.Helper()
	damage, ok := errors.AsType[*CorruptError](err)
	if !ok || damage.File != filepath.Join(root, name) || damage.Offset != int64(offset) {
		tb.Errorf("got %v, want damage to %s at offset %d", err, name, offset)
	}
}

// closedDatabase has several shard files, deleted rows and lists of ordinals.
func closedDatabase(tb testing.TB) (fs *crashfs.FS, rows string) {
	fs, script := crashfs.New(), newScript(tb, 2, 50)
	s := openInMemory(tb, fs, tiny)
	for i := range script.length() {
		must(tb, transact(tb.Context(), s.db, func(tx *shard.Txn) error { return script.play(tx, i) }))
		settle(s) // so that the files are the same on every run
	}
	must(tb, addNotes(tb.Context(), s.db, notes, true, strings.Split("abcdefghijklmnop", "")...))
	must(tb, transact(tb.Context(), s.db, func(tx *shard.Txn) error {
		t := tx.Snapshot().Table(notes)
		_, mostErr := tx.Delete(t, t.Shard(0), []uint16{1, 2, 3, 5, 6})
		_, oneErr := tx.Delete(t, t.Shard(1), []uint16{4})
		return errors.Join(mostErr, oneErr)
	}))
	rows = mustDump(tb, s.db)
	must(tb, s.Close())
	if m := s.saved.Load(); len(m.files) < 2 || len(m.ordinals) == 0 {
		tb.Fatalf("%d shard files and %d lists of ordinals", len(m.files), len(m.ordinals))
	}
	return fs, rows
}

func TestAnyDamageToAClosedDatabaseIsNamedOrHarmless(t *testing.T) {
	fs, want := closedDatabase(t)
	rng, errs, harmless := rand.New(rand.NewPCG(1, 1)), 0, 0
	for _, name := range fileNames(t, fs) {
		data := contents(t, fs, name)
		damages := map[string][]byte{"removed": nil, "zeroed": make([]byte, len(data))}
		for offset := range data {
			if raceDetector && offset%5 > 0 {
				continue
			}
			damages[fmt.Sprint("flipped at ", offset)] = flipped(data, offset, byte(1+rng.IntN(255)))
			damages[fmt.Sprint("cut at ", offset)] = data[:offset]
		}
		for how, damaged := range damages {
			switch got, _, err := readAll(t, with(t, fs, name, damaged)); {
			case err == nil && got == want:
				harmless++
			case err != nil && strings.Contains(err.Error(), filepath.Join(root, name)):
				errs++
			default:
				t.Fatalf("%s %s: %v\n%s", name, how, err, got)
			}
		}
	}
	if t.Logf("%v: %d errors, %d harmless", fileNames(t, fs), errs, harmless); errs < 1000 {
		t.Error("the database is too small to be a test")
	}
}

// threeCommits returns a database that was killed, and where the records of its log start and end.
func threeCommits(t *testing.T) (fs *crashfs.FS, name string, bounds []int, states []string) {
	fs = crashfs.New()
	s := openInMemory(t, fs, Options{})
	bounds = []int{headerSize}
	for _, text := range []string{"first", "second", "third"} {
		addNote(t, s, text)
		bounds, states = append(bounds, int(s.log.file.end)), append(states, mustDump(t, s.db))
	}
	return fs.Killed(), numbered(s.number, logSuffix), bounds, states
}

func TestFlippedBitInTheSecondOfThreeCommitsIsAnError(t *testing.T) {
	fs, name, bounds, _ := threeCommits(t)
	log := contents(t, fs, name)
	for bit := 8 * bounds[1]; bit < 8*bounds[2]; bit++ {
		_, _, err := readAll(t, with(t, fs, name, flipped(log, bit/8, 1<<(bit%8))))
		wantDamage(t, err, name, bounds[1])
	}
}

func TestTornTailIsDroppedWithANotice(t *testing.T) {
	fs, name, bounds, states := threeCommits(t)
	log := contents(t, fs, name)
	if rows, notices, err := readAll(t, fs.Killed()); rows != states[2] || notices != nil {
		t.Errorf("a whole log gives %v and %q", err, notices)
	}
	for offset := bounds[2] + 1; offset < bounds[3]; offset++ {
		for _, torn := range [][]byte{log[:offset], flipped(log, offset, 1)} {
			fs := with(t, fs, name, torn)
			rows, notices, err := readAll(t, fs)
			if rows != states[1] || len(notices) != 1 || !strings.Contains(notices[0], name) {
				t.Fatalf("torn at %d: %v, %q\n%s", offset, err, notices, rows)
			}
			if _, notices, _ = readAll(t, fs); notices != nil {
				t.Fatalf("the notice comes again: %q", notices)
			}
		}
	}
}

func TestCopyOfALogInsideAValueIsNotTakenForRecords(t *testing.T) {
	other, name, bounds, _ := threeCommits(t)
	fs := crashfs.New()
	addNote(t, openInMemory(t, fs, Options{}), string(contents(t, other, name)[:bounds[3]]))
	rows, notices, err := readAll(t, with(t, fs, name, flipped(contents(t, fs, name), headerSize, 1)))
	if err != nil || rows != "" || len(notices) != 1 {
		t.Errorf("%v, %q\n%s", err, notices, rows)
	}
}

func TestCheckFindsDamageUnderAnOpenDatabase(t *testing.T) {
	fs := crashfs.New()
	s := openInMemory(t, fs, Options{})
	must(t, addNotes(t.Context(), s.db, notes, true, "in a shard file"))
	addNote(t, s, "the last commit")
	for _, name := range fileNames(t, fs) {
		file, err := fs.Edit(filepath.Join(root, name))
		must(t, err)
		data := contents(t, fs, name)
		_, err = file.WriteAt(flipped(data, headerSize+2, 1), 0)
		must(t, err)
		wantDamage(t, s.Check(t.Context()), name, headerSize)
		_, err = file.WriteAt(data, 0)
		must(t, errors.Join(err, s.Check(t.Context())))
	}
}

func TestDamagedColumnStopsOnlyItsReadersAndBackups(t *testing.T) {
	fs := crashfs.New()
	s := openInMemory(t, fs, Options{})
	must(t, errors.Join(addNotes(t.Context(), s.db, notes, true, "fragile"), s.Close()))
	name := numbered(s.number, shardsSuffix)
	data := contents(t, fs, name)
	s = openInMemory(t, with(t, fs, name, flipped(data, len(data)-1, 1)), Options{})

	_, err := dump(s.db.Snapshot())
	wantDamage(t, err, name, headerSize)
	wantDamage(t, s.Backup(t.Context(), filepath.FromSlash("/backup")), name, headerSize)
	for i := range 2 * maxSmallFiles { // the damaged block is moved
		name := accounts
		name.Table += fmt.Sprint(i)
		must(t, addNotes(t.Context(), s.db, name, true, noise(100)))
	}
	if _, damaged := errors.AsType[*CorruptError](s.Check(t.Context())); !damaged {
		t.Error("moving a block hid its damage")
	}
	must(t, transact(t.Context(), s.db, dropNotes))
	settle(s)
	must(t, s.Check(t.Context()))
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	fs, _ := closedDatabase(t)
	for _, name := range fileNames(t, fs) {
		data := contents(t, fs, name)
		le.PutUint32(data[8:], formatVersion+1)
		newer := with(t, fs, name, data)
		_, _, err := readAll(t, newer)
		if refused, ok := errors.AsType[*VersionError](err); !ok || *refused != (VersionError{filepath.Join(root, name), formatVersion + 1}) {
			t.Errorf("%s: %v", name, err)
		}
		if !slices.Equal(fileNames(t, newer), fileNames(t, fs)) || !bytes.Equal(contents(t, newer, name), data) {
			t.Errorf("refusing %s changed the directory", name)
		}
	}
}
