package editor

import "slices"

const (
	plainStyle = "\x1b[0m"
	matchStyle = "\x1b[1;4m"
)

var classStyles = [...]string{
	space:    plainStyle,
	paren:    plainStyle,
	word:     plainStyle,
	operator: "\x1b[36m",
	constant: "\x1b[33m",
	text:     "\x1b[32m",
	comment:  "\x1b[2m",
}

// A painter colours the line being edited.
type painter struct{ *Editor }

// Paint implements readline.Painter.
func (p painter) Paint(line []rune, cursor int) []rune {
	state := p.stateBeforeLine()
	classes := state.scan(line)
	match := opener(line[:cursor], classes)
	painted := make([]rune, 0, 2*len(line))
	current := plainStyle
	setStyle := func(style string) {
		if p.Color && style != current {
			painted = append(painted, []rune(plainStyle+style)...)
			current = style
		}
	}
	for i, r := range line {
		if i == match {
			setStyle(matchStyle)
		} else {
			setStyle(classStyles[classes[i]])
		}
		if r == newlineMark {
			r = '↵'
		}
		painted = append(painted, r)
	}
	setStyle(plainStyle)
	return painted
}

// opener returns the index of the parenthesis that the last character of line
// closes, or -1.
func opener(line []rune, classes []class) int {
	depth := 0
	for i, r := range slices.Backward(line) {
		if classes[i] == paren {
			if r == ')' || r == ']' {
				depth++
			} else if depth--; depth == 0 {
				return i
			}
		}
		if depth <= 0 {
			break
		}
	}
	return -1
}
