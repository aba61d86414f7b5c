package memlisp_test

import (
	"math"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/memlisp/memlisp"
)

type audit struct{ At time.Time }

type order struct {
	audit
	ID      int64 `lisp:"id,key"`
	Total   float64
	Note    *string
	Lines   []line
	Tags    map[string]int
	Secret  string `lisp:"-"`
	private int
}

type line struct {
	SKU string
	Qty uint8
}

var noon = time.Date(2024, 3, 1, 12, 0, 0, 1000, time.UTC)

func TestGoValuesInScheme(t *testing.T) {
	in := open(t).NewInterp()
	for want, x := range map[string]any{
		"nil":                             (*int)(nil),
		"-3":                              int8(-3),
		"18446744073709551615":            uint64(math.MaxUint64),
		"0.5":                             float32(0.5),
		`"é"`:                             new("é"),
		"()":                              []int(nil),
		"(1 (#t nil))":                    []any{1, [2]any{true, nil}},
		"#u8(1 2)":                        []byte{1, 2},
		`#hash((2 . "b") (10 . "a"))`:     map[int]string{10: "a", 2: "b"},
		`#hash(("SKU" . "") ("Qty" . 1))`: line{Qty: 1},
		"#@2024-03-01T12:00:00.000001Z":   noon.In(time.FixedZone("", 3600)),
		"#@PT1M30S":                       90 * time.Second,
	} {
		check(t, in.Define("x", x))
		expect(t, in, "x", want)
	}
}

func TestFieldsAreFoundInAnyLetterCase(t *testing.T) {
	in := open(t).NewInterp()
	check(t, in.Define("o", order{ID: 7, Total: 2.5, Lines: []line{{"a", 3}}, Secret: "s", private: 1}))
	expect(t, in, `(list (get o "total") (hash-table-ref o 'ID) (get o 'lines 0 'qty) (get o "Secret") (get o "private"))`, "(2.5 7 3 nil nil)")
}

func TestGoValuesThatCannotEnter(t *testing.T) {
	type node struct{ Previous, Next *node }
	ring := &node{}
	ring.Previous, ring.Next = ring, ring
	loop := map[string]any{}
	loop["self"] = loop
	for _, c := range []struct {
		x    any
		want string
	}{
		{ring, "circular"},
		{loop, "circular"},
		{make(chan int), "cannot convert a Go chan int"},
		{struct{ Z complex128 }{}, "field Z"},
		{struct{ hidden int }{1}, "no exported fields"},
		{struct{ ID, Id int }{}, "two fields"}, //nolint:revive // The clash is the point.
		{map[any]int{1: 1, 1.0: 2}, "two keys"},
		{noon.Add(1), "Truncate(time.Microsecond)"},
		{time.Nanosecond, "Truncate(time.Microsecond)"},
		{noon.AddDate(9000, 0, 0), "years 1 to 9999"},
		{memlisp.Pure(1), "takes a function"},
	} {
		expectError(t, open(t).NewInterp().Define("x", c.x), c.want)
	}
}

func expectAs[T any](t *testing.T, src string, want T) {
	t.Helper()
	got, err := memlisp.As[T](eval(t, open(t).NewInterp(), src))
	check(t, err)
	expectEqual(t, got, want)
}

func refuseAs[T any](t *testing.T, src, want string) {
	t.Helper()
	_, err := memlisp.As[T](eval(t, open(t).NewInterp(), src))
	expectError(t, err, want)
}

func TestAs(t *testing.T) {
	expectAs(t, "3.0", 3)
	expectAs(t, "3", 3.0)
	expectAs(t, "0.1", float32(0.1))
	expectAs(t, "(- (expt 2 64) 1)", uint64(math.MaxUint64))
	expectAs(t, "(expt 2 70)", new(big.Int).Lsh(big.NewInt(1), 70))
	expectAs(t, "'a", "a")
	expectAs(t, "nil", (*int)(nil))
	expectAs(t, "#f", new(false))
	expectAs(t, "#(1 2)", [2]int{1, 2})
	expectAs(t, "(values 1 2)", []int{1, 2})
	expectAs(t, `(date "2024-03-01")`, noon.Truncate(24*time.Hour))
	expectAs(t, "(minutes 5)", 5*time.Minute)
	expectAs(t, `'((a . 1) (b . 2))`, map[string]int{"a": 1, "b": 2})
	expectAs(t, `'("sku" "a" "qty" 2)`, line{"a", 2})
	expectAs(t, `(define-record-type l (make sku) l? (sku sku)) (make "a")`, line{SKU: "a"})
	expectAs[any](t, `(parse-json "{\"a\": [1, 2.5, null, true]}")`, map[string]any{"a": []any{int64(1), 2.5, nil, true}})
	expectAs[any](t, `(define x 1)`, nil)
}

func TestAsLosesNothing(t *testing.T) {
	refuseAs[int](t, "2.5", "a Go int can hold, got 2.5")
	refuseAs[int64](t, "9223372036854775808.0", "int64")
	refuseAs[int8](t, "128", "int8")
	refuseAs[uint](t, "-1", "uint")
	refuseAs[float64](t, "(+ (expt 2 53) 1)", "float64")
	refuseAs[float64](t, "(- (expt 2 63) 1)", "float64")
	refuseAs[float32](t, "16777217", "float32")
	refuseAs[float32](t, "1e300", "float32")
	refuseAs[string](t, "nil", "got nil")
	refuseAs[bool](t, "0", "bool")
	refuseAs[[3]int](t, "'(1 2)", "[3]int")
	refuseAs[[]int](t, "'(1 . 2)", "[]int")
	refuseAs[time.Duration](t, "(months 1)", "Duration")
	refuseAs[time.Duration](t, "(days 200000)", "Duration")
	refuseAs[line](t, `'("qty" 256)`, "field Qty")
	refuseAs[line](t, `'("qyt" 1)`, `no field for the key "qyt"`)
	refuseAs[line](t, `'("qty" 1 "QTY" 2)`, "twice")
	refuseAs[map[string]int](t, `'((a . 1) ("a" . 2))`, "repeated")
	refuseAs[any](t, `(alist->hash-table '(((1) . 2)))`, "key of a Go map")
}

func TestValuesSurviveTheRoundTrip(t *testing.T) {
	in := open(t).NewInterp()
	lines := rapid.Custom(func(r *rapid.T) line { return line{rapid.String().Draw(r, "sku"), rapid.Uint8().Draw(r, "qty")} })
	rapid.Check(t, func(r *rapid.T) {
		want := order{
			audit: audit{time.UnixMicro(rapid.Int64Range(-1<<55, 1<<57).Draw(r, "at")).UTC()},
			ID:    rapid.Int64().Draw(r, "id"),
			Total: rapid.Float64().Draw(r, "total"),
			Note:  rapid.Ptr(rapid.String(), true).Draw(r, "note"),
			Lines: rapid.SliceOf(lines).Draw(r, "lines"),
			Tags:  rapid.MapOf(rapid.String(), rapid.Int()).Draw(r, "tags"),
		}
		v, err := in.Call(t.Context(), "values", want)
		check(t, err)
		got, err := memlisp.As[order](v)
		check(t, err)
		expectEqual(t, got, want)
	})
}

func TestValuesAreCopied(t *testing.T) {
	in, bytes := open(t).NewInterp(), []byte{1}
	check(t, in.Define("b", bytes))
	out, err := memlisp.As[[]byte](eval(t, in, "(bytevector-u8-set! b 0 2) b"))
	check(t, err)
	out[0] = 3
	expect(t, in, "b", "#u8(2)")
	expectEqual(t, bytes, []byte{1})
}
