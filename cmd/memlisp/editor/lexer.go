package editor

import (
	"strings"
	"unicode"
)

// A class says what a character of the source is part of.
type class uint8

const (
	space class = iota
	paren
	word
	operator // the first word of a list
	constant
	text
	comment
)

// A list is an open parenthesis.
type list struct {
	column   int
	items    int
	head     string
	argument int // the column of the second item, if it is on the head's line
}

// A lexer follows source text that arrives in pieces and may stop anywhere,
// which the interpreter's reader does not. Its zero value is at top level.
type lexer struct {
	open     []list
	quote    rune   // the delimiter of the string or |symbol| it is in
	closer   string // the end of the comment it is in
	nesting  int    // of #| comments
	column   int
	sameLine bool // the innermost list's head is on this line
}

func (l *lexer) balanced() bool { return len(l.open) == 0 && l.quote == 0 && l.closer == "" }

// scan advances over src and returns the class of each of its characters.
func (l *lexer) scan(src []rune) []class {
	classes := make([]class, 0, len(src))
	for len(src) > 0 {
		c, n := l.token(src)
		for _, r := range src[:n] {
			classes = append(classes, c)
			l.column++
			if isNewline(r) {
				l.column, l.sameLine = 0, false
			}
		}
		src = src[n:]
	}
	return classes
}

// token consumes the start of src and returns its class and length.
func (l *lexer) token(src []rune) (class, int) {
	r, pair := src[0], string(src[:min(2, len(src))])
	switch {
	case l.quote != 0:
		if r == '\\' {
			return text, min(2, len(src))
		}
		if r == l.quote {
			l.quote = 0
		}
		return text, 1
	case l.closer != "":
		return comment, l.commentToken(pair)
	case pair == "#|":
		l.closer, l.nesting = "|#", 1
		return comment, 2
	case pair == "/*":
		l.closer, l.nesting = "*/", 1
		return comment, 2
	case pair == "#;":
		return comment, 2
	case r == ';' || pair == "#!" && len(src) > 2 && (src[2] == '/' || src[2] == ' '):
		return comment, span(src, 1, isNewline)
	case r == '"' || r == '|':
		l.item("")
		l.quote = r
		return text, 1
	case r == '(' || r == '[':
		l.item("")
		l.open = append(l.open, list{column: l.column})
		return paren, 1
	case r == ')' || r == ']':
		l.open = l.open[:max(0, len(l.open)-1)]
		return paren, 1
	case pair == ",@":
		return space, 2
	case isDelimiter(r) || isQuote(r):
		return space, 1
	case pair == `#\`:
		l.item("")
		return constant, max(span(src, 2, isDelimiter), min(3, len(src))) // the character may be a delimiter
	}
	n := span(src, 1, isDelimiter)
	name := string(src[:n])
	if isConstant(name) {
		l.item("")
		return constant, n
	}
	if l.item(name) {
		return operator, n
	}
	return word, n
}

func (l *lexer) commentToken(pair string) int {
	switch {
	case pair == l.closer:
		if l.nesting--; l.nesting == 0 {
			l.closer = ""
		}
	case pair == "#|" && l.closer == "|#":
		l.nesting++
	default:
		return 1
	}
	return 2
}

// item notes an element of the innermost list and reports whether it is the first.
func (l *lexer) item(name string) bool {
	if len(l.open) == 0 {
		return false
	}
	inner := &l.open[len(l.open)-1]
	inner.items++
	if inner.items == 1 {
		inner.head, l.sameLine = name, true
	} else if inner.items == 2 && l.sameLine {
		inner.argument = l.column
	}
	return inner.items == 1
}

// indent returns the column at which the next line should start.
func (l *lexer) indent() int {
	if len(l.open) == 0 || l.quote != 0 || l.closer != "" {
		return 0
	}
	switch inner := l.open[len(l.open)-1]; {
	case inner.head == "":
		return inner.column + 1
	case inner.argument == 0 || hasBody(inner.head):
		return inner.column + 2
	default:
		return inner.argument
	}
}

func hasBody(head string) bool {
	switch head {
	case "lambda", "when", "unless", "do", "case", "match", "guard", "parameterize", "syntax-rules":
		return true
	}
	return strings.HasPrefix(head, "define") || strings.HasPrefix(head, "let")
}

// span returns the first index from start whose character stops a token.
func span(src []rune, start int, stops func(rune) bool) int {
	for start < len(src) && !stops(src[start]) {
		start++
	}
	return start
}

func isNewline(r rune) bool { return r == '\n' || r == newlineMark }

func isDelimiter(r rune) bool {
	return unicode.IsSpace(r) || isNewline(r) || strings.ContainsRune(`()[]";|`, r)
}

func isQuote(r rune) bool { return r == '\'' || r == '`' || r == ',' }

func isConstant(name string) bool {
	digits := strings.TrimLeft(name, "+-.")
	return name[0] == '#' || name == "nil" || name == "true" || name == "false" ||
		(digits != "" && '0' <= digits[0] && digits[0] <= '9')
}
