package closed

import (
	"strconv"
	"sync"

	"github.com/memlisp/memlisp/lisp"
)

// A leaf is spelled as (root (procedure …) (constant …) [(built …)]). Root is an expression in
// which %p0 is the first procedure, a lambda expression; %b0 the first value that an
// expression builds of those before it; and %c0 the first constant:
//
//	(data datum)
//	(table schema name)
//	(builtin name)
//	(cache maker)
//	(record name field …)
//	(private identity part …)

var symbols = sync.OnceValue(func() (s struct{ quote, data, table, builtin, cache, record, private lisp.Value }) {
	s.quote, s.data, s.table = lisp.Symbol("quote"), lisp.Symbol("data"), lisp.Symbol("table")
	s.builtin, s.cache, s.private = lisp.Symbol("builtin"), lisp.Symbol("cache"), lisp.Symbol("private")
	s.record = lisp.Symbol("record")
	return s
})

// A speller spells one leaf.
type speller struct {
	*Closer
	traits     Traits
	names      map[lisp.Value]lisp.Value
	procedures []lisp.Value
	constants  []lisp.Value
	built      []lisp.Value
	depth      int
}

func numbered(prefix string, n int) lisp.Value { return lisp.Symbol(prefix + strconv.Itoa(n)) }

func (s *speller) spell(v lisp.Value) lisp.Value {
	s.names = map[lisp.Value]lisp.Value{}
	root := s.value(v)
	parts := []lisp.Value{root, lisp.List(s.procedures...), lisp.List(s.constants...)}
	if s.built != nil {
		parts = append(parts, lisp.List(s.built...))
	}
	return lisp.List(parts...)
}

// value returns an expression for v.
func (s *speller) value(v lisp.Value) lisp.Value {
	if name, ok := s.names[v]; ok {
		return name
	}
	s.depth++
	defer func() { s.depth-- }()
	s.spend(size(v), s.depth)
	if b := v.Builtin(); b != nil {
		s.traits.addCall(b, -1)
	}
	switch name, standard := s.standardName(v); {
	case standard:
		return name
	case isScalar(v):
		return lisp.List(symbols().quote, v)
	case v == lisp.Unspecified:
		return lisp.List(lisp.Symbol("if"), lisp.False, lisp.False)
	case v.Lambda() != nil && v.Lambda().Name == lisp.ReifiedName:
		return s.build(v, s.procedure(v))
	case v.Lambda() != nil && (!v.IsStandardProcedure() || len(v.Lambda().Free) > 0):
		return s.define(v, "%p", &s.procedures, s.procedure)
	}
	if s.isData(v, 0) {
		return s.define(v, "%c", &s.constants, func(v lisp.Value) lisp.Value { return lisp.List(symbols().data, v) })
	}
	if call, ok := s.construction(v); ok {
		return s.build(v, call)
	}
	return s.define(v, "%c", &s.constants, s.constant)
}

// build names v after its parts.
func (s *speller) build(v, expression lisp.Value) lisp.Value {
	s.names[v], s.built = numbered("%b", len(s.built)), append(s.built, expression)
	return s.names[v]
}

// construction returns a call that makes a copy of v, if there is one.
func (s *speller) construction(v lisp.Value) (lisp.Value, bool) {
	var maker lisp.Value
	parts := partsOf(v)
	switch compound, isCompound := v.Object().(Compound); {
	case isCompound:
		maker = lisp.Symbol(compound.Constructor())
		for _, part := range parts {
			s.noteNamedCalls(part, 0)
		}
	case v.IsPair():
		for maker, parts = lisp.Symbol("cons*"), nil; v.IsPair(); v = v.Cdr() {
			s.spend(1, s.depth)
			parts = append(parts, v.Car())
		}
		parts = append(parts, v)
	case v.IsVector():
		maker = lisp.Symbol("vector")
	case v.IsRecord():
		maker = s.recordProcedure(v.RecordType().Constructor())
	case v.Builtin() != nil && v.Builtin().RecordRecipe() != nil:
		return s.recordProcedure(v.Builtin().RecordRecipe()), true
	default:
		return lisp.Nil, false
	}
	for i, part := range parts {
		parts[i] = s.value(part)
	}
	return lisp.Cons(maker, lisp.List(parts...)), true
}

func (s *speller) recordProcedure(recipe *lisp.RecordRecipe) lisp.Value {
	return lisp.List(s.value(s.t.SyntaxHelper("record-procedure")), s.value(lisp.NewObject(recipe.Type)), s.value(recipe.Spec()))
}

