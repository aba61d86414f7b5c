package memlisp_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing/fstest"
	"time"

	"github.com/memlisp/memlisp"
)

var runaways = []runaway{
	{src: `(let f ((n 1000000)) (if (= n 0) 0 (+ 1 (f (- n 1)))))`, options: defaultMemory, value: "1000000"},
	{src: `(let ((p (open-output-string))) (write (ring) p) (get-output-string p))`, value: `"#0=(1 2 . #0#)"`},
	{src: `(list (equal? (ring) (ring)) (equal? (nest) (nest)) (equal? (countless) (countless)))`, value: "(#t #t #t)"},
	{src: `(length (ring))`, message: "expected a list"},
	{src: `(let ((h (alist->hash-table (map list (iota 20))))) (hash-table-set! h (ring) 1) (hash-table-ref h (ring)))`, value: "1"},
	{src: `(ring)`, then: toAny, message: "can hold, got (1 2 1 2"},
	{src: `(let again () (guard (e (#t (again))) (let loop () (loop))))`, deadline: 20 * time.Millisecond, cause: context.DeadlineExceeded},
	{src: `(crash 1)`, message: "crash: panic: runtime error: index out of range"},

	{limit: "Memory", src: `(make-vector 6250000000 0)`, options: defaultMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(guard (e (#t 0)) (do ((l '() (cons (make-string 1000 #\x) l))) (#f)))`, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(do ((l '() (cons (page) l))) (#f))`, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(format "~a" (countless))`, options: littleMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(format-json (countless))`, options: littleMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(make-table '(a) (list (list (countless))))`, options: littleMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(rows (query (numbers 40000) (join (numbers 40000) () (suffix "2"))))`, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(read-csv "endless rows.csv")`, options: littleMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(read-line (open-input-file "endless row.csv"))`, cause: memlisp.ErrMemoryLimit},
	{limit: "Memory", src: `(create-table nil 't '((a string))) (transaction (do () (#f) (insert nil 't '(a) (list (list (page))))))`, cause: memlisp.ErrMemoryLimit},
	{limit: "One allocation, without a memory limit", src: `(make-vector 6250000000 0)`, options: anyMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "Steps", src: `(guard (e (#t 0)) (let loop () (loop)))`, options: fewSteps, cause: memlisp.ErrStepLimit},
	{limit: "Steps", src: `(let ((t (numbers 5000))) (do () (#f) (scan nil t '() (lambda () #t) '(a) + 0)))`, options: fewSteps, cause: memlisp.ErrStepLimit},
	{limit: "An integer", src: `(expt 7 (expt 10 12))`, message: "the limit is 262144 bits"},
	{limit: "An integer", src: `(wrapped 100 square 3)`, message: "the limit is 262144 bits"},
	{limit: "An integer", src: `(string->number (make-string 10000000 #\7))`, message: "the limit is 262144 bits"},
	{limit: "Stored results", src: `(memo-set! (query (numbers 5000) (willbe b (concat a (make-string 1000)))))`, message: "larger than the budget"},

	{limit: "Recursion", src: `(let f () (+ 1 (f)))`, message: "recursion is too deep"},
	{limit: "Recursion", src: `(let f () (+ 1 (f)))`, options: anyMemory, message: "recursion is too deep"},
	{limit: throughBuiltins, src: `(let f () (+ 1 (force (delay (f)))))`, message: "recursion is too deep"},
	{limit: throughBuiltins, src: `(let f () (+ 1 (force (delay (f)))))`, options: anyMemory, large: true, message: "recursion is too deep"},
	{limit: "Recursion through host functions", src: `(let f () (call-back f))`, message: "recursion is too deep"},
	{limit: "Arguments of one call", src: `(apply + (iota 16777215))`, cause: memlisp.ErrMemoryLimit},
	{limit: "Arguments of one call", src: `(apply + (iota 16777215))`, options: anyMemory, large: true, message: "more than 16777214 arguments"},
	{limit: "A program file", src: `(load "endless row.csv")`, message: "larger than a program may be"},
	{limit: "Nesting of program text", src: strings.Repeat("(list ", 20_000), message: "the limit is 10000 levels"},
	{limit: "Nesting of a form after expansion", src: `(eval (wrapped 100000 (lambda (x) (list '- x)) 1))`, message: "nested too deeply"},
	{limit: "What macros build for one top-level form", src: endlessMacro, cause: memlisp.ErrMemoryLimit},
	{limit: "What macros build for one top-level form", src: endlessMacro, options: anyMemory, message: "expands without end"},

	{limit: "Nesting of a datum for `read`", src: `(read (open-input-string (make-string 3000000 #\()))`, options: defaultMemory, message: "the limit is 2000000 levels"},
	{limit: "Hash tables inside each other's keys, for `equal?`", message: "more than 200 deep",
		src: `(define (keyed) (wrapped 300 (lambda (x) (alist->hash-table (list (list x)))) 0)) (equal? (keyed) (keyed))`},
	{limit: cellNesting, src: `(parse-json (make-string 1000000 #\[))`, message: "more than 10000 deep"},
	{limit: cellNesting, src: `(make-table '(a) (list (list (nest))))`, message: "not circular"},
	{limit: cellNesting, src: `(wrapped 20000 list 0)`, then: toBytes, message: "more than 10000 deep"},
	{limit: "An `any` cell or a marshalled value", src: `(make-list 2000 (make-string 1000000))`, then: toBytes, options: littleMemory, cause: memlisp.ErrMemoryLimit},
	{limit: "An `any` cell or a marshalled value", src: `(make-list 2000 (make-string 1000000))`, options: anyMemory, large: true, then: toBytes, message: "more than 1024 MiB"},
	{limit: "An integer in JSON", src: `(parse-json (make-string 10000000 #\7))`, message: "more than 100000 digits"},
	{limit: "Nesting of a value that passes to or from Go", src: `(nest)`, then: toAny, message: "circular"},
	{limit: "Nesting of a value that passes to or from Go", src: `(endless-link)`, message: "circular"},
	{limit: "The copy that `As` makes", src: `(countless)`, then: toAny, message: "more than 256 MiB"},
	{limit: "A regular expression", src: `(regexp (make-string 100000 #\a))`, message: "longer than 65536 bytes"},
	{limit: "A regular expression", src: `(regexp (string-join (make-list 200 "a{1000}")))`, message: "more than 100000 states"},
	{limit: "A width or a number of decimals in `format`", src: `(format "~99999999999a" 1)`, message: "at most 10000"},
	{limit: "Dates and timestamps", src: `(+ (date "9999-12-31") 1)`, message: "the years 1 to 9999"},
	{limit: "A duration", src: `(days 1e9)`, message: "below 292,000 years"},
	{limit: "A duration", src: `(months 1e10)`, message: "below 2^31"},

	{limit: columnCount, src: `(create-table nil 't (map (lambda (name) (list name 'int)) (names 40000)))`, message: "32768 columns"},
	{limit: columnCount, src: `(make-table (names 40000) '())`, message: "32768"},
	{limit: columnCount, src: `(rows (query (numbers 40000) (transpose)))`, message: "the most is 32768"},
	{limit: columnCount, src: `(rows (query (numbers 40000) (crosstab () a (count))))`, message: "32768"},
	{limit: columnCount, src: `(read-csv "wide.csv")`, message: "32768"},
	{limit: "Rows at one op of a query", src: `(rows (query (numbers 50000) (join (numbers 50000) () (suffix "2")) (sort (+ a a2)) (limit 1)))`, options: anyMemory, message: "the most is 2147483647"},
	{limit: "A query", src: `(rows (make-query (numbers 1) (list (cons 'colord (make-list 1100000 'a)))))`, options: defaultMemory, message: "the query is too large"},
	{limit: closedValues, message: "too large to be copied", options: defaultMemory,
		src: `(define texts (make-vector 70 (make-string 1000000))) (memo-set! (query (numbers 1) (sel (equal? a texts))))`},
	{limit: closedValues, message: "too large to be copied",
		src: `(define deep (wrapped 3000 list 0)) (memo-set! (query (numbers 1) (sel (equal? a deep))))`},
	{limit: "A row of CSV or JSON, and so a cell", src: `(read-csv "endless row.csv")`, options: defaultMemory, message: "64 MiB"},
	{limit: "A row of CSV or JSON, and so a cell", src: `(read-jsonl "endless row.jsonl")`, options: defaultMemory, message: "64 MiB"},
	{limit: "Different keys in JSON rows", src: `(read-jsonl "wide.jsonl")`, message: "more than 2048 different keys"},
	{limit: "The window of a `.zst` file", src: `(read-csv "frame.csv.zst")`, message: "window"},
}

// The longer names of limits.
const (
	throughBuiltins = "Recursion through builtins such as `sort`, `guard` and `call/cc`"
	cellNesting     = "Nesting of JSON, an `any` cell or a marshalled value"
	closedValues    = "The containers and procedures that a stored result or a view uses"
	columnCount     = "Columns of a table or a result"
)

const endlessMacro = `(define-syntax m (syntax-rules () ((_ x) (m (x))))) (m 1)`

var (
	littleMemory  = []memlisp.Option{memlisp.WithMemoryLimit(4 << 20)}
	defaultMemory = []memlisp.Option{memlisp.WithMemoryLimit(1 << 30)}
	anyMemory     = []memlisp.Option{memlisp.WithMemoryLimit(0)}
	fewSteps      = []memlisp.Option{memlisp.WithStepLimit(1_000_000)}
)

func toAny(_ *memlisp.Interp, v memlisp.Value) error {
	_, err := memlisp.As[any](v)
	return err
}

func toBytes(in *memlisp.Interp, v memlisp.Value) error {
	_, err := in.Marshal(context.Background(), v)
	return err
}

// runawayFiles makes the text of each file as it is read.
var runawayFiles = madeFiles{
	"endless rows.csv":  func() io.Reader { return endless("1\n77777\n") },
	"endless row.csv":   func() io.Reader { return endless("x") },
	"endless row.jsonl": func() io.Reader { return io.MultiReader(strings.NewReader(`{"a":"`), endless("x")) },
	"wide.csv":          func() io.Reader { return strings.NewReader(numbered("c%d,", 40_000) + "last\n") },
	"wide.jsonl":        func() io.Reader { return strings.NewReader(numbered("{\"k%d\":1}\n", 3000)) },
	// The header of a frame whose window is 2 GiB, and one block.
	"frame.csv.zst": func() io.Reader { return strings.NewReader("\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a") },
}

type madeFiles map[string]func() io.Reader

func (m madeFiles) Open(name string) (fs.File, error) {
	if m[name] == nil {
		return nil, fs.ErrNotExist
	}
	file, err := fstest.MapFS{name: {}}.Open(name)
	return madeFile{file, m[name]()}, err
}

type madeFile struct {
	fs.File
	text io.Reader
}

func (f madeFile) Read(b []byte) (int, error) { return f.text.Read(b) }

// endless repeats its text.
type endless string

func (e endless) Read(b []byte) (int, error) {
	return copy(b, strings.Repeat(string(e), len(b)/len(e))), nil
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}
