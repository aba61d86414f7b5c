package lisp

import "slices"

// A lookahead knows which procedures the rest of a file defines. A program may
// call its own match or query above the definition, as it could in a Scheme
// that has no macros of those names.
type lookahead struct {
	forms   []Form
	current int
	defined map[Value]int // the last form that defines each
}

func (l *lookahead) definesLater(name Value) bool {
	if l.current == len(l.forms)-1 {
		return false
	}
	if l.defined == nil {
		l.defined = map[Value]int{}
		for i, f := range l.forms {
			for _, id := range definedProcedures(f.Datum) {
				l.defined[id] = i
			}
		}
	}
	return l.defined[name] > l.current
}

// definedProcedures recognises (define (name …) …), (define name (lambda …)) and
// the same with case-lambda, and the accessors and modifiers of a record type.
func definedProcedures(form Value) (names []Value) {
	parts := elements(form)
	switch {
	case len(parts) < 3:
	case startsWith(form, "define") && parts[1].IsPair():
		return []Value{parts[1].Car()}
	case startsWith(form, "define") && (startsWith(parts[2], "lambda") || startsWith(parts[2], "case-lambda")):
		return parts[1:2]
	case startsWith(form, "define-record-type") && len(parts) > 3:
		for _, field := range parts[4:] {
			if field.IsPair() {
				names = append(names, elements(field.Cdr())...)
			}
		}
	}
	return names
}

// elements returns those of a proper list, and none for anything else.
func elements(list Value) []Value {
	if _, proper := list.ListLength(); !proper {
		return nil
	}
	return slices.Collect(list.Items())
}

func startsWith(form Value, name string) bool {
	return form.IsPair() && form.Car().IsSymbol() && form.Car().SymbolName() == name
}
