package expr

import (
	"math"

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
	many          kernelFunc // for more than two operands
	costly        bool       // the kernel takes longer than looking a result up
	folds         bool       // (f a b c) is (f (f a b) c)
	chains        bool       // (f a b c) asks for (f a b) and (f b c)

	// The test that it is beside a constant, or beside zero.
	relation relation
	order    lisp.Order
	only     shard.Type
	strict   bool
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

var datePart = operation{unary: daily, costly: true}

var operations = map[string]operation{
	"+":              {binary: arithmetic(kernel.Add), folds: true},
	"-":              {unary: negate, binary: arithmetic(kernel.Sub), folds: true},
	"*":              {binary: arithmetic(kernel.Mul), folds: true},
	"/":              {binary: arithmetic(kernel.Div), folds: true},
	"min":            {binary: extreme(lisp.Less), folds: true},
	"max":            {binary: extreme(lisp.Greater), folds: true},
	"quotient":       {binary: divide(quotient)},
	"remainder":      {binary: divide(remainder)},
	"modulo":         {binary: divide(modulo)},
	"abs":            {unary: absolute},
	"inexact":        {unary: inexact},
	"floor":          {unary: rounding(kernel.Floor)},
	"ceiling":        {unary: rounding(kernel.Ceiling)},
	"truncate":       {unary: rounding(kernel.Truncate)},
	"round":          {unary: rounding(kernel.Nearest)},
	"sqrt":           {unary: squareRoot},
	"square":         {unary: square},
	"exact":          {unary: exact},
	"inexact->exact": {unary: exact},
	"exact->inexact": {unary: inexact},
	"bitwise-and":    {binary: bitwiseAnd},
	"log":            {unary: logarithm, costly: true},
	"exp":            {unary: ofFloats(math.Exp), costly: true},
	"sin":            {unary: ofFloats(math.Sin), costly: true},
	"cos":            {unary: ofFloats(math.Cos), costly: true},
	"even?":          {unary: parity(0)},
	"odd?":           {unary: parity(1)},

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
	"eqv?":           {relation: equal, strict: true},
	"eq?":            {relation: equal, strict: true},
	"equal??":        {relation: loose, order: lisp.Same},
	"string-prefix?": {relation: startsWith, only: shard.String},

	"string-suffix?":   {binary: searching(1, endsWith), costly: true},
	"string-contains?": {binary: searching(0, contains), costly: true},
	"like":             {binary: searching(0, like), costly: true},
	"ilike":            {binary: searching(0, likeInAnyCase), costly: true},
	"regexp-match?":    {binary: regexpMatches, costly: true},
	"string-length":    {unary: stringLength, costly: true},
	"substring":        {binary: substring, many: substring, costly: true},
	"string-upcase":    {unary: changeCase('a'), costly: true},
	"string-downcase":  {unary: changeCase('A'), costly: true},
	"string->number":   {unary: readDigits, costly: true},
	"number->string":   {unary: joining(false, true), costly: true},
	"string-append":    {binary: joining(true, false), many: joining(true, false), costly: true},
	"concat":           {binary: joining(true, true), many: joining(true, true), costly: true},

	"hour":        {unary: clock(3600, 24)},
	"minute":      {unary: clock(60, 60)},
	"second":      {unary: clock(1, 60)},
	"date":        {unary: dateOf},
	"bucket":      {binary: bucket, costly: true},
	"year":        datePart,
	"quarter":     datePart,
	"month":       datePart,
	"week":        datePart,
	"day":         datePart,
	"day-of-year": datePart,
	"weekday":     datePart,

	"not":      {unary: not},
	"nil?":     {unary: missing},
	"coalesce": {binary: coalesce, folds: true},
}

func (op *operation) kernel(args int) kernelFunc {
	return [...]kernelFunc{nil, op.unary, op.binary, op.many}[min(args, 3)]
}
