package lisp_test

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/memlisp/memlisp/lisp"
)

// Strings grow from random earlier ones, so that many share a buffer and an
// index. Some pieces are halves of a character.
func TestStringsAgreeWithGo(t *testing.T) {
	pieces := []string{"plain text ", "a", "λ", "日本語", "😀", "\xF0\x9F", "\x98\x80", ""}
	random := rand.New(rand.NewPCG(11, 12))
	onThread(t, func(th *lisp.Thread) {
		for round := range 40 {
			made, want := []lisp.Value{lisp.String("")}, []string{""}
			for step := range 300 {
				stem := max(len(made)-1-random.IntN(20)/18, 0)
				piece := pieces[random.IntN(min(len(pieces), 2+step/(1+round)))]
				if round%3 == 1 || round%3 == 2 && step/50%2 == 1 {
					made, want = append(made, lisp.Concat(th, lisp.String(piece), made[stem])), append(want, piece+want[stem])
				} else {
					made, want = append(made, lisp.Concat(th, made[stem], lisp.String(piece))), append(want, want[stem]+piece)
				}
				for _, k := range []int{len(made) - 1, random.IntN(len(made))} {
					checkCharacters(t, th, random, made[k].Str(), want[k])
				}
			}
		}
	})
}

func checkCharacters(t *testing.T, th *lisp.Thread, random *rand.Rand, got, want string) {
	t.Helper()
	var offsets []int
	for at := range want {
		offsets = append(offsets, at)
	}
	if got != want || th.RuneCount(got) != len(offsets) {
		t.Fatalf("got %q with %d characters, want %q with %d", got, th.RuneCount(got), want, len(offsets))
	}
	offsets = append(offsets, len(want), -1)
	start := random.IntN(len(offsets))
	for _, i := range []int{start, min(start+1, len(offsets)-1), len(offsets) - 2, len(offsets) - 1} {
		if at := th.RuneOffset(got, i); at != offsets[i] {
			t.Fatalf("character %d of %q is at %d, want %d", i, want, at, offsets[i])
		}
	}
}

func TestAppendingCopiesLinearly(t *testing.T) {
	onThread(t, func(th *lisp.Thread) {
		s, copied := lisp.String(""), 0
		for range 100_000 {
			longer := lisp.Concat(th, s, lisp.String("λ"))
			if unsafe.StringData(longer.Str()) != unsafe.StringData(s.Str()) {
				copied += len(s.Str())
			}
			s = longer
		}
		if copied > 4*len(s.Str()) {
			t.Errorf("copied %d bytes to build %d", copied, len(s.Str()))
		}
	})
}

func TestPrependingCopiesLinearly(t *testing.T) {
	onThread(t, func(th *lisp.Thread) {
		s, copied := lisp.String(""), 0
		for range 100_000 {
			longer := lisp.Concat(th, lisp.String("a"), lisp.String("b"), s)
			if unsafe.StringData(longer.Str()[2:]) != unsafe.StringData(s.Str()) {
				copied += len(s.Str())
			}
			s = longer
		}
		if copied > 4*len(s.Str()) {
			t.Errorf("copied %d bytes to build %d", copied, len(s.Str()))
		}
	})
}

func TestThreadsAppendToOneString(t *testing.T) {
	onThread(t, func(th *lisp.Thread) {
		stem := lisp.String("")
		for range 1000 {
			stem = lisp.Concat(th, stem, lisp.String("λ"))
		}
		var workers sync.WaitGroup
		for _, letter := range []string{"a", "b", "c", "d"} {
			workers.Go(func() {
				fork, s := th.Fork(), stem
				defer fork.Join()
				for range 100 {
					s = lisp.Concat(fork, s, lisp.String(letter))
				}
				if s.Str()[fork.RuneOffset(s.Str(), 1000):] != strings.Repeat(letter, 100) {
					t.Errorf("worker %s built %v", letter, s)
				}
			})
		}
		workers.Wait()
	})
}
