package delta

import (
	"github.com/tidwall/btree"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
)

// top gives a stretch of the sorted rows. It keeps the places of the best rows, with
// a reserve that grows with the table, so that the rare pass which refills the reserve
// costs a constant for each row that has left.
type top struct {
	input   *chain
	receive receiver // for the rows of the input's head
	ordering
	from, to int

	best  *btree.Set[string]
	bound string          // the rows after it are not in best; all are if it is empty
	was   map[string]bool // whether each row that may have entered or left the stretch was in it
	place []byte
}

const placeBytes = 32 // beside its own

// room returns how many places it keeps at most.
func (x *top) room() int {
	const leastReserve, reserveShare = 256, 1024
	return x.to + leastReserve + x.input.source.current.Len()/reserveShare
}

func (x *top) load(t *lisp.Thread, run *relation.Run) whole {
	x.receive = x.input.staged(x.take)
	x.best, x.bound, x.was = new(btree.Set[string]), "", nil
	w := x.refill(t, x.input.load(t, run), func(place string) { x.best.Load(place) })
	w.rows = w.rows.Slice(t, x.from, x.to)
	return w
}

// refill returns the best of all rows, and calls enter with the place of each that lies after the bound.
func (x *top) refill(t *lisp.Thread, w whole, enter func(place string)) whole {
	keys := w.get(x.keys...)
	if w.places = w.places.after(keys, x.descending.spell); len(keys) == 0 {
		w.rows = w.rows.Head(t, x.room())
	} else {
		w = w.taken(t, reshape.Top(t, w.rows, keys, x.descending, x.room()))
	}
	floor, columns := x.bound, w.rows.ValuesOf(t, w.places.columns)
	values := make([]lisp.Value, len(columns))
	for row := range w.rows.Len(t) {
		t.Step(1)
		for i, column := range columns {
			values[i] = column.At(row)
		}
		if x.bound = string(w.places.spell(x.place[:0], values)); x.bound > floor {
			account(t, len(x.bound)+placeBytes)
			enter(x.bound)
		}
	}
	if w.rows.Len(t) < x.room() {
		x.bound = ""
	}
	return w
}

func (x *top) changes(t *lisp.Thread, pass receiver) {
	x.input.head.changes(t, x.receive)
	if x.bound != "" && x.best.Len() < x.to {
		inRun(t, func(run *relation.Run) { x.refill(t, x.input.applyAll(t, x.input.source.all(run)), x.enter) })
	}
	if len(x.was) == 0 {
		return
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

// take adds or removes a row, unless it lies after the bound.
func (x *top) take(t *lisp.Thread, ordinal []byte, sign int) {
	if x.place = append(x.append(x.place[:0]), ordinal...); x.bound != "" && string(x.place) > x.bound {
		return
	}
	place := string(x.place)
	if account(t, sign*(len(place)+placeBytes)); sign == removed {
		x.cross(place, removed)
		x.best.Delete(place)
		return
	}
	if x.enter(place); x.best.Len() > x.room() {
		worst, _ := x.best.PopMax()
		account(t, -len(worst)-placeBytes)
		x.bound, _ = x.best.Max()
	}
}

func (x *top) enter(place string) {
	x.best.Insert(place)
	x.cross(place, added)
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
		if x.was == nil {
			x.was = map[string]bool{}
		}
		x.was[place] = sign == removed
	} else if !was && sign == removed {
		delete(x.was, place)
	}
}
