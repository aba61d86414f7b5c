package builtins_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/parquet"
)

// A fileScript runs forms in an interpreter and checks what they give.
type fileScript struct {
	*testing.T
	db *memlisp.DB
	in *memlisp.Interp
}

func newFileScript(t *testing.T, options ...memlisp.Option) fileScript {
	t.Helper()
	db, err := memlisp.Open("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	s := fileScript{t, db, db.NewInterp(append([]memlisp.Option{memlisp.WithNotices(func(string) {})}, options...)...)}
	s.run(`(define (text t) (let ((p (open-output-string))) (parameterize ((current-output-port p)) (write-csv t "-")) (get-output-string p)))`)
	return s
}

func (s fileScript) run(src string) memlisp.Value {
	s.Helper()
	v, err := s.in.Eval(s.Context(), src)
	if err != nil {
		s.Fatalf("%s: %v", src, err)
	}
	return v
}

// holds checks the table that src gives, as CSV.
func (s fileScript) holds(src, want string) {
	s.Helper()
	if got := s.run("(text " + src + ")").AsString(); got != want {
		s.Errorf("%s holds %q, want %q", src, got, want)
	}
}

// fails checks that the error of src holds want, and has the causes.
func (s fileScript) fails(src, want string, causes ...error) {
	s.Helper()
	_, err := s.in.Eval(s.Context(), src)
	if err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("%s: got error %v, want %s", src, err, want)
	}
	for _, cause := range causes {
		if !errors.Is(err, cause) {
			s.Errorf("%s: the error is not %v", src, cause)
		}
	}
}

func lend(pairs ...string) memlisp.Option {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return memlisp.WithFS(fsys)
}

func TestKeyErrorsNameTheirPlace(t *testing.T) {
	var many strings.Builder
	for id := range 100_000 {
		fmt.Fprintf(&many, "%d,\"two\nlines\"\n", id+10)
	}
	s := newFileScript(t, lend("a1", "id,note\n1,x\n", "a2", "Title\n\nid,note\n"+many.String()+"\n1,y\n",
		"nil", "{\"id\": 1}\n\n{\n\"note\": \"x\"}\n"))
	s.run(`(create-table "s" "t" '((id int key) (note string)))`)
	s.fails(`(load-csv "s" "t" "a?")`, "load-csv: a2, line 200005: repeated key id = 1 in s.t")
	s.fails(`(load-jsonl "s" "t" "nil")`, `load-jsonl: nil, line 3: key column "id" of s.t cannot be nil`)

	s = newFileScript(t, memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()))
	t.Chdir(t.TempDir())
	s.run(`(create-table "s" "t" '((id int key)))
		(write-parquet (make-table '(id) '((1) (2))) "p1") (write-parquet (make-table '(id) '((3) (2))) "p2")`)
	s.fails(`(load-parquet "s" "t" "p?")`, "load-parquet: p2, row 2: repeated key id = 2")
}

func TestLoadIsAllOrNothing(t *testing.T) {
	s := newFileScript(t, lend("good", "ZIP,id\n731,1\n", "short", "id,zip\n2,x\n3\n", "word", "id\n2\nx\n", "repeat", "id\n2\n1\n", "other", "id,zap\n2,x\n"))
	s.run(`(create-table "s" "t" '((id int key) (zip string) (n float)))`)
	if n := s.run(`(load-csv "s" "t" "good")`).AsInt(); n != 1 {
		t.Errorf("loaded %d rows", n)
	}
	s.fails(`(load-csv "s" "t" "short")`, "eval:1:1: load-csv: short, line 3: too few cells")
	s.fails(`(load-csv "s" "t" "word")`, `word, line 3: column "id" has "x"`)
	s.fails(`(load-csv "s" "t" "repeat")`, "repeat, line 3: repeated key id = 1")
	s.fails(`(load-csv "s" "t" "other")`, `no column "zap"; did you mean "zip"?`)
	s.fails(`(load-csv "s" "t" "good" 'types '((zip int)))`, "in the table it is string")
	s.holds(`(table "s" "t")`, "id,zip,n\n1,731,\n")
	s.fails(`(load-csv "s" "new" "short")`, "too few cells")
	s.fails(`(transaction (load-csv "s" "new" "good") (error "undo"))`, "undo")
	s.fails(`(table "s" "new")`, "there is no table")
}

