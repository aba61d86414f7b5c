// Package join finds, for each of our rows, the rows of another relation that have its keys.
//
// Their keys are numbered in an index, and ours are looked up in it batch by batch, in
// parallel. A Link stores nothing for our rows: the number of the matching row is a
// column like any other, so it is computed only for the rows that somebody reads. A
// join is a link if their keys are unique, and otherwise lists the pairs of rows.
//
// Keys compare as = does, so nil and NaN match nothing. If we have far fewer rows than
// they do, our keys first filter theirs, and only what is left is indexed.
package join

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
)

// A Side is rows with their keys.
type Side struct {
	Rows *relation.Relation
	Keys []*relation.Column
}

// A Link leads from each of our rows to at most one of theirs.
type Link struct {
	keys   []*relation.Column
	theirs Side
	asOf   bool

	whole    *target // for all of their rows
	narrowed int     // how often only some were indexed
	last     *match
}

// A target is some of their rows, ready for look-ups.
type target struct {
	*index
	timeline *timeline // if the link is as of a time
	readings []reading // of their keys
}

// A match is a link worked out for some of our rows.
type match struct {
	*target
	asked *relation.Relation
	keys  []*relation.Column // ours, as the target takes them
	route *relation.Route
}

// First returns the link to the first of their rows that has our keys.
func First(keys []*relation.Column, theirs Side) *Link { return &Link{keys: keys, theirs: theirs} }

// AsOf returns the link to the row whose last key is the greatest not above ours,
// among those that agree in the other keys. Of rows that tie it takes the last.
func AsOf(keys []*relation.Column, theirs Side) *Link {
	if len(keys) == 0 {
		lisp.Fail("an asof link needs a key that holds the time")
	}
	return &Link{keys: keys, theirs: theirs, asOf: true}
}

// Fetch returns the lazy column of the values that one of theirs has in the linked rows.
func (l *Link) Fetch(column *relation.Column) *relation.Column {
	c := l.theirs.Rows.Run.Lazy(func(t *lisp.Thread, asked *relation.Relation) *relation.Column {
		return l.match(t, asked, true).route.Fetch(column)
	})
	c.Type = column.Type
	return c
}

// Filter returns those of our rows that have a match or, if that is not wanted, those that have none.
func (l *Link) Filter(ours *relation.Relation, wanted bool) *relation.Relation {
	for i, key := range l.keys {
		checkKinds(i, kindsOf(key.Type), kindsOf(l.theirs.Keys[i].Type))
	}
	return ours.Where(ours.Run.Lazy(func(t *lisp.Thread, asked *relation.Relation) *relation.Column {
		m := l.match(t, asked, true)
		return m.contains(m.keys, wanted)
	}))
}

// match prepares the look-ups of some of our rows.
func (l *Link) match(t *lisp.Thread, asked *relation.Relation, mayNarrow bool) *match {
	// Rows are often asked for in growing waves, and each narrowing is a pass over theirs.
	const lopsided, mostNarrowings = 4, 3
	if l.last != nil && l.last.asked == asked {
		return l.last
	}
	ours, theirs, readings := reconcile(t, Side{asked, l.keys}, l.theirs, l.asOf)
	m := &match{target: l.whole, asked: asked, keys: ours.Keys}
	switch equal := l.equalKeys(); {
	case l.whole != nil && slices.Equal(l.whole.readings, readings):
	case mayNarrow && equal > 0 && l.narrowed < mostNarrowings && lopsided*asked.Len(t) < theirs.Rows.Len(t):
		l.narrowed++
		wanted := newIndex(t, asked, ours.Keys[:equal], theirs.Rows.Len(t))
		theirs.Rows = theirs.Rows.Where(wanted.contains(theirs.Keys[:equal], true))
		m.target = l.newTarget(t, theirs, asked.Len(t))
	default:
		m.target = l.newTarget(t, theirs, asked.Len(t))
		l.whole = m.target
	}
	if m.readings = readings; l.asOf {
		m.route = m.rows.Through(m.timeline.rowsAt(m.index, m.keys))
	} else {
		m.route = m.rows.Through(m.firstRows(t, m.keys))
	}
	l.last = m
	return m
}

// equalKeys returns how many of the keys have to be equal.
func (l *Link) equalKeys() int {
	if l.asOf {
		return len(l.keys) - 1
	}
	return len(l.keys)
}

func (l *Link) newTarget(t *lisp.Thread, theirs Side, lookUps int) *target {
	equal := l.equalKeys()
	found := &target{index: newIndex(t, theirs.Rows, theirs.Keys[:equal], lookUps)}
	if l.asOf {
		found.timeline = newTimeline(t, found.index, theirs.Keys[equal])
	}
	return found
}
