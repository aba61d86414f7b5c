package lisp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/calendar"
)

// atom prints a value that is not a container.
func (p *printer) atom(v Value) {
	switch v.Kind() {
	case KindNil:
		p.add("nil")
	case KindEmpty:
		p.add("()")
	case KindBool:
		if v.Bool() {
			p.add("#t")
		} else {
			p.add("#f")
		}
	case KindInt, KindBig, KindFloat:
		p.text = AppendNumber(p.text, v, 10)
	case KindChar:
		p.char(v.Char())
	case KindString:
		p.quoted(v.Str(), '"', p.style != Display)
	case KindSymbol:
		p.quoted(v.SymbolName(), '|', p.style != Display && !readsAsSymbol(v.SymbolName()))
	case KindBytevector:
		p.bytevector(v.Bytevector())
	case KindDate, KindTimestamp, KindDuration:
		p.temporal(v)
	default:
		p.add(opaque(v))
	}
}

func (p *printer) temporal(v Value) {
	if p.style != Display {
		p.add("#@")
	}
	switch {
	case v.IsDate():
		p.text = calendar.Date(v.Date()).Append(p.text)
	case v.IsTimestamp():
		p.text = v.instant().Append(p.text)
	default:
		p.text = v.span().Append(p.text)
	}
}

// opaque describes a value that has no literal.
func opaque(v Value) string {
	name := ""
	switch o := v.Object().(type) {
	case fmt.Stringer:
		return o.String()
	case *RecordType:
		name = o.Name
	case *Error:
		// Not its irritants: they may hold the error itself.
		name = String(o.Message).String()
	}
	if b := v.Builtin(); b != nil {
		name = b.Name
	} else if l := v.Lambda(); l != nil {
		name = l.Name
	} else if v == EOF {
		return "#<eof>"
	}
	return "#<" + strings.TrimSpace(v.TypeName()+" "+name) + ">"
}

func (p *printer) bytevector(elements []byte) {
	p.add("#u8(")
	for i, b := range elements {
		if len(p.text) > p.limit && !p.spill() {
			return
		}
		if i > 0 {
			p.add(" ")
		}
		p.text = strconv.AppendInt(p.text, int64(b), 10)
	}
	p.add(")")
}

func (p *printer) char(r rune) {
	if p.style != Display {
		p.add(`#\`)
		for _, c := range charNames {
			if c.char == r {
				p.add(c.name)
				return
			}
		}
		if !unicode.IsPrint(r) {
			p.text = strconv.AppendInt(append(p.text, 'x'), int64(r), 16)
			return
		}
	}
	p.text = utf8.AppendRune(p.text, r)
}

// quoted prints s, with escapes and between two of quote if it is to be escaped.
func (p *printer) quoted(s string, quote rune, escaped bool) {
	if !escaped {
		if p.port == nil {
			s = s[:min(len(s), p.limit+1)]
		}
		p.add(s)
		return
	}
	p.text = append(p.text, byte(quote))
	for s != "" && (len(p.text) <= p.limit || p.spill()) {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			r = rawByte + rune(s[0])
		}
		if r != quote && r != '\\' && unicode.IsPrint(r) {
			p.add(s[:size])
		} else if i := strings.IndexRune(escapedBytes, r); i >= 0 {
			p.text = append(p.text, '\\', escapeLetters[i])
		} else {
			p.text = append(strconv.AppendInt(append(p.text, `\x`...), int64(r), 16), ';')
		}
		s = s[size:]
	}
	p.text = append(p.text, byte(quote))
}

// readsAsSymbol reports whether name is read as a symbol without bars around it.
func readsAsSymbol(name string) bool {
	if _, named := namedValue(name); named || name == "" || name == "." || name[0] == '#' || strings.HasPrefix(name, "/*") {
		return false
	}
	for _, r := range name {
		if isDelimiter(r) || !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune("'`,\\", r) {
			return false
		}
	}
	if !mayBeNumber(name) {
		return true
	}
	_, err := ParseNumber(name, 10, 64)
	return errors.Is(err, ErrNotNumber) && !isInfOrNaN(name[:min(len(name), len("+inf.0"))])
}
