package library

import "github.com/memlisp/memlisp/lisp"

var recordViews = []lisp.Builtin{
	{Name: "record->list", Params: "x record-type", Effects: lisp.Fresh,
		Doc: "Returns the fields of x in the order of their definition, or #f if x is not of this record type.",
		Fn2: func(t *lisp.Thread, x, recordType lisp.Value) lisp.Value {
			if want := lisp.AsObject[*lisp.RecordType](recordType, "a record type"); !x.IsRecord() || x.RecordType() != want {
				return lisp.False
			}
			return t.List(x.RecordFields()...)
		}},
}
