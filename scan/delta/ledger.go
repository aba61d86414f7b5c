package delta

import (
	"iter"
	"sort"
	"strings"

	"github.com/tidwall/btree"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A ledger is an ordered map. It starts as the rows of a sorted table, whose keys are
// spelled only when they are compared, and each change cuts a run of those rows in two:
//
//	rows 0 to 6 | a new entry | rows 7 to 40 | rows 42 to 9999
//
// So it is as quick to make and as small as a table, and grows with the changes.
type ledger[V any] struct {
	pieces btree.Map[string, piece[V]] // by their first keys
	base   *shard.Table
	spell  speller
	value  func(row int, cells []lisp.Value) V

	// fences holds the key of every stride-th row, to spare searches most of their spelling.
	fences []string
	stride int

	bytes int
	cells []lisp.Value
	key   []byte
}

// A piece is rows of the base or, if it has none, one entry.
type piece[V any] struct {
	from, to int32
	value    V
}

// pieceBytes is about what a piece takes beside its key.
const pieceBytes = 64

// newLedger returns the ledger of some rows, whose keys must strictly ascend. Value may be nil.
func newLedger[V any](t *lisp.Thread, rows *relation.Relation, keys placing, value func(row int, cells []lisp.Value) V) *ledger[V] {
	l := &ledger[V]{spell: keys.spell, value: value, cells: make([]lisp.Value, len(keys.columns))}
	if n := rows.Len(t); n > 0 {
		relation.CheckRows(n)
		l.base = tableOf(t, rows, keys.columns)
		l.account(t, l.base.Bytes())
		l.put(t, string(l.keyAt(t, 0)), piece[V]{to: int32(n)})
	}
	return l
}

func (l *ledger[V]) account(t *lisp.Thread, bytes int) {
	l.bytes += bytes
	account(t, bytes)
}

func (l *ledger[V]) keyAt(t *lisp.Thread, row int32) []byte {
	s := l.base.Shard(int(row / shard.MaxRows))
	for i := range l.cells {
		l.cells[i] = valueAt(t, s, i, int(row%shard.MaxRows))
	}
	l.key = l.spell(l.key[:0], l.cells)
	return l.key
}

func (l *ledger[V]) entryAt(t *lisp.Thread, row int32) (key string, value V) {
	if key = string(l.keyAt(t, row)); l.value != nil {
		value = l.value(int(row), l.cells)
	}
	return key, value
}

// seek returns the first row of a piece whose key is not less than the given one, or p.to.
func (l *ledger[V]) seek(t *lisp.Thread, p piece[V], key string) int32 {
	const leastStride, mostFences = 4, 1 << 13
	from, to := int(p.from), int(p.to)
	if to-from > 2*leastStride {
		if l.fences == nil {
			l.stride = max(leastStride, l.base.Len()/mostFences+1)
			for row := 0; row < l.base.Len(); row += l.stride {
				l.fences = append(l.fences, string(l.keyAt(t, int32(row))))
			}
			l.account(t, len(l.fences)*(16+len(l.key)))
		}
		next := sort.SearchStrings(l.fences, key)
		from, to = min(max(from, (next-1)*l.stride+1), to), max(min(to, next*l.stride), from)
	}
	return int32(from + sort.Search(to-from, func(i int) bool { return string(l.keyAt(t, int32(from+i))) >= key }))
}

// pieceOf returns the last piece that does not start after key. If there is none, it starts at "".
func (l *ledger[V]) pieceOf(key string) (start string, p piece[V], ok bool) {
	l.pieces.Descend(key, func(first string, found piece[V]) bool {
		start, p, ok = first, found, true
		return false
	})
	return start, p, ok
}

func (l *ledger[V]) put(t *lisp.Thread, start string, p piece[V]) {
	if _, replaced := l.pieces.Set(start, p); !replaced {
		l.account(t, pieceBytes+len(start))
	}
}

func (l *ledger[V]) drop(t *lisp.Thread, start string) {
	l.pieces.Delete(start)
	l.account(t, -pieceBytes-len(start))
}

// remove takes an entry out, and returns its value or else the zero one. Either way, no piece then spans the key.
func (l *ledger[V]) remove(t *lisp.Thread, key string) (value V) {
	start, p, ok := l.pieceOf(key)
	if p.from == p.to {
		if ok && start == key {
			l.drop(t, start)
			return p.value
		}
		return value
	}
	row := l.seek(t, p, key)
	if row == p.to {
		return value
	}
	if row == p.from {
		l.drop(t, start)
	} else {
		l.put(t, start, piece[V]{from: p.from, to: row})
	}
	if found, its := l.entryAt(t, row); found == key {
		value, row = its, row+1
	}
	if row < p.to {
		l.put(t, string(l.keyAt(t, row)), piece[V]{from: row, to: p.to})
	}
	return value
}

func (l *ledger[V]) set(t *lisp.Thread, key string, value V) {
	l.remove(t, key)
	l.restore(t, key, value)
}

// restore is set for a key that has just been removed.
func (l *ledger[V]) restore(t *lisp.Thread, key string, value V) {
	l.put(t, key, piece[V]{value: value})
}

// before returns the last entry whose key is less than the given one.
func (l *ledger[V]) before(t *lisp.Thread, key string) (found string, value V, ok bool) {
	l.pieces.Descend(key, func(start string, p piece[V]) bool {
		if ok = start < key; ok && p.from == p.to {
			found, value = start, p.value
		} else if ok {
			found, value = l.entryAt(t, l.seek(t, p, key)-1)
		}
		return !ok
	})
	return found, value, ok
}

// from yields the entries whose keys are not less than the given one. The ledger must not change meanwhile.
func (l *ledger[V]) from(t *lisp.Thread, key string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		first, _, _ := l.pieceOf(key)
		l.pieces.Ascend(first, func(start string, p piece[V]) bool {
			if p.from == p.to {
				return start < key || yield(start, p.value)
			}
			if start < key {
				p.from = l.seek(t, p, key)
			}
			for row := p.from; row < p.to; row++ {
				if !yield(l.entryAt(t, row)) {
					return false
				}
			}
			return true
		})
	}
}

// under yields the entries whose keys have a prefix.
func (l *ledger[V]) under(t *lisp.Thread, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for key, value := range l.from(t, prefix) {
			if !strings.HasPrefix(key, prefix) || !yield(key, value) {
				return
			}
		}
	}
}

// first returns the value of the first entry whose key has a prefix.
func (l *ledger[V]) first(t *lisp.Thread, prefix string) (value V, ok bool) {
	for _, value = range l.under(t, prefix) {
		return value, true
	}
	return value, false
}
