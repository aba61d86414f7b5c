package duel

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"
)

// Query returns all rows of an SQL query.
func Query(db *sql.DB, query string) (all [][]any, err error) {
	rows, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, places := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			places[i] = &row[i]
		}
		all, err = append(all, row), rows.Scan(places...)
	}
	return all, err
}

// Compare returns an error for the first row that differs. Floats may differ by rounding.
func Compare(ours, theirs [][]any) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("memlisp gives %d rows and DuckDB %d", len(ours), len(theirs))
	}
	for i, row := range ours {
		same := len(row) == len(theirs[i])
		for j := 0; same && j < len(row); j++ {
			same = agree(row[j], theirs[i][j])
		}
		if !same {
			return fmt.Errorf("row %d is %v in memlisp and %v in DuckDB", i+1, row, theirs[i])
		}
	}
	return nil
}

func agree(a, b any) bool {
	if a, ok := a.(time.Time); ok {
		b, ok := b.(time.Time)
		return ok && a.Equal(b)
	}
	x, inexactA := float(a)
	y, inexactB := float(b)
	return fmt.Sprint(a) == fmt.Sprint(b) || (inexactA || inexactB) && math.Abs(x-y) <= 1e-9*max(1, math.Abs(x))
}

// float returns a number as a float, or NaN for anything else, and whether it was one.
func float(v any) (_ float64, inexact bool) {
	if f, ok := v.(float64); ok {
		return f, true
	}
	if n, ok := new(big.Float).SetString(fmt.Sprint(v)); ok {
		f, _ := n.Float64()
		return f, false
	}
	return math.NaN(), false
}
