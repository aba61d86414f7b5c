package shard

import (
	"math"
	"testing"
)

func TestDecimalsTakeTheLeastScale(t *testing.T) {
	if c := wantEncoding(t, "decimal8", floats(3, 1.5, 1.25)); c.Scale() != 2 || c.Base() != 125 {
		t.Errorf("scale %d, base %d", c.Scale(), c.Base())
	}
	wantEncoding(t, "decimal32", floats(-0.001, 999.5, 2))
}

func TestNilBesideNegativeZeroHoldsZero(t *testing.T) {
	v := floats(math.Copysign(0, -1), 0, 1.5)
	v.Nils.Set(1)
	wantEncoding(t, "plain", v)
}

func TestWhatIsNoDecimalStaysPlain(t *testing.T) {
	tenth := 0.1
	for _, odd := range []float64{tenth + 0.2, math.Copysign(0, -1), math.NaN(), math.Inf(1), 1e300, 5e-324} {
		wantEncoding(t, "plain", floats(0, 1.5, odd))
	}
}
