package lisp

import (
	"math"
	"slices"
	"strings"
)

// inline compiles a call of a standard builtin that has instructions of its
// own, and reports whether b is one.
func (c *compiler) inline(b *Builtin, args []Node, to target) bool {
	if !b.standard {
		return false
	}
	if to.kind == toBranch && c.inlineTest(b, args, to.yes, to.no) {
		return true
	}
	var in instr
	switch name, n := b.Name, len(args); {
	case n > 2 && n <= maxFolded && (name == "+" || name == "-" || name == "*"):
		in = c.chain(b, args)
	case n == 2 && (name == "+" || name == "*" || name == "-"):
		in = c.arithmetic(b, args)
	case n == 2 && name == "quotient":
		in = c.withCount(opQuotient, b, args)
	case n == 2 && (name == "remainder" || name == "modulo"):
		in = c.withCount(opRemainder, b, args)
	case name == "values-ref":
		in = c.withConstant(opValuesRefK, b, args[0], args[1].(*Const).Value, 0)
	case name == "vector-ref":
		in = c.withCount(opVectorRef, b, args)
	case n == 2 && orderings(name) != 0:
		in = c.withOperands(opCompare, b, args)
		in.k.bits = uint64(orderings(name))
	case cxrPath(name) != 0:
		in = c.withOperands(opCxr, b, args)
		in.k.bits = cxrPath(name)
	case n == 2 && name == "/":
		in = c.withOperands(opDiv, b, args)
	default:
		return c.inlinePlain(b, args, to)
	}
	c.produce(in, to)
	return true
}

// maxFolded is the most operands of + - * that become a chain of pairs.
const maxFolded = 16

func (c *compiler) inlinePlain(b *Builtin, args []Node, to target) bool {
	var op opcode
	switch b.Name {
	case "car":
		op = opCar
	case "cdr":
		op = opCdr
	case "cons":
		op = opCons
	case "sqrt":
		op = opSqrt
	case "vector-length":
		op = opVectorLength
	case "bytevector-u8-ref":
		op = opBytevectorRef
	case "bytevector-u8-set!":
		op = opBytevectorSet
	case "set-car!":
		op = opSetCar
	case "set-cdr!":
		op = opSetCdr
	case "vector-set!":
		op = opVectorSet
	default:
		return false
	}
	in := c.withOperands(op, b, args)
	if !b.Effects.Mutates(0) {
		c.produce(in, to)
		return true
	}
	c.produce(in, target{}) // These store no result.
	c.deliverConst(Unspecified, to)
	return true
}

// cxrPath returns the path of cadr and its like for opCxr, or 0.
func cxrPath(name string) uint64 {
	if len(name) < len("cadr") || name[0] != 'c' || name[len(name)-1] != 'r' {
		return 0
	}
	path := uint64(1)
	for _, letter := range name[1 : len(name)-1] {
		bit := strings.IndexRune("ad", letter)
		if bit < 0 {
			return 0
		}
		path = path<<1 | uint64(bit)
	}
	return path
}

// orderings returns the set for which a comparison holds, or 0.
func orderings(name string) uint8 {
	switch name {
	case "<":
		return less
	case "<=":
		return less | equal
	case "=":
		return equal
	case ">=":
		return greater | equal
	case ">":
		return greater
	}
	return 0
}

// number returns n if it is a constant that a float holds exactly.
func (c *compiler) number(n Node) (Value, bool) {
	k, _ := c.constant(n)
	return k, k.isOrderedFloat() || k.IsInt() && math.Abs(float64(k.Int())) < 1<<53
}

// withConstant returns an instruction for a call of b with n and k.
func (c *compiler) withConstant(op opcode, b *Builtin, n Node, k Value, flags uint8) instr {
	in := c.withOperands(op, b, []Node{n})
	in.argc, in.k, in.flags = 2, k, flags|constant
	if k.IsNumber() {
		in.float = k.AsFloat()
	}
	return in
}

func (c *compiler) arithmetic(b *Builtin, args []Node) instr {
	op := opAdd
	switch b.Name {
	case "-":
		op = opSub
	case "*":
		op = opMul
	}
	if k, ok := c.number(args[1]); ok {
		return c.withConstant(op+1, b, args[0], k, 0)
	}
	if k, ok := c.number(args[0]); ok && op != opSub {
		return c.withConstant(op+1, b, args[1], k, swapped)
	}
	return c.withOperands(op, b, args)
}

// chain evaluates all the operands of + - or *, then combines them in pairs.
func (c *compiler) chain(b *Builtin, args []Node) instr {
	operands := slices.Clone(args)
	for i, arg := range args {
		if _, ok := c.number(arg); !ok {
			operands[i] = c.inRegister(c.operandBefore(arg, args[i+1:]))
		}
	}
	in, reg := c.arithmetic(b, operands[:2]), c.newReg()
	for _, operand := range operands[2:] {
		c.produce(in, target{kind: toTemp, reg: reg})
		in = c.arithmetic(b, []Node{c.inRegister(reg), operand})
	}
	return in
}

