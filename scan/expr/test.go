package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A test is a call that relates an operand to a constant. Once the operand's type
// is known it becomes a shard.Condition, which serves kernels, pruning and indexes alike.
type test struct {
	relation          relation
	order             lisp.Order // for ordered: the outcomes of comparing operand with constant that pass
	only              shard.Type // the one type that the builtin takes, if it is so strict
	strict            bool       // for equal and among: values are compared by eqv?
	operand, constant *Node
}

type relation uint8

const (
	ordered    relation = iota + 1 // = < > <= >=
	equal                          // equal?
	loose                          // equal??
	among                          // the truth of member
	startsWith                     // string-prefix?
)

// testFor returns the test that a call of a standard builtin amounts to, or nil.
func (b *Builder) testFor(name string, args []*Node) *test {
	op := operations[name]
	t := &test{relation: op.relation, order: op.order, only: op.only, strict: op.strict}
	if op.withZero {
		args = []*Node{args[0], b.Literal(lisp.Int(0))}
	}
	switch {
	case t.relation == 0 || len(args) != 2 || args[0].IsConstant() == args[1].IsConstant():
		return nil
	case args[1].IsConstant() && t.relation != startsWith:
		t.operand, t.constant = args[0], args[1]
	case args[0].IsConstant():
		t.operand, t.constant = args[1], args[0]
		t.order = t.order&lisp.Same | t.order&lisp.Less<<2 | t.order&lisp.Greater>>2
	default:
		return nil
	}
	return t
}

// keepsNil reports whether the test gives nil, not a boolean, for a nil operand.
func (t *test) keepsNil() bool { return t.relation != equal && t.relation != among }

var never = shard.Condition{Op: shard.Or}

// condition returns exactly what the test asks of a value of type typ that is not
// nil, as a range, a set or never, and whether nil passes too. It reports false if
// the test cannot be put that way, or may raise an error.
func (t *test) condition(th *lisp.Thread, typ shard.Type, constant lisp.Value) (c shard.Condition, nilPasses, ok bool) {
	switch {
	case typ == shard.Any || typ == 0, t.strict && !typ.UsesInts():
		return c, false, false
	case t.relation == among:
		return t.setOf(th, typ, constant)
	case constant.IsNil():
		return never, t.relation == equal, t.only == 0 || t.only == typ
	case t.only != 0 && (typ != t.only || !constant.IsString()):
		return c, false, false
	case t.relation == startsWith:
		return shard.HasPrefix(0, constant.Str()), false, true
	case t.relation == equal:
		c, ok = t.equalTo(th, typ, constant)
		return c, false, ok
	case t.relation == loose && constant.IsString() && (typ == shard.Int || typ == shard.Float):
		number, err := lisp.ParseNumber(strings.TrimSpace(constant.Str()), 10, lisp.DefaultMaxIntBits)
		if err != nil {
			return never, false, true
		}
		constant = number
	case t.relation == loose && typ == shard.String:
		return c, false, false // letter case makes it no range
	}
	c, ok = rangeOf(th, typ, t.order, constant)
	return c, false, ok
}

// equalTo is the condition for equal? or eqv?, under which values of different types differ.
func (t *test) equalTo(th *lisp.Thread, typ shard.Type, constant lisp.Value) (shard.Condition, bool) {
	numbers := !t.strict && constant.IsNumber() && (typ == shard.Int || typ == shard.Float)
	if own, _ := typeOf(constant); own != typ && !numbers {
		return never, true
	}
	return rangeOf(th, typ, lisp.Same, constant)
}

func (t *test) setOf(th *lisp.Thread, typ shard.Type, list lisp.Value) (c shard.Condition, nilPasses, ok bool) {
	n, ok := list.ListLength()
	if !ok {
		return c, false, false
	}
	c = shard.Condition{Op: shard.InSet, Values: make([]shard.Cell, 0, n)}
	for item := range list.Items() {
		nilPasses = nilPasses || item.IsNil()
		point, ok := t.equalTo(th, typ, item)
		if !ok {
			return c, false, false
		}
		if point.Op == shard.InRange {
			c.Values = append(c.Values, point.Low)
		}
	}
	slices.SortFunc(c.Values, shard.Cell.Compare)
	c.Values = slices.Compact(c.Values)
	return c, nilPasses, true
}

// rangeOf returns the values of a type whose comparison with constant has an outcome in order.
func rangeOf(th *lisp.Thread, typ shard.Type, order lisp.Order, constant lisp.Value) (c shard.Condition, ok bool) {
	own, i := typeOf(constant)
	end := shard.Cell{Type: typ}
	switch {
	case own == shard.Float && math.IsNaN(constant.Float()):
		return c, false
	case typ == shard.Float && (own == typ || own == shard.Int && -maxExact <= i && i <= maxExact):
		end.Float = constant.AsFloat()
	case typ == shard.String && own == typ:
		end.Str = constant.Str()
	case own == typ:
		end.Int = i
	case !typ.UsesInts() || typ == shard.Bool:
		return c, false
	default:
		err := th.Try(func() { c = searchRange(typ, order, constant) })
		return c, err == nil
	}
	c = shard.Condition{Op: shard.InRange, LowOpen: order == lisp.Greater, HighOpen: order == lisp.Less}
	if order&lisp.Less == 0 {
		c.Low = end
	}
	if order&lisp.Greater == 0 {
		c.High = end
	}
	return c, true
}

// searchRange is rangeOf for a constant of another type, such as 2.5 for integers or
// "2024-03-01" for timestamps. It asks lisp.Compare, so it need not know the rules.
func searchRange(typ shard.Type, order lisp.Order, constant lisp.Value) shard.Condition {
	least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
	switch typ { // only valid moments compare in order
	case shard.Date:
		least, greatest = int64(calendar.MinDate), int64(calendar.MaxDate)
	case shard.Timestamp:
		least, greatest = int64(calendar.MinTimestamp), int64(calendar.MaxTimestamp)
	}
	// first returns the least value whose outcome is not in skipped.
	first := func(skipped lisp.Order) (x int64, found bool) {
		passes := func(x int64) bool {
			return lisp.Compare(Box(typ, x), constant)&skipped == 0
		}
		low, high := least, greatest
		for low < high {
			if mid := low + int64(uint64(high-low)/2); passes(mid) {
				high = mid
			} else {
				low = mid + 1
			}
		}
		return low, passes(low)
	}
	before := (order&-order - 1) // the outcomes of values below the range
	low, nonEmpty := first(before)
	end, bounded := first(before | order)
	if !nonEmpty || bounded && end == low {
		return never
	}
	c := shard.Condition{Op: shard.InRange}
	if before != 0 {
		c.Low = shard.Cell{Type: typ, Int: low}
	}
	if bounded {
		c.High = shard.Cell{Type: typ, Int: end - 1}
	}
	return c
}
