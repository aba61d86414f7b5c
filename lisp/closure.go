package lisp

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// A proto is a Lambda linked to the variables of one interpreter, or, in a
// standard library, to those of all. It is compiled when it is first called.
//
// A closure is one allocation: a slot that points to the header of the code,
// then the values of Lambda.Free.
type proto struct {
	lambda *Lambda
	owner  *Interp // nil in a standard library
	header atomic.Pointer[instr]
	stub   instr // the header until there is code; its key fits no call
}

// A call may enter code directly if it presents the key in the header: the
// number of arguments, plus the key of the interpreter unless the code is
// shared. An interpreter takes a new key when a name that code may have inlined
// is redefined, so one comparison checks the arity, the owner and freshness.
const (
	keyShift = 24
	anyArgs  = 1<<keyShift - 1 // in the key of a procedure with a rest parameter
	noKey    = ^uint64(0)
)

func newProto(lambda *Lambda, owner *Interp) *proto {
	p := &proto{lambda: lambda, owner: owner}
	p.stub.k = Value{unsafe.Pointer(p), noKey}
	p.header.Store(&p.stub)
	return p
}

// newClosure returns a closure whose n captured values are yet to be filled in.
func (p *proto) newClosure(n int) Value {
	slots := make([]Value, 1+n)
	slots[0].ptr = unsafe.Pointer(p.header.Load())
	return sequence(KindClosure, slots)
}

// header returns the start of the closure v's code. Forks may replace it.
func (v Value) header() *instr { return (*instr)(atomic.LoadPointer(&(*Value)(v.ptr).ptr)) }

// currentHeader returns the closure v's code, compiled for t's interpreter as
// it is now.
func (t *Thread) currentHeader(v Value) *instr {
	header := v.header()
	if t.isCurrent(header) {
		return header
	}
	p := header.proto()
	if p.owner != nil && p.owner != t.in {
		Fail("%v belongs to another interpreter", v)
	}
	if header = p.header.Load(); !t.isCurrent(header) {
		header = t.compile(p)
		p.header.Store(header)
	}
	atomic.StorePointer(&(*Value)(v.ptr).ptr, unsafe.Pointer(header))
	return header
}

func (t *Thread) isCurrent(header *instr) bool {
	key := header.k.bits &^ anyArgs
	return key == t.key || key == 0
}

// Lambda returns the tree of v, or nil if v is not a procedure written in Scheme.
func (v Value) Lambda() *Lambda {
	if !v.is(KindClosure) {
		return nil
	}
	return v.header().proto().lambda
}

// Captured returns the current value of x, a variable in v.Lambda().Free, or
// false if it has none yet.
func (v Value) Captured(x *Var) (Value, bool) {
	i := slices.Index(v.Lambda().Free, x)
	if i < 0 {
		return Nil, false
	}
	value := v.Vector()[1+i]
	if value.is(kindBox) {
		value = *value.box()
	}
	return value, !value.isUnassigned()
}

// Procedure returns a procedure of t's interpreter that evaluates body, which
// may be any part of a tree. params must hold every variable that body uses and
// does not bind. It is compiled once, at its first call.
func (t *Thread) Procedure(params []*Var, body Node) Value {
	return newProto(&Lambda{At: At{body.Position()}, Params: params, Body: body}, t.in).newClosure(0)
}
