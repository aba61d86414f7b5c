package expr

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// evalCall follows the builtins that read and change containers, and leaves other calls as they are.
func (c *Trace) evalCall(n *Node) *Node {
	values := c.evalAll(n.args)
	if args := values[1:]; n.def != nil && len(args) > 0 {
		var result *Node
		switch {
		case n.name == "not" && args[0].kind == literal:
			result = c.Literal(lisp.Bool(!args[0].value.Truthy()))
		case n.name == "map" || n.name == "vector-map":
			result = c.mapTuples(n.name, args[0], args[1:])
		case args[0].kind != tuple:
		case args[0].maker == HashTable || args[0].maker == Bins:
			result = c.onEntry(n.name, args[0], c.keepAll(args[1:]))
		case args[0].maker == Entries:
			result = c.walk(n.name, args[0], c.keepAll(args[1:]))
		default:
			result = c.onField(n, args[0], c.keepAll(args))
		}
		if result != nil {
			return result
		}
	}
	return c.combine(values, func(values []*Node) *Node {
		if n.name == "" {
			return c.opaque(values[0], values[1:], n.def)
		}
		return c.Like(n, values[1:]...)
	})
}

func (c *Trace) onField(n, container *Node, args []*Node) *Node {
	if steps := stepsOf(n.name); steps != "" && len(args) == 1 {
		return c.descend(container, steps)
	}
	parts, _ := c.Parts(container)
	switch field, sets := fieldOf(n, container.maker, args); {
	case field < 0 || field >= len(parts):
		return nil
	case !sets:
		return parts[field]
	default:
		c.changed[container] = slices.Replace(slices.Clone(parts), field, field+1, args[len(args)-1])
		return c.Literal(lisp.Unspecified)
	}
}

func (c *Trace) descend(n *Node, steps string) *Node {
	for _, step := range slices.Backward([]byte(steps)) {
		switch parts, _ := c.Parts(n); {
		case n.maker != Pair && n.maker != List || len(parts) == 0:
			return nil
		case step == 'a':
			n = parts[0]
		case n.maker == Pair:
			n = parts[1]
		default:
			n = c.Tuple(List, parts[1:])
		}
	}
	return n
}

// mapTuples returns what map or vector-map makes of tuples of one size, or nil.
func (c *Trace) mapTuples(name string, proc *Node, tuples []*Node) *Node {
	maker := map[string]Maker{"map": List, "vector-map": Vector}[name]
	size := len(tuples[0].args)
	if !proc.isCheap() && proc.code == nil || slices.ContainsFunc(tuples, func(n *Node) bool {
		parts, _ := c.Parts(n)
		return n.maker != maker || len(parts) != size
	}) {
		return nil
	}
	results := make([]*Node, size)
	for i := range results {
		var row []*Node
		for _, t := range tuples {
			parts, _ := c.Parts(t)
			row = append(row, c.bind(parts[i]))
		}
		results[i] = c.keep(c.call(proc, row...))
	}
	return c.Tuple(maker, results)
}

// entryBuiltins lists those that take a container and a key, beside how many arguments more at most.
var entryBuiltins = map[Maker]map[string]int{
	Bins: {"vector-ref": 0, "vector-set!": 1},
	HashTable: {
		"hash-table-exists?": 0, "hash-table-contains?": 0, "hash-table-ref": 1, "hash-table-ref/default": 1,
		"hash-table-set!": 1, "hash-table-update!": 2, "hash-table-update!/default": 2,
	},
}

// onEntry follows a builtin that is given the table and then args. All must have the same key.
func (c *Trace) onEntry(name string, table *Node, args []*Node) *Node {
	if more, known := entryBuiltins[table.maker][name]; !known || len(args) > 1+more {
		return nil
	}
	if c.Key == nil {
		c.Key, c.keyGuard = args[0], c.guard
	}
	if !Same(c.Key, args[0]) || !c.guard.within(c.keyGuard) {
		return c.fail()
	}
	entry, _ := c.Parts(table)
	// read returns the entry, or else what the argument in that place makes of its absence.
	read := func(place int, isDefault bool) *Node {
		switch {
		case len(entry) > 0:
			return entry[0]
		case place >= len(args):
			return c.fail()
		case isDefault:
			return args[place]
		}
		return c.keep(c.call(args[place]))
	}
	switch name {
	case "hash-table-exists?", "hash-table-contains?":
		return c.Literal(lisp.Bool(len(entry) > 0))
	case "vector-ref", "hash-table-ref", "hash-table-ref/default":
		return read(1, name == "hash-table-ref/default")
	case "vector-set!", "hash-table-set!":
		c.changed[table] = args[1:]
	default:
		c.changed[table] = []*Node{c.keep(c.call(args[1], c.bind(read(2, name == "hash-table-update!/default"))))}
	}
	return c.Literal(lisp.Unspecified)
}

// walk follows one round of the loop over all entries, of which there may be just one.
func (c *Trace) walk(name string, entries *Node, args []*Node) *Node {
	if c.walks++; c.walks > 1 || c.guard != nil {
		return c.fail()
	}
	switch name {
	case "hash-table-walk":
		c.keep(c.call(args[0], entries.args...))
		return c.Literal(lisp.Unspecified)
	case "hash-table-fold":
		if c.call(args[0], entries.args[0], entries.args[1], c.bind(args[1])) == args[1] {
			return args[1]
		}
	}
	return c.fail()
}
