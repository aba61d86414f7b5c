package memlisp_test

import (
	"runtime"
	"testing"
)

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // The first only ages what pools hold.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}

// Each case makes something large, uses it in a run that allocates little or
// nothing, and lets go of it in a third.
func TestIdleInterpreterKeepsNoDeadValues(t *testing.T) {
	const (
		large    = 4 << 20
		vector   = `(define big (make-vector 262144 0))`
		text     = `(define big (make-string 4194304 #\a))`
		rows     = `(define (fill) (make-table '(k s) (map (lambda (i) (list i (concat i (make-string 4096 #\a)))) (iota 1024))))`
		table    = rows + `(define big (fill))`
		stored   = rows + `(materialize (query (fill)) "main" "big")`
		unset    = `(set! big #f)`
		drop     = `(drop-table nil "big")`
		lengthOf = `(lambda (s) (string-length s))`
	)
	for _, c := range []struct{ name, build, use, release string }{
		{"argument", vector, `(define (id a b c) c) (define (use) (id 1 2 big) 0)`, unset},
		{"deep frame", vector, `(define (down n v) (if (= n 0) 0 (+ 1 (down (- n 1) v)))) (define (use) (down 100 big))`, unset},
		{"apply", vector, `(define (use) (apply vector-length (list big)))`, unset},
		{"caught error", vector, `(define (use) (guard (e (#t 0)) (error "no" big)))`, unset},
		{"index of a string", text, `(define (use) (string-ref big 4000000))`, unset},
		{"captured by a callback", vector,
			`(define (use) (let ((v big)) (scan nil '(("a" 1)) '(a) (lambda (a) (vector-ref v a)) '(a) + 0)))`, unset},
		{"scanned table", table, `(define (use) (scan nil big '(k) (lambda (k) (> k 5)) '(s) ` + lengthOf + ` + 0))`, unset},
		{"table with a look-up", stored, `(define (use) (scan nil "big" '(k) (lambda (k) (= k 5)) '(s) ` + lengthOf + ` + 0))`, drop},
		{"queried table", table, `(define (use) (rows (query big (tabu () (n (max s))))) 0)`, unset},
		{"linked table", table, `(define (use) (rows (query '(("k" 1)) (link big (k)))) 0)`, unset},
		{"inserted text", text + `(create-table nil "big" '((s string)))`, `(define (use) (insert nil "big" '(s) (list (list big))))`, unset + drop},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := open(t).NewInterp()
			eval(t, in, c.build+c.use+`(define (release) `+c.release+`)`)
			for range 2 {
				_, err := in.Call(t.Context(), "use")
				check(t, err)
			}
			before := liveHeap()
			_, err := in.Call(t.Context(), "release")
			check(t, err)
			idle := liveHeap()
			runtime.KeepAlive(in)
			if kept := idle - liveHeap(); kept > large/4 || before-idle < large/2 {
				t.Errorf("%d bytes were freed, and the interpreter kept %d", before-idle, kept)
			}
		})
	}
}
