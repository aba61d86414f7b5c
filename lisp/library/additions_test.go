package library

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/stdlib"
)

var standard = lisp.NewEnvironment(lisp.Definitions{Builtins: Builtins(), Libraries: stdlib.Files})

func TestAdditions(t *testing.T) {
	lisptest.Files(t, "testdata/additions/*.scm", func(*testing.T) *lisp.Interp { return standard.NewInterp(lisp.Config{}) })
}

func onThread(tb testing.TB, f func(th *lisp.Thread)) {
	tb.Helper()
	if err := standard.NewInterp(lisp.Config{}).Do(tb.Context(), f); err != nil {
		tb.Fatal(err)
	}
}

func randomText(r *rand.Rand, longest int, parts ...string) string {
	var text strings.Builder
	for range r.IntN(longest + 1) {
		text.WriteString(parts[r.IntN(len(parts))])
	}
	return text.String()
}

func TestLikeAgreesWithARegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	translate := strings.NewReplacer(`\\`, `\\`, `\%`, "%", `\_`, "_", "%", ".*", "_", ".")
	onThread(t, func(th *lisp.Thread) {
		for range 3000 {
			pattern := randomText(r, 6, "a", "é", "%", "%", "_", `\%`, `\_`, `\\`)
			oracle := regexp.MustCompile("^" + translate.Replace(pattern) + "$")
			for range 30 {
				s := randomText(r, 7, "a", "a", "é", "é", "%", "_", `\`)
				if got := like(th, s, pattern); got != oracle.MatchString(s) {
					t.Errorf("(like %q %q) = %v", s, pattern, got)
					return
				}
			}
		}
	})
}

func TestWatchedSearchesAgreeWithPackageRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	onThread(t, func(th *lisp.Thread) {
		for range 4000 {
			pattern := randomText(r, 5, "a", "é", " ", "a*", "(é)?", "(a|)", ".", "|", "^", "$", `\b`, `\B`, "(?m)", "(?i)", "a+?", `\Qa`)
			oracle := regexp.MustCompile(pattern)
			re := compileRegex(th, pattern)
			re.states *= 1 + r.IntN(2)*unwatchedWork // as if the text were long
			s := randomText(r, 8, "a", "A", "é", " ", "\n")
			got, want := slices.Collect(re.all(th, s)), oracle.FindAllStringSubmatchIndex(s, -1)
			if !reflect.DeepEqual(got, want) || re.occursIn(th, s) != (want != nil) {
				t.Errorf("%q in %q: got %v, want %v", pattern, s, got, want)
				return
			}
		}
	})
}

func TestInterpretersShareCompiledPatternsAndZones(t *testing.T) {
	const src = `(count (lambda (i) (and (regexp-match? (format "^x{900}|^~a$" i) (number->string i))
	                                     (= 1 (hour (timestamp 2024 1 1) "Europe/Berlin"))))
	                    (iota 150))`
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if v, err := standard.NewInterp(lisp.Config{}).Eval(t.Context(), "", src); v != lisp.Int(150) {
				t.Errorf("got %v, %v", v, err)
			}
		})
	}
	wg.Wait()
}

func TestAdditionsKeepToTheMemoryLimit(t *testing.T) {
	for _, src := range []string{
		`(iota 100000000000)`,
		`(list-tabulate 100000000000 values)`,
		`(take (circular-list 1) 100000000000)`,
		`(filter-map (lambda (i) (make-string 1000000)) (iota 10000))`,
		`(append-map (let ((big (iota 10000))) (lambda (i) big)) (iota 10000))`,
		`(sort (iota 1000) < (lambda (i) (make-string 1000000)))`,
		`(let ((s (make-string 1000000))) (sort (iota 1000) (lambda (a b) (< (concat a s) (concat b s)))))`,
		`(concatenate (make-list 10000 (iota 10000)))`,
		`(string-pad "" 100000000000)`,
		`(string-replace (make-string 1000000 #\a) "a" (make-string 1000000))`,
		`(string-join (make-list 10000 (make-string 1000000)))`,
		`(apply concat (make-list 1000 (list (make-string 1000000))))`,
		`(string-split (make-string 2000000 #\a) "")`,
		`(regexp-replace-all "" (make-string 10000) (make-string 1000000))`,
		`(format-json (make-list 10000 (make-string 1000000)))`,
		`(format-json (fold (lambda (i inner) (list inner inner)) '() (iota 60)))`,
		`(format-json (fold (lambda (i inner) (list inner)) '() (iota 9000)) 8)`,
		`(parse-json (concat "[" (string-replace (make-string 500000 #\x) "x" "{},") "1]"))`,
	} {
		in := standard.NewInterp(lisp.Config{MemoryLimit: 16 << 20, StepLimit: 1e8})
		if _, err := in.Eval(t.Context(), "", src); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s gave %v", src, err)
		}
	}
}

func TestSlowAdditionsCanBeCancelled(t *testing.T) {
	for _, src := range []string{
		`(drop (circular-list 1) 100000000000000)`,
		`(get (circular-list 1) 100000000000000)`,
		`(delete-duplicates (iota 100000) =)`,
		`(like (make-string 1000000 #\a) (concat "%" (make-string 100000 #\_) "b%"))`,
		`(regexp-match? "(a?){1000}[bc]" (make-string 1000000 #\a))`,
		`(regexp-extract-all "a*b|a" (make-string 1000000 #\a))`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := standard.NewInterp(lisp.Config{}).Eval(ctx, "", src); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", src, err)
		}
		cancel()
	}
}

// FuzzTemplates checks that the small languages of these builtins fail with an error, never a panic.
func FuzzTemplates(f *testing.F) {
	f.Add(`~a ~08,2:f`, "x")
	f.Add(`${n}$1$$`, "aé")
	f.Add(`%a_\%`, "ba.%")
	f.Fuzz(func(t *testing.T, template, text string) {
		a, b := lisp.String(template), lisp.String(text)
		onThread(t, func(th *lisp.Thread) {
			for name, args := range map[string][]lisp.Value{
				"format":             {a, b, lisp.Float(-1234.5)},
				"like":               {b, a},
				"regexp-split":       {a, b},
				"regexp-replace-all": {lisp.String("(?P<n>a)|b"), b, a},
				"format-date":        {lisp.Date(0), a},
			} {
				_, err := th.Apply(th.Lookup(name), args...)
				if _, panicked := errors.AsType[runtime.Error](err); panicked {
					t.Errorf("%s of %q and %q: %v", name, template, text, err)
				}
			}
		})
	})
}
