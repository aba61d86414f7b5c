package memlisp_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing/fstest"
	"time"

	"github.com/memlisp/memlisp"
)

func Example() {
	ctx := context.Background()
	db, err := memlisp.Open("") // or a directory, to keep the tables
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	in := db.NewInterp(memlisp.WithStepLimit(1_000_000))
	if err := in.Define("vat", func(net float64) float64 { return net * 1.19 }); err != nil {
		log.Fatal(err)
	}
	v, err := in.Eval(ctx, `(vat 100)`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(memlisp.As[float64](v))
	// Output: 119 <nil>
}

// must keeps the examples short.
func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func ExampleInterp_Call() {
	ctx, in := context.Background(), must(memlisp.Open("")).NewInterp()

	type Order struct {
		Total float64
		Items []string
	}
	must(in.Eval(ctx, `(define (score order) (/ (get order 'total) (length (get order 'items))))`))
	v := must(in.Call(ctx, "score", Order{Total: 30, Items: []string{"tea", "cup"}}))
	fmt.Println(must(memlisp.As[int](v)))
	// Output: 15
}

func ExampleInterp_Define() {
	ctx, in := context.Background(), must(memlisp.Open("")).NewInterp()

	errUnknown := errors.New("unknown product")
	err := in.Define("stock", func(ctx context.Context, sku string) (int, error) {
		return 0, errUnknown
	})
	if err == nil {
		_, err = in.EvalNamed(ctx, "shop.scm", `(+ 1 (stock "A-1"))`)
	}
	fmt.Println(err, errors.Is(err, errUnknown))
	// Output: shop.scm:1:6: stock: unknown product true
}

func ExampleCompile() {
	ctx, db := context.Background(), must(memlisp.Open(""))

	program := must(memlisp.Compile("greet.scm", `(print "hello, " (cadr (command-line)))`))
	for _, name := range []string{"west", "east"} {
		in := db.NewInterp(memlisp.WithStdout(os.Stdout), memlisp.WithArgs("greet", name))
		must(in.Run(ctx, program))
	}
	// Output:
	// hello, west
	// hello, east
}

func ExampleRows() {
	ctx, db := context.Background(), must(memlisp.Open(""))

	type Sale struct {
		ID     int `lisp:"id,key"`
		Region string
		Price  *float64 // may be nil
	}
	if err := memlisp.Insert(ctx, db, "shop", "sales", []Sale{{1, "west", new(2.5)}, {2, "east", nil}}); err != nil {
		log.Fatal(err)
	}
	sales := must(db.NewInterp().Eval(ctx, `(table "shop" "sales")`))
	for sale, err := range memlisp.Rows[Sale](ctx, sales) {
		fmt.Println(sale.ID, sale.Region, sale.Price != nil, err)
	}
	// Output:
	// 1 west true <nil>
	// 2 east false <nil>
}

func ExampleWithFS() {
	ctx, db := context.Background(), must(memlisp.Open(""))

	modules := fstest.MapFS{"shop/tax.sld": {Data: []byte(`
		(define-library (shop tax) (import (scheme base)) (export rate)
		  (begin (define rate 19)))`)}}
	in := db.NewInterp(memlisp.WithFS(modules))
	fmt.Println(must(in.Eval(ctx, `(import (shop tax)) rate`)))
	// Output: 19
}

func ExampleWithMemoryLimit() {
	db := must(memlisp.Open(""))

	in := db.NewInterp(memlisp.WithMemoryLimit(64 << 20))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err := in.Eval(ctx, `(guard (e (#t 'caught)) (make-vector 1000000000))`)
	fmt.Println(errors.Is(err, memlisp.ErrMemoryLimit))
	fmt.Println(in.Eval(ctx, `(+ 1 2)`))
	// Output:
	// true
	// 3 <nil>
}
