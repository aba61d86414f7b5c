package memlisp_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memlisp/memlisp"
)

func TestHostFunctions(t *testing.T) {
	in := open(t).NewInterp()
	for name, fn := range map[string]any{
		"one":    func() int { return 1 },
		"half":   func(x float64) float64 { return x / 2 },
		"atoi":   strconv.Atoi,
		"repeat": strings.Repeat,
		"clamp":  func(x, low, high int) int { return min(max(x, low), high) },
		"cut":    strings.Cut,
		"fmt":    fmt.Sprintf,
		"count":  func(_ context.Context, l *line, more ...uint8) int { return int(l.Qty) + len(more) },
		"twice":  func(f func(int) int, x int) int { return f(f(x)) },
		"try":    func(f func() error) string { return fmt.Sprint(f() != nil) },
		"adder":  func(n int) func(int) int { return func(x int) int { return x + n } },
		"noop":   func() {},
		"ignore": func(string) {},
		"next":   func(_ context.Context, n int64) (int64, error) { return n + 1, nil },
	} {
		check(t, in.Define(name, fn))
	}
	expect(t, in, `(list (one) (half 3) (atoi "12") (repeat "ab" 2) (clamp 9 1 5))`, `(1 1.5 12 "abab" 5)`)
	expect(t, in, `(call-with-values (lambda () (cut "a=b" "=")) list)`, `("a" "b" #t)`)
	expect(t, in, `(noop) (ignore "") (list (fmt "%d %s" 1 "x") (count '(qty 2) 0 0) ((adder 1) 2) (next 1.0))`, `("1 x" 4 3 2)`)
	expect(t, in, `(list (twice (lambda (x) (* x x)) 3) (try (lambda () (car 1))))`, `(81 "true")`)
	expect(t, in, `(call/cc (lambda (k) (twice k 5)))`, "5")
	expect(t, in, `(guard (e ((symbol? e) e)) (twice (lambda (x) (raise 'mine)) 5))`, "mine")
	expectFailure(t, in, `(repeat "ab" 1.5)`, "eval:1:1: repeat: expected a value that a Go int can hold, got 1.5")
	expectFailure(t, in, `(half)`, "half")
	expectFailure(t, in, `(twice (lambda (x) "no") 1)`, `got "no"`)
}

func TestHostMayKeepAProcedure(t *testing.T) {
	in := open(t).NewInterp()
	var handler func(int) (int, error)
	check(t, in.Define("register", func(f func(int) (int, error)) { handler = f }))
	ctx, cancel := context.WithCancel(t.Context())
	v, err := in.Eval(ctx, `(define (double x) (* 2 x)) (register double) double`)
	cancel()
	check(t, err)
	got, err := handler(4)
	check(t, err)
	expectEqual(t, got, 8)
	v, err = in.Apply(t.Context(), v, 5)
	check(t, err)
	expectEqual(t, v.String(), "10")
}

func TestErrorsKeepTheirCauseAndPlace(t *testing.T) {
	in, cause := open(t).NewInterp(), errors.New("out of stock")
	check(t, in.Define("fail", func(int) (int, error) { return 0, fmt.Errorf("reserving: %w", cause) }))
	check(t, in.Define("explode", func() { panic(cause) }))
	for _, call := range []string{"(fail 1)", "(explode)", "(guard (e (#f 0)) (fail 1))"} {
		_, err := in.EvalNamed(t.Context(), "shop.scm", "(define (f)\n  (list "+call+"))\n(f)")
		e, ok := errors.AsType[*memlisp.Error](err)
		if !errors.Is(err, cause) || !ok || e.Pos.File != "shop.scm" || e.Pos.Line != 2 || !strings.Contains(e.Backtrace(), "in f at") {
			t.Errorf("%s gave %#v", call, err)
		}
	}
	expect(t, in, `(guard (e (#t (error-object-message e))) (fail 1))`, `"reserving: out of stock"`)
	_, err := in.Call(t.Context(), "fial")
	expectError(t, err, "did you mean")
}

func TestHostFunctionCannotHideALimit(t *testing.T) {
	in := open(t).NewInterp(memlisp.WithStepLimit(10_000))
	check(t, in.Define("ignore", func(f func() error) { _ = f() }))
	_, err := in.Eval(t.Context(), `(let again () (ignore (lambda () (let loop () (loop)))) (again))`)
	if !errors.Is(err, memlisp.ErrStepLimit) {
		t.Errorf("got %v", err)
	}
}

func TestBlockedHostFunctionSeesTheDeadline(t *testing.T) {
	in := open(t).NewInterp()
	check(t, in.Define("wait", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }))
	for _, src := range []string{"(wait)", "(guard (e (#t 'swallowed)) (wait))"} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		v, err := in.Eval(ctx, src)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v, %v", src, v, err)
		}
		expect(t, in, "(+ 1 2)", "3")
	}
}

