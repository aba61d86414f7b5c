package csv

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/shard"
)

type (
	cases   = []exchangetest.Case
	request = exchange.Request
)

func typed(name string, t shard.Type) request {
	return request{Types: []exchange.Field{{Name: name, Type: t}}}
}

func TestAsPeopleSaveIt(t *testing.T) {
	const (
		clean = "id,name,price\n1,Zoë,2.5\n2,Bo,\n3,Cy,4\n"
		want  = `id int 1 2 3; name string "Zoë" "Bo" "Cy"; price float 2.5 nil 4.0`
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16 := func(e unicode.Endianness) string {
		text, _ := unicode.UTF16(e, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
		return text
	}
	all := cases{
		{Name: "clean", Text: clean},
		{Name: "semicolons", Text: with(",", ";")},
		{Name: "tabs", Text: with(",", "\t")},
		{Name: "bars", Text: with(",", "|")},
		{Name: "sep line", Text: "sep=:\r\n" + with(",", ":")},
		{Name: "CRLF", Text: with("\n", "\r\n")},
		{Name: "CR", Text: with("\n", "\r")},
		{Name: "mixed line ends", Text: with("e\n", "e\r", "5\n", "5\r\n")},
		{Name: "no final line end", Text: strings.TrimSpace(clean)},
		{Name: "byte order mark", Text: "\ufeff" + clean},
		{Name: "UTF-16LE", Text: utf16(unicode.LittleEndian)},
		{Name: "UTF-16BE", Text: utf16(unicode.BigEndian)},
		{Name: "encoding", Text: with("ë", "\xeb"), Request: request{Encoding: charmap.Windows1252}},
		{Name: "title", Text: "Sales report\n\n" + clean, Notice: `skipped 2 lines above the header on line 3, starting with "Sales report"`},
		{Name: "padded title", Text: "Sales report,,\n,,\n" + clean, Notice: "skipped 2 lines"},
		{Name: "title with commas", Text: "Sales, north, 2024\n" + with(",", ";"), Notice: "skipped 1 line "},
		{Name: "export lines", Text: "Exported,2024-01-31\nUser,ann\nFilter,none\nRows,3\nPage,1\n\n" + clean, Notice: "skipped 6 lines"},
		{Name: "padded export lines", Text: "Exported,2024-01-31,\nUser,ann,\n" + clean, Notice: "skipped 2 lines"},
		{Name: "group names", Text: "Customer,,Order\n" + clean, Notice: "skipped 1 line "},
		{Name: "comments", Text: "# made by a tool\n# a, b\n" + clean, Notice: "skipped 2 lines"},
		{Name: "comment as wide as the table", Text: "# made by a tool, version 2, by hand\n" + clean, Notice: "skipped 1 line "},
		{Name: "title as wide as the table", Text: "Sales, north, by month\n\n" + clean, Notice: "skipped 2 lines"},
		{Name: "export line as wide as the table", Text: "Exported,2024-01-31,ann\n" + clean, Notice: "skipped 1 line "},
		{Name: "skip", Text: "a,b,c\r\n\"\n" + clean, Request: request{Skip: new(2)}},
		{Name: "blank rows", Text: "\n" + with("5\n", "5\n\n  \n") + "\n\n"},
		{Name: "bare separators", Text: clean + ",,\n,,\n", Notice: "skipped rows of bare separators, first at line 5"},
		{Name: "empty last column", Text: with("\n", ",\n")},
		{Name: "empty last columns", Text: with("\n", ",,\n")},
		{Name: "separator after the header", Text: with("price", "price,")},
		{Name: "separator after the rows", Text: with("price\n", "price\n", "\n", ",\n")},
		{Name: "spaces", Text: with(",", " , ", "\n", " \n ")},
		{Name: "all quoted", Text: `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`)},
		{Name: "spaces around quotes", Text: with("Bo", ` "Bo" `)},
		{Name: "decimal commas", Text: with(",", ";", ".", ",")},
		{Name: "quoted decimal commas", Text: with("2.5", `"2,5"`)},
		{Name: "nil words", Text: with("Bo,", "Bo,n/A")},
	}
	for i := range all {
		all[i].Want = want
	}
	exchangetest.Run(t, Format(), all)
}

func TestCells(t *testing.T) {
	exchangetest.Run(t, Format(), cases{
		{Name: "line breaks", Text: "a,b\n\"x\r\ny\",\"\r\"\n", Want: `a string "x\r\ny"; b string "\r"`},
		{Name: "quotes", Text: "a,b\n5\" pipe,\"say \"\"hi\"\"\"\n6\" pipe,\"\"\"\"\n", Want: `a string "5\" pipe" "6\" pipe"; b string "say \"hi\"" "\""`},
		{Name: "empty and nil", Text: "a,b\n\"\",1\n,2\n\" x \",3\n", Want: `a string "" nil " x "; b int 1 2 3`},
		{Name: "Namibia", Text: "code,n\nNA,NA\nZA,1\nnull,NULL\n", Want: `code string "NA" "ZA" "null"; n int nil 1 nil`},
		{Name: "nulls", Text: "a,b\n-999,-\n1,x\n", Request: request{Rules: infer.Rules{Nulls: []string{"-999", "-"}}}, Want: `a int nil 1; b string nil "x"`},
		{Name: "formulas", Text: "a\n'=1+2\n''@x\n'-a\n'-1\n'tis\n", Want: `a string "=1+2" "'@x" "-a" "'-1" "'tis"`},
		{Name: "raw formulas", Text: "a\n'=1+2\n", Request: request{RawFormulas: true}, Want: `a string "'=1+2"`},
		{Name: "header only", Text: "a;b\n", Want: `a string; b string`},
		{Name: "no header", Text: "1,x\n2,y\n", Request: request{NoHeader: true}, Want: `column1 int 1 2; column2 string "x" "y"`},
		{Name: "missing header", Text: "1,x\n2,y\n", Want: `1 int 2; x string "y"`, Notice: "'header #f"},
		{Name: "years as names", Text: "Report\nland,2023,2024\nx,1,2\n", Want: `land string "x"; 2023 int 1; 2024 int 2`, Notice: "skipped 1 line"},
		{Name: "unnamed index", Text: ",a\nr,NA\ns,1\nt,2\n", Want: `column1 string "r" "s" "t"; a int nil 1 2`},
		{Name: "double spaced", Text: ",a,b\r\r\nx,y,z\r\r\nu,v,w\r\r\n", Want: `column1 string "x" "u"; a string "y" "v"; b string "z" "w"`},
		{Name: "odd names", Text: ",a,a,a_2,\n0,1,2,3,4\n", Want: `column1 int 0; a int 1; a_3 int 2; a_2 int 3; column5 int 4`, Notice: `repeats "a"`},
		{Name: "one column with separators", Text: "tags\na|b\nc;d\ne\n", Want: `tags string "a|b" "c;d" "e"`},
		{Name: "title above no header", Text: "Report\n1;2\n3;4\n", Want: `Report string "1;2" "3;4"`, Notice: "is read as one column"},
		{Name: "group name above words", Text: "People,\nname,city\nAl,Rome\n", Want: `People string "name" "Al"; column2 string "city" "Rome"`, Notice: "'skip 1"},
		{Name: "export lines above two columns", Text: "Account,12345\nCurrency,EUR\n\nday,n\n2024-01-31,5\n2024-02-01,6\n", Want: `day date 2024-01-31 2024-02-01; n int 5 6`, Notice: "skipped 3 lines"},
		{Name: "units", Text: "time,mass\ns,kg\n1,2\n3,4\n", Want: `time string "s" "1" "3"; mass string "kg" "2" "4"`, Notice: `line 2 has "s"`},
		{Name: "years below the names", Text: "land,sales,staff\n,2023,2023\nx,1,2\n", Want: `land string nil "x"; sales int 2023 1; staff int 2023 2`, Notice: "line 2 is read as a row, but it looks like a second header, of years; 'skip 1"},
		{Name: "one year below a name", Text: "land,sales\nYear,2023\nx,1.5\n", Want: `land string "Year" "x"; sales float 2023.0 1.5`, Notice: "a second header"},
		{Name: "years as data", Text: "name,born,died\nx,1901,1980\ny,1950,2020\nz,1890,1955\nw,1900,1999\n", Want: `name string "x" "y" "z" "w"; born int 1901 1950 1890 1900; died int 1980 2020 1955 1999`},
		{Name: "an amount like a year", Text: "item,price\ntv,2000\ntea,3\n", Want: `item string "tv" "tea"; price int 2000 3`},
		{Name: "spaces between numbers", Text: "id qty\n1 200\n2 300\n", Want: `id qty string "1 200" "2 300"`, Notice: `say 'separator " "`},
		{Name: "spaces without a header", Text: "1 200\n2 300\n", Request: request{NoHeader: true}, Want: `column1 string "1 200" "2 300"`, Notice: `say 'separator " "`},
		{Name: "spaces within numbers", Text: "net sum\n1 200\n2 300\n", Request: request{Separator: ','}, Want: `net sum int 1200 2300`},
		{Name: "spaces in some numbers", Text: "net sum\n1 200\n300\n", Want: `net sum int 1200 300`},
		{Name: "spaces in times", Text: "sent at\n2024-01-31 08:00\n", Want: `sent at timestamp 2024-01-31T08:00:00Z`},
		{Name: "spaces in names", Text: "full name\nAl Bo\n", Want: `full name string "Al Bo"`},
		{Name: "a name like a sep line", Text: "sep=x\n1\n2\n", Want: `sep=x int 1 2`},
		{Name: "an idle sep line", Text: "sep=:\na\n2\n", Want: `a int 2`, Notice: "say 'skip 0"},
		{Name: "a sep line as the header", Text: "sep=:\n1\n2\n", Request: request{Skip: new(0)}, Want: `sep=: int 1 2`},
		{Name: "a sep line above a title", Text: "sep=:\nx:y\na:b\n1:2\n", Request: request{Skip: new(2)}, Want: `a int 1; b int 2`},
		{Name: "units after a blank row", Text: "time,mass\n\ns,kg\n\n1,2\n\n3,4\n", Want: `time string "s" "1" "3"; mass string "kg" "2" "4"`, Notice: `line 3 has "s"`},
		{Name: "commented header", Text: "# x,y\n1,2\n", Want: `# x int 1; y int 2`},
		{Name: "comment above words", Text: "# by a tool, v2\nname,city\nAl,Rome\n", Want: `# by a tool string "name" "Al"; v2 string "city" "Rome"`, Notice: "'skip 1"},
		{Name: "rows quoted whole", Text: "\"a,b\"\n\"1,2\"\n", Want: `a,b float 1.2`, Notice: "each line is one quoted cell"},
		{Name: "totals", Text: "name,n\nAl,1\nTotal,1\n", Want: `name string "Al" "Total"; n int 1 1`, Notice: "line 3 looks like a row of totals"},
		{Name: "serial dates", Text: "Order date,n\n45322,45322\n", Want: `Order date int 45322; n int 45322`, Notice: `column "Order date" may hold`},
		{Name: "other separator in quotes", Text: "a,\"b;c\"\n1,\"x;y\"\n", Want: `a int 1; b;c string "x;y"`},
		{Name: "blank line in one column", Text: "a\n1\n\n2\n", Want: `a int 1 2`, Notice: "skipped blank lines, first at line 3"},
		{Name: "keep blank rows", Text: "a,b\n1,2\n\n,\n", Request: request{KeepBlankRows: true}, Want: `a int 1 nil nil; b int 2 nil nil`},
		{Name: "given separator", Text: "a b\n1 x,y\n", Request: request{Separator: ' '}, Want: `a int 1; b string "x,y"`},
		{Name: "one type", Text: "a,b\n1,NA\n", Request: request{AllTypes: shard.String}, Want: `a string "1"; b string "NA"`},
		{Name: "glob", Text: "a,b\n1,x\n", More: "b;a\ny;2,5\n", Want: `a float 1.0 2.5; b string "x" "y"`},
		{Name: "glob of other columns", Text: "a,b\n1,x\n", More: "a,c\n2,3\n", Want: `a int 1 2; b string "x" nil; c int nil 3`, Notice: "f2 does not have the same columns"},
		{Name: "append", Text: "ZIP,n\n731,2.0\n", Request: request{Target: []exchange.Field{{Name: "n", Type: shard.Int}, {Name: "zip", Type: shard.String}}}, Want: `zip string "731"; n int 2`},
	})
}

// TestColumns reads each list of cells as one column, beside an id.
func TestColumns(t *testing.T) {
	decimal := func(mark byte) request { return request{Decimal: mark} }
	pattern := func(p string) request { return request{DateFormat: p} }
	const text = "" // the column keeps its text
	all := cases{
		{Text: "0|-12|+7|9223372036854775807|-9223372036854775808", Want: "int 0 -12 7 9223372036854775807 -9223372036854775808"},
		{Text: "1|2.|.5|-1e3|1E-2|−4|NaN|-inf", Want: "float 1.0 2.0 0.5 -1000.0 0.01 -4.0 NaN -Infinity"},
		{Text: "10.357019999999999|1.000000000000000056e-01", Want: "float 10.357019999999999 0.1"},
		{Text: "TRUE|false|NA", Want: "bool true false nil"},
		{Text: "00731|10115|99999", Want: text},
		{Text: "12345678901234567890|10000000000000000000", Want: text},
		{Text: "+4915112345678|+14155550123", Want: text},
		{Text: "192.168.100.200|10.100.200.101", Want: text},
		{Text: "9007199254740993|0.5", Want: text, Notice: `line 3 has "0.5"`},
		{Text: "1|3.14159265358979323846", Want: text, Notice: "a float can hold"},
		{Text: "1|2|1e999", Want: text, Notice: `line 4 has "1e999"`},
		{Text: "1,234.5|12|1,000,000", Want: "float 1234.5 12.0 1000000.0"},
		{Text: "1.234,5|12|0,25", Want: "float 1234.5 12.0 0.25"},
		{Text: "1\u00a0234,5|1 000|2'000", Want: "float 1234.5 1000.0 2000.0"},
		{Text: "1,234|1,234,567|12,34,567", Want: "int 1234 1234567 1234567"},
		{Text: "1.234|1.234.567", Want: "int 1234 1234567"},
		{Text: "1,234|0,125", Want: "float 1.234 0.125"},
		{Text: "1.234|5.678", Want: "float 1.234 5.678"},
		{Text: "12|1,234|5,678", Want: text, Notice: `line 3 has "1,234", which could have a decimal mark or a thousands mark`},
		{Text: "1,234|5,678", Request: decimal('.'), Want: "int 1234 5678"},
		{Text: "1,234|5.678", Request: decimal(','), Want: "float 1.234 5678.0"},
		{Text: "1.5|2,5", Want: text, Notice: `line 3 has "2,5"`},
		{Text: "1|2|#DIV/0!|4", Want: text, Notice: `column "v" is text: line 4 has "#DIV/0!"`},
		{Text: "kg|1|2", Want: text, Notice: `line 2 has "kg"`},
		{Text: "$1.50|$2.00", Want: text, Notice: `line 2 has "$1.50"`},
		{Text: "12 kg|3 kg", Want: text, Notice: `line 2 has "12 kg"`},
		{Text: "(12.50)|3", Want: text, Notice: `line 2 has "(12.50)"`},
		{Text: "1.234e+05|2.500e-01", Want: "float 123400.0 0.25"},
		{Text: "1,234e+05|2,500e-01", Want: "float 123400.0 0.25"},
		{Text: "north|south|7", Want: text},
		{Text: "2024-01-31|2024/02/01|2 Feb 2024|Feb 3 2024|February 4, 2024|05-FEB-2024", Want: "date 2024-01-31 2024-02-01 2024-02-02 2024-02-03 2024-02-04 2024-02-05"},
		{Text: "03.04.2024|31.01.2024", Want: "date 2024-04-03 2024-01-31"},
		{Text: "03/04/2024|31/01/2024", Want: "date 2024-04-03 2024-01-31"},
		{Text: "3/4/2024|1/31/2024", Want: "date 2024-03-04 2024-01-31"},
		{Text: "01/01/2024|03/04/2024", Want: text, Notice: `line 3 has "03/04/2024", where the day or the month could be first`},
		{Text: "31/01/2024|01/31/2024", Want: text, Notice: `line 3 has "01/31/2024"`},
		{Text: "03/04/2024", Request: pattern("%m/%d/%Y"), Want: "date 2024-03-04"},
		{Text: "31/01/2024", Request: pattern("%m/%d/%Y"), Want: text, Notice: "'date-format"},
		{Text: "03/04/2024 9:30", Request: pattern("%d/%m/%Y"), Want: "timestamp 2024-04-03T09:30:00Z"},
		{Text: "20240131", Request: pattern("%Y%m%d"), Want: "date 2024-01-31"},
		{Text: "31/01/24", Want: text, Notice: "'date-format"},
		{Text: "2024-01-31|2024-02-30", Want: text, Notice: `line 3 has "2024-02-30"`},
		{Text: "2024-01-31|2024-01-31 08:26:00|2024-01-31T08:26:00.5+01:00", Want: "timestamp 2024-01-31T00:00:00Z 2024-01-31T08:26:00Z 2024-01-31T07:26:00.5Z"},
		{Text: "1/31/2024 12:05 AM|1/31/2024 1:05:09 pm|2024-01-31 08:26:00 UTC", Want: "timestamp 2024-01-31T00:05:00Z 2024-01-31T13:05:09Z 2024-01-31T08:26:00Z"},
		{Text: "2024-01-31T08:26:00.123456789Z", Want: text, Notice: "finer than a timestamp's microseconds"},
		{Text: "03.04.2024", Want: text, Notice: `'date-format "%d.%m.%Y" or "%m.%d.%Y"`},
		{Text: "03.04.2024", Request: pattern("%d.%m.%Y"), Want: "date 2024-04-03"},
		{Text: "2024-01-31T08:26:00.123456789Z", Request: typed("v", shard.Timestamp), Want: "timestamp 2024-01-31T08:26:00.123456Z"},
		{Text: "007|3.0|1e3", Request: typed("v", shard.Int), Want: "int 7 3 1000"},
		{Text: "1|0|yes|N", Request: typed("v", shard.Bool), Want: "bool true false true false"},
		{Text: "PT5M|P1D", Request: typed("v", shard.Duration), Want: "duration PT5M P1D"},
		{Text: "[1]|x|2", Request: typed("v", shard.Any), Want: `any [1] "x" 2`},
		{Text: "1|2.5", Request: typed("v", shard.Int), Err: `f1, line 3: column "v" has "2.5", which is not of type int`},
		{Text: "1.0000000000000001", Request: typed("v", shard.Int), Err: "not of type int"},
		{Text: "1.234", Request: typed("v", shard.Int), Err: "'decimal"},
		{Text: "1.000", Request: typed("v", shard.Int), Err: "'decimal"},
		{Text: "1,234", Request: typed("v", shard.Float), Err: "'decimal"},
		{Text: "03/04/2024", Request: typed("v", shard.Date), Err: "'date-format"},
		{Text: "2024-01-31 08:26", Request: typed("v", shard.Date), Err: "not of type date"},
		{Text: "9007199254740993", Request: request{Target: []exchange.Field{{Name: "id", Type: shard.Int}, {Name: "v", Type: shard.Float}}}, Err: "not of type float"},
	}
	for i, c := range all {
		cells := strings.Split(c.Text, "|")
		if c.Want == text {
			c.Want = `string "` + strings.Join(cells, `" "`) + `"`
		}
		c.Name, c.Text = c.Text, "id\tv\n0\t"+strings.Join(cells, "\n0\t")
		if c.Want = "id int" + strings.Repeat(" 0", len(cells)) + "; v " + c.Want; c.Err != "" {
			c.Want = ""
		}
		all[i] = c
	}
	exchangetest.Run(t, Format(), all)
}

func TestThousandsPoints(t *testing.T) {
	exchangetest.Run(t, Format(), cases{
		{Name: "beside decimal commas", Text: "a;b\n1.200;2,5\n", Want: `a string "1.200"; b float 2.5`, Notice: `line 2 has "1.200"`},
		{Name: "beside decimal points", Text: "a;b\n1.200;2.5\n", Want: `a float 1.2; b float 2.5`},
		{Name: "with semicolons", Text: "a;b\n1.200;2\n", Want: `a float 1.2; b int 2`, Notice: `if it marks thousands`},
	})
}

func TestMalformed(t *testing.T) {
	exchangetest.Run(t, Format(), cases{
		{Name: "empty", Text: "\n", Err: "f1 is empty"},
		{Name: "too many", Text: "a,b\n1,\"x\ny\"\n2,Smith, Jo\n", Err: `f1, line 4: too many cells: the row has 3 cells, but the header has 2; "Jo" follows column "b"`},
		{Name: "too few", Text: "a,b,c\n1,2,3\n4,5\n", Err: `line 3: too few cells: the row has 2 cells, but the header has 3; column "c" is missing after "5"`},
		{Name: "all too many", Text: "a,b\n1,2,3\n4,5,6\n", Err: "line 2: too many"},
		{Name: "all too many words", Text: "a,b\nx,y,z\nu,v,w\n", Err: "line 2: too many"},
		{Name: "all too few", Text: "a,b,c\nx,y\nu,v\n", Err: "line 2: too few"},
		{Name: "one short row", Text: "a,b\n1\n", Err: "line 2: too few"},
		{Name: "one long row", Text: "a,b\n1,2,3", Err: "line 2: too many"},
		{Name: "shifted into an empty cell", Text: "a,b,c\n1,x,\n2,Smith, Jo,\n3,y,\n", Err: "line 3: too many"},
		{Name: "one column of decimal commas", Text: "a\n1,5\n2,5\n", Err: "line 2: too many"},
		{Name: "unclosed quote", Text: "a,b\n1,2\n3,\"oops\n4,5\n", Err: `line 3: the quote that opens "oops" is never closed`},
		{Name: "unclosed quote before another", Text: "a,b\n3,\"oops\n4,\"x\"\n", Err: `line 2: the quote that opens "oops" is not closed`},
		{Name: "unclosed quote in the header", Text: "a,\"b\n1,2\n", Err: `line 1: the quote`},
		{Name: "text after quotes", Text: "a,b\n1,\"x\"y\n", Err: `line 2: the quoted cell "x" is followed by "y"`},
		{Name: "not UTF-8", Text: "Title\n\na,b\n1,x\n2,Zo\xeb\n", Err: `line 5: the text is not UTF-8 (byte 0xEB); name its encoding, as in 'encoding`},
		{Name: "not UTF-8 after a mark", Text: "\ufeffa\n\xeb\n", Err: "line 2: the text is not UTF-8"},
		{Name: "UTF-16 without a mark", Text: "a\x00,\x00b\x00\n\x00", Err: "'encoding"},
		{Name: "JSON Lines", Text: "{\"a\":1}\n{\"a\":2}\n", Err: "f1: the file looks like JSON; use read-jsonl"},
		{Name: "workbook", Text: "PK\x03\x04\x14\x00", Err: "Excel workbook"},
		{Name: "escapes in a message", Text: "a\n1\n\x1b[2J\n", Request: typed("a", shard.Int), Err: `"\x1b[2J"`},
		{Name: "unknown column in types", Text: "price\n1\n", Request: typed("prize", shard.Int), Err: `did you mean "price"`},
		{Name: "unknown column in an append", Text: "prize\n1\n", Request: request{Target: []exchange.Field{{Name: "price", Type: shard.Int}}}, Err: `the table has no column "prize"`},
		{Name: "two columns for one", Text: "a,A\n1,2\n", Request: request{Target: []exchange.Field{{Name: "a", Type: shard.Int}}}, Err: "are both the table's column"},
		{Name: "skip past the end", Text: "a\n1\n", Request: request{Skip: new(5)}, Err: "'skip is 5"},
		{Name: "second file", Text: "a,b\n1,2\n", More: "a,b\n1,2\n3\n", Err: "f2, line 3: too few"},
	})
}
