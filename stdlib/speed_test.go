package stdlib_test

import (
	"testing"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

const (
	smallTable = `(define t (make-table '(region qty price) (map (lambda (i) (list (if (odd? i) "west" "east") i (* i 1.5))) (iota 10))))`
	smallQuery = `(rows (query t (sel (> qty 3)) (tabu (region) (revenue (sum (* qty price))))))`
)

func BenchmarkSmallQuery(b *testing.B) {
	in := newInterp(shard.MaxRows, false)
	eval(b, in, smallTable)
	b.Run("text", func(b *testing.B) {
		for b.Loop() {
			eval(b, in, smallQuery)
		}
	})
	b.Run("procedure", func(b *testing.B) {
		run := eval(b, in, "(lambda () "+smallQuery+")")
		for b.Loop() {
			if _, err := in.Call(b.Context(), run); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("new interpreter", func(b *testing.B) {
		for b.Loop() {
			eval(b, newInterp(shard.MaxRows, false), smallTable+smallQuery)
		}
	})
	b.Run("new process", func(b *testing.B) {
		for b.Loop() {
			eval(b, newEnvironment().NewInterp(lisp.Config{Host: &builtins.Session{DB: shard.NewDB(shard.Options{})}}), smallTable+smallQuery)
		}
	})
}
