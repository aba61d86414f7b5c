package memlisp_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/memlisp/memlisp"
)

func open(t testing.TB) *memlisp.DB {
	t.Helper()
	db, err := memlisp.Open("")
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eval(t testing.TB, in *memlisp.Interp, src string) memlisp.Value {
	t.Helper()
	v, err := in.Eval(t.Context(), src)
	check(t, err)
	return v
}

// expect checks how the value of src is written.
func expect(t testing.TB, in *memlisp.Interp, src, want string) {
	t.Helper()
	if got := eval(t, in, src).String(); got != want {
		t.Errorf("%s gave %s, want %s", src, got, want)
	}
}

func expectFailure(t testing.TB, in *memlisp.Interp, src, want string) {
	t.Helper()
	_, err := in.Eval(t.Context(), src)
	expectError(t, err, want)
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func expectEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func collect[T any](t testing.TB, v memlisp.Value) (rows []T, err error) {
	for row, err := range memlisp.Rows[T](t.Context(), v) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func rowsOf[T any](t testing.TB, v memlisp.Value) []T {
	t.Helper()
	rows, err := collect[T](t, v)
	check(t, err)
	return rows
}
