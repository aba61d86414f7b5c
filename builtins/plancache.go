package builtins

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
)

// The query language works on the shape of a query: its ops with a placeholder for
// each constant, procedure and table. What it makes of a shape is kept, and serves
// every query of that shape whose values give the same answers to what it asked.

var planCacheBuiltins = []lisp.Builtin{
	{
		Name: "%by-shape", Params: "datum make", Effects: lisp.Calls1 | lisp.Shared,
		Doc: "Returns what make gives for the shape of datum, paired with a vector of the values of the placeholders.",
		Fn2: byShape,
	},
	{
		Name: "%fill", Params: "shape values",
		Doc: "Returns shape with an expression for its value in the place of each placeholder.",
		Fn2: func(t *lisp.Thread, shape, values lisp.Value) lisp.Value {
			return fill(t, shape, values.AsVector(), new(int), 0)
		},
	},
	{
		Name: "%ask", Params: "question constant argument ...", Effects: lisp.Calls0 | lisp.Shared,
		Doc: "Calls question on the value of a constant expression. If that is a placeholder, what is made of the shape depends on the answer.",
		Fn:  ask,
	},
	{
		Name: "%placeholder-index", Params: "x",
		Doc: "Returns the place of a placeholder among the values, or #f for anything else.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value {
			if p, ok := x.Object().(*placeholder); ok {
				return count(p.index)
			}
			return lisp.False
		},
	},
}

const (
	maxShapes     = 512
	maxShapeBytes = 16 << 10 // a larger one is not kept
	maxVariants   = 8        // of one shape, with different answers
	maxShapeDepth = 20_000
	maxShapeSize  = 1_000_000 // names, constants and lists
	maxShared     = 64        // how many values are searched for an equal one
)

// A planCache belongs to one interpreter, and is used by all of its threads.
type planCache struct {
	mu        sync.RWMutex
	shapes    map[string][]*variant
	summaries map[callSignature]*effects.Summary
}

var planCaches = lisp.Local[*planCache]{New: func(*lisp.Thread) *planCache { return new(planCache) }}

// A variant is what was made of a shape, and the answers that it rests on.
type variant struct {
	result  lisp.Value
	answers []answer
	values  []lisp.Value // only while the result is being made
}

type answer struct {
	index    int
	question lisp.Value
	args     []lisp.Value
	value    lisp.Value
}

type placeholder struct {
	of    *variant
	index int
}

func (*placeholder) TypeName() string { return "placeholder" }

func (p *placeholder) String() string {
	if p.of.values == nil {
		return "#<placeholder>"
	}
	return p.of.values[p.index].String()
}

// constantValue returns the value of a constant expression.
func constantValue(x lisp.Value) lisp.Value {
	if p, ok := x.Object().(*placeholder); ok && p.of.values != nil {
		return p.of.values[p.index]
	}
	if isQuotation(x) {
		return x.Cdr().Car()
	}
	return x
}

var quote = sync.OnceValue(func() lisp.Value { return lisp.Symbol("quote") })

func isQuotation(x lisp.Value) bool { return x.IsPair() && x.Car() == quote() && x.Cdr().IsPair() }

func ask(t *lisp.Thread, args []lisp.Value) lisp.Value {
	p, _ := args[1].Object().(*placeholder)
	a := answer{question: args[0], args: slices.Clone(args[2:])}
	a.value = a.ask(t, constantValue(args[1]))
	if p != nil && p.of.values != nil {
		a.index = p.index
		if !slices.ContainsFunc(p.of.answers, func(b answer) bool {
			return a.index == b.index && a.question == b.question && slices.Equal(a.args, b.args)
		}) {
			p.of.answers = append(p.of.answers, a)
		}
	}
	return a.value
}

func (a *answer) ask(t *lisp.Thread, subject lisp.Value) lisp.Value {
	if len(a.args) == 0 {
		return t.Call1(a.question, subject)
	}
	return t.Call(a.question, append([]lisp.Value{subject}, a.args...)...)
}

func (v *variant) serves(t *lisp.Thread, values []lisp.Value) bool {
	for i := range v.answers {
		if a := &v.answers[i]; !lisp.Equal(a.ask(t, values[a.index]), a.value) {
			return false
		}
	}
	return true
}

var keyRooms = sync.Pool{New: func() any { return new(make([]byte, 1024)) }}

