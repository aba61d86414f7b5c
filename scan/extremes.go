package scan

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/shard"
)

// unbeaten returns the selections that matter. For an aggregation of nothing but the extremes of
// columns it reads the most promising shard for each, and keeps those whose bounds go beyond that.
func (a *aggregation) unbeaten(t *lisp.Thread, s *Scan) []Selection {
	const fewShards = 4
	all := s.selections
	if len(all) <= fewShards || a.keys != nil || a.trusts || a.program.HasSteps() {
		return all
	}
	columns := make([]int, len(a.aggregates))
	for i, part := range a.aggregates {
		if part.op != group.Min && part.op != group.Max || len(part.terms) != 1 || part.terms[0].when != nil {
			return all
		}
		index, bare := part.terms[0].value.Column()
		if !bare || s.table.Columns()[s.mapper.columns[index]].Type == shard.Any {
			return all
		}
		columns[i] = s.mapper.columns[index]
	}
	needed, numbers := make([]bool, len(all)), make([]int, len(all))
	for i, column := range columns {
		for number := range numbers {
			numbers[number] = number
		}
		bounds, greatest := func(number int) shard.Stats { return all[number].Shard.Bounds(column) }, a.aggregates[i].op == group.Max
		order.BestFirst(numbers, bounds, greatest)
		var best shard.Cell
		a.tally(t, s, []int{numbers[0], numbers[0] + 1}, nil, func(tallies []tally) { best, _ = cell.Of(tallies[0].accumulators[i].Result(t, 0)) })
		needed[numbers[0]] = true
		for number := range all {
			needed[number] = needed[number] || mayBeat(bounds(number), best, greatest)
		}
	}
	var left []Selection
	for number, selection := range all {
		if needed[number] {
			left = append(left, selection)
		}
	}
	return left
}

// mayBeat reports whether a column with these bounds could change an extreme.
func mayBeat(bounds shard.Stats, best shard.Cell, greatest bool) bool {
	switch {
	case bounds.HasNaN || best.IsNil() || best.Type == shard.Float && best.Float == 0: // which may have the other sign
		return true
	case bounds.Min.IsNil():
		return false
	case greatest:
		return bounds.Max.Compare(best) > 0
	}
	return bounds.Min.Compare(best) < 0
}