func TestLoadMeetsATableMadeMeanwhile(t *testing.T) {
	var s fileScript
	create := sync.OnceFunc(func() { _, _ = s.db.NewInterp().Eval(t.Context(), `(create-table nil "t" '((id int) (zip string)))`) })
	s = newFileScript(t, lend("f", "zip\n731\n"), memlisp.WithProgress(func(string, int64, int64) { create() }))
	s.run(`(load-csv nil "t" "f")`)
	s.holds(`(table nil "t")`, "id,zip\n,731\n")
}

func TestPanicInAHookIsAnError(t *testing.T) {
	s := newFileScript(t, lend("f", "Title\n\na,b\n1,2\n"), memlisp.WithNotices(func(string) { panic("oops") }))
	s.fails(`(read-csv "f")`, "oops")
}

func TestDamagedFilesLeaveTheTable(t *testing.T) {
	dir := t.TempDir()
	s := newFileScript(t, memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()))
	s.run(`(define many (make-table '(n s) (map (lambda (i) (list (* i i) "some, text")) (iota 20000))))
		(create-table nil "t" '((n int) (s string)))
		(insert nil "t" '(n s) '((1 "kept")))`)
	for _, name := range []string{"csv", "csv.gz", "csv.zst", "jsonl", "jsonl.gz", "parquet", "parquet.zst"} {
		path := filepath.Join(dir, "f."+name)
		format, _, _ := strings.Cut(name, ".")
		s.run(fmt.Sprintf(`(write-%s many %q) (assert (equal? (text many) (text (read-%[1]s %[2]q))))`, format, path))
		info, err := os.Stat(path)
		if err != nil || os.Truncate(path, info.Size()-4) != nil {
			t.Fatal(err)
		}
		s.fails(fmt.Sprintf(`(load-%s nil "t" %q)`, format, path), path)
		s.holds(`(table nil "t")`, "n,s\n1,kept\n")
	}
}

func TestWritersSeeUpdatesAndDeletes(t *testing.T) {
	s := newFileScript(t, lend("f", "n\n1\n2\n3\n"))
	s.run(`(load-csv nil "t" "f")
		(insert nil "t" '(n) '((4)))
		(scan nil "t" '(n) (lambda (n) (< n 3)) '(n "$update") (lambda (n $update) (if (= n 1) ($update) ($update (list "n" 20)))))`)
	s.holds(`(table nil "t")`, "n\n20\n3\n4\n")
	s.holds(`(query (table nil "t") (sel (> n 3)) (sort n))`, "n\n4\n20\n")
	s.holds(`(query (table nil "t") (sel (> n 99)))`, "n\n")
}

func TestFilesAreClosedUnlessLent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.csv")
	s := newFileScript(t)
	s.fails(fmt.Sprintf(`(read-csv %q)`, path), "closed", files.ErrNotLent)
	s.fails(`(read-csv "-")`, "is empty")
	s = newFileScript(t, lend("f", "a\n1\n"), memlisp.WithReadOnly())
	s.holds(`(read-csv "f")`, "a\n1\n")
	s.fails(fmt.Sprintf(`(write-csv (read-csv "f") %q)`, path), "closed")
	s.fails(`(load-csv nil "t" "f")`, "read-only")
	s.fails(`(read-parquet "f")`, "memlisp.WithFormat(parquet.Format())")
	s.run(`(assert (guard (e ((file-error? e) #t)) (read-csv "absent") #f))`)
	newFileScript(t, lend("f", "a\n1\n"), memlisp.WithSchemas("mine")).fails(`(load-csv "theirs" "t" "f")`, "not open")
}

func TestStandardInputKeepsItsPlace(t *testing.T) {
	s := newFileScript(t, memlisp.WithStdin(strings.NewReader("first\na\n1\n007\n")))
	s.run(`(read-line)`)
	s.holds(`(read-csv "-")`, "a\n1\n007\n")
}

func TestTSVIsWrittenWithTabs(t *testing.T) {
	t.Chdir(t.TempDir())
	s := newFileScript(t, memlisp.WithOSFiles())
	for _, path := range []string{`"f.tsv"`, `"F.TSV.gz"`} {
		s.run(`(write-csv (make-table '(a b) '((1 2))) ` + path + `)`)
		s.holds(`(read-csv `+path+` 'separator "\t")`, "a,b\n1,2\n")
	}
}

