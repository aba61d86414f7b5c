package expr

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A kernelFunc computes a builtin's results for the places in live into r, or
// reports false and leaves them to the interpreter. It may compute other places
// too, on whatever they hold.
type kernelFunc func(r *register, live *Mask, args []*Vec) bool

// An operation is what the compiler knows about a standard builtin beside its definition.
type operation struct {
	unary, binary kernelFunc
	folds         bool // (f a b c) is (f (f a b) c)
	chains        bool // (f a b c) asks for (f a b) and (f b c)

	// The test that it is beside a constant, or beside zero.
	relation relation
	order    lisp.Order
	only     shard.Type
	withZero bool
}

func comparison(order lisp.Order) operation {
	return operation{binary: compare(order), chains: true, relation: ordered, order: order}
}

func stringComparison(order lisp.Order) operation {
	return operation{relation: ordered, order: order, only: shard.String}
}

func sign(order lisp.Order) operation {
	return operation{relation: ordered, order: order, withZero: true}
}

var operations = map[string]operation{
	"+":         {binary: arithmetic(kernel.Add), folds: true},
	"-":         {unary: negate, binary: arithmetic(kernel.Sub), folds: true},
	"*":         {binary: arithmetic(kernel.Mul), folds: true},
	"/":         {binary: arithmetic(kernel.Div), folds: true},
	"min":       {binary: extreme(lisp.Less), folds: true},
	"max":       {binary: extreme(lisp.Greater), folds: true},
	"quotient":  {binary: divide(quotient)},
	"remainder": {binary: divide(remainder)},
	"modulo":    {binary: divide(modulo)},
	"abs":       {unary: absolute},
	"inexact":   {unary: inexact},
	"floor":     {unary: rounding(kernel.Floor)},
	"ceiling":   {unary: rounding(kernel.Ceiling)},
	"truncate":  {unary: rounding(kernel.Truncate)},
	"round":     {unary: rounding(kernel.Nearest)},
	"sqrt":      {unary: squareRoot},
	"even?":     {unary: parity(0)},
	"odd?":      {unary: parity(1)},

	"=":         comparison(lisp.Same),
	"<":         comparison(lisp.Less),
	">":         comparison(lisp.Greater),
	"<=":        comparison(lisp.Less | lisp.Same),
	">=":        comparison(lisp.Greater | lisp.Same),
	"string=?":  stringComparison(lisp.Same),
	"string<?":  stringComparison(lisp.Less),
	"string>?":  stringComparison(lisp.Greater),
	"string<=?": stringComparison(lisp.Less | lisp.Same),
	"string>=?": stringComparison(lisp.Greater | lisp.Same),
	"zero?":     sign(lisp.Same),
	"negative?": sign(lisp.Less),
	"positive?": sign(lisp.Greater),

	"equal?":         {binary: equalValues, relation: equal},
	"equal??":        {relation: loose, order: lisp.Same},
	"string-prefix?": {relation: startsWith, only: shard.String},

	"not":      {unary: not},
	"nil?":     {unary: missing},
	"coalesce": {binary: coalesce, folds: true},
}

func kernelFor(name string, args int) kernelFunc {
	switch args {
	case 1:
		return operations[name].unary
	case 2:
		return operations[name].binary
	}
	return nil
}
