// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"strings"
)

// Nearest returns the candidate closest to name, whatever the letter case, or
// false if none is close enough to be a likely slip. The first of equals wins.
func Nearest(name string, candidates []string) (string, bool) {
	want := []rune(strings.ToLower(name))
	best, limit := -1, min(len(want)/3+1, len(want)-1, maxEdits)
	for i, candidate := range candidates {
		have := []rune(strings.ToLower(candidate))
		if len(have) > len(want)+limit || len(want) > min(len(have)+limit, maxLength) {
			continue
		}
		if d := distance(want, have); d <= limit {
			best, limit = i, d-1
		}
	}
	if best < 0 {
		return "", false
	}
	return candidates[best], true
}

const (
	maxEdits  = 3
	maxLength = 200 // distance is quadratic
)

// Hint returns `; did you mean "nearest"?` to end a message with, or "".
func Hint(name string, candidates []string) string {
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
