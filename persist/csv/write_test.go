package csv

import (
	"testing"

	"github.com/memlisp/memlisp/persist/exchange/exchangetest"
)

func TestRoundTrip(t *testing.T) {
	exchangetest.RoundTrip(t, Format(), request{}, true)
	exchangetest.RoundTrip(t, Format(), request{Separator: ';', Decimal: ','}, true)
	exchangetest.RoundTrip(t, Format(), request{Separator: '-', RawFormulas: true}, true)
}

func TestTextStaysText(t *testing.T) {
	const raw = "=name,n\n=cmd(),-1\n@a,\n+a,\n-1+2,\n'=b,\n\" x\",\n\"\",\n\"a;b\",\n,\"\"\n"
	const escaped = "'=name,n\n'=cmd(),-1\n'@a,\n'+a,\n-1+2,\n''=b,\n\" x\",\n\"\",\n\"a;b\",\n,\"\"\n"
	table := exchangetest.Read(t, Format(), request{RawFormulas: true}, raw).Table
	if got := exchangetest.Write(t, Format(), request{}, table); got != escaped {
		t.Errorf("got %q", got)
	}
	if got := exchangetest.Write(t, Format(), request{RawFormulas: true}, table); got != raw {
		t.Errorf("without escapes, got %q", got)
	}
}

func TestTextLikeASepLine(t *testing.T) {
	for _, r := range []request{{}, {NoHeader: true}} {
		const text = "sep=,\n\"sep=;\"\nx\n"
		if got := exchangetest.Write(t, Format(), r, exchangetest.Read(t, Format(), r, text).Table); got != text {
			t.Errorf("got %q", got)
		}
	}
}
