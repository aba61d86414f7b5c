package lisp

import (
	"slices"
	"strconv"
)

// How the reader turns the items of a finished construct into a container, and
// ties the knots of datum labels.

func (r *reader) list(items []item, tail Value, start spot) Value {
	var pairs []sourcePair
	if r.thread == nil {
		pairs = make([]sourcePair, len(items))
	}
	for i, it := range slices.Backward(items) {
		if pairs == nil {
			tail = Cons(it.datum, tail)
		} else {
			pairs[i] = sourcePair{Pair{it.datum, tail}, r.file, start, it.spot}
			tail = pairs[i].value()
		}
		if r.labels != nil {
			r.awaitLabels(tail)
		}
	}
	return tail
}

func (r *reader) vector(items []item) Value {
	elements := make([]Value, len(items))
	for i, it := range items {
		elements[i] = it.datum
	}
	r.awaitLabels(Vector(elements))
	return r.literal(Vector(elements))
}

func (r *reader) bytevector(items []item) Value {
	elements := make([]byte, len(items))
	for i, it := range items {
		if !it.datum.IsInt() || it.datum.bits > 0xFF {
			panic(readError(r.placeOf(it.spot), "expected a byte from 0 to 255, got %v", it.datum))
		}
		elements[i] = byte(it.datum.bits)
	}
	return r.literal(Bytevector(elements))
}

func (r *reader) literal(v Value) Value {
	if r.thread == nil {
		return v.constant()
	}
	return v
}

// A tableLiteral is a hash table that is filled once the whole datum has been
// read, since until then a label in a key may have no value to hash.
type tableLiteral struct {
	table   *HashTable
	entries []item
}

func (r *reader) table(entries []item, strict bool) Value {
	for _, it := range entries {
		if !it.datum.IsPair() {
			panic(readError(r.placeOf(it.spot), "expected (key . value) in a hash table, got %v", it.datum))
		}
	}
	r.alloc(HashTableSize + HashEntrySize*len(entries))
	table := &HashTable{strict: strict}
	r.tables = append(r.tables, tableLiteral{table, entries})
	return table.Value()
}

func (r *reader) finishDatum() {
	for _, literal := range r.tables {
		for _, entry := range literal.entries {
			literal.table.Set(entry.datum.Car(), entry.datum.Cdr())
		}
		literal.table.frozen = r.thread == nil
	}
	r.labels, r.tables = nil, nil
}

// A label is a #n=. Until its datum ends, the label itself stands in for it.
type label struct {
	datum Value
	uses  []*Value // the places that hold the stand-in
}

// TypeName implements Object.
func (*label) TypeName() string { return "label" }

func pendingLabel(v Value) *label {
	l, _ := v.Object().(*label)
	return l
}

// datumLabel consumes #n= or #n#, and for the latter returns the datum.
func (r *reader) datumLabel(pos Pos) (Value, bool) {
	r.at++
	start := r.at
	for b := r.byteAt(0); '0' <= b && b <= '9'; b = r.byteAt(0) {
		r.at++
	}
	digits := r.text[start:r.at]
	n, err := strconv.Atoi(digits)
	switch {
	case err == nil && r.accept("="):
		l := new(label)
		l.datum = NewObject(l)
		if r.labels == nil {
			r.labels = map[int]*label{}
		}
		r.labels[n] = l
		r.begin(opening{kind: openLabel, label: l}, pos.spot())
		return Nil, false
	case err != nil || !r.accept("#"):
		panic(readError(pos, "unknown syntax #%s", excerpt(digits+r.word())))
	case r.labels[n] == nil:
		panic(readError(pos, "#%d# has no #%[1]d= before it", n))
	}
	datum := r.labels[n].datum
	// In #0=(#1=#0#), label 1 stands for label 0, which may have ended since.
	for l := pendingLabel(datum); l != nil && l.datum != datum; l = pendingLabel(datum) {
		datum = l.datum
	}
	return datum, true
}

func (r *reader) awaitLabels(container Value) {
	if r.labels == nil {
		return
	}
	parts := container.parts()
	for i, part := range parts {
		if l := pendingLabel(part); l != nil {
			l.uses = append(l.uses, &parts[i])
		}
	}
}

func (l *label) define(datum Value, pos Pos) {
	if pendingLabel(datum) == l {
		panic(readError(pos, "a label cannot stand for itself"))
	}
	l.datum = datum
	for _, use := range l.uses {
		*use = datum
	}
}
