package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

func contents(t *testing.T, a Access, pattern string) ([]string, error) {
	t.Helper()
	inputs, err := a.Find(t.Context(), pattern)
	if err != nil {
		return nil, err
	}
	defer inputs.Close()
	var texts []string
	for _, in := range inputs {
		r, err := in.Open(new(atomic.Int64))
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(r)
		if err := errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func TestClosedByDefault(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.csv")
	for _, path := range []string{name, Standard} {
		if _, err := contents(t, Access{}, path); !errors.Is(err, ErrNotLent) {
			t.Errorf("reading %s: %v", path, err)
		}
		if err := (Access{FS: fstest.MapFS{}}).Create(path, writing("x")); !errors.Is(err, ErrNotLent) {
			t.Errorf("writing %s: %v", path, err)
		}
	}
}

func TestFind(t *testing.T) {
	a := Access{Stdin: strings.NewReader("piped"), FS: fstest.MapFS{
		"b.csv": {Data: []byte("b")}, "a.csv": {Data: []byte("a")},
		"[a].csv": {Data: []byte("brackets")}, "dir.csv/c": {Data: []byte("c")},
	}}
	for pattern, want := range map[string][]string{
		"./a.csv": {"a"}, "*.csv": {"brackets", "a", "b"}, "[a].csv": {"brackets"}, "-": {"piped"},
		"none*": nil, "../a.csv": nil, "/a.csv": nil, "dir.csv": nil,
	} {
		if got, err := contents(t, a, pattern); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestCompression(t *testing.T) {
	a, text := Access{OS: true}, strings.Repeat("some text\n", 1000)
	for _, base := range []string{"a.csv.gz", "a.csv.ZST"} {
		name := filepath.Join(t.TempDir(), base)
		if err := a.Create(name, writing(text)); err != nil {
			t.Fatal(err)
		}
		if got, err := contents(t, a, name); err != nil || got[0] != text {
			t.Fatalf("%s does not read back: %v", base, err)
		}
		stored, _ := os.ReadFile(name)
		if err := os.Truncate(name, int64(len(stored)-5)); err != nil {
			t.Fatal(err)
		}
		if _, err := contents(t, a, name); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%s, cut short: %v", base, err)
		}
	}
}

func TestCreateReplacesWholeOrNotAtAll(t *testing.T) {
	a, dir := Access{OS: true}, t.TempDir()
	name := filepath.Join(dir, "a.csv")
	if err := os.WriteFile(name, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("failure")
	err := a.Create(name, func(w io.Writer) error { return errors.Join(writing("half")(w), failure) })
	if got, _ := contents(t, a, filepath.Join(dir, "*")); !errors.Is(err, failure) || !slices.Equal(got, []string{"old"}) {
		t.Fatalf("after a failed write: %q, %v", got, err)
	}
	err = a.Create(name, writing("new"))
	if got, _ := contents(t, a, filepath.Join(dir, "*")); err != nil || !slices.Equal(got, []string{"new"}) {
		t.Fatalf("after a write: %q, %v", got, err)
	}
	if info, _ := os.Stat(name); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
}

// A flakyFile fails its first sync only, as Linux reports a lost write once.
type flakyFile struct {
	io.Writer
	failure error
}

func (f *flakyFile) Sync() (err error) {
	err, f.failure = f.failure, nil
	return err
}

func TestFailureOfAnySyncFailsTheWrite(t *testing.T) {
	failure := errors.New("failure")
	for _, size := range []int{1, syncBytes} {
		if err := fillAndSync(&flakyFile{io.Discard, failure}, writing(string(make([]byte, size)))); !errors.Is(err, failure) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestCreateAppendsToAnOpenFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev/fd")
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	a := Access{OS: true}
	err = errors.Join(writing("kept ")(log), a.Create(fmt.Sprint("/dev/fd/", log.Fd()), writing("added")))
	if got, _ := contents(t, a, log.Name()); err != nil || got[0] != "kept added" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCancelEndsAnEndlessInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Access{Stdin: rand.Reader}).Find(ctx, Standard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
