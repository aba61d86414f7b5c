package sample

import (
	"fmt"
	"strings"
)

// Helpers defines the procedures and variables that expressions use.
const Helpers = `
(define limit 5)
(define wanted (list 1 2.0 3 "abc" "west" nil 150))
(define (between? x low high) (and (>= x low) (<= x high)))
(define (twice x) (let ((y x)) (+ y y)))
(define (digits n) (if (and n (< 9 n 1e18)) (+ 1 (digits (quotient (exact (floor n)) 10))) 1))
(define (shout s) (string-upcase s))
(define (adder n) (lambda (x) (+ x n)))
(define add3 (adder 3))`

// templates lists expressions by the type that they mostly give. A word in braces
// stands for an expression of that type, or with a "!" for a constant.
var templates = map[string][]string{
	"bool": {
		"({cmp} {int} {int!})", "({cmp} {number} {number!})", "({cmp} {number!} {number})", "({cmp} {number} {number})",
		"({cmp} {float} {float!})", "({cmp} {number!} {number} {number!})", "({cmp} {string} {string!})", "({cmp} {string} {string})",
		"({cmp} {date} {moment!})", "({cmp} {timestamp} {moment!})", "({cmp} {date} {timestamp})", "({cmp} {date} {date})",
		"({cmp} {duration} {duration!})", "({cmp} {bool} {bool!})", "(between? {number} {number!} (+ {number!} limit))",
		"(equal? {any} {any!})", "(equal? {number} {number!})", "(equal? {string!} {string})", "(equal? {any} {any})", "(equal? {int} {number})",
		"(equal?? {string} {string!})", "(equal?? {number} \"2\")", "(equal?? {any} {any!})", "(equal?? {date} {moment!})",
		"(member {any} wanted)", "(member {number} (list {number!} {number!} {int!}))", "(member {string} (list {string!} {string!}))",
		"(string-prefix? {string!} {string})", "(string-prefix? {string} \"westerly\")", "(string=? {string} {string!})", "(string<? {string!} {string})",
		"(and {bool} {bool})", "(and {bool} {bool} {bool})", "(or {bool} {bool})", "(not {bool})", "(not {any})", "(if {bool} {bool} {bool})",
		"(nil? {any})", "(even? {int})", "(odd? {int})", "(zero? {number})", "(positive? {number})", "(negative? {any})",
		"(let ((z {number})) (and (> z {number!}) {bool}))", "(and (> {int} 0) (> (/ {int} {int}) 1))", "(like {string} \"%st%\")",
		"(any (lambda (w) (equal? w {any})) wanted)", "(case {int} ((1 2) #t) ((3) nil) (else #f))",
		"(string-contains {string} {string!})", "(not (string-contains {string} \"g p\"))", "(string-contains? {string} \"1\")", "(string-suffix? \"2\" {string})",
		"(like {string} \"a%o%x%1\")", "(like {string} \"_b%\")", "(ilike {string} \"%LONG%1%\")", "(regexp-match? \"^a.*[0-4]$|é\" {string})",
		"(regexp-match? (regexp \"g |st\") {string})", "(eqv? {any} {any!})", "(memv {number} (list {number!} {int!} nil))",
	},
	"int": {
		"(+ {int} {int})", "(- {int} {int} {int!})", "(* {int} {int})", "(- {int})", "(abs {int})", "(quotient {int} {divisor})",
		"(remainder {int} {divisor})", "(modulo {int} {divisor})", "(modulo {int} (+ 1 (abs {int})))", "(min {int} {int})", "(max {int} {int!} {int})",
		"(if {bool} {int} {int})", "(if {bool} {int} nil)", "(coalesce {int} {int})", "(or {int} 0)", "(twice {int})", "(add3 {int})", "limit",
		"(digits {int})", "(string-length {string})", "(year {date})", "(weekday {timestamp})", "(- {date} {date})",
		"(let loop ((i 0) (n {int})) (if (< i 2) (loop (+ i 1) (+ n {int})) n))", "(let ((n 1)) (set! n (+ n {int})) n)",
		"(do ((n {int} (quotient n 10)) (sum 0 (+ sum (remainder n 10)))) ((or (nil? n) (= n 0)) sum))",
		"(let walk ((i (or (modulo {int} 40) 0)) (p {int}) (q 1)) (cond ((< i 1) p) ((odd? i) (walk (- i 3) q p)) ({bool} q) (else (walk (- i 1) (* p 3) i))))",
		"(let walk ((i (modulo {int} 5))) (if (> i 0) (+ 1 (walk (- i 1))) {int}))",
		"(let ((box (vector 0))) (do ((i (or (modulo {int} 9) 0) (- i 1))) ((= i 0) (vector-ref box 0)) (vector-set! box 0 (+ i (vector-ref box 0)))))",
		"(let ((box (vector 0))) (vector-set! box 0 {int}) (vector-ref box 0))",
		"(hour {timestamp})", "(minute (+ {timestamp} {duration}))", "(second {timestamp})", "(day {timestamp})", "(exact ({round} (min 1e17 (max -9 {number}))))",
		"(bitwise-and {int} 6)", "(square {int})", "(string->number (number->string {int}))", "(vector-ref #(3 1 nil 4) (or (modulo {int} 4) 0))",
		"(let ((entry (assoc {int} '((1 . 2) (2 . 7))))) (if entry (+ (cdr entry) {int}) 0))",
	},
	"float": {
		"(+ {float} {number})", "(- {number} {float})", "(* {number} {float})", "(/ {float} {number})", "(- {float})", "(abs {float})",
		"(inexact {number})", "(min {float} {number})", "(max {number} {float})", "(if {bool} {float} {float})", "({round} {float})", "(sqrt (abs {float}))",
		"(log (abs {number}))", "(cos {number})",
	},
	"number": {
		"{int}", "{float}", "{int}", "{float}", "(/ {int} {divisor})", "(if {bool} {float} 0)", "(coalesce {float} {int})", "(+ {number} {number})",
		"(* {number} {number})", "(- {number})", "(abs {number})", "(/ {number} {divisor})", "({round} {number})", "(sqrt (abs {number}))", "(min {number} {number})",
	},
	"string": {
		"(shout {string})", "(if {bool} {string} {string!})", "(concat {string} \"!\")", "(coalesce {string} \"none\")", "(max {string} {string})",
		"(string-downcase {string})", "(number->string {number})", "(concat {number} {string} {any})", "(string-append {string} {string})",
		"(substring (concat {string} \"xé\") 1 2)", "(let ((z {string})) (substring z (min 1 (string-length z))))",
	},
	"date":      {"(+ {date} (days 3))", "(date {timestamp})", "(if {bool} {date} {date!})", "(min {date} {date})"},
	"timestamp": {"(+ {timestamp} {duration})", "(coalesce {timestamp} {timestamp!})", "(bucket (minutes 7) {timestamp})", "(bucket (months 1) (- {timestamp} (days 9)))"},
	"duration":  {"(- {timestamp} {timestamp})", "(* {duration} 2)"},
	"any": {
		"{number}", "{number}", "{string}", "{bool}", "{date}", "{timestamp}", "{duration}", "(if {bool} {any} {any})", "(or {any} {any})",
		"(let walk ((i (modulo {int} 9)) (p {any})) (if (> i 0) (and {bool} (walk (- i 2) (if (odd? i) p {any}))) p))",
		"(list {any} 1)", "(when {bool} {int})",
	},
}

