package tabulate

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/distinct"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
)

// A codeOf is the key under which a relation keeps the code of a column.
type codeOf struct{ column *relation.Column }

// codeKey returns the code of one key.
func codeKey(t *lisp.Thread, r *relation.Relation, key *relation.Column) *code {
	return relation.Keep(r, codeOf{key}, func() *code {
		const rowsPerValue, manyRows = 8, 1 << 12
		rows := r.Len(t)
		if rows == 0 {
			return codeByHashing(t, r, key)
		}
		if c := r.Code(t, key); c != nil && c.Size <= widest(rows) {
			return decodable(r.Run, c, r.Resolve(t, key))
		}
		if source, column, at := r.Resolve(t, key).Fetched(); source != nil && 0 < source.Len(t) && source.Len(t) <= 2*rows {
			return through(t, source, codeKey(t, source, column), at)
		}
		if input := key.SoleInput(); input != nil && input != key && rows >= manyRows {
			if c := r.Code(t, input); c != nil && c.Size <= rows/rowsPerValue {
				return codeByInput(t, r, key, input)
			}
		}
		return codeByHashing(t, r, key)
	})
}

// decodable returns a code that gives back its key by decoding it.
func decodable(run *relation.Run, c *relation.Code, key *relation.Column) *code {
	return &code{Code: c, keys: func(numbers *relation.Column) []*relation.Column {
		values := run.Derive([]*relation.Column{numbers}, func(*relation.Reader) relation.Kernel {
			var room []int64
			var narrow []uint32
			return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
				narrow = narrow[:0]
				for _, number := range r.Places(r.Read(numbers), &room) {
					narrow = append(narrow, uint32(number))
				}
				return c.Values(narrow, out)
			}
		})
		values.Type = key.Type
		return []*relation.Column{values}
	}}
}

// through returns the code of a key that is fetched from a source, given its code there.
func through(t *lisp.Thread, source *relation.Relation, inner *code, at *relation.Column) *code {
	c := &code{Code: inner.Through(t, source, at), blurred: inner.blurred}
	c.keys = func(numbers *relation.Column) []*relation.Column {
		all := source.Run.Rows(inner.Size)
		return []*relation.Column{all.Through(source.Run.Within(numbers, 0, inner.Size)).Fetch(inner.keys(all.Numbers(t))[0])}
	}
	c.order = func(t *lisp.Thread) []int32 {
		sorted := inner.sorted(t)
		if sorted != nil && c.Size > inner.Size {
			return append(slices.Clip(sorted), int32(inner.Size)) // for nil
		}
		return sorted
	}
	return c
}

// codeByInput codes a key that is computed from one column of few values, in the first row that has each.
func codeByInput(t *lisp.Thread, r *relation.Relation, key, input *relation.Column) *code {
	firsts, outer := Distinct(t, r, []*relation.Column{input}), codeKey(t, r, input)
	inner, table := codeByHashing(t, firsts, key), make([]uint32, outer.Size)
	numbers := relation.Numbers[uint32](t, firsts, inner.Code)
	for i, number := range relation.Numbers[uint32](t, firsts, outer.Code) {
		table[number] = numbers[i]
	}
	inner.Code = outer.Mapped(table, inner.Size, inner.NilLast)
	return inner
}

// codeByHashing codes any key by the order in which its values first appear.
func codeByHashing(t *lisp.Thread, r *relation.Relation, key *relation.Column) *code {
	set := distinct.Of(t, r, key, 0)
	c := &code{Code: set.Code(), blurred: set.Blurred && set.Len > 0}
	c.keys = func(numbers *relation.Column) []*relation.Column {
		values := r.Run.Lookup(set.Values(t), numbers)
		if values.Type == 0 {
			values.Type = key.Type
		}
		return []*relation.Column{values}
	}
	c.order = func(t *lisp.Thread) []int32 { return r.Run.Sort(t, []*relation.Array{set.Values(t)}, []bool{false}) }
	return c
}