func byShape(t *lisp.Thread, datum, maker lisp.Value) lisp.Value {
	cache := planCaches.Get(t)
	room := keyRooms.Get().(*[]byte)
	defer keyRooms.Put(room)
	s := shaper{t: t, key: (*room)[:0], values: make([]lisp.Value, 0, 4)}
	s.walk(datum, 0)
	t.AllocN(len(s.values), lisp.ValueSize)
	cache.mu.RLock()
	variants := cache.shapes[string(s.key)]
	cache.mu.RUnlock()
	for _, v := range variants {
		if v.serves(t, s.values) {
			return t.Cons(v.result, lisp.Vector(s.values))
		}
	}
	v := &variant{values: s.values}
	copier := shaper{t: t, into: v}
	v.result = t.Call1(maker, copier.walk(datum, 0))
	v.values = nil
	if len(s.key) <= maxShapeBytes {
		cache.keep(string(s.key), append([]*variant{v}, variants[:min(len(variants), maxVariants-1)]...))
	}
	return t.Cons(v.result, lisp.Vector(s.values))
}

func (c *planCache) keep(key string, variants []*variant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shapes == nil || len(c.shapes) >= maxShapes {
		c.shapes = map[string][]*variant{}
	}
	c.shapes[key] = variants
}

// A shaper takes the values out of a datum, and spells what is left as a key. The key
// holds each value's kind and each table's columns, so those need not be asked for.
type shaper struct {
	t            *lisp.Thread
	size         int
	key          []byte
	values       []lisp.Value
	into         *variant // if it is set, walk returns the shape
	placeholders []lisp.Value
}

func (s *shaper) walk(x lisp.Value, depth int) lisp.Value {
	checkSize(&s.size, depth)
	s.key = append(s.key, byte(x.Kind()))
	switch {
	case x.IsPair() && !isQuotation(x):
		var items []lisp.Value
		for ; x.IsPair(); x = x.Cdr() {
			if item := s.walk(x.Car(), depth+1); s.into != nil {
				items = append(items, item)
			}
		}
		s.t.AllocN(len(items), lisp.PairSize)
		s.key = append(s.key, 0xFF)
		return lisp.ListOnto(items, s.walk(x, depth))
	case x.IsSymbol():
		s.spell(x.SymbolName())
	case x.IsBool():
		s.spell(strconv.FormatBool(x.Bool()))
	case x.Builtin() != nil && x.Builtin().IsStandard():
		s.key = binary.AppendUvarint(append(s.key, 0), uint64(reflect.ValueOf(x.Builtin()).Pointer()))
	case !x.IsNil() && !x.IsEmpty():
		return s.take(constantValue(x))
	}
	return x
}

func (s *shaper) spell(name string) {
	s.key = append(binary.AppendUvarint(s.key, uint64(len(name))), name...)
}

// take gives v its place among the values, which it shares with those that are the same.
func (s *shaper) take(v lisp.Value) lisp.Value {
	i := slices.IndexFunc(s.values[:min(len(s.values), maxShared)], func(w lisp.Value) bool {
		return lisp.Eqv(v, w) || v.IsString() && w.IsString() && v.Str() == w.Str()
	})
	if i < 0 {
		i, s.values = len(s.values), append(s.values, v)
		if s.into != nil {
			s.placeholders = append(s.placeholders, lisp.NewObject(&placeholder{s.into, i}))
		}
	}
	if s.into != nil {
		return s.placeholders[i]
	}
	s.key = binary.AppendUvarint(append(s.key, 0xFE, byte(v.Kind())), uint64(i))
	if IsTable(v) {
		for _, column := range SessionOf(s.t).Source(s.t, v).Columns() {
			s.key = append(s.key, 0xFD, byte(column.Type))
			if s.spell(column.Name); column.Key {
				s.key = append(s.key, 0xFC)
			}
		}
	}
	return v
}

// checkSize counts one more part of a query.
func checkSize(size *int, depth int) {
	if *size++; *size > maxShapeSize || depth > maxShapeDepth {
		lisp.Fail("the query is too large, or nested too deeply")
	}
}

func fill(t *lisp.Thread, shape lisp.Value, values []lisp.Value, size *int, depth int) lisp.Value {
	checkSize(size, depth)
	if p, ok := shape.Object().(*placeholder); ok {
		return lisp.Quoted(t, values[count(p.index).AsIndex(len(values))])
	}
	if !shape.IsPair() {
		return shape
	}
	var room [8]lisp.Value
	items, rest, changed := room[:0], shape, false
	for ; rest.IsPair(); rest = rest.Cdr() {
		item := fill(t, rest.Car(), values, size, depth+1)
		items, changed = append(items, item), changed || item != rest.Car()
	}
	if !changed {
		return shape
	}
	t.AllocN(len(items), lisp.PairSize)
	return lisp.ListOnto(items, rest)
}