// Expression returns an expression of the given columns that mostly gives a type, or
// "number". A few mix types and raise errors.
func (r *Source) Expression(typ string, columns []Column, depth int) string {
	if r.OneIn(300) {
		typ = "any"
	}
	if depth > 0 && (typ == "bool" || typ == "number" || typ == "any" || !r.OneIn(3)) && !r.OneIn(12) {
		return r.Fill(r.Pick(templates[typ]...), columns, depth-1)
	}
	var fitting []string
	for _, c := range columns {
		if c.Type == typ || typ == "any" || typ == "number" && (c.Type == "int" || c.Type == "float") {
			fitting = append(fitting, c.Name)
		}
	}
	if len(fitting) == 0 || r.OneIn(10) {
		return r.Constant(typ)
	}
	return r.Pick(fitting...)
}

// Fill replaces each word in braces as in templates.
func (r *Source) Fill(template string, columns []Column, depth int) string {
	before, rest, found := strings.Cut(template, "{")
	if !found {
		return template
	}
	word, after, _ := strings.Cut(rest, "}")
	switch typ, constant := strings.CutSuffix(word, "!"); {
	case word == "cmp":
		word = r.Pick("=", "<", ">", "<=", ">=")
	case word == "round":
		word = r.Pick("round", "floor", "ceiling", "truncate")
	case word == "divisor":
		word = r.Pick("1", "2", "3", "7", "100", "-4", "5000000000")
	case constant:
		word = r.Constant(typ)
	default:
		word = r.Expression(typ, columns, depth)
	}
	return before + word + r.Fill(after, columns, depth)
}

// Constant returns an expression for a value of a type, often one that a table has.
func (r *Source) Constant(typ string) string {
	switch typ {
	case "number":
		return r.Constant(r.Pick("int", "float"))
	case "moment":
		return r.Pick(r.Constant("date"), r.Constant("timestamp"), `"2024-01-02"`, `"1969-01-03"`, `"2024-01-02T06:00:00Z"`)
	case "any":
		typ = Columns[r.IntN(len(Columns))].Type
	}
	value := r.pattern(typ)(r.IntN(5))
	if seen := r.seen[typ]; len(seen) > 0 && !r.OneIn(4) {
		value = r.Pick(seen...)
	}
	if value == "nil" && !r.OneIn(8) {
		return r.Constant(typ)
	}
	if typ == "any" {
		return fmt.Sprint("'", value)
	}
	return value
}