// define names v before it spells it, since v may refer to itself.
func (s *speller) define(v lisp.Value, prefix string, list *[]lisp.Value, spell func(lisp.Value) lisp.Value) lisp.Value {
	i := len(*list)
	s.names[v], *list = numbered(prefix, i), append(*list, lisp.Nil)
	spelled := spell(v)
	(*list)[i] = spelled
	return s.names[v]
}

func (s *speller) standardName(v lisp.Value) (lisp.Value, bool) {
	var name string
	switch b := v.Builtin(); {
	case b != nil && b.IsStandard():
		name = b.Name
	case v.IsStandardProcedure():
		name = v.Lambda().Name
	default:
		return lisp.Nil, false
	}
	standard, _ := s.t.Standard(name)
	if standard != v && v.IsStandardProcedure() { // one that a standard macro calls
		name = "%" + name
		standard, _ = s.t.Standard(name)
	}
	return lisp.Symbol(name), standard == v
}

func (s *speller) constant(v lisp.Value) lisp.Value {
	if table, ok := v.Object().(Reference); ok {
		if name, stored := table.StoredName(); stored {
			s.traits.addTable(name)
			return lisp.List(symbols().table, lisp.String(name.Schema), lisp.String(name.Table))
		}
	}
	if b := v.Builtin(); b != nil && b.IsStandard() && s.t.SyntaxHelper(b.Name) == v {
		return lisp.List(symbols().builtin, lisp.String(b.Name))
	}
	if cache, ok := v.Object().(Cache); ok {
		return lisp.List(symbols().cache, lisp.String(cache.Maker()))
	}
	if typ, ok := v.Object().(*lisp.RecordType); ok && s.recordType(typ).Object() == v.Object() {
		return spellRecordType(typ)
	}
	parts := partsOf(v)
	for i, part := range parts {
		parts[i] = s.value(part)
	}
	s.traits.addPrivate(describe(v))
	s.traits.ReadsTables = s.traits.ReadsTables || v.IsStandardProcedure()
	return lisp.Cons(symbols().private, lisp.Cons(lisp.Int(int64(lisp.HashIdentity(v))), lisp.List(parts...)))
}

// noteNamedCalls accounts for the ops of a query that is held as a value.
func (s *speller) noteNamedCalls(x lisp.Value, depth int) {
	if x.IsPair() {
		s.traits.addNamedCall(s.t, x)
	}
	for ; x.IsPair(); x = x.Cdr() {
		s.spend(1, depth)
		s.noteNamedCalls(x.Car(), depth+1)
	}
}

func describe(v lisp.Value) string {
	_, table := v.Object().(Reference)
	switch typ, record := v.Object().(*lisp.RecordType); {
	case table:
		return "a temporary table"
	case record:
		return "two record types named " + typ.Name
	case v.IsStandardProcedure():
		return "a procedure from inside the standard library"
	case v.Builtin() != nil:
		return "the host function " + v.Builtin().Name
	case v.IsHashTable():
		return "a hash table that holds more than plain data"
	}
	return "a value of type " + v.TypeName()
}

func size(v lisp.Value) int {
	switch {
	case v.IsString():
		return 2 + len(v.Str())
	case v.IsBytevector():
		return 2 + len(v.Bytevector())
	}
	return 2
}

// isData reports whether the codec takes v.
func (s *speller) isData(v lisp.Value, depth int) bool {
	for ; v.IsPair(); v = v.Cdr() {
		if !s.isData(v.Car(), depth+1) {
			return false
		}
	}
	s.spend(size(v), depth)
	if !v.IsVector() && (!v.IsHashTable() || !v.HashTable().Rule.IsNil()) {
		return isScalar(v) || v.IsBytevector()
	}
	for _, part := range partsOf(v) {
		if !s.isData(part, depth+1) {
			return false
		}
	}
	return true
}

// partsOf returns the values that v holds, in a new slice.
func partsOf(v lisp.Value) (parts []lisp.Value) {
	switch holder, ok := v.Object().(lisp.Holder); {
	case ok:
		holder.Holds(func(part lisp.Value) { parts = append(parts, part) })
	case v.IsPair():
		return []lisp.Value{v.Car(), v.Cdr()}
	case v.IsVector():
		return append(parts, v.Vector()...)
	case v.IsRecord():
		return append(parts, v.RecordFields()...)
	case v.IsHashTable():
		for key, value := range v.HashTable().All {
			parts = append(parts, key, value)
		}
		if rule := v.HashTable().Rule; !rule.IsNil() {
			parts = append(parts, rule)
		}
	}
	return parts
}
