package builtins

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/persist/exchange"
)

// fileOptions reads pairs of a name and a value. Allowed lists the names.
func fileOptions(args []lisp.Value, allowed string) *exchange.Request {
	r, names := new(exchange.Request), strings.Fields(allowed)
	for i := 0; i < len(args); i += 2 {
		if !args[i].IsSymbol() && !args[i].IsString() {
			panic(lisp.Expected("the name of an option, such as '"+names[0], args[i]))
		}
		name := args[i].AsName()
		if !slices.Contains(names, name) {
			lisp.Fail("there is no option %q among %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
		}
		if i+1 == len(args) {
			lisp.Fail("option '%s needs a value", name)
		}
		if want := setFileOption(r, name, args[i+1]); want != "" {
			panic(lisp.Expected(want+" after '"+name, args[i+1]))
		}
	}
	return r
}

// setFileOption returns what the value should have been, if it is wrong.
func setFileOption(r *exchange.Request, name string, v lisp.Value) (want string) {
	text, ok := textOf(v), v.Kind() == lisp.KindBool
	want = "#t or #f"
	switch name {
	case "header":
		r.NoHeader = ok && !v.Bool()
	case "keep-blank-rows":
		r.KeepBlankRows = ok && v.Bool()
	case "escape-formulas":
		r.RawFormulas = ok && !v.Bool()
	case "plain-json":
		r.PlainJSON = ok && v.Bool()
	case "separator":
		want = `one ASCII character such as ";" or "\t"`
		if ok = len(text) == 1 && !strings.ContainsAny(text, "\"'\r\n\x00") && text[0] <= unicode.MaxASCII; ok {
			r.Separator = text[0]
		}
	case "decimal":
		if want, ok = `"." or ","`, text == "." || text == ","; ok {
			r.Decimal = text[0]
		}
	case "skip":
		if want, ok = "a number of lines", v.IsInt() && v.Int() >= 0; ok {
			r.Skip = new(v.AsCount())
		}
	case "date-format":
		_, err := calendar.ParsePattern("", text)
		want, ok = `a pattern such as "%d/%m/%Y"`, strings.Contains(text, "%") && errors.Is(err, calendar.ErrMismatch)
		r.DateFormat = text
	case "encoding":
		var err error
		r.Encoding, err = htmlindex.Get(text)
		want, ok = `an encoding such as "windows-1252", "latin1", "utf-16le" or "shift_jis"`, err == nil
	case "nulls":
		want, ok = `a string or a list of strings`, setNulls(r, v)
	case "types":
		want, ok = "a type or a list such as ((zip string) (price float))", setTypes(r, v)
	}
	if ok {
		return ""
	}
	return want
}

// textOf returns the text of a string, symbol or character, or else "".
func textOf(v lisp.Value) string {
	switch {
	case v.IsString() || v.IsSymbol():
		return v.AsName()
	case v.Kind() == lisp.KindChar:
		return string(v.Char())
	}
	return ""
}

func setNulls(r *exchange.Request, v lisp.Value) bool {
	words := []lisp.Value{v}
	if _, isList := v.ListLength(); isList {
		words = v.AsList()
	}
	r.Nulls = []string{}
	for _, word := range words {
		if !word.IsString() && !word.IsSymbol() {
			return false
		}
		r.Nulls = append(r.Nulls, word.AsName())
	}
	return true
}

func setTypes(r *exchange.Request, v lisp.Value) bool {
	if v.IsString() || v.IsSymbol() {
		r.AllTypes = ColumnType("*", v)
		return true
	}
	if _, isList := v.ListLength(); !isList {
		return false
	}
	for column := range v.Items() {
		// As in create-table, so that one list can serve both.
		def := columnDef(column)
		r.Types = append(r.Types, exchange.Field{Name: def.Name, Type: def.Type})
	}
	return true
}
