package lisp

import "sync"

// scratch is a stack for what an expander needs only until the expression that it
// is in has become a tree. Where that is full or nil, its methods allocate.
type scratch struct {
	scratchMark
	uses     [32]use
	operands [256]Form
}

type scratchMark struct{ nextUse, nextOperand int }

// maxScratchDepth keeps a recursion through eval from taking a scratch at each level.
const maxScratchDepth = 8

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) use() *use {
	if s == nil || s.nextUse == len(s.uses) {
		return new(use)
	}
	s.nextUse++
	return &s.uses[s.nextUse-1]
}

func (s *scratch) forms(n int) []Form {
	if s == nil || s.nextOperand+n > len(s.operands) {
		return make([]Form, n)
	}
	s.nextOperand += n
	return s.operands[s.nextOperand-n : s.nextOperand : s.nextOperand]
}

func (s *scratch) mark() scratchMark {
	if s == nil {
		return scratchMark{}
	}
	return s.scratchMark
}

// release frees all that was taken since the mark.
func (s *scratch) release(mark scratchMark) {
	if s != nil {
		s.scratchMark = mark
	}
}
