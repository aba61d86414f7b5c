package builtins_test

import (
	"os"
	"strings"
	"testing"

	"github.com/memlisp/memlisp"
)

// printed returns what src prints on a terminal of 40 cells, or its error.
func printed(t *testing.T, src string) string {
	t.Helper()
	db, err := memlisp.Open("")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	in := db.NewInterp(memlisp.WithStdout(&out), memlisp.WithOSFiles(), memlisp.WithTerminal(func() int { return 40 }, false))
	if _, err := in.Eval(t.Context(), src); err != nil {
		return err.Error()
	}
	return out.String()
}

func expectPrinted(t *testing.T, cases map[string]string) {
	t.Helper()
	for src, want := range cases {
		if got := printed(t, src); !strings.Contains(got, want) {
			t.Errorf("%s printed\n%s\nwant\n%s", src, got, want)
		}
	}
}

func TestShow(t *testing.T) {
	expectPrinted(t, map[string]string{
		`(show (make-table '(s) '((nil) ("nil") ("") (" a") ("\x1b;[2J\n."))))`: "nil\n\"nil\"\n\"\"\n\" a\"\n\\x1b[2J\\n.\n5 rows\n",
		`(show (make-table '(x) (list (list (+ 0.1 0.2)) '(10.25))))`:           "\n 0.3\n10.25\n",
		`(show (make-table '(x) '((9007199254740992.0))))`:                      "9007199254740992.0\n",
		`(show (make-table '(n) (map list (iota 30))))`:                         " 19\nfirst 20 of 30 rows\n",
		`(show (make-table '(n) (map list (iota 30))) 0)`:                       "───\nfirst 0 of 30 rows\n",
		`(show (make-table '(n) '()))`:                                          "───\n0 rows\n",
		`(show '(("a" (1 "b") "d" #@2024-03-01)))`:                              `(1 "b")  2024-03-01`,
		`(show 5)`: "show: expected a table",
		// A string port has no width to fit.
		`(define p (open-output-string))
		 (parameterize ((current-output-port p)) (show (list (list "s" (make-string 60 #\x)))))
		 (display (get-output-string p))`: strings.Repeat("x", 60),
	})
}

func TestSummarize(t *testing.T) {
	summary := func(values string) string {
		return `(write-csv (summarize (make-table '(c) (map list ` + values + `))) "-" 'header #f 'plain-json #t)`
	}
	expectPrinted(t, map[string]string{
		summary(`'(3 nil -1 3 1)`):                                 "c,int,4,1,3,-1,3,1.5\n",
		summary(`'(-9223372036854775808 9223372036854775807 0 0)`): "c,int,4,0,3,-9223372036854775808,9223372036854775807,-0.25\n",
		summary(`(iota 70000)`):                                    "c,int,70000,0,70000,0,69999,34999.5\n",
		summary(`'(0.0 -0.0 +nan.0 +nan.0)`):                       "c,float,4,0,2,",
		summary(`'("b" "a" "b")`):                                  "c,string,3,0,2,a,b,\n",
		summary(`'(#t #f #t #t)`):                                  "c,bool,4,0,2,false,true,0.75\n",
		summary(`'((1) "x" (1) nil)`):                              "c,any,3,1,2,,,\n",
		summary(`'(#@2024-01-02 #@2023-05-06)`):                    "c,date,2,0,2,2023-05-06,2024-01-02,\n",
		summary(`'(1.5 +nan.0 -2.0)`):                              "c,float,3,0,3,-2.0,1.5,NaN\n",
		summary(`'()`):                                             "c,any,0,0,0,,,\n",
		summary(`'(nil nil)`):                                      "c,any,0,2,0,,,\n",
	})
}

func TestPlot(t *testing.T) {
	t.Chdir(t.TempDir())
	expectPrinted(t, map[string]string{
		`(plot (make-table '(n) '((1) (2) (2) (nil))))`:                                 "rows by n\n1  1 █████████████████▌\n2  2 █████",
		`(plot (make-table '(d n) '((#@2024-01-02 1) (#@2024-01-01 2))))`:               "2024-01-01                 2024-01-02\n",
		`(plot (make-table '(k n) (map (lambda (i) (list (concat i) i)) (iota 1000))))`: "n by k, first 50 of 1,000 rows\n",
		`(plot (make-table '(s) '(("a"))))`:                                             "expected a table of one column of numbers",
		`(plot '(("k" "a" "n" 1)) "out.png")`:                                           "ends in .svg",
		`(plot '(("k" "</text>" "n" 1)) "out.svg") (display 'done)`:                     "done",
	})
	if svg, err := os.ReadFile("out.svg"); err != nil || !strings.Contains(string(svg), ">&lt;/text&gt;</text>") {
		t.Errorf("got %s, %v", svg, err)
	}
}

func TestHelp(t *testing.T) {
	expectPrinted(t, map[string]string{
		`(help)`:                        `(help "words")`,
		`(help car)`:                    "(car pair)\n  ",
		`(help 'if)`:                    "(if ",
		`(help transaction)`:            "savepoint",
		`(help "SVG draws")`:            "(plot table [path])",
		`(help "string")`:               "\nAlso: ",
		`(help "xyzzy")`:                "No help",
		`(help vectr-ref)`:              " help: nothing is named vectr-ref; did you mean",
		`(define (car x) x) (help car)`: "car is defined by this program",
	})
}

func TestResultRow(t *testing.T) {
	expectPrinted(t, map[string]string{
		`(resultrow '("a\n" 1.0 b #@2024-03-01)) (resultrow '())`: `{"a\n":1.0,"b":"2024-03-01"}` + "\n{}\n",
		`(resultrow '("a"))`:        "names and values in turn",
		`(resultrow '("a" +nan.0))`: `column "a"`,
	})
}
