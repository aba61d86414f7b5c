package library

import (
	"strings"

	"github.com/memlisp/memlisp/lisp"
)

var lists = append([]lisp.Builtin{
	predicate("pair?", "Tells whether x is a pair.", lisp.Value.IsPair),
	predicate("null?", "Tells whether x is the empty list, which is not nil.", lisp.Value.IsEmpty),
	{Name: "list?", Params: "x", Doc: "Tells whether x is a list that ends in the empty list.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(isProper(t, x)) }},
	{Name: "cons", Params: "first rest", Doc: "Returns a new pair.", Effects: lisp.Fresh, Fn2: (*lisp.Thread).Cons},
	{Name: "car", Params: "pair", Doc: "Returns the first part of a pair: the first element of a list.",
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value { return p.AsPair().Car }},
	{Name: "cdr", Params: "pair", Doc: "Returns the second part of a pair: a list without its first element.",
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value { return p.AsPair().Cdr }},
	{Name: "set-car!", Params: "pair x", Doc: "Makes x the first part of pair.", Effects: lisp.Mutates0,
		Fn2: func(_ *lisp.Thread, p, x lisp.Value) lisp.Value {
			p.AsMutable().AsPair().Car = x
			return lisp.Unspecified
		}},
	{Name: "set-cdr!", Params: "pair x", Doc: "Makes x the second part of pair.", Effects: lisp.Mutates0,
		Fn2: func(_ *lisp.Thread, p, x lisp.Value) lisp.Value {
			p.AsMutable().AsPair().Cdr = x
			return lisp.Unspecified
		}},

	{Name: "list", Params: "x ...", Doc: "Returns a new list of its arguments.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { return t.List(args...) }},
	{Name: "make-list", Params: "n [fill]", Doc: "Returns a new list of n elements, each fill or nil.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			n, fill, list := args[0].AsCount(), lisp.Optional(args, 1, lisp.Nil), lisp.Empty
			t.AllocN(n, lisp.PairSize)
			for range n {
				t.Step(1)
				list = lisp.Cons(fill, list)
			}
			return list
		}},
	{Name: "length", Params: "list", Doc: "Returns the number of elements in list.",
		Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value { return lisp.Int(int64(listLength(t, list))) }},
	{Name: "append", Params: "list ...", Doc: "Returns the elements of all the lists in one. It shares the last list.",
		Effects: lisp.Fresh, Fn2: appendLists,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if len(args) == 0 {
				return lisp.Empty
			}
			var result listBuilder
			for _, list := range args[:len(args)-1] {
				checkListEnd(list, result.addAll(t, list))
			}
			return result.onto(args[len(args)-1])
		}},
	{Name: "reverse", Params: "list", Doc: "Returns a new list of the elements in reverse order.", Effects: lisp.Fresh,
		Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value {
			var pairs lisp.PairBatch
			result, rest := lisp.Empty, list
			for walk := (&listWalk{list: list}); rest.IsPair(); rest = walk.next(t, rest) {
				result = pairs.Cons(t, rest.Car(), result)
			}
			checkListEnd(list, rest)
			return result
		}},
	{Name: "list-copy", Params: "list", Doc: "Returns a copy of the pairs of list. Any other value is returned as it is.", Effects: lisp.Fresh,
		Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value {
			var result listBuilder
			end := result.addAll(t, list)
			return result.onto(end)
		}},
	{Name: "list-tail", Params: "list k", Doc: "Returns list without its first k elements.", Fn2: listTail},
	{Name: "list-ref", Params: "list k", Doc: "Returns element k of list, counted from 0.",
		Fn2: func(t *lisp.Thread, list, k lisp.Value) lisp.Value { return pairAt(t, list, k).Car() }},
	{Name: "list-set!", Params: "list k x", Doc: "Makes x element k of list.", Effects: lisp.Mutates0,
		Fn3: func(t *lisp.Thread, list, k, x lisp.Value) lisp.Value {
			pairAt(t, list, k).AsMutable().Pair().Car = x
			return lisp.Unspecified
		}},
}, carCdrChains()...)

// carCdrChains defines caar to cddddr.
func carCdrChains() []lisp.Builtin {
	var chains []lisp.Builtin
	for path := range strings.FieldsSeq(`aa ad da dd aaa aad ada add daa dad dda ddd
		aaaa aaad aada aadd adaa adad adda addd daaa daad dada dadd ddaa ddad ddda dddd`) {
		chains = append(chains, lisp.Builtin{Name: "c" + path + "r", Params: "pair",
			Doc: "Returns the c" + path[:1] + "r of the c" + path[1:] + "r of pair.",
			Fn1: func(_ *lisp.Thread, whole lisp.Value) lisp.Value {
				v := whole
				for i := len(path) - 1; i >= 0; i-- {
					switch {
					case !v.IsPair():
						panic(lisp.Expected("a pair that has a c"+path+"r", whole))
					case path[i] == 'a':
						v = v.Car()
					default:
						v = v.Cdr()
					}
				}
				return v
			}})
	}
	return chains
}

func isProper(t *lisp.Thread, x lisp.Value) bool {
	n, proper := x.ListLength()
	t.Step(n / stepsPerCheck)
	return proper
}

func listLength(t *lisp.Thread, list lisp.Value) int {
	n := list.AsListLength()
	t.Step(n / stepsPerCheck)
	return n
}

func appendLists(t *lisp.Thread, front, back lisp.Value) lisp.Value {
	var result listBuilder
	checkListEnd(front, result.addAll(t, front))
	return result.onto(back)
}

func listTail(t *lisp.Thread, list, k lisp.Value) lisp.Value {
	for i := range k.AsCount() {
		if !list.IsPair() {
			k.AsIndex(i)
		}
		if list = list.Cdr(); i%stepsPerCheck == stepsPerCheck-1 {
			t.Step(stepsPerCheck)
		}
	}
	return list
}

func pairAt(t *lisp.Thread, list, k lisp.Value) lisp.Value {
	pair := listTail(t, list, k)
	if !pair.IsPair() {
		k.AsIndex(list.AsListLength())
	}
	return pair
}
