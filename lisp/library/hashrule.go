package library

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
)

// SRFI 69, for how keys are compared.
var hashRules = []lisp.Builtin{
	hashing("hash", "x", "equal?", 0, lisp.StableHash),
	hashing("string-hash", "string", "string=?", 0,
		func(t *lisp.Thread, s lisp.Value) uint64 { return lisp.StableHash(t, s.As(lisp.KindString)) }),
	hashing("string-ci-hash", "string", "string-ci=?", 0,
		func(t *lisp.Thread, s lisp.Value) uint64 { return lisp.StableHash(t, foldCase(t, s)) }),
	// An address differs between processes, so a stored result must not depend on it.
	hashing("hash-by-identity", "x", "eq?", lisp.Random, func(_ *lisp.Thread, x lisp.Value) uint64 { return lisp.HashIdentity(x) }),
	{Name: "hash-table-equivalence-function", Params: "table", Doc: "Returns the procedure by which table compares keys.",
		Fn1: func(t *lisp.Thread, table lisp.Value) lisp.Value {
			return keyProcedure(t, table, ruleSame, "equal?", "eqv?")
		}},
	{Name: "hash-table-hash-function", Params: "table", Doc: "Returns the procedure by which table hashes keys.",
		Fn1: func(t *lisp.Thread, table lisp.Value) lisp.Value {
			return keyProcedure(t, table, ruleHash, "hash", "hash-by-identity")
		}},
}

const hashBound = 1 << 32

func hashing(name, param, same string, effect lisp.Effects, hash func(*lisp.Thread, lisp.Value) uint64) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: param + " [bound]", Effects: effect,
		Doc: "Returns an integer below bound on which values that are " + same + " agree.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			bound := lisp.Optional(args, 1, lisp.Int(hashBound))
			if bound.AsInt() <= 0 {
				panic(lisp.Expected("a positive bound", bound))
			}
			return lisp.Int(int64(hash(t, args[0]) % uint64(bound.Int())))
		}}
}

// A keyRule is the Rule of a table that compares keys by a procedure other than
// equal? and eqv?. Such a table is a strict one, which holds the first of each
// class of same keys; the rule finds that key. It is a vector, so that
// lisp.Copy copies it with its table, and it is nil for other tables.
type keyRule []lisp.Value

const (
	ruleSame    = iota
	ruleHash    // nil if there is none, and every key is compared
	ruleBuckets // a hash table from each hash to a list of keys
)

func ruleOf(h *lisp.HashTable) keyRule {
	if h.Rule.IsNil() {
		return nil
	}
	return h.Rule.Vector()
}

func (r keyRule) withBuckets(t *lisp.Thread, replace func(*lisp.HashTable) *lisp.HashTable) lisp.Value {
	if r == nil {
		return lisp.Nil
	}
	buckets := replace(r[ruleBuckets].HashTable())
	t.Alloc(lisp.HashTableSize + buckets.Len()*lisp.HashEntrySize)
	return vectorOf(t, keyRule{r[ruleSame], r[ruleHash], buckets.Value()})
}

func makeHashTable(t *lisp.Thread, args []lisp.Value) lisp.Value {
	t.Alloc(lisp.HashTableSize)
	if len(args) == 0 {
		return new(lisp.HashTable).Value()
	}
	same, hash := args[0].AsProcedure(), lisp.Nil
	if len(args) > 1 && args[1].IsProcedure() {
		hash = args[1]
	}
	h := lisp.NewStrictHashTable()
	if b := same.Builtin(); b != nil && b.IsStandard() {
		switch b.Name {
		case "equal?", "string=?", "char=?", "=":
			return new(lisp.HashTable).Value()
		case "eq?", "eqv?":
			return h.Value()
		case "string-ci=?":
			hash = t.StandardBuiltin("string-ci-hash")
		}
	}
	h.Rule = vectorOf(t, keyRule{same, hash, new(lisp.HashTable).Value()})
	return h.Value()
}

func keyProcedure(t *lisp.Thread, table lisp.Value, field int, usual, strict string) lisp.Value {
	switch h := table.AsHashTable(); {
	case ruleOf(h) != nil:
		return ruleOf(h)[field]
	case h.IsStrict():
		return t.StandardBuiltin(strict)
	}
	return t.StandardBuiltin(usual)
}

// A keyAction says what is about to be done with a key.
type keyAction uint8

const (
	leave keyAction = iota
	enter
	forget
)

// storedKey returns the key under which h holds, or would hold, key.
func storedKey(t *lisp.Thread, h *lisp.HashTable, key lisp.Value, action keyAction) lisp.Value {
	if h.Rule.Truthy() {
		return findByRule(t, h, key, action)
	}
	return key
}

func findByRule(t *lisp.Thread, h *lisp.HashTable, key lisp.Value, action keyAction) lisp.Value {
	r, hash := ruleOf(h), lisp.Nil
	if f := r[ruleHash]; f.Lambda() != nil && len(f.Lambda().Params) == 2 {
		hash = t.Call2(safeToCall(t, f, 2), key, lisp.Int(hashBound))
	} else if !f.IsNil() {
		hash = t.Call1(safeToCall(t, f, 1), key)
	}
	buckets := r[ruleBuckets].HashTable()
	bucket, present := buckets.Get(hash)
	if !present {
		bucket = lisp.Empty
	}
	found := findPair(t, key, bucket, false, calling(t, safeToCall(t, r[ruleSame], 2)))
	if !found.Truthy() {
		if action == enter {
			t.Alloc(lisp.HashEntrySize)
			buckets.Set(hash, t.Cons(key, bucket))
		}
		return key
	}
	if action == forget {
		// Copies of the table share the lists, so they are never changed.
		var before listBuilder
		for rest := bucket; rest != found; rest = rest.Cdr() {
			before.add(t, rest.Car())
		}
		if left := before.onto(found.Cdr()); left.IsEmpty() {
			buckets.Delete(hash)
		} else {
			buckets.Set(hash, left)
		}
	}
	return found.Car()
}

// safeToCall returns f, a procedure of a keyRule that takes n arguments. A scan
// goes parallel without seeing into tables, so a worker has to check f itself.
func safeToCall(t *lisp.Thread, f lisp.Value, n int) lisp.Value {
	if b := f.Builtin(); !t.IsFork() || b != nil && b.Effects == 0 {
		return f
	}
	if s, _ := effects.Analyze(t, f, n); s.Effects&^lisp.Fresh != 0 || s.Mutated != 0 || s.Called != 0 {
		lisp.Fail("a hash table that a scan uses needs pure procedures, and %v has effects", f)
	}
	return f
}
