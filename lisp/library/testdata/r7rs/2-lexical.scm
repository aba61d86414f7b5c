;; Sections 2 and 7.1: lexical conventions.

(test '("..." "+" "-" "+soup+" "<=?" "->string" "a34kTMNs" ".a" "+.a" "-@" "a.b" "1+" "λ")
      (map symbol->string '(... + - +soup+ <=? ->string a34kTMNs .a +.a -@ a.b 1+ λ)))
(test "two words" (symbol->string '|two words|))
(test "" (symbol->string '||))
(test 'Hello '|H\x65;llo|)
(test "a|b\t" (symbol->string '|a\|b\t|))
(test #f (eq? 'abc 'ABC))
(test 'abc (read-from "#!fold-case ABC"))
(test 'ABC (read-from "#!fold-case #!no-fold-case ABC"))

(test '(1 3) '(1 #;2 3))
(test '(1 4) '(1 #;#;2 3 4))
(test '(a) '(a #;(b #;c d)))
(test '(a . c) '(a . #;b c))
(test '(a . b) '(a . b #;c))
(test '(1 2) '(1 #| outer #| inner |# still outer |# 2))
(test 'x (read-from "; comment\nx"))
(test '(a "b" c) (read-from "(a\"b\"c)"))

(test '(#t #t #f #f) '(#t #true #f #false))
(test '(1 2 3) '(1 . (2 . (3 . ()))))
(test '(quote a) ''a)
(test '(quasiquote (a (unquote b) (unquote-splicing c))) '`(a ,b ,@c))
(test (vector 1 '(2) "3") #(1 (2) "3"))
(test (bytevector 0 255) #u8(0 #xff))

(test '(7 8 127 27 10 0 13 32 9 97 65 40 41 59 955 955 120)
      (map char->integer
           '(#\alarm #\backspace #\delete #\escape #\newline #\null #\return #\space #\tab
             #\a #\A #\( #\) #\; #\x3bb #\λ #\x)))
(test '(7 8 9 10 13 34 92 124 955)
      (map char->integer (string->list "\a\b\t\n\r\"\\\|\x3bb;")))
(test "one line" (read-from "\"one \\\n   line\""))

(test '(255 255 5 15 10 -255 1 1.0 16.0 16 1000) '(#xff #XFF #b101 #o17 #d10 #x-ff #e1.0 #i1 #i#x10 #x#e10 #e1e3))
(test '(1.0 0.5 -0.5 100.0 0.015 5 100.0) '(1. .5 -.5 1e2 1.5e-2 +5 1E2))
(test #t (infinite? +inf.0))
(test #t (negative? -inf.0))
(test #t (nan? +nan.0))

(test #t (eof-object? (read-from "  ; nothing")))
(for-each (lambda (text)
            (test #t (guard (e (#t (read-error? e))) (read-from text))))
          '("(1 2" ")" "\"open" "(1 . 2 3)" "#\\nonsense" "#| open" "'" "#;"))
