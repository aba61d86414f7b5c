// Rules is a host that prices orders by a script. It reloads the script when
// that changes, keeps the last good one when it breaks, and gives each order a
// budget, so that no script can hang or exhaust the process.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/memlisp/memlisp"
)

// An Order is what a script is given.
type Order struct {
	Country string
	Cents   int
}

// A Decision is what it gives back.
type Decision struct {
	Percent int
	Reason  string
}

// An Engine decides by the script at a path. Goroutines may share it.
type Engine struct {
	db      *memlisp.DB
	path    string
	current atomic.Pointer[rules]
}

type rules struct {
	source  string
	program *memlisp.Program
}

// Reload compiles the script if it has changed. After an error, the rules in
// force stay.
func (e *Engine) Reload() error {
	source, err := os.ReadFile(e.path)
	if old := e.current.Load(); err != nil || (old != nil && old.source == string(source)) {
		return err
	}
	program, err := memlisp.Compile(filepath.Base(e.path), string(source))
	if err != nil {
		return err
	}
	e.current.Store(&rules{string(source), program})
	return nil
}

// Decide runs the rules in a new interpreter, so that no order can leave
// anything behind for the next.
func (e *Engine) Decide(ctx context.Context, order Order) (Decision, error) {
	rules := e.current.Load()
	if rules == nil {
		return Decision{}, errors.New("no rules have been loaded")
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	in := e.db.NewInterp(memlisp.WithReadOnly(), memlisp.WithStepLimit(100_000), memlisp.WithMemoryLimit(8<<20))
	if _, err := in.Run(ctx, rules.program); err != nil {
		return Decision{}, err
	}
	v, err := in.Call(ctx, "discount", order)
	if err != nil {
		return Decision{}, err
	}
	return memlisp.As[Decision](v)
}

// edits stands in for the people who change the script while the host runs.
var edits = []string{
	`(define (discount order)
	   (if (>= (get order 'cents) 10000) '(percent 5 reason "large order") '(percent 0)))`,
	`(define (discount order) (if))`,
	`(define (discount order) (discount order))`,
	`(define (discount order) (read-csv "secrets.csv"))`,
	`(define (discount order) (list 'percent 10 'reason (concat "launch in " (get order 'country))))`,
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp("", "rules")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	engine := &Engine{db: db, path: filepath.Join(dir, "rules.scm")}
	for _, source := range edits {
		if err := os.WriteFile(engine.path, []byte(source), 0o600); err != nil {
			return err
		}
		if err := engine.Reload(); err != nil {
			fmt.Println("keeping the old rules:", err)
		}
		switch decision, err := engine.Decide(context.Background(), Order{"NO", 12000}); {
		case errors.Is(err, memlisp.ErrStepLimit):
			fmt.Println("no discount: the rules ran over their budget")
		case err != nil:
			fmt.Println("no discount:", err)
		default:
			fmt.Printf("%d%% off: %s\n", decision.Percent, decision.Reason)
		}
	}
	return nil
}
