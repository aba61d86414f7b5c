package expr

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/dfa"
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/shard"
)

// constantString returns the string that all places of v hold, if they are known to.
func (v *Vec) constantString() (string, bool) {
	if !v.constant || v.Type != shard.String {
		return "", false
	}
	return v.value.Str(), true
}

// searching is the kernel of a builtin that looks in one operand for the other, which is constant.
// Search narrows places to those of x that pass, or reports false.
func searching(subject int, search func(r *register, x *text, sought string, places *Mask) bool) kernelFunc {
	return func(r *register, live *Mask, args []*Vec) bool {
		sought, ok := args[1-subject].constantString()
		if !ok {
			return false
		}
		x := args[subject].asText()
		hits := r.masks[0].Without(live, args[subject].Nils)
		if x == nil || !search(r, x, sought, hits) {
			return false
		}
		r.SetBools(args[subject].n, hits, args[subject].Nils)
		return true
	}
}

// narrow leaves the places for which holds is true.
func (m *Mask) narrow(holds func(i int) bool) {
	for i := range m.All() {
		if !holds(i) {
			m[uint(i)/64] &^= 1 << (uint(i) % 64)
		}
	}
}

func endsWith(_ *register, x *text, suffix string, places *Mask) bool {
	places.narrow(func(i int) bool { return strings.HasSuffix(x.at(i), suffix) })
	return true
}

func contains(r *register, x *text, part string, places *Mask) bool {
	const longPart = 64 // comparing one at each likely place could take quadratic time
	n := len(x.starts)
	from, to := int(x.starts[0]), int(x.ends[n-1])
	if !x.ascending || part == "" || len(part) > min(longPart, to-from) || to-from > maxText || places.Count() < n/16 {
		places.narrow(func(i int) bool { return strings.Contains(x.at(i), part) })
		return true
	}
	likely, gap := sized(&r.wordRoom, shard.Words(to-from-len(part)+1)), len(part)-1
	kernel.Pairs(x.bytes[from:to], part[0], part[gap], gap, likely)
	var found Mask
	i := 0
	for w, word := range likely {
		for ; word != 0; word &= word - 1 {
			at := from + w*64 + bits.TrailingZeros64(word)
			if x.bytes[at+gap/2] != part[gap/2] || x.bytes[at:at+len(part)] != part {
				continue
			}
			for int(x.ends[i]) < at+len(part) {
				i++
			}
			if int(x.starts[i]) <= at {
				found.Set(i)
			}
		}
	}
	places.And(places, &found)
	return true
}

// like takes patterns whose only wild card is the percent sign.
func like(r *register, x *text, pattern string, places *Mask) bool {
	parts := strings.Split(pattern, "%")
	if len(parts) < 2 || strings.ContainsAny(pattern, `_\`) {
		return false
	}
	prefix, inner, suffix := parts[0], parts[1:len(parts)-1], parts[len(parts)-1]
	if len(inner) > 0 {
		contains(r, x, slices.MaxFunc(inner, func(a, b string) int { return len(a) - len(b) }), places)
	}
	if len(inner) == 1 && prefix == "" && suffix == "" {
		return true
	}
	places.narrow(func(i int) bool {
		s, starts := strings.CutPrefix(x.at(i), prefix)
		s, ends := strings.CutSuffix(s, suffix)
		found := starts && ends
		for j := 0; found && j < len(inner); j++ {
			_, s, found = strings.Cut(s, inner[j])
		}
		return found
	})
	return true
}

func likeInAnyCase(r *register, x *text, pattern string, places *Mask) bool {
	if x.size() > maxText {
		return false
	}
	upper := r.spareVec()
	upper.reset(shard.String, len(x.starts))
	kernel.FlipCase(upper.writeText(places, func(out []byte, i int) []byte { return append(out, x.at(i)...) }), 'a')
	return upper.text.isASCII() && like(r, &upper.text, strings.ToUpper(pattern), places)
}

// An automaton is the matcher of a regular expression, or nil if that has none.
type automaton struct {
	pattern  string
	matcher  *dfa.Matcher
	outcomes [BatchSize]dfa.Outcome
}

func regexpMatches(r *register, live *Mask, args []*Vec) bool {
	const worthCompiling = 512 // rows
	pattern, ok := args[0].constantString()
	if compiled, isCompiled := args[0].value.Object().(interface{ Pattern() string }); args[0].constant && isCompiled {
		pattern, ok = compiled.Pattern(), true
	}
	if !ok || args[1].Type != shard.String {
		return false
	}
	if r.automaton == nil || r.automaton.pattern != pattern {
		if r.machine.Interpreted+live.Count() < worthCompiling {
			return false
		}
		r.automaton = &automaton{pattern: pattern, matcher: dfa.Compile(pattern)}
	}
	a, x := r.automaton, args[1].asText()
	if a.matcher == nil || x == nil || x.size() > maxText {
		return false
	}
	hits, texts := r.masks[0].Without(live, args[1].Nils), r.stringRoom[:0]
	for i := range hits.All() {
		texts = append(texts, x.at(i))
	}
	r.stringRoom = texts
	outcomes := a.outcomes[:]
	a.matcher.Search(texts, outcomes)
	hits.narrow(func(i int) bool {
		outcome := outcomes[0]
		outcomes = outcomes[1:]
		return outcome == dfa.Matches || outcome == dfa.Unsure && r.callAt(i).Truthy()
	})
	r.SetBools(args[1].n, hits, args[1].Nils)
	return true
}