func TestFileOptions(t *testing.T) {
	s := newFileScript(t, lend("f", "junk\n1,234:-:03/04/2024:Zo\xeb\n"))
	s.holds(`(read-csv "f" 'skip 1 'header #f 'separator #\: 'decimal "," 'nulls '("-") 'date-format "%d/%m/%Y" 'encoding "latin1" 'types '((column2 int)))`,
		"column1,column2,column3,column4\n1.234,,2024-04-03,Zoë\n")
	for options, want := range map[string]string{
		`'seperator ";"`: `did you mean "separator"?`, `'skip`: "needs a value", `'skip -1`: "a number of lines after 'skip",
		`'separator ";;"`: "one ASCII character", `'header "no"`: "#t or #f", `'encoding "klingon"`: "an encoding such as",
		`'types 'integer`: "unknown type integer", `'types '(zip string)`: "a column such as", `'date-format "DD/MM/YYYY"`: "a pattern such as",
		`'nulls 0`: "a list of strings", `'decimal ";"`: `"." or ","`, `3 4`: "the name of an option",
	} {
		s.fails(`(read-csv "f" `+options+`)`, want)
	}
}

func TestReadingObeysLimits(t *testing.T) {
	var text strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&text, "row %050d\n", i)
	}
	file := lend("f", text.String())
	s := newFileScript(t, file, memlisp.WithMemoryLimit(8<<20))
	s.run(`(do ((i 0 (+ i 1))) ((= i 10)) (read-csv "f"))`)
	s.fails(`(guard (e (#t 0)) (map (lambda (i) (read-csv "f")) (iota 10)))`, "memory", memlisp.ErrMemoryLimit)
	s.run(`(do ((i 0 (+ i 1))) ((= i 10)) (load-csv nil "stored" "f"))`)
	newFileScript(t, file, memlisp.WithStepLimit(10_000)).fails(`(read-csv "f")`, "step")
}

func TestCancellingALoad(t *testing.T) {
	waiting, w := io.Pipe()
	defer func() { _ = w.Close() }()
	var cancel context.CancelFunc
	s := newFileScript(t, lend("f", strings.Repeat("1234\n", 500_000)), memlisp.WithStdin(waiting), memlisp.WithProgress(func(string, int64, int64) { cancel() }))
	for path, patience := range map[string]time.Duration{"f": time.Hour, "-": 20 * time.Millisecond} {
		var ctx context.Context
		ctx, cancel = context.WithTimeout(t.Context(), patience)
		if _, err := s.in.Eval(ctx, fmt.Sprintf(`(guard (e (#t 0)) (load-csv nil "t" %q))`, path)); ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
			t.Errorf("%s: got %v", path, err)
		}
		cancel()
		s.fails(`(table nil "t")`, "there is no table")
	}
}

func TestWritersSkipDeletedRowsAndPlaceBadText(t *testing.T) {
	s := newFileScript(t, memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()))
	t.Chdir(t.TempDir())
	if err := s.in.Define("bad", "\xff"); err != nil {
		t.Fatal(err)
	}
	s.run(`(create-table nil 't '((n int) (s string)))
		(insert nil 't '(n s) (map (lambda (n) (list n (if (= n 9000) bad "ok"))) (iota 10000)))
		(define (drop keep?) (scan nil 't '(n) (lambda (n) (not (keep? n))) '($update) (lambda ($update) ($update))))
		(drop (lambda (n) (>= n 10)))`)
	formats := []string{"csv", "jsonl", "parquet"}
	for _, format := range formats {
		s.fails(`(write-`+format+` (table nil 't) "f")`, `row 8991, column "s": the string is not UTF-8`)
	}
	s.run(`(drop (lambda (n) (not (= n 9000))))`)
	for _, format := range formats {
		s.run(`(write-` + format + ` (table nil 't) "f")`)
		s.holds(`(query (read-`+format+` "f") (tabu (s) (rows (count)) (total (sum n))))`, "s,rows,total\nok,9989,49985955\n")
	}
}
