package memlisp_test

import (
	"fmt"
	"testing"
)

func BenchmarkInsertAndReadView(b *testing.B) {
	for _, groups := range []int{8, 50_000} {
		b.Run(fmt.Sprint(groups), func(b *testing.B) {
			in := open(b).NewInterp()
			eval(b, in, fmt.Sprintf(`
				(create-table nil 'sales '((id int key) (sku int) (qty int) (price float)))
				(insert nil 'sales '(id sku qty price) (map (lambda (i) (list (- i 100000) (modulo i %d) 3 1.5)) (iota 100000)))
				(create-view nil 'by_sku (query (table nil 'sales) (tabu (sku) (qty (sum qty)) (revenue (sum (* qty price))) (n (count)))))
				(define (sell id wanted)
				  (insert "main" "sales" '(id sku qty price) (list (list id wanted 2 9.95)))
				  (scan "main" "by_sku" '(sku) (lambda (sku) (= sku wanted)) '(qty) (lambda (qty) qty) + 0))`, groups))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := in.Call(b.Context(), "sell", i, i*7919%groups); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
