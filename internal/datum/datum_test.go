package datum

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/calendar"
)

func everyKind() []byte {
	b := AppendKind(nil, List)
	b = AppendBool(AppendBool(AppendKind(b, Nil), false), true)
	b = AppendBig(AppendInt(b, Int, -2), new(big.Int).Lsh(big.NewInt(-1), 64))
	b = AppendFloat(b, math.Copysign(0, -1))
	b = AppendText(AppendText(b, String, "é"), Symbol, "s")
	b = AppendText(AppendInt(b, Char, 'a'), Bytes, []byte{1, 255})
	b = AppendInt(AppendInt(b, Date, 1), Timestamp, -1)
	b = AppendDuration(b, calendar.Duration{Months: 1, Micros: 2})
	b = AppendKind(AppendKind(b, Vector), End)
	b = AppendKind(AppendKind(AppendInt(AppendKind(b, Object), Int, 7), Nil), End)
	b = AppendKind(AppendKind(b, StrictObject), End)
	return AppendKind(b, End)
}

func TestStoredBytesNeverChange(t *testing.T) {
	const stored = "0d 00 01 02 0303 040a01010000000000000000 050000000000000080 0602c3a9 070173 08c201 090201ff" +
		"0a02 0b01 0c0204 0e12 0f030e0012 1012 12"
	if got, want := hex.EncodeToString(everyKind()), strings.ReplaceAll(stored, " ", ""); got != want {
		t.Errorf("wrote %s\nwant  %s", got, want)
	}
	const want = `[null,false,true,-2,-18446744073709551616,-0.0,"é","s","a",[1,255],` +
		`"1970-01-02","1969-12-31T23:59:59.999999Z","P1MT0.000002S",[],{"7":null},{}]`
	if got, err := AppendJSON(nil, string(everyKind())); string(got) != want {
		t.Errorf("JSON is %s, %v\nwant    %s", got, err, want)
	}
}

func TestDamageIsReported(t *testing.T) {
	whole := string(everyKind())
	cells := []string{whole + "\x00", "\x12", "\x13", "\x0f\x00\x12", "\x0d\x11\x00\x12", "\x0e\x00\x11\x00\x12", "\x08\x01", "\x04\x00"}
	for i := range whole {
		cells = append(cells, whole[:i])
	}
	for _, cell := range cells {
		if _, err := AppendJSON(nil, cell); !errors.Is(err, ErrDamaged) {
			t.Errorf("%x gave %v", cell, err)
		}
	}
	if _, err := AppendJSON(nil, strings.Repeat("\x0e", 1e6)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("deep nesting gave %v", err)
	}
}

func TestJSONErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]SyntaxError{
		`[1,]`:                   {3, "expected a value, found ']'"},
		`{"a" 1}`:                {5, "expected ':', found '1'"},
		`{a: 1}`:                 {1, "expected a key in double quotes, found 'a'"},
		`[1 2]`:                  {3, "expected ',' or ']', found '2'"},
		`"abc\`:                  {5, "expected a closing quote, but the text ends"},
		`1.`:                     {2, "expected a digit, but the text ends"},
		` 1e999`:                 {1, "the number is too large for a float"},
		"\"\xff\"":               {0, "the string is not UTF-8"},
		strings.Repeat("[", 1e6): {MaxDepth, ErrTooDeep.Error()},
		strings.Repeat("1", 1e6): {0, "the integer has more than 100000 digits"},
	} {
		_, _, err := ParseJSON(nil, []byte(text))
		if got, ok := errors.AsType[*SyntaxError](err); !ok || *got != want {
			t.Errorf("%.20s gave %#v, want %v", text, err, want)
		}
	}
}

func FuzzJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, text := range []string{
		` {"a": [1, -0, 2.50, 1e21, 1E-7, 123456789012345678901234567890], "b": {}, "a": null} `,
		`"\ud83d\ude00 \u001b \u0085 \" \\ \n é"`, `[true, false, []]`, `01`, `"\x"`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want, got any
		valid := json.Unmarshal(text, &want) == nil && utf8.Valid(text)
		cell, n, err := ParseJSON(nil, text)
		if !valid {
			// Unmarshal also refuses integers beyond the range of a float.
			if err == nil && n == len(text) && !json.Valid(text) {
				t.Fatalf("accepted %q", text)
			}
			return
		}
		if err != nil || n != len(text) {
			t.Fatalf("read %d bytes of %q: %v", n, text, err)
		}
		printed, err := AppendJSON(nil, string(cell))
		if err != nil || json.Unmarshal(printed, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q printed as %q, %v", text, printed, err)
		}
		if again, _, _ := ParseJSON(nil, printed); string(again) != string(cell) {
			t.Fatalf("%q reads back as another cell", printed)
		}
	})
}
