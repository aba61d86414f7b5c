package rows

import (
	"context"
	"errors"

	"github.com/memlisp/memlisp"
)

const script = `
(create-table "shop" "orders" '((id int key) (region string) (qty int) (price float)))

(define (key row) (remainder (* row multiplier) 4294967296))
(define (pick i) (key (remainder (* i 1000003) rows)))

(define (quantity wanted)
  (scan "shop" "orders" '(id) (lambda (id) (= id wanted)) '(qty) (lambda (qty) qty) + 0))

(define (look-up i) (quantity (pick i)))

(define (add i)
  (insert "shop" "orders" '(id region qty price) (list (list (key (+ rows i)) "west" (remainder i 50) 9.5)))
  0)

(define (update i)
  (let ((wanted (pick i)))
    (scan "shop" "orders" '(id) (lambda (id) (= id wanted))
          '("$update") (lambda ($update) ($update (list "qty" (remainder i 47)))))
    0))

(define (put i)
  (upsert "shop" "orders" '(id qty) (list (list (pick i) (remainder i 47))))
  0)

(define (take-least i)
  (scan_order "shop" "orders" '() (lambda () true) '(price) '(false) 0 1
              '(id "$update") (lambda (id $update) ($update) id) + 0))

(define (repeat statement from to)
  (do ((i from (+ i 1)) (sum 0 (+ sum (statement i)))) ((= i to) sum)))

(define (checksum)
  (scan "shop" "orders" '() (lambda () true) '(id qty) (lambda (id qty) (* (remainder id 1009) qty)) + 0))`

type order struct {
	ID     int64 `lisp:"id,key"`
	Region string
	Qty    int64
	Price  float64
}

type quantity struct {
	ID  int64 `lisp:"id,key"`
	Qty int64
}

type ourEngine struct {
	*memlisp.DB
	in    *memlisp.Interp
	table table
}

func openMemlisp(ctx context.Context, t table) (engine, error) {
	db, err := memlisp.Open("")
	if err != nil {
		return nil, err
	}
	e := &ourEngine{db, db.NewInterp(), t}
	if err := errors.Join(e.in.Define("rows", t.rows), e.in.Define("multiplier", t.multiplier)); err != nil {
		return nil, err
	}
	if _, err := e.in.Eval(ctx, script); err != nil {
		return nil, err
	}
	orders := make([]order, t.rows)
	for i := range t.rows {
		orders[i] = order{t.key(i), "east", i % 50, float64(i*7919%10_000_019) / 100}
	}
	return e, memlisp.Insert(ctx, db, "shop", "orders", orders)
}

func (e *ourEngine) call(ctx context.Context, name string, args ...any) (int64, error) {
	v, err := e.in.Call(ctx, name, args...)
	if err != nil {
		return 0, err
	}
	return memlisp.As[int64](v)
}

func (e *ourEngine) checksum(ctx context.Context) (int64, error) { return e.call(ctx, "checksum") }

func (e *ourEngine) statements(ctx context.Context, operation, language string) (statements, error) {
	if language == "Scheme" {
		names := map[string]string{"look-up": "look-up", "insert": "add", "update": "put", "$update": "update", "take the least row": "take-least"}
		statement, err := e.in.Eval(ctx, names[operation])
		return func(ctx context.Context, from, to int64) (int64, error) {
			return e.call(ctx, "repeat", statement, from, to)
		}, err
	}
	t := e.table
	return each(map[string]func(context.Context, int64) (int64, error){
		"look-up": func(ctx context.Context, i int64) (int64, error) { return e.call(ctx, "quantity", t.pick(i)) },
		"insert": func(ctx context.Context, i int64) (int64, error) {
			return 0, memlisp.Insert(ctx, e.DB, "shop", "orders", []order{{t.key(t.rows + i), "west", i % 50, 9.5}})
		},
		"update": func(ctx context.Context, i int64) (int64, error) {
			return 0, memlisp.Upsert(ctx, e.DB, "shop", "orders", []quantity{{t.pick(i), i % 47}})
		},
	}[operation]), nil
}
