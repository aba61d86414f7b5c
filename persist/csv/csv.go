// Package csv reads separated text as people save it, and writes it so that it
// reads back the same.
//
// It has a splitter of its own because encoding/csv does not tell "" from an
// empty cell, changes line ends inside quotes, and takes a file with CR line
// ends for one row. A quote opens a quoted cell only at the start of a cell;
// anywhere else it is text, as in 5" pipe.
package csv

import (
	"context"
	"errors"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/shard"
)

const maxColumns = shard.MaxColumns

// Format returns the CSV format.
func Format() exchange.Format { return exchange.Format{Name: "csv", Read: read, Write: write} }

func read(ctx context.Context, inputs files.Inputs, r *exchange.Request) (*exchange.Table, error) {
	table, err := exchange.ReadText(ctx, inputs, r, exchange.TextFormat{Open: open, MaxColumns: maxColumns})
	if err == nil && len(table.Fields) == 0 {
		return nil, errors.New(inputs[0].Name + " is empty: it has no header")
	}
	return table, err
}
