package library

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/memlisp/memlisp/lisp"
)

var regexps = nilSafe([]lisp.Builtin{
	{Name: "regexp", Params: "pattern",
		Doc: "Compiles a regular expression in Go's syntax (RE2), whose searches never backtrack. The other procedures also take the string itself.",
		Fn1: func(t *lisp.Thread, pattern lisp.Value) lisp.Value { return lisp.NewObject(asRegex(t, pattern)) }},
	{Name: "regexp-quote", Params: "string", Doc: "Returns the pattern that matches exactly string.",
		Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value {
			t.AllocN(len(s.AsString()), 2)
			return lisp.String(regexp.QuoteMeta(scanned(t, s)))
		}},
	{Name: "regexp-match?", Params: "pattern string", Doc: "Returns whether pattern matches anywhere in string. Anchor it with ^ and $.",
		Fn2: func(t *lisp.Thread, pattern, s lisp.Value) lisp.Value {
			return lisp.Bool(asRegex(t, pattern).occursIn(t, s.AsString()))
		}},
	{Name: "regexp-match", Params: "pattern string", Effects: lisp.Fresh,
		Doc: "Returns a list of the first match and its groups, with nil for a group that took no part, or #f if nothing matches.",
		Fn2: func(t *lisp.Thread, pattern, s lisp.Value) lisp.Value {
			if bounds := asRegex(t, pattern).find(t, s.AsString(), 0); bounds != nil {
				return t.List(groupsOf(t, s.Str(), bounds)...)
			}
			return lisp.False
		}},
	{Name: "regexp-extract", Params: "pattern string [group]",
		Doc: "Returns the first match, or its group of this number or name, or nil if nothing matches.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			r, s := asRegex(t, args[0]), args[1].AsString()
			i := r.groupIndex(lisp.Optional(args, 2, lisp.Int(0)))
			return groupOf(t, s, r.find(t, s, 0), i)
		}},
	{Name: "regexp-extract-all", Params: "pattern string [group]", Effects: lisp.Fresh, Doc: "Is regexp-extract, but returns a list for all matches.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			r, s := asRegex(t, args[0]), args[1].AsString()
			i := r.groupIndex(lisp.Optional(args, 2, lisp.Int(0)))
			var out listBuilder
			for bounds := range r.all(t, s) {
				out.add(t, groupOf(t, s, bounds, i))
			}
			return out.list()
		}},
	{Name: "regexp-split", Params: "pattern string", Effects: lisp.Fresh, Doc: "Returns the parts of string between the matches.", Fn2: splitByRegexp},
	{Name: "regexp-replace", Params: "pattern string replacement", Effects: lisp.Calls2,
		Doc: "Replaces the first match. In a string, $1 and ${name} are groups and $$ is $. A procedure gets the match and its groups.",
		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { return replaceByRegexp(t, args, false) }},
	{Name: "regexp-replace-all", Params: "pattern string replacement", Effects: lisp.Calls2, Doc: "Is regexp-replace for every match.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { return replaceByRegexp(t, args, true) }},
})

func (r *regex) groupIndex(group lisp.Value) int {
	i := int(group.Int())
	if !group.IsInt() {
		i = r.plain.SubexpIndex(group.AsName())
	}
	if i < 0 || i > r.plain.NumSubexp() {
		lisp.Fail("the regular expression has no group %v", group)
	}
	return i
}

func groupOf(t *lisp.Thread, s string, bounds []int, i int) lisp.Value {
	if bounds == nil || bounds[2*i] < 0 {
		return lisp.Nil
	}
	return piece(t, s, s[bounds[2*i]:bounds[2*i+1]])
}

func groupsOf(t *lisp.Thread, s string, bounds []int) []lisp.Value {
	groups := make([]lisp.Value, len(bounds)/2)
	t.AllocN(len(groups), bounds[1]-bounds[0]) // nested groups each copy the match
	for i := range groups {
		groups[i] = groupOf(t, s, bounds, i)
	}
	return groups
}

func splitByRegexp(t *lisp.Thread, pattern, text lisp.Value) lisp.Value {
	r, s := asRegex(t, pattern), text.AsString()
	return listOfPieces(t, s, func(yield func(string) bool) {
		start := 0
		for bounds := range r.all(t, s) {
			if bounds[1] == 0 || bounds[0] == len(s) {
				continue // an empty match at either end separates nothing
			}
			if !yield(s[start:bounds[0]]) {
				return
			}
			start = bounds[1]
		}
		yield(s[start:])
	})
}

func replaceByRegexp(t *lisp.Thread, args []lisp.Value, all bool) lisp.Value {
	r, s, replacement := asRegex(t, args[0]), args[1].AsString(), args[2]
	var template []templatePart
	if !replacement.IsProcedure() {
		template = r.parseTemplate(t, make([]templatePart, 0, 4), replacement.AsString())
	}
	var out lisp.Port
	copied := 0
	for bounds := range r.all(t, s) {
		out.WriteString(t, s[copied:bounds[0]])
		copied = bounds[1]
		if template == nil {
			out.WriteString(t, t.Call(replacement, groupsOf(t, s, bounds)...).AsString())
		}
		for _, part := range template {
			t.Step(1)
			out.WriteString(t, part.text)
			if i := 2 * part.group; i >= 0 && bounds[i] >= 0 {
				out.WriteString(t, s[bounds[i]:bounds[i+1]])
			}
		}
		if !all {
			break
		}
	}
	out.WriteString(t, s[copied:])
	return builtText(&out)
}

// A templatePart is plain text, and then a group unless that is negative.
type templatePart struct {
	text  string
	group int
}

// parseTemplate differs from Regexp.Expand, which reads $1x as the group "1x"
// and puts nothing in place of a group that does not exist.
func (r *regex) parseTemplate(t *lisp.Thread, parts []templatePart, template string) []templatePart {
	t.AllocN(strings.Count(template, "$"), lisp.PairSize)
	for {
		text, rest, found := strings.Cut(template, "$")
		if !found {
			return append(parts, templatePart{text, -1})
		}
		name := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		after := rest[len(name):]
		if inside, ok := strings.CutPrefix(rest, "{"); ok && strings.Contains(inside, "}") {
			name, after, _ = strings.Cut(inside, "}")
		}
		if name == "" {
			parts, template = append(parts, templatePart{template[:len(text)+1], -1}), strings.TrimPrefix(rest, "$")
			continue
		}
		group := lisp.String(name)
		if n, err := strconv.ParseInt(name, 10, 64); err == nil {
			group = lisp.Int(n)
		}
		parts, template = append(parts, templatePart{text, r.groupIndex(group)}), after
	}
}
