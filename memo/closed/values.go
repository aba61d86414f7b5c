package closed

import (
	"strconv"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/shard"
)

// A leaf is spelled as (root (procedure …) (constant …)). Root is an expression in
// which %p0 is the first procedure, a lambda expression, and %c0 the first constant:
//
//	(data datum)
//	(table schema name)
//	(builtin name)
//	(cache maker)
//	(private identity part …)

var symbols = sync.OnceValue(func() (s struct{ quote, data, table, builtin, cache, private lisp.Value }) {
	s.quote, s.data, s.table = lisp.Symbol("quote"), lisp.Symbol("data"), lisp.Symbol("table")
	s.builtin, s.cache, s.private = lisp.Symbol("builtin"), lisp.Symbol("cache"), lisp.Symbol("private")
	return s
})

// A speller spells one leaf.
type speller struct {
	*Closer
	traits     Traits
	names      map[lisp.Value]lisp.Value
	procedures []lisp.Value
	constants  []lisp.Value
	depth      int
}

func numbered(prefix string, n int) lisp.Value { return lisp.Symbol(prefix + strconv.Itoa(n)) }

func (s *speller) spell(v lisp.Value) lisp.Value {
	root := s.value(v)
	return lisp.List(root, lisp.List(s.procedures...), lisp.List(s.constants...))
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
	case v.Lambda() != nil && (!v.IsStandardProcedure() || len(v.Lambda().Free) > 0):
		return s.define(v, "%p", &s.procedures, s.procedure)
	}
	return s.define(v, "%c", &s.constants, s.constant)
}

// define names v before it spells it, since v may refer to itself.
func (s *speller) define(v lisp.Value, prefix string, list *[]lisp.Value, spell func(lisp.Value) lisp.Value) lisp.Value {
	if s.names == nil {
		s.names = map[lisp.Value]lisp.Value{}
	}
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
	if s.isData(v, 0) {
		return lisp.List(symbols().data, v)
	}
	// A container is known by its parts alone, and anything else by its identity too.
	identity, parts := lisp.String(v.TypeName()), partsOf(v)
	switch {
	case v.IsRecord():
		identity = lisp.Int(int64(lisp.HashIdentity(lisp.NewObject(v.RecordType()))))
	case !v.IsVector() && !v.IsPair():
		identity = lisp.Int(int64(lisp.HashIdentity(v)))
	}
	for i, part := range parts {
		if v.IsObject() {
			s.noteNamedCalls(part, 0)
		}
		parts[i] = s.value(part)
	}
	s.traits.addPrivate(describe(v))
	s.traits.ReadsTables = s.traits.ReadsTables || v.IsStandardProcedure()
	return lisp.Cons(symbols().private, lisp.Cons(identity, lisp.List(parts...)))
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
	switch _, table := v.Object().(Reference); {
	case table:
		return "a temporary table"
	case v.IsStandardProcedure():
		return "a procedure that makes a query"
	case v.Builtin() != nil:
		return "the host function or record procedure " + v.Builtin().Name
	case v.IsPair() || v.IsVector() || v.IsHashTable():
		return "data that holds a procedure or a table"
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

// rebuild returns a new value for the text of a leaf that is not private.
func rebuild(t *lisp.Thread, text string, table func(shard.Name) lisp.Value) lisp.Value {
	spelled := codec.Decode(t, text).AsList()
	root, procedures, constants := spelled[0], spelled[1].AsList(), spelled[2].AsList()
	params := make([]lisp.Value, len(constants))
	for i, constant := range constants {
		params[i] = numbered("%c", i)
		switch parts := constant.AsList(); parts[0] {
		case symbols().data:
			constants[i] = parts[1]
		case symbols().table:
			constants[i] = table(shard.Name{Schema: parts[1].AsString(), Table: parts[2].AsString()})
		case symbols().cache:
			constants[i] = t.Call(t.StandardBuiltin(parts[1].AsString()))
		default:
			constants[i] = t.SyntaxHelper(parts[1].AsString())
		}
	}
	if len(params) == 1 && root == params[0] {
		return constants[0]
	}
	for i, lambda := range procedures {
		procedures[i] = lisp.List(numbered("%p", i), lambda)
	}
	body := lisp.List(lisp.Symbol("letrec*"), lisp.List(procedures...), root)
	return t.Call(t.EvalStandard(lisp.List(lisp.Symbol("lambda"), lisp.List(params...), body)), constants...)
}
