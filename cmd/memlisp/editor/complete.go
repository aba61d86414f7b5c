package editor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// menuLines bounds the menu of candidates: readline cannot redraw one that
// scrolls off the screen.
const menuLines = 12

// A completer completes the word or string before the cursor.
type completer struct{ *Editor }

// Do implements readline.AutoCompleter.
func (c completer) Do(line []rune, cursor int) ([][]rune, int) {
	state := c.stateBeforeLine()
	line = line[:cursor]
	state.scan(line)
	inString := state.quote == '"'
	start := cursor
	for start > 0 && line[start-1] != '"' && (inString || !isDelimiter(line[start-1]) && !isQuote(line[start-1])) {
		start--
	}
	if start == cursor && !inString {
		return [][]rune{[]rune("  ")}, 0
	}
	prefix := string(line[start:])
	matches := slices.DeleteFunc(c.Words(inString), func(word string) bool {
		return !strings.HasPrefix(word, prefix) || !canType(word, inString)
	})
	slices.Sort(matches)
	var endings [][]rune
	for _, word := range fitMenu(slices.Compact(matches), c.Width()) {
		endings = append(endings, []rune(word[len(prefix):]))
	}
	return endings, cursor - start
}

// canType reports whether word stands for itself when typed. Names of columns
// come from files, and may hold anything.
func canType(word string, inString bool) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsPrint(r) || r == '"' || r == '\\' || (!inString && isDelimiter(r))
	})
}

// fitMenu cuts sorted words down to a menu that fits. The first and the last
// stay, so that the prefix they all share, which readline inserts, is the same.
func fitMenu(words []string, width int) []string {
	if len(words) < 2 {
		return words
	}
	widest := 0
	for _, word := range words {
		widest = max(widest, uniseg.StringWidth(word))
	}
	room := (width - 1) / (widest + 1) * menuLines
	if room == 0 {
		return nil // readline would divide by its number of columns
	}
	if len(words) > room {
		return append(words[:room-1], words[len(words)-1])
	}
	return words
}
