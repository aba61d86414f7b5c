package parquet

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	pq "github.com/parquet-go/parquet-go"

	"github.com/memlisp/memlisp/shard"
)

func halfFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		size = math.NaN()
	}
	return math.Copysign(size, float64(int16(bits)))
}

func decimalLeaf(kind pq.Kind, scale int) leaf {
	const mostPlaces = 100 // the widest decimals in use have 76 digits
	if scale < 0 || scale > mostPlaces {
		panic(fmt.Sprintf("a decimal has %d places", scale))
	}
	power := math.Pow10(scale)
	// A float that prints as the decimal has kept its digits.
	fromBig := func(n *big.Int) (float64, bool) {
		text := decimalText(n, scale)
		f, _ := strconv.ParseFloat(text, 64)
		if scale > 0 {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		return f, strconv.FormatFloat(f, 'f', -1, 64) == text
	}
	fromInt := func(n int64) (int64, bool) {
		f, ok := float64(n)/power, true
		if n <= -1e15 || n >= 1e15 || scale > 22 { // where either side is not exact
			f, ok = fromBig(big.NewInt(n))
		}
		return int64(math.Float64bits(f)), ok
	}
	if kind == pq.Int32 || kind == pq.Int64 {
		return integral(shard.Float, fromInt, func(n int64) string { return decimalText(big.NewInt(n), scale) })
	}
	fromBytes := func(b []byte) (int64, bool) {
		if n, ok := smallInteger(b); ok {
			return fromInt(n)
		}
		f, ok := fromBig(twosComplement(b))
		return int64(math.Float64bits(f)), ok
	}
	return packed(shard.Float, kind, fromBytes, func(b []byte) string { return decimalText(twosComplement(b), scale) })
}

// smallInteger is twosComplement for a number that fits 64 bits.
func smallInteger(b []byte) (n int64, ok bool) {
	if len(b) > 0 && b[0] >= 0x80 {
		n = -1
	}
	for _, c := range b {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(c)
	}
	return n, true
}

func twosComplement(b []byte) *big.Int {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}

func decimalText(n *big.Int, scale int) string {
	digits, negative := strings.CutPrefix(n.String(), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}
