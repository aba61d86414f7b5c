package library_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/lisp/library"
)

// expect evaluates src and compares the written value, or part of the error, with want.
func expect(t *testing.T, in *lisp.Interp, src, want string) {
	t.Helper()
	v, err := in.Eval(t.Context(), "", src)
	if err == nil && v.String() != want || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, %v; want %s", src, v, err, want)
	}
}

func TestNothingIsLentByDefault(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("SECRET", "1")
	if err := os.WriteFile("kept", []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	in := environment().NewInterp(lisp.Config{})
	for _, name := range []string{"open-input-file", "open-binary-input-file", "open-output-file", "file-exists?", "delete-file"} {
		expect(t, in, `(guard (e ((file-error? e) 'refused)) (`+name+` "kept"))`, "refused")
	}
	expect(t, in, `(list (get-environment-variable "SECRET") (get-environment-variables) (command-line) (read-line))`, "(#f () () #<eof>)")
	expect(t, in, `(exit)`, "does not allow")
	expect(t, in, `(emergency-exit)`, "does not allow")
	if contentOf(t, "kept") != "text" {
		t.Error("the file has changed")
	}
}

func TestLentFilesAreReadOnly(t *testing.T) {
	in := environment().NewInterp(lisp.Config{FS: fstest.MapFS{
		"utf8":  {Data: []byte("\uFEFFλ\r\n")},
		"utf16": {Data: []byte("\xFF\xFE\xBB\x03\r\x00\n\x00")},
		"bad":   {Data: []byte("(a\n  b))")},
	}})
	expect(t, in, `(map (lambda (f) (call-with-input-file f read-line)) '("utf8" "utf16"))`, `("λ" "λ")`)
	expect(t, in, `(map file-exists? '("utf8" "other"))`, "(#t #f)")
	expect(t, in, `(call-with-input-file "bad" (lambda (p) (read p) (read p)))`, "bad:2:5")
	expect(t, in, `(open-output-file "utf8")`, "does not allow")
}

func TestUnclosedFilesLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for src, want := range map[string]string{
		`(write 'ended (open-output-file "out"))`:                               "ended",
		`(with-output-to-file "out" (lambda () (write 'failed) (error "oh")))`:  "failed",
		`(call-with-output-file "out" (lambda (p) (write 'exited p) (exit 3)))`: "exited",
	} {
		_, err := environment().NewInterp(lisp.Config{OSFiles: true, AllowExit: true}).Eval(t.Context(), "", src)
		if got := contentOf(t, "out"); got != want {
			t.Errorf("%s: the file holds %q after the error %v", src, got, err)
		}
	}
}

func TestExit(t *testing.T) {
	for call, want := range map[string]struct {
		code   int
		output string
	}{
		"(exit)": {0, "left"}, "(exit #f)": {1, "left"}, "(exit 7)": {7, "left"}, "(emergency-exit 2)": {2, ""},
	} {
		var out strings.Builder
		in := environment().NewInterp(lisp.Config{Stdout: &out, AllowExit: true})
		_, err := in.Eval(t.Context(), "", `(guard (e (#t 0)) (dynamic-wind list (lambda () `+call+`) (lambda () (display "left"))))`)
		if exit, ok := errors.AsType[*lisp.ExitError](err); !ok || exit.Code != want.code || out.String() != want.output {
			t.Errorf("%s: got %v and the output %q", call, err, &out)
		}
	}
}

func TestDataStaysWithinTheMemoryLimit(t *testing.T) {
	in := environment().NewInterp(lisp.Config{MemoryLimit: 4 << 20})
	for _, src := range []string{
		`(make-vector 6250000000)`,
		`(make-vector 9223372036854775807)`,
		`(make-bytevector 100000000000)`,
		`(make-string 100000000000 #\λ)`,
		`(make-list 100000000000)`,
		`(let double ((s "ab")) (double (string-append s s)))`,
		`(let double ((v #(1))) (double (vector-append v v)))`,
		`(apply append (make-list 1000 (make-list 10000)))`,
		`(let hoard ((all '())) (hoard (cons (list-tail (map (lambda (n) (make-string n)) '(0 0 0 0 0 0 0 0 99999 0)) 9) all)))`,
		`(let hoard ((all '())) (hoard (cons (make-string 1000) all)))`,
		`(map (lambda (n) (make-string 100000)) (make-list 1000))`,
		`(vector-map (lambda (n) (make-string 100000)) (make-vector 1000))`,
		`(let ((h (make-hash-table))) (do ((i 0 (+ i 1))) (#f) (hash-table-set! h i i)))`,
		`(with-output-to-string (lambda () (do () (#f) (display "text"))))`,
		`(do ((tower '() (cons tower tower)) (i 0 (+ i 1))) ((= i 22) (write tower (open-output-string))))`,
		`(read (open-input-string (make-string 1000000 #\()))`,
	} {
		if _, err := in.Eval(t.Context(), "", src); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: got %v, want the memory limit", src, err)
		}
	}
	expect(t, in, `(do ((i 0 (+ i 1))) ((= i 100) 'dropped) (string-ref (make-string 500000 #\λ) 9))`, "dropped")
}

