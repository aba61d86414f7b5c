package library

import "github.com/memlisp/memlisp/lisp"

// A listBuilder makes a list from front to back. Its zero value is the empty list.
type listBuilder struct {
	first lisp.Value
	last  *lisp.Pair
	pairs lisp.PairBatch
}

func (b *listBuilder) add(t *lisp.Thread, element lisp.Value) {
	pair := b.pairs.Cons(t, element, lisp.Empty)
	if b.last == nil {
		b.first = pair
	} else {
		b.last.Cdr = pair
	}
	b.last = pair.Pair()
}

// addAll adds the elements of list, and returns what that ends in.
func (b *listBuilder) addAll(t *lisp.Thread, list lisp.Value) lisp.Value {
	for walk := (&listWalk{list: list}); list.IsPair(); list = walk.next(t, list) {
		b.add(t, list.Car())
	}
	return list
}

func (b *listBuilder) list() lisp.Value { return b.onto(lisp.Empty) }

// onto returns the elements followed by tail.
func (b *listBuilder) onto(tail lisp.Value) lisp.Value {
	if b.last == nil {
		return tail
	}
	b.last.Cdr = tail
	return b.first
}

// A listWalk follows a list. Now and then it counts its steps, which notices a
// cancellation, and checks that it is not going round in a circle.
type listWalk struct {
	list, mark lisp.Value
	steps      int
}

const stepsPerCheck = 64

// next returns the cdr of pair.
func (w *listWalk) next(t *lisp.Thread, pair lisp.Value) lisp.Value {
	if w.steps++; w.steps&(stepsPerCheck-1) == 0 {
		w.check(t, pair)
	}
	return pair.Pair().Cdr
}

func (w *listWalk) check(t *lisp.Thread, pair lisp.Value) {
	t.Step(stepsPerCheck)
	if pair == w.mark {
		panic(lisp.Expected("a list that is not circular", w.list))
	}
	if w.steps&(w.steps-1) == 0 {
		w.mark = pair
	}
}

// checkListEnd raises an error unless end, where a walk along list stopped, is ().
func checkListEnd(list, end lisp.Value) {
	if !end.IsEmpty() {
		panic(lisp.Expected("a list", list))
	}
}
