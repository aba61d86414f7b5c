package csv

import (
	"strings"
	"unicode"
)

// needsApostrophe reports whether a spreadsheet could take text for a formula,
// or whether it is such text behind apostrophes. The writer adds an apostrophe
// to both and the reader takes one away, so every text comes back as it was.
func needsApostrophe(text string) bool {
	text = strings.TrimLeft(text, "'")
	if len(text) == 0 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		return strings.ContainsFunc(text, unicode.IsLetter)
	}
	return false
}
