package delta

import (
	"github.com/tidwall/btree"

	"github.com/memlisp/memlisp/lisp"
)

// top gives a stretch of the sorted rows. It keeps the places of the best rows, with
// a reserve that grows with the table, so that the rare pass which refills the reserve
// costs a constant for each row that has left.
type top struct {
	input    *chain
	keys     ordering
	from, to int

	best  btree.Set[string]
	bound string          // the rows after it are not in best; all are if it is empty
	was   map[string]bool // whether each row that may have entered or left the stretch was in it
	place []byte
}

func (x *top) changes(t *lisp.Thread, pass receiver) {
	x.was = map[string]bool{}
	x.input.changes(t, func(t *lisp.Thread, place []byte, sign int) { x.take(t, place, sign, "") })
	if floor := x.bound; floor != "" && x.best.Len() < x.to {
		x.bound = ""
		x.input.source.compare(t, nil, x.input.staged(func(t *lisp.Thread, place []byte, sign int) { x.take(t, place, sign, floor) }))
	}
	give := func(place string, sign int) {
		x.input.read(t, ordinalOf(place), sign)
		x.place = append(x.place[:0], place...)
		pass(t, x.place, sign)
	}
	for place, was := range x.was {
		if was {
			give(place, removed)
		}
	}
	for place := range x.was {
		if x.best.Contains(place) && x.inStretch(place) {
			give(place, added)
		}
	}
	x.was = nil
}

// inStretch reports whether a row of best is among those to give.
func (x *top) inStretch(place string) bool {
	first, reached := x.best.GetAt(x.from)
	end, cut := x.best.GetAt(x.to)
	return reached && place >= first && (!cut || place < end)
}

// take adds or removes a row, if it lies after floor and up to the bound.
func (x *top) take(t *lisp.Thread, ordinal []byte, sign int, floor string) {
	const leastReserve, reserveShare, placeBytes = 256, 64, 32
	x.place = append(x.keys.append(x.place[:0]), ordinal...)
	if string(x.place) <= floor || x.bound != "" && string(x.place) > x.bound {
		return
	}
	place := string(x.place)
	account(t, sign*(len(place)+placeBytes))
	if sign == removed {
		x.cross(place, removed)
		x.best.Delete(place)
		return
	}
	x.best.Insert(place)
	x.cross(place, added)
	if x.best.Len()-x.to > leastReserve+x.input.source.current.Len()/reserveShare {
		worst, _ := x.best.PopMax()
		account(t, -len(worst)-placeBytes)
		x.bound, _ = x.best.Max()
	}
}

// cross notes which rows enter and leave the stretch because a row, which is in best, comes or goes.
func (x *top) cross(place string, sign int) {
	end, cut := x.best.GetAt(x.to)
	first, reached := x.best.GetAt(x.from)
	if !reached || cut && place >= end || x.from == x.to {
		return
	}
	if x.note(max(place, first), sign); cut {
		x.note(end, -sign)
	}
}

func (x *top) note(place string, sign int) {
	if was, noted := x.was[place]; !noted {
		x.was[place] = sign == removed
	} else if !was && sign == removed {
		delete(x.was, place)
	}
}