// inRegister returns a node for what reg holds.
func (c *compiler) inRegister(reg int32) Node {
	x := new(Var)
	c.bind(x, reg)
	return &LocalRef{Var: x}
}

// withCount uses the K form of op if the second argument is a constant integer
// that is not negative.
func (c *compiler) withCount(op opcode, b *Builtin, args []Node) instr {
	if k, _ := c.constant(args[1]); k.IsInt() && k.Int() >= 0 {
		return c.withConstant(op+1, b, args[0], k, 0)
	}
	return c.withOperands(op, b, args)
}

// The kinds of which two values that are not identical may yet be the same.
const (
	kindsBeyondEqv = 1<<KindFloat | 1<<KindBig | 1<<KindDuration | 1<<KindString | 1<<KindVector |
		1<<KindBytevector | 1<<KindObject
	kindsBeyondEqual = ^uint64(1<<KindNil | 1<<KindBool | 1<<KindInt | 1<<KindChar | 1<<KindSymbol | 1<<KindEmpty)
)

// inlineTest compiles a predicate as a branch, if it can.
func (c *compiler) inlineTest(b *Builtin, args []Node, yes, no jumpLabel) bool {
	var in instr
	switch name, n := b.Name, len(args); {
	case name == "not":
		c.expr(args[0], target{kind: toBranch, yes: no, no: yes})
		return true
	case name == "null?":
		in = c.withOperands(opIfNull, b, args)
	case name == "pair?":
		in = c.withOperands(opIfPair, b, args)
	case kindsOf(name) != 0:
		in = c.withOperands(opIfKind, b, args)
		in.k.bits = kindsOf(name)
	case name == "even?":
		in = c.withOperands(opIfEven, b, args)
	case name == "odd?":
		in = c.withOperands(opIfEven, b, args)
		in.flags = negated
	case name == "zero?":
		in = c.withConstant(opIfEqualK, b, args[0], Int(0), 0)
		in.argc = 1
	case n != 2:
		return false
	case name == "eq?" || name == "eqv?" || name == "equal?":
		in = c.sameness(b, args)
	case name == "char=?":
		k, _ := c.constant(args[1])
		if !k.IsChar() {
			return false
		}
		in = c.withConstant(opIfEqualK, b, args[0], k, 0)
	case orderings(name) != 0:
		in = c.comparison(b, args)
	default:
		return false
	}
	in.a, in.b = in.b, in.c
	c.branch(in, yes, no)
	return true
}

// kindsOf returns the set for which a type predicate holds, or 0.
func kindsOf(name string) uint64 {
	switch name {
	case "number?":
		return 1<<KindInt | 1<<KindBig | 1<<KindFloat
	case "procedure?":
		return 1<<KindClosure | 1<<KindBuiltin
	case "symbol?":
		return 1 << KindSymbol
	case "string?":
		return 1 << KindString
	case "vector?":
		return 1 << KindVector
	case "nil?":
		return 1 << KindNil
	}
	return 0
}

func (c *compiler) sameness(b *Builtin, args []Node) instr {
	unsettled, unsettledConstants := uint64(kindsBeyondEqv), uint64(kindsBeyondEqv)
	if b.Name == "equal?" {
		unsettled, unsettledConstants = kindsBeyondEqual, kindsBeyondEqual|1<<KindInt // 1 equals 1.0
	}
	for i, arg := range args {
		if k, ok := c.constant(arg); ok && unsettledConstants>>k.Kind()&1 == 0 {
			return c.withConstant(opIfSameK, b, args[1-i], k, 0)
		}
	}
	in := c.withOperands(opIfSame, b, args)
	in.k.bits = unsettled
	return in
}

// comparison reduces the five comparisons to less and equal. That is sound
// because NaN and nil never take the fast path.
func (c *compiler) comparison(b *Builtin, args []Node) instr {
	holds, flags := orderings(b.Name), uint8(0)
	if holds == less|equal || holds == greater|equal {
		holds, flags = holds^(less|equal|greater), negated
	}
	operand, other := args[0], args[1]
	if _, ok := c.number(operand); ok {
		operand, other, holds, flags = other, operand, mirror(holds), flags|swapped
	}
	k, isConstant := c.number(other)
	switch {
	case isConstant && holds == less:
		return c.withConstant(opIfLessK, b, operand, k, flags)
	case isConstant && holds == greater:
		return c.withConstant(opIfGreaterK, b, operand, k, flags)
	case isConstant && k.IsInt():
		return c.withConstant(opIfEqualK, b, operand, k, flags)
	}
	in := c.withOperands(opIfLess, b, []Node{operand, other})
	switch in.flags = flags; holds {
	case equal:
		in.op = opIfEqual
	case greater:
		in.b, in.c, in.flags = in.c, in.b, flags^swapped
	}
	return in
}
