package bind

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/memlisp/memlisp/lisp"
)

// A Field is a struct field that scripts and tables see.
type Field struct {
	Name   string
	Key    bool
	Type   reflect.Type
	Index  []int
	Offset uintptr

	copier copier // nil for a type that has none
}

var fieldsByType sync.Map // of reflect.Type to []Field

// isRecord reports whether values of typ are converted field by field.
func isRecord(typ reflect.Type) bool {
	return typ.Kind() == reflect.Struct && typ != valueType && typ != timeType && typ != bigType && typ != pureType
}

// fieldsOf returns the exported fields of a struct type, with those of the
// structs that it embeds, less those tagged `lisp:"-"`.
func fieldsOf(typ reflect.Type) []Field {
	if known, ok := fieldsByType.Load(typ); ok {
		return known.([]Field)
	}
	fields := appendFields(nil, typ, nil, 0)
	if len(fields) == 0 && typ.NumField() > 0 {
		lisp.Fail("cannot convert %v: it has no exported fields", typ)
	}
	for i, f := range fields {
		if fieldNamed(fields[:i], f.Name) != nil {
			lisp.Fail("cannot convert %v: two fields are named %q; rename one with a `lisp` tag", typ, f.Name)
		}
	}
	fieldsByType.Store(typ, fields)
	return fields
}

func appendFields(fields []Field, typ reflect.Type, path []int, offset uintptr) []Field {
	for f := range typ.Fields() {
		index := slices.Concat(path, f.Index)
		name, option, _ := strings.Cut(f.Tag.Get("lisp"), ",")
		switch {
		case name == "-":
		case option != "" && option != "key":
			lisp.Fail("field %s of %v: the only option of a `lisp` tag is \"key\", not %q", f.Name, typ, option)
		case f.Anonymous && name == "" && isRecord(f.Type):
			fields = appendFields(fields, f.Type, index, offset+f.Offset)
		case f.IsExported():
			if name == "" {
				name = f.Name
			}
			fields = append(fields, Field{name, option == "key", f.Type, index, offset + f.Offset, copierOf(f.Type)})
		}
	}
	return fields
}

// fieldNamed ignores letter case.
func fieldNamed(fields []Field, name string) *Field {
	for i := range fields {
		if strings.EqualFold(fields[i].Name, name) {
			return &fields[i]
		}
	}
	return nil
}
