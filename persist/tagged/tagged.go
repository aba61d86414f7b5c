// Package tagged spells any cell as JSON without losing anything. What JSON
// can hold stays as it is. Every other value becomes an object with one key,
// its tag:
//
//	(1 2)                {"$list": [1, 2]}
//	(1 . 2)              {"$dotted": [1, 2]}
//	west                 {"$symbol": "west"}
//	a date               {"$date": "2024-03-01"}
//	a table of 1 → "a"   {"$table": [1, "a"]}
//
// A hash table that could be mistaken for a tag is written as a $table.
package tagged

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
)

// tags names the kinds that can need a tag. A dotted list has the kind Dot.
var tags = [datum.End]string{
	datum.Float: "$float", datum.String: "$string", datum.Symbol: "$symbol", datum.Char: "$char", datum.Bytes: "$bytes",
	datum.Date: "$date", datum.Timestamp: "$timestamp", datum.Duration: "$duration",
	datum.List: "$list", datum.Dot: "$dotted", datum.Object: "$table", datum.StrictObject: "$eqv-table",
}

// A node is a value and, in a container, its members.
type node struct {
	datum.Token
	members []node
}

func parse(cell string) (node, error) { return readNode(datum.NewReader(cell)) }

func readNode(r *datum.Reader) (n node, err error) {
	if n.Token, err = r.Next(); err != nil || n.Kind < datum.List || n.Kind >= datum.Dot {
		return n, err
	}
	for {
		member, err := readNode(r)
		switch {
		case err != nil || member.Kind == datum.End:
			return n, err
		case member.Kind == datum.Dot && member.members == nil:
			n.Kind = datum.Dot
		default:
			n.members = append(n.members, member)
		}
	}
}

// tag returns the kind that n names, if it has the shape of a tag.
func (n node) tag() (datum.Kind, bool) {
	if n.Kind != datum.Object || len(n.members) != 2 || n.members[0].Text == "" {
		return 0, false
	}
	k := slices.Index(tags[:], n.members[0].Text)
	return datum.Kind(k), k >= 0
}

// isJSON reports whether JSON holds n itself, whatever its members are.
func (n node) isJSON() bool {
	switch n.Kind {
	case datum.Float:
		return !math.IsNaN(n.Float()) && !math.IsInf(n.Float(), 0)
	case datum.String:
		return utf8.ValidString(n.Text)
	case datum.Object:
		for i := 0; i < len(n.members); i += 2 {
			if key := n.members[i]; key.Kind != datum.String || !key.isJSON() {
				return false
			}
		}
		_, isTag := n.tag()
		return !isTag
	default:
		return tags[n.Kind] == ""
	}
}

// AppendJSON appends a cell as JSON, with tags where it needs them.
func AppendJSON(dst []byte, cell string) ([]byte, error) {
	n, err := parse(cell)
	if err != nil {
		return nil, err
	}
	return datum.AppendJSON(dst, string(n.appendTagged(nil)))
}

func (n node) appendTagged(b []byte) []byte {
	if n.isJSON() {
		return n.appendAs(b, n.Kind, node.appendTagged)
	}
	b = datum.AppendText(datum.AppendKind(b, datum.Object), datum.String, tags[n.Kind])
	switch {
	case n.Kind == datum.Float:
		b = datum.AppendText(b, datum.String, strconv.FormatFloat(n.Float(), 'g', -1, 64))
	case n.Kind == datum.String:
		b = n.appendAs(b, datum.Bytes, nil)
	case n.Kind >= datum.List:
		b = n.appendAs(b, datum.Vector, node.appendTagged)
	default:
		b = n.appendAs(b, n.Kind, nil)
	}
	return datum.AppendKind(b, datum.End)
}

// appendAs appends n as a value of kind k, and its members by calling each.
func (n node) appendAs(b []byte, k datum.Kind, each func(node, []byte) []byte) []byte {
	switch k {
	case datum.Nil, datum.False, datum.True:
		return datum.AppendKind(b, k)
	case datum.Int, datum.Char, datum.Date, datum.Timestamp:
		return datum.AppendInt(b, k, n.Int)
	case datum.BigInt:
		return datum.AppendBig(b, n.Big())
	case datum.Float:
		return datum.AppendFloat(b, n.Float())
	case datum.String, datum.Symbol, datum.Bytes:
		return datum.AppendText(b, k, n.Text)
	case datum.Duration:
		return datum.AppendDuration(b, n.Duration())
	case datum.Dot:
		b = datum.AppendKind(b, datum.List)
	default:
		b = datum.AppendKind(b, k)
	}
	for i, member := range n.members {
		if k == datum.Dot && i == len(n.members)-1 {
			b = datum.AppendKind(b, datum.Dot)
		}
		b = each(member, b)
	}
	return datum.AppendKind(b, datum.End)
}

// Untag turns the tags in a cell that was read from JSON back into the values
// they stand for. An object that only resembles a tag stays an object.
func Untag(cell string) string {
	if !strings.Contains(cell, "$") {
		return cell
	}
	n, err := parse(cell)
	if err != nil {
		return cell
	}
	return string(n.appendUntagged(nil))
}

func (n node) appendUntagged(b []byte) []byte {
	if k, isTag := n.tag(); isTag {
		if out, ok := n.members[1].appendMeaning(b, k); ok {
			return out
		}
	}
	return n.appendAs(b, n.Kind, node.appendUntagged)
}

// appendMeaning appends the value of kind k that n spells, if it spells one.
func (n node) appendMeaning(b []byte, k datum.Kind) ([]byte, bool) {
	isArray, isString := n.Kind == datum.Vector, n.Kind == datum.String
	switch k {
	case datum.Float:
		f, err := strconv.ParseFloat(n.Text, 64)
		return datum.AppendFloat(b, f), isString && err == nil
	case datum.Symbol:
		return datum.AppendText(b, k, n.Text), isString
	case datum.Char:
		c, size := utf8.DecodeRuneInString(n.Text)
		return datum.AppendInt(b, k, int64(c)), isString && size > 0 && size == len(n.Text)
	case datum.Date:
		d, ok := calendar.ParseDate(n.Text)
		return datum.AppendInt(b, k, int64(d)), ok
	case datum.Timestamp:
		t, ok := calendar.ParseTimestamp(n.Text)
		return datum.AppendInt(b, k, int64(t)), ok
	case datum.Duration:
		d, ok := calendar.ParseDuration(n.Text)
		return datum.AppendDuration(b, d), ok
	case datum.String, datum.Bytes:
		content := make([]byte, len(n.members))
		for i, member := range n.members {
			content[i] = byte(member.Int)
			isArray = isArray && member.Kind == datum.Int && member.Int == int64(content[i])
		}
		return datum.AppendText(b, k, content), isArray
	default:
	}
	if !isArray || k == datum.Dot && len(n.members) < 2 || k != datum.Dot && k != datum.List && len(n.members)%2 != 0 {
		return nil, false
	}
	return n.appendAs(b, k, node.appendUntagged), true
}
