package group

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// partials holds, for each group, the Sum, Min or Max of its numbers of one type.
type partials[T kernel.Number] struct {
	identity T
	values   []T
	used     []bool // whether a group has had a number
	allUsed  int    // so have all groups below this one
	room     []T
}

func (p *partials[T]) has(group int) bool { return group < len(p.used) && p.used[group] }

func (p *partials[T]) grow(groups int) {
	p.values, p.used = extended(p.values, groups, p.identity), extended(p.used, groups, false)
}

func (p *partials[T]) add(op Op, group int, x T) {
	switch p.used[group] = true; op {
	case Sum:
		p.values[group] += x
	case Min:
		p.values[group] = min(p.values[group], x)
	default:
		p.values[group] = max(p.values[group], x)
	}
}

// fold adds the count live places of a batch, before which there were so many groups.
func (p *partials[T]) fold(op Op, values []T, b Batch, count, before int) {
	p.grow(b.Count)
	for p.allUsed < before && p.used[p.allUsed] {
		p.allUsed++
	}
	whole := count == len(values)
	if op != Sum && whole && b.Groups != nil {
		p.improve(op, values, b.Groups)
		return
	}
	// Whole slices are faster to add up, but tell nothing about which groups they touch.
	if op != Sum || 2*count < len(values) || !whole && b.Count > p.allUsed && b.Groups != nil {
		for i := range b.Live.All() {
			p.add(op, b.group(i), values[i])
		}
		return
	}
	if !whole {
		values = append(p.room[:0], values...)
		p.room = values
		var skipped expr.Mask
		skipped.Fill(len(values))
		for i := range skipped.Without(&skipped, b.Live).All() {
			values[i] = p.identity
		}
	}
	switch {
	case b.Groups == nil:
		p.add(Sum, 0, kernel.Sum(values))
		return
	case b.Count <= fewGroups:
		sumFew(values, b.Groups, p.identity, p.values)
	case p.allUsed < before:
		sumAndMark(values, b.Groups, p.values, p.used)
		return
	default:
		sumMany(values, b.Groups, p.values)
	}
	if p.allUsed < before {
		for _, group := range b.Groups {
			p.used[group] = true
		}
		return
	}
	for ; p.allUsed < b.Count; p.allUsed++ { // the new groups came with this batch
		p.used[p.allUsed] = true
	}
}

// improve is add for Min or Max, which passes quickly over the many values that change nothing.
func (p *partials[T]) improve(op Op, values []T, groups []uint32) {
	best := p.values
	if len(best) > len(groups) { // a group has so few rows that a branch would often be guessed wrong
		p.improveAll(op, values, groups)
		return
	}
	for i, group := range groups[:len(values)] {
		x := values[i]
		if worse := op == Min && x > best[group] || op == Max && x < best[group]; !worse {
			p.add(op, int(group), x)
		}
	}
}

func (p *partials[T]) improveAll(op Op, values []T, groups []uint32) {
	best, used := p.values, p.used[:len(p.values)]
	if op == Min {
		for i, group := range groups[:len(values)] {
			best[group], used[group] = min(best[group], values[i]), true
		}
		return
	}
	for i, group := range groups[:len(values)] {
		best[group], used[group] = max(best[group], values[i]), true
	}
}

func sumMany[T kernel.Number](values []T, groups []uint32, sums []T) {
	i := 0
	for ; i+4 <= len(values); i += 4 {
		x, g := (*[4]T)(values[i:i+4]), (*[4]uint32)(groups[i:i+4])
		sums[g[0]] += x[0]
		sums[g[1]] += x[1]
		sums[g[2]] += x[2]
		sums[g[3]] += x[3]
	}
	for ; i < len(values); i++ {
		sums[groups[i]] += values[i]
	}
}

func sumAndMark[T kernel.Number](values []T, groups []uint32, sums []T, used []bool) {
	used = used[:len(sums)]
	for i, group := range groups[:len(values)] {
		sums[group] += values[i]
		used[group] = true
	}
}

const fewGroups = 64

// sumFew keeps four sums for each group, so that a row need not wait for its neighbour's.
func sumFew[T kernel.Number](values []T, groups []uint32, identity T, sums []T) {
	var ways [fewGroups][4]T
	for group := range sums {
		ways[group] = [4]T{identity, identity, identity, identity}
	}
	i := 0
	for ; i+4 <= len(values); i += 4 {
		x, g := (*[4]T)(values[i:i+4]), (*[4]uint32)(groups[i:i+4])
		ways[g[0]%fewGroups][0] += x[0]
		ways[g[1]%fewGroups][1] += x[1]
		ways[g[2]%fewGroups][2] += x[2]
		ways[g[3]%fewGroups][3] += x[3]
	}
	sumMany(values[i:], groups[i:], sums)
	for group := range sums {
		w := &ways[group]
		sums[group] += (w[0] + w[1]) + (w[2] + w[3])
	}
}

func (p *partials[T]) merge(op Op, other *partials[T], numbers []uint32, groups int) {
	if len(other.values) > 0 {
		p.grow(groups)
	}
	if numbers == nil && op == Sum {
		sums, used := p.values[:len(other.values)], p.used[:len(other.values)]
		for group, has := range other.used {
			sums[group], used[group] = sums[group]+other.values[group], either(used[group], has)
		}
		return
	}
	for group, x := range other.values {
		switch {
		case !other.used[group]:
		case numbers == nil:
			p.add(op, group, x)
		default:
			p.add(op, int(numbers[group]), x)
		}
	}
}

// either is || without a branch.
func either(a, b bool) bool {
	var x, y uint8
	if a {
		x = 1
	}
	if b {
		y = 1
	}
	return x|y != 0
}

// sumUndecoded adds up a constant or offsets as they are, and reports whether v was one of those.
func (a *Accumulator) sumUndecoded(v *expr.Vec, live *expr.Mask, count int) bool {
	sum := v.Min * int64(count)
	if v.Min != v.Max {
		column, codes := v.Codes()
		if column == nil || column.Coding() != shard.Offset || 2*count < v.Len() {
			return false
		}
		sum += int64(kernel.SumCodes(codes.U8) + kernel.SumCodes(codes.U16) + kernel.SumCodes(codes.U32))
		if count < v.Len() {
			var skipped expr.Mask
			skipped.Fill(v.Len())
			for i := range skipped.Without(skipped.Without(&skipped, live), v.Nils).All() { // nils have code 0
				sum -= int64(codes.At(i))
			}
		}
	}
	a.ints.grow(1)
	a.ints.add(Sum, 0, sum)
	return true
}

// tighten makes the result so far the cutoff, so that later batches skip what cannot change it.
func (a *Accumulator) tighten(t *lisp.Thread) {
	if best, typed := cell.Of(a.Result(t, 0)); typed && !best.IsNil() && !best.IsNaN() {
		signedZero := best.Type == shard.Float && best.Float == 0
		a.cutoff.Set(best, a.op == Max, !signedZero)
	}
}
