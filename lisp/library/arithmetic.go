package library

import "github.com/memlisp/memlisp/lisp"

var arithmetic = []lisp.Builtin{
	{Name: "+", Params: "x ...", Fn2: lisp.Add,
		Doc: "Returns the sum of numbers or durations, or moves a date or timestamp forward by durations.",
		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { return foldOperands(t, lisp.Add, 0, args) }},
	{Name: "*", Params: "x ...", Doc: "Returns the product of numbers, one of which may be a duration.", Fn2: lisp.Mul,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { return foldOperands(t, lisp.Mul, 1, args) }},
	{Name: "-", Params: "x y ...", Fn1: lisp.Neg, Fn2: lisp.Sub,
		Doc: "Subtracts each y from x, or negates x. Two dates give a number of days, and two timestamps a duration.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if len(args) == 1 {
				return lisp.Neg(t, args[0])
			}
			return foldOperands(t, lisp.Sub, 0, args)
		}},
	{Name: "/", Params: "x y ...", Fn2: lisp.Div,
		Doc: "Divides x by each y, or 1 by x. Integers give an integer if that is exact and otherwise a float: (/ 7 2) is 3.5.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if len(args) == 1 {
				return lisp.Div(t, lisp.Int(1), args[0])
			}
			return foldOperands(t, lisp.Div, 1, args)
		}},

	comparison("=", "are all the same", lisp.Same),
	comparison("<", "increase", lisp.Less),
	comparison(">", "decrease", lisp.Greater),
	comparison("<=", "never decrease", lisp.Less|lisp.Same),
	comparison(">=", "never increase", lisp.Greater|lisp.Same),
	extremum("min", "least", lisp.Min),
	extremum("max", "greatest", lisp.Max),

	predicate("number?", "Tells whether x is an integer or a float.", lisp.Value.IsNumber),
	predicate("complex?", "Is number?, since every number here is real.", lisp.Value.IsNumber),
	predicate("real?", "Is number?, since every number here is real.", lisp.Value.IsNumber),
	predicate("rational?", "Tells whether x is a number other than an infinity or NaN.", isFinite),
	predicate("integer?", "Tells whether x is a whole number, such as 3 or 3.0.", isWhole),
	predicate("exact-integer?", "Tells whether x is an integer and not a float.", lisp.Value.IsExact),
}

// foldOperands starts from neutral only where there is no pair of operands to start from.
func foldOperands(t *lisp.Thread, op func(*lisp.Thread, lisp.Value, lisp.Value) lisp.Value, neutral int64, args []lisp.Value) lisp.Value {
	switch {
	case len(args) == 0:
		return lisp.Int(neutral)
	case len(args) == 1 && !args[0].IsNumber():
		return op(t, lisp.Int(neutral), args[0])
	}
	result := args[0]
	for _, x := range args[1:] {
		result = op(t, result, x)
	}
	return result
}

func comparison(name, meaning string, order lisp.Order) lisp.Builtin {
	return chain(name, "Tells whether the numbers, strings, booleans, dates, timestamps or durations "+meaning+".",
		func(t *lisp.Thread, a, b lisp.Value) lisp.Value {
			t.StepOver(a)
			return order.Holds(a, b)
		})
}

// chain defines a test that must hold between each argument and the next. It
// gives nil if any argument is nil.
func chain(name, doc string, holds func(t *lisp.Thread, a, b lisp.Value) lisp.Value) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "a b ...", Doc: doc, Fn2: holds,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if anyNil(args) {
				return lisp.Nil
			}
			all := true
			for i, b := range args[1:] {
				all = holds(t, args[i], b).Truthy() && all
			}
			return lisp.Bool(all)
		}}
}

func extremum(name, meaning string, pick func(a, b lisp.Value) lisp.Value) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "x y ...",
		Doc: "Returns the " + meaning + " of values that < can compare, skipping nil. If any is a float, so is the result.",
		Fn2: func(t *lisp.Thread, a, b lisp.Value) lisp.Value {
			t.StepOver(b)
			return pick(a, b)
		},
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			best := args[0]
			for _, x := range args[1:] {
				t.StepOver(x)
				best = pick(best, x)
			}
			return best
		}}
}
