package distinct

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// The methods in this file are for a set that expects look-ups. Any goroutines may call them.

// Find sets out[i] to the number of the value in place i of v, or to -1 if the set lacks it.
// As under =, nil and NaN are never found. Places that are not live get either.
func (s *Set) Find(v *expr.Vec, live *expr.Mask, out []int64) {
	switch {
	case v.Type == shard.String:
		s.FindStrings(v.Strings(), out)
	case v.Type != s.typ || s.typ == shard.Any:
		values := v.Values()
		for i := range out {
			if out[i] = -1; live.Has(i) {
				out[i] = s.findValue(values[i])
			}
		}
	case s.typ == shard.Float:
		floatWords(v.Floats(), out, absentWord)
		s.tables.Find(out, out)
	default:
		s.tables.Find(v.Ints(), out)
	}
	relation.Fill(out, v.Nils, -1)
}

// FindInts is Find for the integers of a set that has no other values. Out may be keys itself.
func (s *Set) FindInts(keys, out []int64) { s.tables.Find(keys, out) }

// FindStrings is Find for strings.
func (s *Set) FindStrings(strings []string, out []int64) {
	if s.typ != shard.String {
		for i, text := range strings {
			out[i] = s.findValue(lisp.String(text))
		}
		return
	}
	s.hash(strings, out)
	s.tables.Find(out, out)
	c := comparison{differ: func(place int) { out[place] = -1 }}
	for i, number := range out {
		switch text := strings[i]; {
		case number < 0:
		case len(text) > shortString:
			c.add(text, &s.values.Strings[number], i)
		case s.tails[number] != tailOf(text):
			out[i] = -1
		}
	}
	c.finish()
}

func (s *Set) findValue(x lisp.Value) int64 {
	if s.typ == shard.Any {
		return s.boxed.Find(x)
	}
	c, typed := cell.Of(x)
	if x.IsNumber() {
		c, typed = cell.Exact(x, s.typ)
	}
	if !typed || c.Type != s.typ {
		return -1
	}
	if s.typ == shard.String {
		out := make([]int64, 1)
		s.FindStrings([]string{c.Str}, out)
		return out[0]
	}
	word := [1]int64{c.Int}
	if s.typ == shard.Float {
		floatWords([]float64{c.Float}, word[:], absentWord)
	}
	return s.tables.FindOne(word[0])
}

// Range returns the type of integers that lie close together, and for each from low on
// its number plus one, or zero if the set lacks it. Otherwise there are no entries.
func (s *Set) Range() (typ shard.Type, low int64, entries []uint32) {
	low, entries = s.tables[0].Array()
	return s.typ, low, entries
}
