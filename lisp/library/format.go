package library

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

var formats = []lisp.Builtin{
	{Name: "format", Params: "template x ...", Fn: formatText,
		Doc: "Returns template with each x in place of a directive: ~a displays, ~s writes; ~d ~x ~o ~b are integers; ~,2f has two " +
			"decimals; ~% is a newline and ~~ a tilde. ~8a and ~8,2f pad to a width, ~08d with zeros; ~8@a aligns right; ~:d groups thousands."},
}

// A directive is ~[width][,decimals][:][@]letter.
type directive struct {
	width, decimals      int // decimals is negative if not given
	zeros, groups, right bool
	letter               rune
}

func formatText(t *lisp.Thread, args []lisp.Value) lisp.Value {
	// Other dialects take a destination first, and #f there asks for a string.
	if args[0] == lisp.False && len(args) > 1 {
		args = args[1:]
	}
	switch {
	case args[0].IsNil():
		return lisp.Nil
	case args[0] == lisp.True || args[0].IsPort():
		lisp.Fail("returns a string, and takes no destination; write (display (format template …))")
	}
	template, values := scanned(t, args[0]), args[1:]
	var out lisp.Port
	for {
		text, rest, found := strings.Cut(template, "~")
		out.WriteString(t, text)
		if !found {
			break
		}
		var d directive
		switch d, template = parseDirective(rest); {
		case d.letter == '~':
			out.WriteString(t, "~")
		case d.letter == '%' || d.letter == 'n':
			out.WriteString(t, "\n")
		case !strings.ContainsRune("asdxobf", d.letter):
			lisp.Fail("unknown directive %v in %v", lisp.String("~"+rest[:len(rest)-len(template)]), args[0])
		case len(values) == 0:
			lisp.Fail("too few arguments for %v", args[0])
		default:
			d.write(t, &out, values[0])
			values = values[1:]
		}
	}
	if len(values) > 0 {
		lisp.Fail("%v has no directive for the argument %v", args[0], values[0])
	}
	return builtText(&out)
}

func parseDirective(s string) (d directive, rest string) {
	d.zeros, d.decimals = strings.HasPrefix(s, "0"), -1
	d.width, s = cutCount(s)
	if rest, ok := strings.CutPrefix(s, ","); ok {
		d.decimals, s = cutCount(rest)
	}
	s, d.groups = strings.CutPrefix(s, ":")
	s, d.right = strings.CutPrefix(s, "@")
	letter, size := utf8.DecodeRuneInString(s)
	if d.letter = letter; 'A' <= letter && letter <= 'Z' {
		d.letter += 'a' - 'A'
	}
	return d, s[size:]
}

func cutCount(s string) (n int, rest string) {
	const most = 10_000
	for ; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		if n = n*10 + int(s[0]-'0'); n > most {
			lisp.Fail("a width or number of decimals must be at most %d", most)
		}
	}
	return n, s
}

func (d directive) write(t *lisp.Thread, out *lisp.Port, v lisp.Value) {
	t.Step(1)
	var text string
	numeric := d.letter != 'a' && d.letter != 's'
	switch {
	case d.letter == 's':
		text = lisp.Text(t, v, lisp.Write)
	case numeric && !v.IsNil():
		text = d.number(v)
	default:
		text = lisp.Text(t, v, lisp.Display)
	}
	gap := 0
	if d.width > 0 {
		gap = max(d.width-utf8.RuneCountInString(text), 0)
	}
	switch digits := strings.TrimPrefix(text, "-"); {
	case d.zeros && v.IsNumber():
		text = text[:len(text)-len(digits)] + strings.Repeat("0", gap) + digits
	case numeric || d.right:
		text = strings.Repeat(" ", gap) + text
	default:
		text += strings.Repeat(" ", gap)
	}
	out.WriteString(t, text)
}

func (d directive) number(v lisp.Value) string {
	radix, f := 10, v.AsFloat()
	if i := strings.IndexRune("box", d.letter); i >= 0 {
		radix, v = [...]int{2, 8, 16}[i], lisp.Big(v.AsBig())
	}
	text := string(lisp.AppendNumber(nil, v, radix))
	switch {
	case v.IsFloat() && (math.IsNaN(f) || math.IsInf(f, 0)):
		return text
	case d.letter == 'f' && v.IsFloat():
		text = strconv.FormatFloat(f, 'f', d.decimals, 64)
	case d.letter == 'f' && d.decimals > 0:
		text += "." + strings.Repeat("0", d.decimals)
	}
	if d.groups && radix == 10 {
		return groupThousands(text)
	}
	return text
}

func groupThousands(number string) string {
	digits := strings.TrimPrefix(number, "-")
	whole, _, _ := strings.Cut(digits, ".")
	out := []byte(number[:len(number)-len(digits)])
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			out = append(out, ',')
		}
		out = append(out, whole[i])
	}
	return string(out) + digits[len(whole):]
}
