package memlisp_test

import (
	"context"
	"strconv"
	"testing"
)

// BenchmarkShortText compares running a form from its text with calling a procedure that holds it.
func BenchmarkShortText(b *testing.B) {
	ctx, in := context.Background(), open(b).NewInterp()
	eval(b, in, `(define orders (make-table '(id region qty price)
	  (map (lambda (i) (list i (concat "r" (modulo i 5)) (modulo (* i 7) 10) (/ i 4.0))) (iota 100))))`)
	for _, form := range []struct{ name, src string }{
		{"query", `(rows (query orders (sel (> qty 2)) (tabu (region) (revenue (sum (* qty price))) (n (count))) (sort (desc revenue))))`},
		{"scan", `(scan nil orders '("region" "qty") (lambda (r q) (and (equal? r "r1") (> q 2))) '("qty" "price") (lambda (q p) (* q p)) + 0)`},
		{"rule", `(let* ((net 120) (tax (* net 0.19))) (cond ((> net 100) (list 'large (+ net tax))) (else (list 'small net))))`},
	} {
		b.Run(form.name+"/new text", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if _, err := in.Eval(ctx, form.src+" ;"+strconv.Itoa(i)); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(form.name+"/same text", func(b *testing.B) {
			for b.Loop() {
				if _, err := in.Eval(ctx, form.src); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(form.name+"/procedure", func(b *testing.B) {
			procedure := eval(b, in, "(lambda () "+form.src+")")
			for b.Loop() {
				if _, err := in.Apply(ctx, procedure); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
