package memlisp_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/memlisp/memlisp"
)

func ExampleInterp_Func2() {
	db, err := memlisp.Open("")
	if err != nil {
		log.Fatal(err)
	}
	ctx, in := context.Background(), db.NewInterp()
	if _, err := in.Eval(ctx, `(define (share total people) (/ total people)) (define (first-of items) (car items))`); err != nil {
		log.Fatal(err)
	}
	share := in.Func2[int, int, float64]("share")
	fmt.Println(share(ctx, 7, 2))
	_, err = share(ctx, 7, 0)
	fmt.Println(err)
	fmt.Println(in.Func1[[]string, string]("first-of")(ctx, []string{"a", "b"}))
	// Output:
	// 3.5 <nil>
	// eval:1:30: /: division by zero: cannot divide 7
	// a <nil>
}

func TestTypedCallsRunChangeHandlers(t *testing.T) {
	in := open(t).NewInterp()
	eval(t, in, `(create-table nil 't '((a int))) (define seen 0)
		(on-change (table nil 't) (lambda (added removed) (set! seen (+ seen 1))))
		(define (add a) (insert nil 't '(a) (list (list a))) seen)`)
	add := in.Func1[int, int]("add")
	for want := range 3 {
		got, err := add(t.Context(), want)
		check(t, err)
		expectEqual(t, got, want)
	}
}
