package jsonl

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
	"github.com/memlisp/memlisp/shard"
)

type cases = []exchangetest.Case

func TestRead(t *testing.T) {
	const want = `a int 1 2; b string "x" nil`
	allAs := func(t shard.Type) exchange.Request { return exchange.Request{AllTypes: t} }
	exchangetest.Run(t, Format(), cases{
		{Name: "lines", Text: "{\"a\":1,\"b\":\"x\"}\n{\"a\":2,\"b\":null}\n", Want: want},
		{Name: "as saved on Windows", Text: "\ufeff{ \"a\" : 1, \"b\" : \"x\" }\r\n\r\n{\"a\":2}", Want: want},
		{Name: "indented", Text: "{\n \"a\": 1,\n \"b\": \"x\"\n}\n{\n \"\\u0061\": 2\n}\n", Want: want},
		{Name: "array", Text: "\n[{\"a\":1,\"b\":\"x\"},\n {\"a\":2}]\n", Want: want},
		{Name: "glob", Text: `{"a":1,"b":"x"}`, More: `[{"a":2}]`, Want: want},
		{Name: "keys differ", Text: `{"a":1} {} {"c":true,"a":2.5}`, Want: `a float 1.0 nil 2.5; c bool nil nil true`},
		{Name: "exact integers", Text: `{"a":9007199254740993,"b":12345678901234567890}`, Want: `a int 9007199254740993; b any 12345678901234567890`},
		{Name: "exact beside a float", Text: `{"a":9007199254740993} {"a":0.5}`, Want: `a any 9007199254740993 0.5`, Notice: `column "a" is any`},
		{Name: "strings stay", Text: `{"a":"12","b":"NA","c":"","d":"31/01/2024"}`, Want: `a string "12"; b string "NA"; c string ""; d string "31/01/2024"`, Notice: "'date-format"},
		{Name: "dates", Text: `{"d":"2024-01-31","t":"2024-01-31 08:26:00+01"}`, Want: `d date 2024-01-31; t timestamp 2024-01-31T07:26:00Z`},
		{Name: "nested", Text: `{"a":[1,{"b":null}]} {"a":{"$list":[1]}}`, Want: `a any [1,{"b":null}] {"$table":["$list",[1]]}`},
		{Name: "mixed", Text: "{\"a\":1}\n{\"a\":\"n/a\"}", Want: `a any 1 "n/a"`, Notice: `column "a" is any: line 2 has "n/a"`},
		{Name: "not finite", Text: `{"a":NaN} {"a":-Infinity} {"a":"Infinity"}`, Want: `a float NaN -Infinity Infinity`},
		{Name: "as strings", Text: `{"a":1.50,"b":[1, 2] }`, Request: allAs(shard.String), Want: `a string "1.50"; b string "[1, 2]"`},
		{Name: "as ints", Text: `{"a":"12","b":3.0,"c":1.000}`, Request: allAs(shard.Int), Want: `a int 12; b int 3; c int 1`},
		{Name: "not an int", Text: `{"a":1.234}`, Request: allAs(shard.Int), Err: `line 1: column "a" has "1.234", which is not of type int`},
		{Name: "empty", Text: "[]", Err: "f1 is empty"},
		{Name: "truncated", Text: "{\"a\":1}\n{\"a\":\"x", Err: `f1, line 2: column "a": expected a closing quote, but the text ends`},
		{Name: "truncated array", Text: "[{\"a\":1},\n{\"a\":2},\n", Err: `line 2: expected ',' or ']', but the text ends`},
		{Name: "unclosed row", Text: "{\"a\":1\n{\"a\":2}\n", Err: `line 2: expected ',' or '}' at "{\"a\":2}"`},
		{Name: "no comma", Text: `[{"a":1} {"a":2}]`, Err: `expected ',' or ']'`},
		{Name: "two arrays", Text: `[{"a":1}] [{"a":2}]`, Err: "nothing after the array"},
		{Name: "not an object", Text: "{\"a\":1}\n7\n", Err: "line 2: expected a row"},
		{Name: "repeated key", Text: `{"a":1,"a":2}`, Err: `the key "a" twice`},
		{Name: "two keys for one column", Text: `{"":1,"unnamed":2} {"":3}`, Err: `the key "unnamed" twice`},
		{Name: "repeated key in a later row", Text: `{"a":1,"b":2} {"b":1,"a":2} {"a":1,"b":2,"a":3}`, Err: `the key "a" twice`},
		{Name: "too deep", Text: `{"a":` + strings.Repeat("[", 1e6), Err: "nested more than"},
		{Name: "not UTF-8", Text: "{\"a\":\"\xeb\"}", Err: "'encoding"},
		{Name: "long cell", Text: "{\"a\":1}\n{\"a\":\"" + strings.Repeat("x", exchange.MaxRowBytes+1) + `"}`, Err: "line 2: the row is longer than 64 MiB"},
	})
}

func TestManyBlocks(t *testing.T) {
	const n = shard.MaxRows + 5000
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("{\"id\":%d,\n\"v\":[{\"s\":\"}\\n{\\\"\"},\n{}]}", i)
	}
	rows[n-1] = `{"late":true,"id":0.5}`
	for _, text := range []string{strings.Join(rows, "\n"), "[" + strings.Join(rows, ",") + "]"} {
		got := exchangetest.Read(t, Format(), exchange.Request{}, text)
		if got.Err != nil {
			t.Fatal(got.Err)
		}
		id, late := exchangetest.Column(t, got.Table, 0), exchangetest.Column(t, got.Table, 2)
		if len(id) != n || id[n-2].Float != n-2 || id[n-1].Float != 0.5 || !late[n-2].IsNil() || late[n-1].Int != 1 {
			t.Errorf("%d rows, which end in %v and %v", len(id), id[len(id)-2:], late[len(late)-2:])
		}
	}
	rows[n-1] = "oops"
	exchangetest.Run(t, Format(), cases{{Name: "error", Text: strings.Join(rows, "\r\n"), Err: fmt.Sprintf("line %d:", 3*(n-1)+1)}})
}

func TestKeysThatAreData(t *testing.T) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "{\"k%d\":1}\n", i)
	}
	exchangetest.Run(t, Format(), cases{{Text: text.String(), Err: "more than 2048 different keys"}})
}

func TestRoundTrip(t *testing.T) { exchangetest.RoundTrip(t, Format(), exchange.Request{}, true) }

// FuzzRead checks that whatever can be read is written as JSON that reads the same.
func FuzzRead(f *testing.F) {
	f.Add("{\"a\":1,\"b\":[{\"$list\":[1.5]},\"x\"]}\n{\"b\":\"2024-01-31\",\"c\":NaN}")
	f.Add(`[{"a":1},{"":null}]`)
	f.Fuzz(func(t *testing.T, text string) {
		first := exchangetest.Read(t, Format(), exchange.Request{}, text)
		if first.Err != nil {
			return
		}
		written := exchangetest.Write(t, Format(), exchange.Request{}, first.Table)
		for line := range strings.Lines(written) {
			if !json.Valid([]byte(line)) {
				t.Fatalf("%q is not JSON", line)
			}
		}
		again := exchangetest.Read(t, Format(), exchange.Request{Types: exchange.FieldsOf(first.Table)}, written)
		if again.Err != nil || exchangetest.Dump(t, again.Table) != exchangetest.Dump(t, first.Table) {
			t.Fatalf("%q was written as %q, which reads differently: %v", text, written, again.Err)
		}
	})
}
