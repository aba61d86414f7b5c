package dfa

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOutcomesEqualThoseOfPackageRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	join := func(most int, pieces ...string) (s string) {
		for range r.IntN(most) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	}
	var seen [Unsure + 1]int
	for range 400 {
		pattern := join(7, "a", "b", "ab", ".", "(?s:.)", "[^a]", `\d`, `\s`, "é", "(a|bc)", "(?i:K)", "|", "*", "+", "?", "{2}", "^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`)
		want, err := regexp.Compile(pattern)
		m := Compile(pattern)
		if (m == nil) != (err != nil) {
			t.Fatalf("%q compiles to %v, and in package regexp with %v", pattern, m != nil, err)
		} else if m == nil {
			continue
		}
		texts, outcomes := make([]string, 31), make([]Outcome, 31)
		for i := range texts {
			texts[i] = join(1+r.IntN(40), "a", "a", "b", "c", "k", "7", " ", "\n") + join(2, "a", "b", "é", "\xff")
		}
		m.Search(texts, outcomes)
		for i, text := range texts {
			if seen[outcomes[i]]++; outcomes[i] == Unsure && (strings.Contains(text, "é") || !utf8.ValidString(text)) {
				continue
			}
			if outcomes[i] == Unsure || (outcomes[i] == Matches) != want.MatchString(text) {
				t.Fatalf("%q in %q has the outcome %d", pattern, text, outcomes[i])
			}
		}
	}
	if min(seen[Fails], seen[Matches], seen[Unsure]) < 100 {
		t.Errorf("the outcomes came %v times", seen)
	}
}

func TestTooManyStatesAreRefused(t *testing.T) {
	if Compile("a.{12}b") != nil {
		t.Error("a pattern with 4,096 states has a matcher")
	}
}
