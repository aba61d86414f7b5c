// Sensors is a host that stores Go structs in a table, scans them with a
// function of its own, and reads the answer back as structs.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/memlisp/memlisp"
)

// A Reading is a row of the table.
type Reading struct {
	Sensor     string
	At         time.Time
	Fahrenheit float64
}

// A Peak is a row of the answer.
type Peak struct {
	Sensor  string
	Celsius float64
}

const script = `
(define (peaks since)
  (let ((highest (scan "plant" "readings"
                       '(at) (lambda (at) (>= at since))
                       '(sensor fahrenheit) (lambda (s f) (cons s (celsius f)))
                       (by-key max))))
    (make-table '(sensor celsius) (map list (hash-table-keys highest) (hash-table-values highest)))))`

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

	start := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	var readings []Reading
	for minute := range 100_000 {
		at := start.Add(time.Duration(minute) * time.Minute)
		readings = append(readings, Reading{"boiler", at, float64(150 + minute%63)}, Reading{"hall", at, float64(59 + minute%19)})
	}
	if err := memlisp.Insert(ctx, db, "plant", "readings", readings); err != nil {
		return err
	}

	in := db.NewInterp(memlisp.WithReadOnly())
	// Pure lets the scan run in parallel.
	if err := in.Define("celsius", memlisp.Pure(func(f float64) float64 { return (f - 32) * 5 / 9 })); err != nil {
		return err
	}
	if _, err := in.Eval(ctx, script); err != nil {
		return err
	}
	peaks, err := in.Call(ctx, "peaks", start.AddDate(0, 1, 0))
	if err != nil {
		return err
	}
	for peak, err := range memlisp.Rows[Peak](ctx, peaks) {
		if err != nil {
			return err
		}
		fmt.Printf("%s: %.1f °C\n", peak.Sensor, peak.Celsius)
	}
	return nil
}
