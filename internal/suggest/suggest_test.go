package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"region", "qty", "price", "prices", "x", "größe"}
	for name, want := range map[string]string{
		"regoin": "region", "QTY": "qty", "qyt": "qty", "prise": "price", "pricess": "prices",
		"X": "x", "große": "größe", "y": "", "customer": "", "": "",
	} {
		if got, ok := Nearest(name, names); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v, want %q", name, got, ok, want)
		}
	}
}
