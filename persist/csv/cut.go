package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// cut returns the length of the whole rows with which text starts. It agrees
// with the splitter on where quotes open and close, but looks at nothing else,
// so one goroutine can hand out blocks faster than many can parse them.
func cut(text []byte, separator byte) int {
	text = bytes.TrimSuffix(text, []byte("\r")) // it may be half of a CRLF
	text = text[:bytes.LastIndexAny(text, "\r\n")+1]
	if endsOutsideQuotes(text, separator) {
		return len(text)
	}
	rows := 0
	for at := 0; at < len(text); {
		open, closed := nextQuoted(text, at, separator)
		if i := bytes.LastIndexAny(text[at:open], "\r\n"); i >= 0 {
			rows = at + i + 1
		}
		at = closed
	}
	return rows
}

func endsOutsideQuotes(text []byte, separator byte) bool {
	for at := 0; ; {
		open, closed := nextQuoted(text, at, separator)
		if at = closed; closed == len(text) {
			return open == closed
		}
	}
}

// nextQuoted returns the bounds of the first quoted cell from at on. A bound
// that text does not have is its end.
func nextQuoted(text []byte, at int, separator byte) (open, closed int) {
	for {
		if open = nextQuote(text, at); open == len(text) {
			return open, open
		}
		before := open - 1
		for before >= 0 && isPadding(text[before], separator) {
			before--
		}
		if at = open + 1; before < 0 || text[before] == separator || isLineEnd(text[before]) {
			break
		}
	}
	for {
		if at = nextQuote(text, at) + 1; at >= len(text) {
			return open, len(text)
		}
		if text[at] != '"' {
			return open, at
		}
		at++
	}
}

// nextQuote looks at one word before it pays for a call, because where there
// is one quote there are usually many.
func nextQuote(text []byte, at int) int {
	if at+8 <= len(text) {
		x := binary.LittleEndian.Uint64(text[at:]) ^ '"'*ones
		if found := (x - ones) &^ x & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	if i := bytes.IndexByte(text[at:], '"'); i >= 0 {
		return at + i
	}
	return len(text)
}