func TestLongOperationsCanBeCancelled(t *testing.T) {
	stdin, typing := io.Pipe()
	in := environment().NewInterp(lisp.Config{Stdin: stdin})
	for _, src := range []string{
		`(for-each - '#0=(1 . #0#))`,
		`(list-ref '#0=(1 . #0#) 1000000000000)`,
		`(do ((tower '() (cons tower tower)) (i 0 (+ i 1))) ((= i 100) (write tower)))`,
		`(guard (e (#t 'swallowed)) (read-line))`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := in.Eval(ctx, "", src)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the deadline", src, err)
		}
	}
	if _, err := io.WriteString(typing, "(late)\n"); err != nil {
		t.Fatal(err)
	}
	expect(t, in, `(read)`, "(late)")
}

func TestWorkersCallOnlyPureKeyProcedures(t *testing.T) {
	in := environment().NewInterp(lisp.Config{})
	in.Define("on-worker", lisp.NewBuiltin(lisp.Builtin{Params: "thunk", Fn1: func(th *lisp.Thread, thunk lisp.Value) lisp.Value {
		fork := th.Fork()
		defer fork.Join()
		v, err := fork.Apply(thunk)
		lisp.Check(err)
		return v
	}}))
	expect(t, in, `(define calls 0)
		(define (look-up same?)
		  (let ((table (alist->hash-table '((1 . one)) same? (lambda (n) (abs n)))))
		    (on-worker (lambda () (hash-table-ref table -1)))))
		(look-up (lambda (a b) (= (abs a) (abs b))))`, "one")
	expect(t, in, `(look-up (lambda (a b) (set! calls (+ calls 1)) #t))`, "needs pure procedures")
}

func TestAHostCanRaiseTheIntegerLimit(t *testing.T) {
	expect(t, environment().NewInterp(lisp.Config{MaxIntBits: 1 << 20}), `(odd? (expt 3 300000))`, "#t")
}

// Whatever its arguments, a builtin raises no Go runtime error, and declares it
// if its result is new, since scans otherwise share one result between rows.
func TestBuiltinsCheckArgumentsAndDeclareFreshResults(t *testing.T) {
	const samples = `(list nil #t 0 -1 2 9223372036854775807 -9223372036854775808 (expt 2 70) 0.5 +nan.0 +inf.0 #\λ "" "aλ" 'a
		'() (list 1 2) (cons 1 2) (list (cons 1 2)) '#0=(1 . #0#) (vector #\a 1) (bytevector 1 255) #@2024-03-01 #@P1M
		(make-hash-table) (open-input-string "a") (open-output-string) (open-input-bytevector #u8(1)) (lambda all (and (pair? all) (car all))))`
	in := environment().NewInterp(lisp.Config{MemoryLimit: 16 << 20, StepLimit: 10_000})
	random := rand.New(rand.NewPCG(13, 14))
	for _, b := range slices.Concat(library.Builtins()...) {
		list, err := in.Eval(t.Context(), "", samples)
		if err != nil {
			t.Fatal(err)
		}
		values, proc := list.AsList(), lisp.NewBuiltin(b)
		for range *callsPerBuiltin {
			args := make([]lisp.Value, random.IntN(len(strings.Fields(b.Params))+1))
			for i := range args {
				args[i] = values[random.IntN(len(values))]
			}
			if !proc.Builtin().Accepts(len(args)) {
				continue
			}
			first, err := in.Call(t.Context(), proc, args...)
			if err != nil && strings.Contains(err.Error(), "runtime error") {
				t.Errorf("%s %v: %v", b.Name, args, err)
				break
			}
			if err != nil || b.Effects&^(lisp.Calls0|lisp.Calls1|lisp.Calls2|lisp.Calls3) != 0 {
				continue
			}
			if again, _ := in.Call(t.Context(), proc, args...); !sameMutables(first.Values(), again.Values()) {
				t.Errorf("%s %v gives a new %v, but is not Fresh", b.Name, args, first)
				break
			}
		}
	}
}

func sameMutables(a, b []lisp.Value) bool {
	return slices.EqualFunc(a, b, func(x, y lisp.Value) bool { return effects.IsAtom(x) || x.IsObject() || lisp.Eqv(x, y) })
}

var callsPerBuiltin = flag.Int("calls", 300, "random calls of each builtin")
