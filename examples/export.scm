;; Reads a spreadsheet's export as it was saved, and passes it on as JSON Lines.

(call-with-output-file "export.csv"
  (lambda (out)
    (write-string "Orders, March 2024\r\n\r\n" out)
    (write-string "Day;Zip;Amount\r\n" out)
    (write-string "28.03.2024;00731;1.204,50\r\n" out)
    (write-string "29.03.2024;10115;17,90\r\n" out)
    (write-string "31.03.2024;10115;N/A\r\n" out)))

(define orders (read-csv "export.csv"))
(delete-file "export.csv")

(show orders)
(write-jsonl orders "-")