func TestCommonCallsDoNotAllocate(t *testing.T) {
	in, ctx := open(t).NewInterp(), t.Context()
	check(t, in.Define("scale", func(x float64, n int) float64 { return x * float64(n) }))
	check(t, in.Define("prefix?", strings.HasPrefix))
	eval(t, in, `(define (f n) (if (prefix? "abc" "a") (scale 1000.5 n) 0))`)
	n := 1000
	allocations := testing.AllocsPerRun(100, func() {
		n++
		v, err := in.Call(ctx, "f", n)
		if x, _ := memlisp.As[float64](v); err != nil || x != 1000.5*float64(n) {
			t.Fatal(x, err)
		}
	})
	if allocations > 1 { // the caller boxes n
		t.Errorf("%v allocations", allocations)
	}
}

func TestCompileRunsNoCode(t *testing.T) {
	program, err := memlisp.Compile("loop.scm", `(let loop () (loop))`)
	check(t, err)
	_, err = open(t).NewInterp(memlisp.WithStepLimit(100)).Run(t.Context(), program)
	if !errors.Is(err, memlisp.ErrStepLimit) {
		t.Errorf("got %v", err)
	}
	_, err = memlisp.Compile("bad.scm", "1\n(if)")
	expectError(t, err, "bad.scm:2:1")
}

func TestInterpretersThatShareAProgramShareNoState(t *testing.T) {
	program, err := memlisp.Compile("state.scm", `
		(define total 0)
		(define seen (make-hash-table))
		(define p (make-parameter 0))
		(define-record-type cell (make-cell x) cell? (x cell-x set-cell-x!))
		(define c (make-cell 0))
		(define (length x) id)
		(random-seed! id)
		(define first-random (random 1000000))
		(do ((i 0 (+ i 1))) ((= i 200))
		  (set! total (+ total id))
		  (hash-table-set! seen id i)
		  (set-cell-x! c (match (list id) ((x) x))))
		(random-seed! id)
		(display id)
		(parameterize ((p id))
		  (list (/ total 200) (car (hash-table-keys seen)) (p) (cell-x c) (length '()) (if (= first-random (random 1000000)) id -1)))`)
	check(t, err)
	db := open(t)
	var group sync.WaitGroup
	for id := range 100 {
		group.Go(func() {
			var out strings.Builder
			in := db.NewInterp(memlisp.WithStdout(&out))
			defined := in.Define("id", id)
			v, ran := in.Run(t.Context(), program)
			want := fmt.Sprintf("(%d %[1]d %[1]d %[1]d %[1]d %[1]d)", id)
			if err := errors.Join(defined, ran); err != nil || v.String() != want || out.String() != strconv.Itoa(id) {
				t.Errorf("interpreter %d gave %v, printed %q and failed with %v", id, v, &out, err)
			}
		})
	}
	group.Wait()
	expectFailure(t, db.NewInterp(), "total", "total")
}

func BenchmarkCallFromGo(b *testing.B) {
	in, ctx := open(b).NewInterp(), b.Context()
	eval(b, in, `(define (add a b) (+ a b))`)
	for i := 0; b.Loop(); i++ {
		v, err := in.Call(ctx, "add", i, 1)
		if sum, _ := memlisp.As[int](v); err != nil || sum != i+1 {
			b.Fatal(v, err)
		}
	}
}

func BenchmarkCallWithStruct(b *testing.B) {
	in, ctx := open(b).NewInterp(), b.Context()
	eval(b, in, `(define (qty l) (get l "qty"))`)
	for b.Loop() {
		if _, err := in.Call(ctx, "qty", line{"a", 3}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCallToGo(b *testing.B) {
	for name, fn := range map[string]any{
		"typed":     func(a, b int) int { return a + b },
		"context":   func(_ context.Context, a, b int) (int, error) { return a + b, nil },
		"reflected": func(a int, b int32) int { return a + int(b) },
	} {
		b.Run(name, func(b *testing.B) {
			in := open(b).NewInterp()
			check(b, in.Define("add", fn))
			expect(b, in, fmt.Sprintf(`(do ((i 0 (add i 1))) ((= i %d) 0))`, b.N), "0")
		})
	}
}

func BenchmarkNewInterp(b *testing.B) {
	db := open(b)
	for b.Loop() {
		eval(b, db.NewInterp(), "(+ 1 2)")
	}
}

func TestRunRefusesWhatIsNoProgram(t *testing.T) {
	for _, program := range []*memlisp.Program{nil, {}} {
		_, err := open(t).NewInterp().Run(t.Context(), program)
		expectError(t, err, "needs a program")
	}
}

func TestErrorsNameNoPrivateProcedure(t *testing.T) {
	in := open(t).NewInterp()
	eval(t, in, `(create-table nil 't '((a int))) (define q (query (table nil 't) (sel (> a 1)))) (drop-table nil 't)`)
	for _, name := range []string{"rows", "explain", "memo-set!"} {
		expectFailure(t, in, "(list ("+name+" q))", "eval:1:7: "+name+": ")
	}
}

func TestErrorsBlameNoSyntaxInsideALibrary(t *testing.T) {
	in := open(t).NewInterp()
	eval(t, in, `(create-table nil 'gone '((a int))) (define gone (table nil 'gone)) (drop-table nil 'gone)`)
	_, err := in.Eval(t.Context(), `(rows (query (make-table '(a) '((1))) (merge gone)))`)
	expectError(t, err, "there is no table")
	if e, _ := errors.AsType[*memlisp.Error](err); e.Proc == "guard" {
		t.Errorf("the script has no guard: %v", err)
	}
}
