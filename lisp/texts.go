package lisp

// A host often evaluates one short text again and again. From the second time on, an
// interpreter keeps its forms with their code, for as long as they would expand alike.

const (
	maxKeptTexts     = 256
	maxKeptTextBytes = 2 << 10
	maxKeptWork      = 4 << 10 // of expanding a form; it bounds the size of the tree
)

type keptText struct {
	file, src string
	forms     []Form
	expanded  []*keptForm // nil where a form has to be expanded each time
}

type keptForm struct {
	statement
	code       Value
	rebindings uint64 // those of the interpreter when it was expanded
}

// evalText runs the forms of src at the program's top level.
func (t *Thread) evalText(file, src string) Value {
	text := t.in.keptText(file, src)
	if text == nil {
		return t.evalSource(file, src, &programScope)
	}
	return t.evalForms(text.forms, &programScope, func(i int, ahead *lookahead) Value {
		if f := text.expanded[i]; f != nil && f.rebindings == t.in.rebindings {
			return t.execute(&f.statement, &f.code)
		}
		return text.expand(t, i, ahead)
	})
}

// keptText returns nil for a text that is long or new.
func (in *Interp) keptText(file, src string) *keptText {
	if len(src) > maxKeptTextBytes {
		return nil
	}
	hash := hashText(src)
	text, seen := in.texts[hash]
	if seen && (text == nil || text.src != src || text.file != file) {
		forms, err := ReadSource(file, src)
		Check(err)
		text = &keptText{file, src, forms, make([]*keptForm, len(forms))}
	} else if seen {
		return text
	}
	remember(&in.texts, hash, text, maxKeptTexts)
	return text
}

// expand runs form i from its source, and keeps it if it may.
func (text *keptText) expand(t *Thread, i int, ahead *lookahead) Value {
	v, rebindings, statements := Unspecified, t.in.rebindings, 0
	var f *keptForm
	x := expander{t: t, ahead: ahead, emit: func(s statement) {
		statements++
		f = &keptForm{statement: s, rebindings: rebindings}
		v = t.execute(&f.statement, &f.code)
	}}
	x.topLevel(text.forms[i], &programScope)
	if statements != 1 || x.unrepeatable || x.work > maxKeptWork {
		f = nil
	}
	text.expanded[i] = f
	return v
}
