// Package closed spells a query so that it no longer depends on an interpreter.
//
// A query is a datum whose leaves may be procedures, tables and mutable data. Its
// [Form] is the same datum with each such leaf spelled out: a procedure as its
// expanded source, with copies of the values and procedures that it can reach.
// Two queries with equal texts give equal results on equal tables, so the text
// identifies a stored result, and a redefinition makes another query.
//
// What cannot be spelled, such as a host function, is known by its identity. The
// form is then private: it holds the value, and serves only its own interpreter.
//
// The package does not look for effects. Its functions raise errors as builtins do.
package closed

import (
	"slices"
	"strings"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A Form is a datum in closed form. It is immutable.
type Form struct {
	Text string
	Traits

	held map[string]lisp.Value // the leaves that are private, by their text
}

// Traits are what the result of a form depends on, beside its text.
type Traits struct {
	// Tables lists the stored tables that it holds references to.
	Tables []shard.Name
	// ReadsTables says that its procedures may read others.
	ReadsTables bool
	// Named lists those of them whose names are constants. The default schema is empty.
	Named []shard.Name `json:",omitempty"`
	Clock Clock
	// Private names something that cannot leave the interpreter, or is empty.
	Private string
}

// A Clock is how often the time, as a form reads it, may change. Zero is never.
type Clock time.Duration

// The ways to read the time.
const (
	Daily  = Clock(24 * time.Hour)   // the date in UTC
	Zoned  = Clock(15 * time.Minute) // the date in a zone, whose offset is a multiple of this
	Always = Clock(time.Microsecond)
)

// Now returns a number that changes whenever the time that c reads may have.
func (c Clock) Now() int64 {
	if c == 0 {
		return 0
	}
	return time.Now().UnixNano() / int64(c)
}

// A Reference is an object that may stand for a stored table.
type Reference interface {
	StoredName() (shard.Name, bool)
}

// A Cache is an object whose contents change no result, so that an empty one can take its place.
type Cache interface {
	// Maker names the standard builtin that makes an empty one.
	Maker() string
}

// A Compound is an object that a standard procedure makes of the values that it holds.
type Compound interface {
	lisp.Holder
	// Constructor names that procedure.
	Constructor() string
}

func (tr *Traits) add(other *Traits) {
	for _, name := range other.Named {
		tr.Named = including(tr.Named, name)
	}
	for _, name := range other.Tables {
		tr.addTable(name)
	}
	tr.ReadsTables = tr.ReadsTables || other.ReadsTables
	tr.addClock(other.Clock)
	tr.addPrivate(other.Private)
}

func (tr *Traits) addTable(name shard.Name) { tr.Tables = including(tr.Tables, name) }

func including(names []shard.Name, name shard.Name) []shard.Name {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// addNames accounts for a call of b whose first two arguments are these constants.
func (tr *Traits) addNames(b *lisp.Builtin, schema, table lisp.Value) {
	isName := func(v lisp.Value) bool { return v.IsString() || v.IsSymbol() }
	takesNames := strings.HasPrefix(b.Params, "schema ") || b.Params == "table [name]"
	if b.Effects&lisp.ReadsTables == 0 || !takesNames || !isName(table) {
		return
	}
	if schema.IsNil() {
		tr.Named = including(tr.Named, shard.Name{Table: table.AsName()})
	} else if isName(schema) {
		tr.Named = including(tr.Named, shard.Name{Schema: schema.AsName(), Table: table.AsName()})
	}
}

// addCallIn accounts for a call of b that is written as a list.
func (tr *Traits) addCallIn(b *lisp.Builtin, call lisp.Value) {
	constant := func(x lisp.Value) lisp.Value {
		switch {
		case x.IsSymbol():
			return lisp.False // a column
		case x.IsPair() && x.Car() == symbols().quote && x.Cdr().IsPair():
			return x.Cdr().Car()
		}
		return x
	}
	args, _ := call.Cdr().ListLength()
	if tr.addCall(b, args); args >= 2 {
		tr.addNames(b, constant(call.Cdr().Car()), constant(call.Cdr().Cdr().Car()))
	}
}

func (tr *Traits) addClock(c Clock) {
	if c != 0 && (tr.Clock == 0 || c < tr.Clock) {
		tr.Clock = c
	}
}

func (tr *Traits) addPrivate(what string) {
	if tr.Private == "" {
		tr.Private = what
	}
}

// addCall accounts for calling b on so many arguments, or on unknown ones if that is negative.
func (tr *Traits) addCall(b *lisp.Builtin, args int) {
	tr.ReadsTables = tr.ReadsTables || b.Effects&lisp.ReadsTables != 0
	switch {
	case b.Effects&lisp.Clock == 0 || args >= 0 && !b.Accepts(args):
	case b.Name != "today":
		tr.addClock(Always)
	case args == 0:
		tr.addClock(Daily)
	default:
		tr.addClock(Zoned)
	}
}
