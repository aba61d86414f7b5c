package expr

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// A loop is a do or a named let that all rows of a batch go round together. Its program
// has a column for each of its variables, and then one for each variable around it.
type loop struct {
	program      *Program
	start, round *Node // each ends in jumps, or in the result
	variables    int
}

const jumpName = "jump"

// loop returns the kernel for what interpret has made of n, or nil. It takes only loops whose
// calls all have kernels. Those change nothing, so the interpreter may start a row over.
func (in *inliner) loop(s *scope, n *lisp.Letrec) kernelFunc {
	if len(n.Vars) != 1 || anyAssigned(n.Vars) {
		return nil
	}
	lambda, ok := n.Inits[0].(*lisp.Lambda)
	if !ok || !canInline(lambda, len(lambda.Params)) {
		return nil
	}
	body, l := *in, &loop{variables: len(lambda.Params)}
	body.Builder = new(Builder)
	around := &scope{closure: s.closure, vars: slices.Clone(n.Vars)}
	around.values = []*Node{body.add(Node{kind: unknown, name: jumpName, index: l.variables, symbolic: true})}
	for i, v := range freeVars(n) {
		value := in.lookUp(s, &lisp.LocalRef{Var: v})
		if value.kind == input || value.kind == literal {
			value = body.add(*value)
		} else {
			value = body.Column(l.variables + i)
		}
		around.vars, around.values = append(around.vars, v), append(around.values, value)
	}
	l.start = body.translate(around, n.Body)
	l.round = body.translate(&scope{s.closure, lambda.Params, body.Columns(l.variables), around}, lambda.Body)
	in.visited = body.visited
	if l.start.symbolic || l.round.symbolic || max(l.start.cost, l.round.cost) == Interpreted || tailJumps(l.start)+tailJumps(l.round) != body.jumps {
		return nil
	}
	l.program = body.Program()
	return l.run
}

func (b *Builder) jump(args []*Node) *Node {
	b.jumps++
	n := b.add(Node{kind: jump, args: args})
	n.column = manyColumns // it happens for each row, whatever it reads
	return n
}

// tailJumps counts the jumps after which n does nothing more.
func tailJumps(n *Node) int {
	switch n.kind {
	case jump:
		return 1
	case choice:
		return tailJumps(n.args[1]) + tailJumps(n.args[2])
	case either, provided, let:
		return tailJumps(n.args[len(n.args)-1])
	}
	return 0
}

// A lap is the state of a loop between two rounds.
type lap struct {
	now, next, spare []*Vec // the values of its variables
	running, jumped  Mask
}

func newLap(variables int) *lap {
	vecs := make([]*Vec, 3*variables)
	for i := range vecs {
		vecs[i] = new(Vec)
	}
	return &lap{now: vecs[:variables], next: vecs[variables : 2*variables], spare: vecs[2*variables:]}
}

// jump copies the values that some places have in the next round.
func (p *lap) jump(places *Mask, args []*Vec) {
	first := !p.jumped.Any()
	p.jumped.union(&p.jumped, places)
	for i, arg := range args {
		if first {
			p.spare[i].blend(places, &everyPlace, arg, arg)
		} else {
			p.spare[i].blend(&p.jumped, places, arg, p.next[i])
		}
	}
	p.next, p.spare = p.spare, p.next
}

// run goes round while enough rows do, and leaves the stragglers to the interpreter.
func (l *loop) run(r *register, live *Mask, around []*Vec) bool {
	outer := r.machine
	n := outer.batch.Len()
	worthARound := max(16, n/8)
	if r.declined || live.Count() < worthARound {
		return false
	}
	if r.lap == nil {
		r.lap = newLap(l.variables)
	}
	p, out, m := r.lap, sized(&r.valueRoom, n), l.program.Machine(outer.thread, outer.inputs, nil)
	defer m.Close()
	m.lap, m.Supply = p, func(column int) *Vec {
		if column < l.variables {
			return p.now[column]
		}
		return around[column-l.variables]
	}
	p.running = *live
	for code := l.start; !r.declined && p.running.Count() >= worthARound; code = l.round {
		m.thread.Step(p.running.Count())
		p.jumped = Mask{}
		m.Load(outer.batch, &p.running)
		results := m.Eval(code, &p.running)
		for i := range r.masks[0].Without(&p.running, &p.jumped).All() {
			out[i] = results.At(i)
		}
		p.running, p.now, p.next = p.jumped, p.next, p.now
		r.declined = m.Interpreted > 0 // which is slower call by call than for the whole loop
	}
	outer.inBatch.Start(outer.thread)
	outer.fill(out, &p.running, r.callAt)
	r.SetValues(out, live)
	return true
}
