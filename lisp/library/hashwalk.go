package library

import "github.com/memlisp/memlisp/lisp"

// SRFI 69, for whole tables.
var hashWalks = []lisp.Builtin{
	listing("hash-table-keys", "Returns a list of the keys, in the order of insertion.",
		func(_ *lisp.Thread, key, _ lisp.Value) lisp.Value { return key }),
	listing("hash-table-values", "Returns a list of the values, in the order of insertion.",
		func(_ *lisp.Thread, _, value lisp.Value) lisp.Value { return value }),
	listing("hash-table->alist", "Returns a list of (key . value), in the order of insertion.", (*lisp.Thread).Cons),
	{Name: "alist->hash-table", Params: "pairs [same? hash] option ...", Effects: lisp.Fresh | lisp.Calls1 | lisp.Calls2,
		Doc: "Returns a new hash table of a list of (key . value). Of two pairs with the same key, the first counts.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			table := makeHashTable(t, args[1:])
			for _, entry := range args[0].AsList() {
				addIfNew(t, table, entry.AsPair().Car, entry.Cdr())
			}
			return table
		}},
	{Name: "hash-table-walk", Params: "table f", Doc: "Calls (f key value) for each key, in the order of insertion.", Effects: lisp.Calls1,
		Fn2: func(t *lisp.Thread, table, f lisp.Value) lisp.Value {
			f.AsProcedure()
			for key, value := range table.AsHashTable().All {
				t.Step(1)
				t.Call2(f, key, value)
			}
			return lisp.Unspecified
		}},
	{Name: "hash-table-fold", Params: "table f initial", Effects: lisp.Calls1,
		Doc: "Folds (f key value so-far) over the keys, in the order of insertion.",
		Fn3: func(t *lisp.Thread, table, f, result lisp.Value) lisp.Value {
			f.AsProcedure()
			for key, value := range table.AsHashTable().All {
				t.Step(1)
				result = t.Call(f, key, value, result)
			}
			return result
		}},
	{Name: "hash-table-copy", Params: "table [mutable?]", Doc: "Returns a new hash table with the same keys and values.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			h := args[0].AsHashTable()
			t.Alloc(lisp.HashTableSize + h.Len()*lisp.HashEntrySize)
			clone := h.Clone()
			clone.Rule = ruleOf(h).withBuckets(t, (*lisp.HashTable).Clone)
			return clone.Value()
		}},
	{Name: "hash-table-merge!", Params: "table other", Effects: lisp.Mutates0,
		Doc: "Gives table each key and value of other, and returns table.",
		Fn2: func(t *lisp.Thread, table, other lisp.Value) lisp.Value {
			table.AsHashTable()
			for key, value := range other.AsHashTable().All {
				t.Step(1)
				setKey(t, table, key, value)
			}
			return table
		}},
	{Name: "hash-table-clear!", Params: "table", Doc: "Removes every key.", Effects: lisp.Mutates0,
		Fn1: func(t *lisp.Thread, table lisp.Value) lisp.Value {
			h := table.AsHashTable()
			h.Clear()
			h.Rule = ruleOf(h).withBuckets(t, func(*lisp.HashTable) *lisp.HashTable { return new(lisp.HashTable) })
			return lisp.Unspecified
		}},
}

func listing(name, doc string, element func(t *lisp.Thread, key, value lisp.Value) lisp.Value) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "table", Doc: doc, Effects: lisp.Fresh,
		Fn1: func(t *lisp.Thread, table lisp.Value) lisp.Value {
			var result listBuilder
			for key, value := range table.AsHashTable().All {
				t.Step(1)
				result.add(t, element(t, key, value))
			}
			return result.list()
		}}
}

func addIfNew(t *lisp.Thread, table, key, value lisp.Value) {
	t.Step(1)
	if _, present := lookUp(t, table, key); !present {
		setKey(t, table, key, value)
	}
}
