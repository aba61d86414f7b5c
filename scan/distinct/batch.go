package distinct

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// pick returns the values in some places, or all if those are nil.
func pick[T any](values []T, places []uint16, room *[]T) []T {
	if places == nil {
		return values
	}
	out := sized(room, len(places))
	relation.LookUp(places, values, out)
	return out
}

// number sets where in the piece the values are that v has in some places, or in all if those are nil.
func (f *sifter) number(v *expr.Vec, places []uint16, out []uint32) {
	switch column, _ := v.Codes(); {
	case f.typ == shard.Any:
		if f.boxed == nil {
			f.boxed = group.NewIndex(len(f.rest))
		}
		for i, x := range pick(v.Values(), places, new([]lisp.Value)) {
			out[i] = f.boxed.Number(x)
		}
		f.len = len(f.boxed.Values())
	case f.typ == shard.String && column != nil && (column == f.dictionary || WorthCaching(column, v.Len())):
		f.numberCodes(v, places, out)
	case f.typ == shard.String:
		f.numberStrings(pick(v.Strings(), places, &f.stringRoom), out)
	case f.typ == shard.Float:
		words := sized(&f.wordRoom, len(out))
		f.blurred = floatWords(pick(v.Floats(), places, &f.floatRoom), words, nanWord) || f.blurred || v.Exact.Any()
		f.numberWords(words, math.MinInt64, math.MaxInt64, out)
	default:
		f.numberWords(pick(v.Ints(), places, &f.wordRoom), v.Min, v.Max, out)
	}
}

func (f *sifter) numberWords(words []int64, low, high int64, out []uint32) {
	p := f.piece
	if len(p.words)+len(words) > cap(p.words) && !f.forgets {
		p.words = slices.Grow(p.words, max(len(words), len(p.words)))
	}
	if f.blind > 0 {
		p.words = appendRuns(p.words, words, out)
		p.len = len(p.words)
		return
	}
	f.index.Number(words, low, high, out, func(word int64) uint32 {
		if p.len++; !f.forgets {
			p.words = append(p.words, word)
		}
		return uint32(p.len - 1)
	})
}

// appendRuns appends one of each run of equal words to a list that has room for all, and sets where each is.
func appendRuns(list, words []int64, out []uint32) []int64 {
	last, previous := len(list)-1, ^words[0]
	list = list[:len(list)+len(words)]
	for i, word := range words {
		if word != previous {
			last++
		}
		list[last], out[i], previous = word, uint32(last), word
	}
	return list[:last+1]
}

func (f *sifter) numberStrings(strings []string, out []uint32) {
	words := sized(&f.wordRoom, len(strings))
	f.hash(strings, words)
	f.numberWords(words, math.MinInt64, math.MaxInt64, out)
	known := f.strings
	if f.len > cap(known) {
		known = slices.Grow(known, cap(f.words)-len(known))
	}
	c, tails, differing := comparison{differ: func(int) { f.collided = true }}, f.tails, uint64(0)
	for i, text := range strings {
		switch {
		case int(out[i]) == len(known):
			known, tails = append(known, text), append(tails, tailOf(text))
		case len(text) <= shortString:
			differing |= tails[out[i]] ^ tailOf(text)
		default:
			c.add(text, &known[out[i]], i)
		}
	}
	c.finish()
	f.strings, f.tails, f.collided = known, tails, f.collided || differing != 0
}

// WorthCaching reports whether batches of so many rows pay for an array by the codes of a column.
func WorthCaching(column *shard.Column, rows int) bool { return int(column.MaxCode()) < 64*rows }

// numberCodes hashes each string of a dictionary once.
func (f *sifter) numberCodes(v *expr.Vec, places []uint16, out []uint32) {
	column, lanes := v.Codes()
	if f.dictionary != column {
		f.dictionary, f.byCode = column, sized(&f.byCode, int(column.MaxCode())+1)
		clear(f.byCode)
	}
	codes := sized(&f.codeRoom, v.Len())
	kernel.Rebase(lanes.U8, 0, codes)
	kernel.Rebase(lanes.U16, 0, codes)
	kernel.Rebase(lanes.U32, 0, codes)
	codes = pick(codes, places, &codes)
	known := kernel.LookUp(codes, 0, f.byCode, out)
	if known == len(codes) {
		return
	}
	strings, fresh := f.stringRoom[:0], f.newCodes[:0]
	for _, code := range codes[known:] {
		if f.byCode[code] == 0 {
			f.byCode[code], strings, fresh = 1, append(strings, column.Dict().Strings[code]), append(fresh, code)
		}
	}
	f.stringRoom, f.newCodes = strings, fresh
	found := sized(&f.newRoom, len(fresh))
	f.numberStrings(strings, found)
	for i, code := range fresh {
		f.byCode[code] = found[i] + 1
	}
	kernel.LookUp(codes[known:], 0, f.byCode, out[known:])
}
