package scan

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
)

// operators lists the builtins whose folds may be bracketed in any way.
var operators = map[string]group.Op{
	"+": group.Sum, "*": group.Product, "min": group.Min, "max": group.Max, "append": group.Collect,
}

// A step folds one value into an accumulator.
type step struct {
	proc lisp.Value
	// direct is the operation if proc is +, *, min or max itself, which then skips nil.
	direct group.Op
}

func stepOf(proc lisp.Value) step {
	if b := proc.Builtin(); b != nil && b.IsStandard() {
		if op := operators[b.Name]; op != group.Collect {
			return step{proc, op}
		}
	}
	return step{proc: proc}
}

func (s step) apply(t *lisp.Thread, acc, x lisp.Value) lisp.Value {
	switch {
	case s.direct == 0:
		return t.Call2(s.proc, acc, x)
	case acc.IsNumber() && x.IsNumber():
		return s.direct.Combine(t, acc, x)
	case x.IsNil():
		return acc
	case acc.IsNil():
		return t.Call1(s.proc, x) // refuses what it could not add to
	}
	return t.Call2(s.proc, acc, x)
}

// ByKey returns a reducer that folds (key . value) pairs into a hash table with f. It
// also takes such tables, so it serves both stages, and it skips nil.
func ByKey(f lisp.Value) lisp.Value {
	if !Accepts(f.AsProcedure(), 2) {
		lisp.Fail("the procedure %s, but is called with 2", takes(f))
	}
	k := &byKey{stepOf(f)}
	return lisp.NewBuiltin(lisp.Builtin{Name: "by-key", Params: "table pair", Effects: lisp.Unknown, Data: k, Fn2: k.apply})
}

type byKey struct{ step step }

// Holds implements lisp.Holder.
func (k *byKey) Holds(visit func(lisp.Value)) int64 {
	visit(k.step.proc)
	return lisp.PairSize
}

// tableOf returns the table in an accumulator, which starts as nil.
func tableOf(t *lisp.Thread, acc *lisp.Value) *lisp.HashTable {
	if acc.IsNil() {
		t.Alloc(lisp.HashTableSize)
		*acc = lisp.NewHashTable(0).Value()
	}
	return acc.AsHashTable()
}

func (k *byKey) apply(t *lisp.Thread, acc, x lisp.Value) lisp.Value {
	table := tableOf(t, &acc)
	switch {
	case x.IsPair():
		k.add(t, table, x.Car(), x.Cdr())
	case x.IsHashTable():
		for key, value := range x.HashTable().All {
			t.Step(1)
			k.add(t, table, key, value)
		}
	case !x.IsNil():
		panic(lisp.Expected("a pair of a key and a value for by-key", x))
	}
	return acc
}

func (k *byKey) add(t *lisp.Thread, table *lisp.HashTable, key, value lisp.Value) {
	if table.Update(key, func(old lisp.Value, present bool) lisp.Value {
		if present || k.step.direct != 0 {
			return k.step.apply(t, old, value)
		}
		return value
	}) {
		t.Alloc(lisp.HashEntrySize)
	}
}

// A reducer is a reduce of one scan. For by-key, its callback is the procedure inside.
type reducer struct {
	callback
	step  step
	byKey bool
}

func (r *reducer) prepare(t *lisp.Thread, e *Engine, role string, proc lisp.Value) {
	r.step, r.byKey, r.updater = step{}, false, noUpdater
	if proc.IsNil() {
		return
	}
	r.step = stepOf(proc)
	if b := proc.Builtin(); b != nil {
		if k, ok := b.Data.(*byKey); ok {
			r.step, r.byKey = k.step, true
		}
	}
	r.prepareFor(t, e, role, r.step.proc, 2)
}

func (r *reducer) isSet() bool { return r.analysis != nil }

func (r *reducer) apply(t *lisp.Thread, acc, x lisp.Value) lisp.Value {
	switch {
	case r.byKey:
		return (&byKey{r.step}).apply(t, acc, x)
	case r.isSet():
		return r.step.apply(t, acc, x)
	}
	return acc
}

// applyAll folds values into an accumulator that the memory limit can see.
func (r *reducer) applyAll(t *lisp.Thread, acc *lisp.Value, m mapped) {
	for from, to := range parallel.Spans(t, len(m.values)) {
		if len(m.keys) == 0 {
			for _, x := range m.values[from:to] {
				*acc = r.apply(t, *acc, x)
			}
			continue
		}
		k, table := byKey{r.step}, tableOf(t, acc)
		for i := from; i < to; i++ {
			k.add(t, table, m.keys[i], m.values[i])
		}
	}
}

// effects counts calling what comes from the map or the neutral as unknown.
func (r *reducer) effects() lisp.Effects {
	switch {
	case !r.isSet():
		return 0
	case r.Called&effects.Args != 0:
		return r.InOneRun() | lisp.Unknown
	}
	return r.InOneRun()
}

func (r *reducer) isPure() bool { return !r.isSet() || r.callback.isPure() && r.effects()&ordered == 0 }

func (r *reducer) cause() string {
	if cause := r.Cause(ordered); cause != "" {
		return cause
	}
	return "the reduce calls one of its arguments"
}
