package join

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// kinds is a set of the kinds of value that = tells apart.
type kinds uint8

const (
	numbers kinds = 1 << iota
	texts
	booleans
	durations
	dates
	timestamps
	others

	moments = dates | timestamps
)

func (k kinds) String() string {
	var names []string
	for i, name := range []string{"numbers", "strings", "booleans", "durations", "dates", "timestamps", "lists, symbols or other such values"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// kindsOf returns the kind of a type, or none if the values have to tell.
func kindsOf(typ shard.Type) kinds {
	return [...]kinds{
		shard.Int: numbers, shard.Float: numbers, shard.String: texts, shard.Bool: booleans,
		shard.Duration: durations, shard.Date: dates, shard.Timestamp: timestamps, shard.Any: 0,
	}[typ]
}

func kindOf(x lisp.Value) kinds {
	switch x.Kind() {
	case lisp.KindNil:
		return 0
	case lisp.KindInt, lisp.KindBig, lisp.KindFloat:
		return numbers
	case lisp.KindString:
		return texts
	case lisp.KindBool:
		return booleans
	case lisp.KindDuration:
		return durations
	case lisp.KindDate:
		return dates
	case lisp.KindTimestamp:
		return timestamps
	default:
		return others
	}
}

// checkKinds raises an error unless = can compare each value of our key with each of theirs.
func checkKinds(key int, ours, theirs kinds) {
	both := ours | theirs
	alike := bits.OnesCount8(uint8(both)) == 1 && both != others
	if ours != 0 && theirs != 0 && !alike && both&^(texts|moments) != 0 {
		lisp.Fail("cannot compare the %v in key %d with the %v in the other table", ours, key+1, theirs)
	}
}

// A reading says how the strings, dates and timestamps of a key are converted.
type reading uint8

const (
	asWritten   reading = iota
	asMoments           // ISO strings become dates or timestamps
	asDays              // and all become dates
	asDayStarts         // and dates become their first microsecond
	asDayEnds           // and dates become their last
)

// reconcile returns both sides with keys that are equal exactly where = holds, and how
// it has read theirs. If the last key is a time, it keeps the order of <= instead.
func reconcile(t *lisp.Thread, ours, theirs Side, asOf bool) (_, _ Side, readings []reading) {
	ours.Keys, theirs.Keys, readings = slices.Clone(ours.Keys), slices.Clone(theirs.Keys), make([]reading, len(ours.Keys))
	for i := range readings {
		b := theirs.inspect(t, i)
		if key := ours.resolved(t, i); b == numbers && key.Type == 0 && key.IsQuick() {
			ours.Keys[i] = checked(ours.Rows.Run, key, i) // nothing has to be converted, so they need not be kept
			continue
		}
		a := ours.inspect(t, i)
		if checkKinds(i, a, b); a == 0 || b == 0 || (a|b)&moments == 0 {
			continue
		}
		mixed := a&b&texts != 0
		if a&texts != 0 && !mixed {
			ours.read(i, asMoments)
			a = ours.inspect(t, i)
		}
		if b&texts != 0 && !mixed {
			theirs.read(i, asMoments)
			b, readings[i] = theirs.inspect(t, i), asMoments
		}
		switch {
		case !mixed && a|b != moments:
		case !mixed && asOf && i == len(readings)-1:
			ours.read(i, asDayEnds)
			theirs.read(i, asDayStarts)
			readings[i] = asDayStarts
		case !mixed && a&b&timestamps == 0:
			ours.read(i, asDays)
			theirs.read(i, asDays)
			readings[i] = asDays
		default: // two rows of theirs could equal one of ours, and not each other
			lisp.Fail("key %d has %v here and %v in the other table: convert both with date or timestamp", i+1, a, b)
		}
	}
	return ours, theirs, readings
}

// resolved puts what a key becomes for the rows in its place, if that may tell its type, and returns it.
func (s Side) resolved(t *lisp.Thread, i int) *relation.Column {
	if s.Keys[i].Type == 0 && s.Rows.Len(t) > 0 {
		s.Keys[i] = s.Rows.Resolve(t, s.Keys[i])
	}
	return s.Keys[i]
}

// checked returns a key that raises an error for any value that is no number.
func checked(run *relation.Run, key *relation.Column, i int) *relation.Column {
	return run.Derive([]*relation.Column{key}, func(*relation.Reader) relation.Kernel {
		return func(r *relation.Reader, _ *expr.Vec) *expr.Vec {
			v, found := r.Read(key), kinds(0)
			if !v.IsNumber() {
				for place := range r.Live.All() {
					found |= kindOf(v.At(place))
				}
			}
			checkKinds(i, found, numbers)
			return v
		}
	})
}

// inspect returns the kinds in a key. If it has to compute the values, it puts those in the key's place.
func (s Side) inspect(t *lisp.Thread, i int) (found kinds) {
	if known := kindsOf(s.resolved(t, i).Type); known != 0 {
		return known
	}
	a := s.Rows.Values(t, s.Keys[i])
	s.Keys[i] = s.Rows.Spread(a)
	for from, to := range parallel.Spans(t, len(a.Boxed)) {
		for _, x := range a.Boxed[from:to] {
			found |= kindOf(x)
		}
	}
	return found | kindsOf(a.Type)
}

// read converts a key.
func (s Side) read(i int, how reading) {
	key := s.Keys[i]
	if how == asDays && key.Type == shard.Date || how > asDays && key.Type == shard.Timestamp {
		return
	}
	s.Keys[i] = s.Rows.Run.Derive([]*relation.Column{key}, func(*relation.Reader) relation.Kernel {
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			in := r.Read(key).Values()
			values := out.NewValues(len(in))
			for place := range r.Live.All() {
				values[place] = how.convert(in[place])
			}
			return out.SetValues(values, r.Live)
		}
	})
	s.Keys[i].Type = [...]shard.Type{asDays: shard.Date, asDayStarts: shard.Timestamp, asDayEnds: shard.Timestamp}[how]
}

func (how reading) convert(x lisp.Value) lisp.Value {
	switch {
	case x.IsString():
		return x.AsMoment()
	case x.IsTimestamp() && how == asDays:
		return lisp.Date(int64(calendar.Timestamp(x.Timestamp()).Date()))
	case x.IsDate() && how == asDayStarts:
		return lisp.Timestamp(x.Date() * calendar.Day)
	case x.IsDate() && how == asDayEnds:
		return lisp.Timestamp((x.Date()+1)*calendar.Day - 1)
	}
	return x
}
