package builtins

import (
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
)

var memoizeBuiltins = []lisp.Builtin{
	{
		Name: "%memo-calls", Params: "[procedure]", Effects: lisp.Fresh,
		Doc: "Returns an empty cache for the calls of a procedure, which it refuses unless it is pure.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			c := &calls{running: new(lisp.Parameter)}
			if len(args) > 0 {
				// It may call procedures that are yet to be defined, as it does itself.
				c.analyze(t, args[0].AsProcedure(), impure&^lisp.Unknown)
				c.summary = nil
			}
			return lisp.NewObject(c)
		},
	},
	{
		Name: "%memo-call", Params: "cache procedure arguments", Effects: lisp.Calls1,
		Doc: "Applies procedure to a list of arguments, unless the cache has the result.",
		Fn3: func(t *lisp.Thread, cache, proc, args lisp.Value) lisp.Value {
			return lisp.AsObject[*calls](cache, "a cache of calls").call(t, proc.AsProcedure(), args)
		},
	},
}

const (
	impure        = lisp.Shared | lisp.Random | lisp.Unknown | lisp.WritesTables
	maxCallsBytes = 64 << 20
	// maxCompared bounds the data that is compared by value, in arguments or in variables.
	maxCompared = 256 << 10
)

// calls remembers the results of one procedure. The workers of a scan share it.
type calls struct {
	results memo.Cache[*remembered]
	// running is bound during a call. What a pure procedure reads cannot change until it returns.
	running *lisp.Parameter

	mu      sync.Mutex
	summary *effects.Summary
	inputs  []lisp.Value
	// The closed form shows changes inside the inputs, and says how the clock is read.
	needsForm, tooLarge bool
	form                closed.Form
	clock               int64
}

type remembered struct {
	value lisp.Value
	reads []memo.Dependency
	args  closed.Form // it holds the values that the key knows by their identity
}

func (*calls) TypeName() string { return "cache of calls" }

// Maker implements closed.Cache.
func (*calls) Maker() string { return "%memo-calls" }

// Holds implements lisp.Holder.
func (c *calls) Holds(func(lisp.Value)) int64 { return int64(c.results.Bytes()) }

func (c *calls) analyze(t *lisp.Thread, proc lisp.Value, refused lisp.Effects) {
	args := 3
	if l := proc.Lambda(); l != nil {
		args = len(l.Params) + 1
	}
	summary, inputs := effects.Analyze(t, proc, args)
	switch {
	case summary.Effects&refused != 0:
		panic(&lisp.Error{Proc: "memoize", Message: "the procedure must be pure, and this one uses " + summary.Cause(refused)})
	case summary.Mutated != 0:
		panic(&lisp.Error{Proc: "memoize", Message: "the procedure must be pure, and this one may change its argument"})
	}
	c.results.Clear()
	c.summary, c.inputs, c.tooLarge = summary, inputs, false
	c.needsForm = summary.Effects&lisp.Clock != 0 || slices.ContainsFunc(inputs, func(v lisp.Value) bool {
		_, isCache := v.Object().(*calls)
		return !effects.IsAtom(v) && v.Kind() <= lisp.KindObject && !v.IsConstant() && !v.IsProcedure() && !IsTable(v) && !isCache
	})
}

// check forgets the results if what the procedure reads has changed, and returns its summary.
func (c *calls) check(t *lisp.Thread, proc lisp.Value) *effects.Summary {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.summary == nil || c.inputs[0] != proc || !c.summary.Unchanged(t, c.inputs) {
		c.analyze(t, proc, impure)
	}
	if c.needsForm && !c.tooLarge {
		form, ok := closeIfSmall(t, proc, maxCompared)
		if clock := form.Clock.Now(); form.Text != c.form.Text || clock != c.clock {
			c.results.Clear()
			c.form, c.clock = form, clock
		}
		c.tooLarge = !ok
	}
	if c.tooLarge {
		c.results.Clear()
	}
	return c.summary
}

func (c *calls) call(t *lisp.Thread, proc, args lisp.Value) lisp.Value {
	if !memoEnabled.Get(t).Truthy() {
		return t.Call(proc, args.AsList()...)
	}
	if reads := c.running.Get(t); !reads.IsNil() {
		return c.lookUp(t, proc, args, reads.Truthy())
	}
	summary := c.check(t, proc)
	if summary.Called != 0 { // its arguments may have effects
		return t.Call(proc, args.AsList()...)
	}
	reads := summary.Effects&lisp.ReadsTables != 0
	return c.running.With(t, lisp.Bool(reads), func() (result lisp.Value) {
		if !reads {
			return c.lookUp(t, proc, args, false)
		}
		SessionOf(t).Read(t, func() { result = c.lookUp(t, proc, args, true) })
		return result
	})
}

func (c *calls) lookUp(t *lisp.Thread, proc, args lisp.Value, readsTables bool) (result lisp.Value) {
	s := SessionOf(t)
	bound := min(s.privateBudget(t), maxCallsBytes)
	form, ok := closed.Values(t, args)
	if !ok {
		form, ok = closeIfSmall(t, lisp.Quoted(t, args), maxCompared)
	}
	if !ok || form.Clock != 0 {
		return t.Call(proc, args.AsList()...)
	}
	if known, ok := c.results.Get(form.Text, bound); ok && s.holds(t, known.reads) {
		return lisp.Copy(t, known.value)
	}
	var reads []memo.Dependency
	if readsTables {
		reads = s.recorded(func() { result = t.Call(proc, args.AsList()...) })
	} else {
		result = t.Call(proc, args.AsList()...)
	}
	if bytes, reach := memo.Weigh(t, result); reach != memo.Nobody && bytes < bound/2 {
		const rememberedBytes = 128
		t.Alloc(rememberedBytes + len(form.Text))
		c.results.Put(form.Text, &remembered{lisp.Copy(t, result), reads, form}, rememberedBytes+bytes, bound)
	}
	return result
}
