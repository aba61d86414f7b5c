package closed

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/shard"
)

// rebuild returns a new value for the text of a leaf that is not private.
func (c *Closer) rebuild(text string, table func(shard.Name) lisp.Value) lisp.Value {
	t := c.t
	spelled := codec.Decode(t, text).AsList()
	root, constants := spelled[0], spelled[2].AsList()
	params := make([]lisp.Value, len(constants))
	for i, constant := range constants {
		params[i], constants[i] = numbered("%c", i), c.reconstant(constant.AsList(), table)
	}
	if len(params) == 1 && root == params[0] {
		return constants[0]
	}
	definitions := slices.Concat(named("%p", spelled[1]), named("%b", lisp.Optional(spelled, 3, lisp.Empty)))
	body := lisp.List(lisp.Symbol("letrec*"), lisp.List(definitions...), root)
	return t.Call(t.EvalStandard(lisp.List(lisp.Symbol("lambda"), lisp.List(params...), body)), constants...)
}

// named returns the bindings of numbered names to a list of expressions.
func named(prefix string, expressions lisp.Value) []lisp.Value {
	bindings := expressions.AsList()
	for i, expression := range bindings {
		bindings[i] = lisp.List(numbered(prefix, i), expression)
	}
	return bindings
}

func (c *Closer) reconstant(parts []lisp.Value, table func(shard.Name) lisp.Value) lisp.Value {
	switch parts[0] {
	case symbols().data:
		return parts[1]
	case symbols().table:
		return table(shard.Name{Schema: parts[1].AsString(), Table: parts[2].AsString()})
	case symbols().cache:
		return c.t.Call(c.t.StandardBuiltin(parts[1].AsString()))
	case symbols().record:
		typ := &lisp.RecordType{Name: parts[1].AsString()}
		for _, field := range parts[2:] {
			typ.Fields = append(typ.Fields, field.AsString())
		}
		return c.recordType(typ)
	}
	return c.t.SyntaxHelper(parts[1].AsString())
}

// recordType returns the first type that the closer has met with this name and these fields.
// All leaves share it, so that one can read the records of another.
func (c *Closer) recordType(typ *lisp.RecordType) lisp.Value {
	text := codec.Encode(c.t, spellRecordType(typ))
	if _, known := c.values[text]; !known {
		c.values[text] = lisp.NewObject(typ)
	}
	return c.values[text]
}

func spellRecordType(typ *lisp.RecordType) lisp.Value {
	parts := []lisp.Value{symbols().record, lisp.String(typ.Name)}
	for _, field := range typ.Fields {
		parts = append(parts, lisp.String(field))
	}
	return lisp.List(parts...)
}
