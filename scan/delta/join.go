package delta

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	matching "github.com/memlisp/memlisp/scan/join"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// partners says which of the matching rows one of ours is paired with.
type partners string

const (
	allMatches partners = "all"
	firstMatch partners = "first"
	noMatch    partners = "none"
)

// A join pairs our rows with those of theirs that have the same key. Its change is
//
//	R ⋈ ΔS + ΔR ⋈ (S + ΔS)  =  ΔR ⋈ S + R ⋈ ΔS + ΔR ⋈ ΔS
//
// where R and S are the old rows. Each side has its own versions, also in a self-join.
// Only a change of theirs needs our index, so that catches up then.
type join struct {
	ours, theirs   *index
	partners       partners
	keepsUnmatched bool        // a row without a match is paired with nils
	gained         []register  // their columns
	kinds          []lisp.Kind // of the keys, once one has been seen
	place          []byte
}

func (j *join) load(t *lisp.Thread, run *relation.Run) whole {
	w, other := j.ours.load(t, run), j.theirs.load(t, run)
	j.kinds = make([]lisp.Kind, len(j.ours.keys))
	j.checkKinds(t, j.ours.rows.base)
	j.checkKinds(t, j.theirs.rows.base)
	ours, theirs := matching.Side{Rows: w.rows, Keys: w.get(j.ours.keys...)}, matching.Side{Rows: other.rows, Keys: other.get(j.theirs.keys...)}
	var fetch func(*relation.Column) *relation.Column
	if j.partners == allMatches {
		kind := matching.Inner
		if j.keepsUnmatched {
			kind = matching.Left
		}
		joined := matching.Join(t, ours, theirs, kind)
		w, fetch = w.moved(joined.Rows, joined.Ours), joined.Theirs
		w.places = byOrdinals(w.places.columns[0], fetch(other.places.columns[0]))
	} else {
		link := matching.First(ours.Keys, theirs)
		if fetch = link.Fetch; j.partners != firstMatch || !j.keepsUnmatched {
			w.rows = link.Filter(w.rows, j.partners == firstMatch)
		}
	}
	for i, column := range other.get(j.gained...) {
		w.columns[j.gained[i]] = fetch(column)
	}
	return w
}

// checkKinds is checkKind for the keys in a table, which may be nil.
func (j *join) checkKinds(t *lisp.Thread, keys *shard.Table) {
	for i := 0; keys != nil && i < len(j.kinds); i++ {
		eachKind(t, keys, i, func(v lisp.Value, _ int) { j.checkKind(i, v) })
	}
}

// checkKind makes sure that the values of a key match only if they are spelled alike.
func (j *join) checkKind(i int, v lisp.Value) {
	switch kind := kindOf(v); {
	case kind == lisp.KindNil:
	case j.kinds[i] != kind && j.kinds[i] != lisp.KindNil || kind == lisp.KindSymbol:
		lisp.Fail("the values in key %d are not all alike", i+1)
	default:
		j.kinds[i] = kind
	}
}

func (j *join) changes(t *lisp.Thread, pass receiver) {
	j.theirs.changes(t, j.fileTheirs)
	// All pairs go before any comes, since their row may have moved to another key.
	type arrival struct {
		key      string
		partners []int64
	}
	var arrivals []arrival
	j.theirs.settle(t, func(s *shift, first int64) {
		gone, come := j.turnover(s, first)
		j.pairOld(t, s.key, gone, removed, pass)
		arrivals = append(arrivals, arrival{s.key, come})
	})
	for _, a := range arrivals {
		j.pairOld(t, a.key, a.partners, added, pass)
	}
	j.ours.changes(t, func(t *lisp.Thread, place []byte, sign int) { j.pairChanged(t, ordinalOf(place), sign, pass) })
	j.ours.fallBehind(t)
}

// setKey sets the key of the row in one side's registers, or reports that it matches nothing.
func (j *join) setKey(side *index) bool {
	matches := true
	for i, key := range side.keys {
		j.checkKind(i, *key)
		matches = matches && !key.IsNil() && !(key.IsFloat() && math.IsNaN(key.Float()))
	}
	side.key = appendKeys(side.key[:0], side.keys)
	return matches
}

func (j *join) fileTheirs(t *lisp.Thread, place []byte, sign int) {
	if !j.setKey(j.theirs) {
		return
	}
	ordinal := ordinalOf(place)
	switch s := j.theirs.shift(t, ordinal, sign); {
	case j.partners != allMatches:
	case sign == added:
		s.added = append(s.added, ordinal)
	default:
		s.removed = append(s.removed, ordinal)
	}
}

// turnover returns the partners that our rows of a key lose and gain. None stands for nils.
func (j *join) turnover(s *shift, first int64) (gone, come []int64) {
	gone, come = s.removed, s.added
	// Without their columns, one match is as good as another.
	replaced := (s.first != first || s.lostFirst) && len(j.gained) > 0
	flipped := (s.first == none) != (first == none)
	changes := func(partner int64) bool {
		if partner == none {
			return flipped && j.keepsUnmatched
		}
		return (flipped || replaced) && j.partners == firstMatch
	}
	if changes(s.first) {
		gone = append(gone, s.first)
	}
	if changes(first) {
		come = append(come, first)
	}
	return gone, come
}

// pairOld passes on our old rows of a key with each of some partners.
func (j *join) pairOld(t *lisp.Thread, key string, partners []int64, sign int, pass receiver) {
	if len(partners) == 0 {
		return
	}
	j.ours.catchUp(t)
	for entry := range j.ours.rows.under(t, key) {
		spend(t, len(partners)*singleRow)
		j.ours.read(t, ordinalOf(entry), added) // our side has yet to change
		for _, partner := range partners {
			j.pair(t, ordinalOf(entry), partner, sign, sign, pass)
		}
	}
}

// pairChanged passes on our row that is in the registers with each of its present partners.
func (j *join) pairChanged(t *lisp.Thread, ordinal int64, sign int, pass receiver) {
	matches := 0
	if j.setKey(j.ours) {
		for entry := range j.theirs.rows.under(t, string(j.ours.key)) {
			if matches++; matches > 1 {
				spend(t, singleRow)
			}
			if j.partners != noMatch {
				j.pair(t, ordinal, ordinalOf(entry), added, sign, pass)
			}
			if j.partners != allMatches {
				break
			}
		}
	}
	if matches == 0 && j.keepsUnmatched {
		j.pair(t, ordinal, none, added, sign, pass)
	}
}

// pair passes on our row that is in the registers, with a version of a partner.
func (j *join) pair(t *lisp.Thread, ordinal, partner int64, version, sign int, pass receiver) {
	if t.Step(1); partner == none {
		for _, out := range j.gained {
			*out = lisp.Nil
		}
	} else if len(j.gained) > 0 {
		j.theirs.read(t, partner, version)
	}
	if j.place = appendOrdinal(j.place[:0], ordinal); j.partners == allMatches {
		j.place = appendOrdinal(j.place, partner)
	}
	pass(t, j.place, sign)
}
