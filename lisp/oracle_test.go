package lisp_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

var programs = flag.Int("programs", 4000, "random programs to compare with the tree walker")

// A walker evaluates trees as plainly as possible: every variable is a pointer
// in a linked list, and every operation is a call.
type walker struct{ t *lisp.Thread }

type walkerEnv struct {
	variable *lisp.Var
	value    *lisp.Value
	outer    *walkerEnv
}

func (e *walkerEnv) find(x *lisp.Var) *walkerEnv {
	for e.variable != x {
		e = e.outer
	}
	return e
}

func (w *walker) all(nodes []lisp.Node, env *walkerEnv) (values []lisp.Value) {
	for _, n := range nodes {
		values = append(values, w.eval(n, env))
	}
	return values
}

func bindAll(vars []*lisp.Var, values []lisp.Value, env *walkerEnv) *walkerEnv {
	for i, x := range vars {
		env = &walkerEnv{x, new(values[i]), env}
	}
	return env
}

func (w *walker) eval(n lisp.Node, env *walkerEnv) lisp.Value {
	switch n := n.(type) {
	case *lisp.Const:
		return n.Value
	case *lisp.LocalRef:
		v := env.find(n.Var).value
		if v == nil {
			lisp.Fail("used before it is defined")
		}
		return *v
	case *lisp.GlobalRef:
		return w.t.Lookup(n.Global.Name)
	case *lisp.SetLocal:
		env.find(n.Var).value = new(w.eval(n.Value, env))
		return lisp.Unspecified
	case *lisp.If:
		if w.eval(n.Test, env).Truthy() {
			return w.eval(n.Then, env)
		}
		return w.eval(n.Else, env)
	case *lisp.And:
		if v := w.eval(n.First, env); !v.Truthy() {
			return v
		}
		return w.eval(n.Then, env)
	case *lisp.Or:
		if v := w.eval(n.First, env); v.Truthy() {
			return v
		}
		return w.eval(n.Else, env)
	case *lisp.Seq:
		return w.all(n.Body, env)[len(n.Body)-1]
	case *lisp.Let:
		return w.eval(n.Body, bindAll(n.Vars, w.all(n.Inits, env), env))
	case *lisp.Letrec:
		for _, x := range n.Vars {
			env = &walkerEnv{x, nil, env}
		}
		for i, x := range n.Vars {
			env.find(x).value = new(w.eval(n.Inits[i], env))
		}
		return w.eval(n.Body, env)
	case *lisp.Lambda:
		return w.procedure(n, env)
	case *lisp.Call:
		return w.t.Call(w.eval(n.Proc, env), w.all(n.Args, env)...)
	}
	panic(fmt.Sprintf("unexpected %T", n))
}

func (w *walker) procedure(n *lisp.Lambda, env *walkerEnv) lisp.Value {
	vars, params := n.Params, strings.Repeat("x ", len(n.Params))
	if n.Rest != nil {
		vars, params = append(slices.Clip(vars), n.Rest), params+"rest ..."
	}
	return lisp.NewBuiltin(lisp.Builtin{Params: params, Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value {
		fixed := len(n.Params)
		return w.eval(n.Body, bindAll(vars, append(args[:fixed:fixed], lisp.List(args[fixed:]...)), env))
	}})
}

// A generator writes programs that mostly run to their end, and that meet every
// instruction with operands both on and off its fast path.
type generator struct {
	*rand.Rand
	numbers []string // the variables in scope
	procs   []string // those that hold a procedure of two numbers
	names   int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) atom() string {
	switch n := g.IntN(20); {
	case n < 11 && len(g.numbers) > 0:
		return g.pick(g.numbers...)
	case n < 17:
		return fmt.Sprint(g.IntN(9) - 2)
	}
	return g.pick("0.5", "-2.0", "3.0", "-0.0", "+nan.0", "+inf.0", "nil", "9223372036854775807",
		"-9223372036854775808", "4294967296", "3037000500", "9007199254740993", "9007199254740992.0")
}

