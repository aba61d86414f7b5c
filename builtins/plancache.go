package builtins

import (
	"slices"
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
			return fill(t, shape, values.AsVector())
		},
	},
	{
		Name: "%ask", Params: "question constant argument ...", Effects: lisp.Calls0 | lisp.Shared,
		Doc: "Calls question on the value of a constant expression. If that is a placeholder, what is made of the shape depends on the answer.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return answer{question: args[0], args: slices.Clone(args[2:])}.about(t, unquoted(args[1]))
		},
	},
	{
		Name: "%peek", Params: "constant",
		Doc: "Returns the value of a constant expression. Unlike %ask, it leaves no trace, so no result may depend on it.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return constantValue(x) },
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
	maxShapeBytes = 64 << 10 // a larger one is not kept
	maxVariants   = 8        // of one shape, with different answers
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

// A placeholder stands for a value, or for a placeholder of a shape that is being worked on.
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

// valueOf returns what x stands for if it is a placeholder, and else x.
func valueOf(x lisp.Value) lisp.Value {
	if p, ok := x.Object().(*placeholder); ok && p.of.values != nil {
		return valueOf(p.of.values[p.index])
	}
	return x
}

// constantValue returns the value of a constant expression.
func constantValue(x lisp.Value) lisp.Value { return valueOf(unquoted(x)) }

// about returns the answer for x. If that is a placeholder, what is made of its shape will rest on it.
func (a answer) about(t *lisp.Thread, x lisp.Value) lisp.Value {
	p, ok := x.Object().(*placeholder)
	switch {
	case ok && p.of.values != nil:
		a.index, a.value = p.index, a.about(t, p.of.values[p.index])
		if !slices.ContainsFunc(p.of.answers, func(b answer) bool {
			return a.index == b.index && a.question == b.question && slices.Equal(a.args, b.args)
		}) {
			p.of.answers = append(p.of.answers, a)
		}
		return a.value
	case len(a.args) == 0:
		return t.Call1(a.question, x)
	}
	var room [8]lisp.Value
	return t.Call(a.question, append(append(room[:0], x), a.args...)...)
}

// serving returns the variant whose answers hold for these values too, or nil.
func serving(t *lisp.Thread, variants []*variant, values []lisp.Value) *variant {
	for _, v := range variants {
		if !slices.ContainsFunc(v.answers, func(a answer) bool { return !lisp.Equal(a.about(t, values[a.index]), a.value) }) {
			return v
		}
	}
	return nil
}

// before returns v and as many of the older variants as are kept.
func (v *variant) before(older []*variant) []*variant {
	return append([]*variant{v}, older[:min(len(older), maxVariants-1)]...)
}

func byShape(t *lisp.Thread, datum, maker lisp.Value) lisp.Value {
	cache, s := planCaches.Get(t), shapeOf(t, datum)
	defer s.release()
	cache.mu.RLock()
	variants := cache.shapes[string(s.key)]
	cache.mu.RUnlock()
	v := serving(t, variants, s.values)
	if v == nil {
		v = &variant{values: s.values}
		v.result = t.Call1(maker, v.shape(t, datum))
		if v.values = nil; len(s.key) <= maxShapeBytes {
			cache.keep(string(s.key), v.before(variants))
		}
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
