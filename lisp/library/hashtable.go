package library

import "github.com/memlisp/memlisp/lisp"

// SRFI 69, for one entry at a time.
var hashTables = []lisp.Builtin{
	predicate("hash-table?", "Tells whether x is a hash table.", lisp.Value.IsHashTable),
	{Name: "make-hash-table", Params: "[same? hash] option ...", Effects: lisp.Fresh | lisp.Calls0 | lisp.Calls1, Fn: makeHashTable,
		Doc: "Returns a new hash table, which keeps its keys in the order of insertion and compares them with same?, by default equal?."},
	{Name: "hash-table-size", Params: "table", Doc: "Returns the number of keys in table.",
		Fn1: func(_ *lisp.Thread, table lisp.Value) lisp.Value { return lisp.Int(int64(table.AsHashTable().Len())) }},
	{Name: "hash-table-ref", Params: "table key [missing found]", Effects: lisp.Calls2 | lisp.Calls3,
		Doc: "Returns the value of key, passed through found if that is given. Without one, it returns (missing) or raises an error.",
		Fn2: func(t *lisp.Thread, table, key lisp.Value) lisp.Value {
			value, present := lookUp(t, table, key)
			if !present {
				panic(noSuchKey(key))
			}
			return value
		},
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			switch value, present := lookUp(t, args[0], args[1]); {
			case present && len(args) == 4:
				return t.Call1(args[3], value)
			case present:
				return value
			}
			return whenMissing(t, args[1], args, 2)
		}},
	{Name: "hash-table-ref/default", Params: "table key default", Doc: "Returns the value of key, or default if it has none.",
		Fn3: func(t *lisp.Thread, table, key, otherwise lisp.Value) lisp.Value {
			h := asHashTable(table)
			if value, present := t.Get(h, storedKey(t, h, key, leave)); present {
				return value
			}
			return otherwise
		}},
	{Name: "hash-table-exists?", Params: "table key", Doc: "Tells whether key is in table.", Fn2: hasKey},
	{Name: "hash-table-contains?", Params: "table key", Doc: "Is another name for hash-table-exists?.", Fn2: hasKey},
	{Name: "hash-table-set!", Params: "table key value", Doc: "Makes value the value of key.", Effects: lisp.Mutates0, Fn3: setKey},
	{Name: "hash-table-delete!", Params: "table key", Doc: "Removes key, if it is there.", Effects: lisp.Mutates0,
		Fn2: func(t *lisp.Thread, table, key lisp.Value) lisp.Value {
			h := asHashTable(table)
			t.Delete(h, storedKey(t, h, key, forget))
			return lisp.Unspecified
		}},
	{Name: "hash-table-update!", Params: "table key f [missing]", Effects: lisp.Mutates0 | lisp.Calls2 | lisp.Calls3,
		Doc: "Replaces the value of key by what f gives for it. A new key starts from (missing), or raises an error.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			old, present := lookUp(t, args[0], args[1])
			if !present {
				old = whenMissing(t, args[1], args, 3)
			}
			return setKey(t, args[0], args[1], t.Call1(args[2], old))
		}},
	{Name: "hash-table-update!/default", Params: "table key f default", Effects: lisp.Mutates0 | lisp.Calls2,
		Doc: "Replaces the value of key by what f gives for it. A new key starts from default.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			old, present := lookUp(t, args[0], args[1])
			if !present {
				old = args[3]
			}
			return setKey(t, args[0], args[1], t.Call1(args[2], old))
		}},
}

// asHashTable is AsHashTable in a form that the compiler inlines.
func asHashTable(v lisp.Value) *lisp.HashTable {
	if !v.IsHashTable() {
		panic(lisp.Expected("a hash table", v))
	}
	return v.HashTable()
}

func noSuchKey(key lisp.Value) *lisp.Error {
	return &lisp.Error{Message: "no such key:", Irritants: []lisp.Value{key}}
}

// whenMissing calls the optional thunk at args[i], without which a missing key is an error.
func whenMissing(t *lisp.Thread, key lisp.Value, args []lisp.Value, i int) lisp.Value {
	if i >= len(args) {
		panic(noSuchKey(key))
	}
	return t.Call(args[i])
}

func lookUp(t *lisp.Thread, table, key lisp.Value) (lisp.Value, bool) {
	h := asHashTable(table)
	return t.Get(h, storedKey(t, h, key, leave))
}

func hasKey(t *lisp.Thread, table, key lisp.Value) lisp.Value {
	_, present := lookUp(t, table, key)
	return lisp.Bool(present)
}

func setKey(t *lisp.Thread, table, key, value lisp.Value) lisp.Value {
	h := asHashTable(table)
	t.Set(h, storedKey(t, h, key, enter), value)
	return lisp.Unspecified
}