// fill expands a template. N is a number, T a test, F a procedure, L a list and V a variable
// in scope; % is any arithmetic and < any comparison. A, B, G, H and I are new
// names: $ puts A and B in scope as numbers until ^, and & puts G there as a procedure.
func (g *generator) fill(template string, depth int) string {
	numbers, procs := g.numbers, g.procs
	defer func() { g.numbers, g.procs = numbers, procs }()
	g.names++
	id := fmt.Sprint(g.names)
	var b strings.Builder
	for i, r := range template {
		switch r {
		case 'N':
			b.WriteString(g.number(depth - 1))
		case 'T':
			b.WriteString(g.test(depth - 1))
		case 'F':
			b.WriteString(g.pick(append([]string{"+", "max", g.fill("(lambda (A B) $N)", depth-1)}, g.procs...)...))
		case 'L':
			b.WriteString(g.fill(g.pick("(list N N)", "(list N N N)", "(cons N (if T '() 5))", "(if T '() '(1 2 3 4 5 6 7 8 9 10 11))"), depth-1))
		case 'V':
			b.WriteString(g.pick(g.numbers...))
		case 'A', 'B', 'G', 'H', 'I':
			b.WriteString(string(r) + id)
		case '<':
			b.WriteString(g.pick("<", "<=", ">", ">=", "="))
		case '%':
			b.WriteString(g.pick("+", "-", "*", "+", "-", "*", "quotient", "remainder", "modulo", "/"))
		case '$':
			g.numbers = slices.Clip(numbers)
			for _, name := range []string{"A", "B"} {
				if strings.Contains(template[:i], name) {
					g.numbers = append(g.numbers, name+id)
				}
			}
		case '^':
			g.numbers = numbers
		case '&':
			g.procs = append(slices.Clip(procs), "G"+id)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

var numberTemplates = []string{
	"(% N N)", "(% N N)", "(% N N)", "(% V 3)", "(% 2 V)", "(+ N N N)", "(- N N N)", "(- N)", "(sqrt (abs N))",
	"(if T N N)", "(or (and T N) N)", "(cond (T N) ((and T N) => -) (else N))", "(case N ((0 1) N) ((2 0.5) N) (else N))",
	"(begin (note N) N)", "(begin (note T) N)", "(begin (set! V N) N)", "(begin (when T (set! V N)) V)", "(begin T N)",
	"(let ((A N) (B N)) $N)", "(let* ((A N) $(B N)) $N)", "(F N N)", "(apply F (list N N))",
	"(let ((G F)) &N)", "(let ((H N)) ((lambda (A . rest) $(if (pair? rest) (car rest) N)) H 7))",
	"(let () (define A N) $(define (G x y) (H x)) (define (H x) (% x N)) &N)",
	"(let () (define (G x y) (% x A)) (define A N) $&N)",
	"(letrec ((G (lambda (I A) $(if (zero? I) N (% N (G (- I 1) N)))))) (G 2 3))",
	"(letrec ((G (lambda (I A B) $(if (zero? I) N (G (- I 1) B N))))) (% (G 2 1 0) (G 1 5 6)))",
	"(let ((B N)) (let G ((I 0) (A N)) $(if (< I 3) N (if (eqv? I 5) A (G (+ I 1) N)))))",
	"(do ((I 3 (- I 1)) (A N) (B N)) $((zero? I) N) (set! A N))",
	"(let G ((A N) (B N) (I 0)) $(if (eqv? I 3) (- A B) (G N N (+ I 1))))",
	"(let ((B N)) (let G ((A N) (I 0)) (if (< A B) A (if (eqv? I 4) A (G (% A 2) (+ I 1))))))",
	"(let ((B N)) (let G ((A N) (I '(1 2 3))) (if (< B A) A (if (null? I) A (G (+ A 1) (cdr I))))))",
	"(do ((A N (- A 2)) (I 0 (+ I 1))) ((or (< A 1) (eqv? I 3)) $N))",
	"(do ((I 0 (+ I 1)) (A N $N) (H '() (cons (lambda () N) H))) ((eqv? I 2) (% ((car H)) ((cadr H)))))",
	"(let G ((I 0) (A N)) $(if (eqv? I 2) A (let H ((j 0) (B N)) $(if (eqv? j 2) (G (+ I 1) N) (H (+ j 1) N)))))",
	"(do ((H (cons N (cons N (if T '() 5))) (cdr H)) (A 0 $(% N (car H)))) ((null? H) A))",
	"(let G ((A N) (H (cons N (if T '(1) 5)))) $(if (pair? H) (G N (cdr H)) N))",
	"(let ((B N)) (let G ((I 0) (A N)) (if (< I (- B 1)) A (if (eqv? I 3) A (G (+ I 1) $N)))))",
	"(let ((H (vector N N))) (do ((I 0 (+ I 1)) (A 0 (% A (vector-ref H I)))) ((= I (vector-length H)) A)))",
	"(let ((H (bytevector 1 2))) (bytevector-u8-set! H (if T 0 1) (if T N 255)) (bytevector-u8-ref H (if T N 1)))",
	"(car (cons N N))", "(cadr (list N N))", "(let ((H (cons N N))) (set-cdr! H N) (set-car! H N) (% (car H) (cdr H)))",
	"(let ((H (vector N N))) (vector-set! H (if T 0 1) N) (+ (vector-ref H 1) (vector-ref H (if T 0 1)) (vector-length H)))",
	"(let ((H (make-box N))) (set-unbox! H N) (if (box? H) (unbox H) 0))",
	"(guard (e (#t (note 'caught) N)) (vector-ref (vector N N) N))", "(call/cc (lambda (H) (% N (if T (H N) N))))",
	"(let-values (((A B) (values N N))) $N)", "(again N 2)",
	"(let G ((A N) (B N) (I 0)) $(if (eqv? I 2) B (G (+ A 1) (note N) (+ I 1))))", "(do ((A (if T 1 'a) (- A 1)) (I 0 (+ (note I) 1))) ((eqv? I 2) A))",
	"(fold F N L)", "(fold (lambda (A B) $N^) N L)", "(apply + (map (lambda (A) $N^) L))", "(fold - 0 (map (if T - abs) L))",
	"(fold + 1 (filter (lambda (A) $T^) L))", "(length (remove even? L))", "(length (filter (if T zero? 5) L))",
	"(begin (for-each (lambda (A) $(note N)^) L) N)", "(call/cc (lambda (H) (for-each (lambda (A) $(when T (H N))^) L) N))",
	"(fold (lambda (H I) (% (H) I)) 1 (map (lambda (A) $(lambda () N)^) L))", "(car (map (lambda (A . rest) $N^) L))",
	"(guard (H ((number? H) (% H N))) (% N (if T (raise (if T N 'other)) N)))",
	"(guard (H ((error? H) (car (error-object-irritants H)))) (fold (lambda (A B) $(if T (error \"stop\" N) N)^) 0 L))",
}

var testTemplates = []string{
	"(< N N)", "(< N N)", "(< V 2)", "(< 1.5 V)", "(< N N N)", "(not T)", "(and T T)", "(or T T)", "(if T T T)",
	"(eqv? N N)", "(equal? N N)", "(equal? V 3)", "(eq? N nil)", "(zero? N)", "(even? N)", "(odd? N)",
	"(number? N)", "(nil? N)", "(symbol? (if T 'a N))", "(string? (if T \"a\" N))", "(vector? (if T #(1) N))",
	"(procedure? (if T F N))", "(char=? (if T #\\a #\\b) #\\a)",
	"(null? (if T '() N))", "(pair? (if T '(1) N))", "(let ((A N)) $T)", "(begin (note N) T)", "N",
}

func (g *generator) number(depth int) string {
	if depth <= 0 || g.IntN(6) == 0 {
		return g.atom()
	}
	return g.fill(g.pick(numberTemplates...), depth)
}

func (g *generator) test(depth int) string {
	if depth <= 0 {
		return g.fill("(< N N)", 0)
	}
	return g.fill(g.pick(testTemplates...), depth)
}

func TestCompilerAgreesWithTreeWalker(t *testing.T) {
	in := standard.NewInterp(lisp.Config{})
	var notes []string
	in.Define("note", lisp.NewBuiltin(lisp.Builtin{Params: "x", Fn1: func(_ *lisp.Thread, v lisp.Value) lisp.Value {
		notes = append(notes, v.String())
		return v
	}}))
	eval(t, in, `(define-record-type box (make-box v) box? (v unbox set-unbox!))
	             (define (again x n) (if (= n 0) x (again (+ x n) (- n 1))))`)
	outcome := func(f func(*lisp.Thread) lisp.Value) (text string, ok bool) {
		notes = nil
		err := in.Do(t.Context(), func(th *lisp.Thread) { text = f(th).String() })
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Error(err)
		}
		if e, ok := errors.AsType[*lisp.Error](err); ok && !strings.Contains(e.Message, "before it is defined") {
			text = fmt.Sprint(e.Message, e.Irritants)
		}
		return fmt.Sprint(text, notes, err != nil), err == nil
	}
	succeeded := 0
	for seed := range *programs {
		g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		src := "(lambda () " + g.fill("(let ((A (values 2)) (B (values 1.5))) $(list N A B))", 2+seed%4) + ")"
		proc, err := in.Eval(t.Context(), "random.scm", src)
		if err != nil {
			t.Fatalf("%s: %v", src, err)
		}
		want, ok := outcome(func(th *lisp.Thread) lisp.Value { return (&walker{t: th}).eval(proc.Lambda().Body, nil) })
		if got, _ := outcome(func(th *lisp.Thread) lisp.Value { return th.Call(proc) }); got != want {
			t.Fatalf("seed %d: %s\ngives %s\nwant  %s", seed, src, got, want)
		}
		if ok {
			succeeded++
		}
	}
	if succeeded < *programs/2 {
		t.Errorf("only %d of %d programs ran to their end", succeeded, *programs)
	}
}
