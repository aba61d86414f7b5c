package delta

import (
	"encoding/binary"
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// Net returns the rows that one table has and another lacks, and the other way round, each
// as a table. Duplicates count, and a row that has only moved is in neither.
func Net(t *lisp.Thread, from, to *shard.Table) (removedRows, addedRows *shard.Table) {
	width := len(to.Columns())
	if from == nil {
		return emptyTable(to.Columns()), to
	}
	if len(from.Columns()) != width {
		return from, to
	}
	columns := make([]int, width)
	for i := range columns {
		columns[i] = i
	}
	var diff shard.Diff
	lisp.Check(diff.Compare(from, to, columns))
	surplus := map[string]int{}
	if len(diff.Removed) > 0 && len(diff.Added) > 0 {
		eachRow(t, diff.Removed, width, func(row []shard.Cell) { surplus[spell(row)]-- })
		eachRow(t, diff.Added, width, func(row []shard.Cell) { surplus[spell(row)]++ })
	}
	collect := func(table *shard.Table, rows []shard.Candidate, sign int) *shard.Table {
		vectors := make([]shard.Vector, width)
		for i, column := range table.Columns() {
			vectors[i].Type = column.Type
		}
		eachRow(t, rows, width, func(row []shard.Cell) {
			if len(surplus) > 0 {
				key := spell(row)
				if surplus[key]*sign <= 0 {
					return
				}
				surplus[key] -= sign
			}
			for i, c := range row {
				vectors[i].Append(c)
			}
		})
		result, err := shard.NewTable(table.Columns(), shard.EncodeShards(vectors, shard.MaxRows))
		lisp.Check(err)
		return result
	}
	return collect(from, diff.Removed, removed), collect(to, diff.Added, added)
}

func eachRow(t *lisp.Thread, candidates []shard.Candidate, width int, f func(row []shard.Cell)) {
	cells := make([]shard.Cell, width)
	var room []uint16
	for _, c := range candidates {
		for _, row := range rowsOf(c, &room) {
			t.Step(1)
			for column := range cells {
				var err error
				cells[column], err = c.Shard.Get(column, int(row))
				lisp.Check(err)
			}
			f(cells)
		}
	}
}

// spell returns the same text for rows that are the same bit for bit.
func spell(row []shard.Cell) string {
	var text []byte
	for _, c := range row {
		text = binary.AppendUvarint(append(text, byte(c.Type)), uint64(c.Int)|math.Float64bits(c.Float)|uint64(len(c.Str)))
		text = append(text, c.Str...)
	}
	return string(text)
}
