// Topten is a service that upserts orders from several goroutines, and follows
// its ten best customers as they change.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"golang.org/x/sync/errgroup"

	"github.com/memlisp/memlisp"
)

// An Order is a row of the table.
type Order struct {
	ID       int `lisp:"id,key"`
	Customer string
	Amount   int
}

// A Standing is a row of the view.
type Standing struct {
	Customer string
	Total    int
}

const setup = `
(create-table "shop" "orders" '((id int key) (customer string) (amount int)))
(create-view "shop" "top_ten"
  (query (table "shop" "orders")
    (tabu (customer) (total (sum amount)))
    (sort (desc total))
    (limit 10)))`

const tills, ordersPerTill = 4, 1000

// closing is the last order of the day. It tells the board that nothing more will come.
var closing = Order{ID: -1, Customer: "wholesale", Amount: 1_000_000}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.NewInterp().Eval(ctx, setup); err != nil {
		return err
	}
	service, ctx := errgroup.WithContext(ctx)
	service.Go(func() error { return follow(ctx, db) })
	service.Go(func() error {
		var day errgroup.Group
		for till := range tills {
			day.Go(func() error { return sell(ctx, db, till) })
		}
		if err := day.Wait(); err != nil {
			return err
		}
		return memlisp.Upsert(ctx, db, "shop", "orders", []Order{closing})
	})
	return service.Wait()
}

// sell takes orders, and then corrects the amount of each.
func sell(ctx context.Context, db *memlisp.DB, till int) error {
	for id := till * ordersPerTill; id < (till+1)*ordersPerTill; id++ {
		for _, amount := range []int{1, id * 7919 % 500} {
			order := Order{id, fmt.Sprintf("customer %02d", id%97), amount}
			if err := memlisp.Upsert(ctx, db, "shop", "orders", []Order{order}); err != nil {
				return err
			}
		}
	}
	return nil
}

// follow keeps a board up to date, and prints it at closing time.
func follow(ctx context.Context, db *memlisp.DB) error {
	for change, err := range db.Watch(ctx, "shop", "top_ten") {
		if err != nil {
			return err
		}
		var board []Standing
		for standing, err := range memlisp.Rows[Standing](ctx, change.Table) {
			if err != nil {
				return err
			}
			board = append(board, standing)
		}
		if len(board) > 0 && board[0].Customer == closing.Customer {
			for i, standing := range board {
				fmt.Printf("%2d. %-12s %7d\n", i+1, standing.Customer, standing.Total)
			}
			break
		}
	}
	return nil
}
