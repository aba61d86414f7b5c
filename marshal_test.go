package memlisp_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/memlisp/memlisp"
)

// travellers returns two interpreters that share nothing but a prelude.
func travellers(tb testing.TB) (from, to *memlisp.Interp) {
	var both [2]*memlisp.Interp
	for i := range both {
		db, err := memlisp.Open("")
		if err != nil {
			tb.Fatal(err)
		}
		both[i] = db.NewInterp(memlisp.WithMemoryLimit(64 << 20))
		if _, err := both[i].Eval(tb.Context(), `
			(define-syntax nothing (syntax-rules () ((_) nil)))
			(define-record-type <tally> (tally n rest) tally? (n tally-n) (rest tally-rest set-tally-rest!))
			(define (plain x)
			  (cond ((or (table? x) (query? x)) (list (columns x) (column (describe (materialize x)) 'type) (rows x)))
			        ((tally? x) (list 'tally (tally-n x) (plain (tally-rest x))))
			        ((pair? x) (cons (plain (car x)) (plain (cdr x))))
			        ((vector? x) (vector-map plain x))
			        (else x)))
			(define (text x) (let ((port (open-output-string))) (write (plain x) port) (get-output-string port)))`); err != nil {
			tb.Fatal(err)
		}
	}
	return both[0], both[1]
}

func marshal(tb testing.TB, in *memlisp.Interp, src string) (memlisp.Value, []byte, error) {
	v, err := in.Eval(tb.Context(), src)
	if err != nil {
		tb.Fatal(err)
	}
	data, err := in.Marshal(tb.Context(), v)
	return v, data, err
}

var travellingValues = []string{
	`(list (+ 0.1 0.2) -0.0 +nan.0 -inf.0 5e-324 1.0 1 (expt 7 200) (- (expt 2 63)) nil '() #f "a\n\tb" 'b #\c (bytevector 0 255))`,
	`(vector (date "2024-02-29") (timestamp "2024-02-29T01:02:03.000004Z") (months 5) (vector) (vector nil 1) '(1 . 2))`,
	`(alist->hash-table '(("b" . 1) (nil . #(2)) ((1 2) . 3.0)))`,
	`(tally 1 (vector (tally 2.0 nil) (make-table '(a) '((1)))))`,
	`(make-table '(i f s b d t u any none)
	   (list (list 1 -0.0 "" #t (date "2024-01-01") (timestamp "2024-01-01T00:00:01Z") (days 1) (list (expt 2 70)) nil)
	         (list nil +nan.0 nil nil nil nil nil nil nil)))`,
	`(query (make-table '(a s) '((1 "x"))) (sel (> a 1)))`,
	`(begin (create-table nil "t" '((n int key)))
	        (insert nil "t" '(n) '((1) (2) (3)))
	        (scan nil "t" '(n) even? '() (lambda ($update) ($update)))
	        (table nil "t"))`,
}

func TestMarshalledValuesArriveExactly(t *testing.T) {
	text := func(in *memlisp.Interp, v memlisp.Value) string {
		written, err := in.Call(t.Context(), "text", v)
		if err != nil {
			t.Fatal(err)
		}
		return written.Str()
	}
	from, to := travellers(t)
	for _, src := range append([]string{`(make-table '(n) (map list (iota 70000)))`}, travellingValues...) {
		sent, data, err := marshal(t, from, src)
		if err != nil {
			t.Fatalf("%s: %v", src, err)
		}
		arrived, err := to.Unmarshal(t.Context(), data)
		if err != nil {
			t.Fatalf("%s: %v", src, err)
		}
		if got, want := text(to, arrived), text(from, sent); got != want {
			t.Errorf("got %.300s, want %.300s", got, want)
		}
		if again, err := to.Marshal(t.Context(), arrived); err != nil || !bytes.Equal(again, data) {
			t.Errorf("%s has other bytes after its journey; error: %v", src, err)
		}
	}
}

func TestMarshalRefusesWhatCannotTravel(t *testing.T) {
	for src, want := range map[string]string{
		`(list car)`: "can be written and read back",
		`(delay 1)`:  "expected data",
		`(let ((r (tally 1 nil))) (set-tally-rest! r r) r)`:                              "circular",
		`(let () (define-record-type tally (make n rest) t? (n n) (rest r)) (make 1 2))`: "at the top level",
	} {
		from, _ := travellers(t)
		if _, _, err := marshal(t, from, src); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", src, err, want)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	from, to := travellers(f)
	for _, src := range travellingValues {
		_, data, _ := marshal(f, from, src)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := to.Unmarshal(t.Context(), data)
		if err == nil {
			_, err = to.Marshal(t.Context(), v)
		}
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}
