package kernel

import "math"

// SumCodes adds the codes up.
func SumCodes[L Lane](codes []L) uint64 {
	sum, done := fastSum(codes)
	for _, code := range codes[done:] {
		sum += uint64(code)
	}
	return sum
}

// Sum adds the values up, in an order that depends only on how many there are.
// Integers wrap around. There must be at least one value.
func Sum[T Number](values []T) T {
	const ways = 8 // independent chains, so that no addition waits for the one before
	sum, rest := values[0], values[1:]
	if len(values) >= 2*ways {
		a, b, c, d, e, f, g, h := values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7]
		for rest = values[ways:]; len(rest) >= ways; rest = rest[ways:] {
			a, b, c, d = a+rest[0], b+rest[1], c+rest[2], d+rest[3]
			e, f, g, h = e+rest[4], f+rest[5], g+rest[6], h+rest[7]
		}
		sum = ((a + b) + (c + d)) + ((e + f) + (g + h))
	}
	for _, v := range rest {
		sum += v
	}
	return sum
}

// Widen sets out[i] to base+codes[i], and returns that part of out.
func Widen[L Lane](codes []L, base int64, out []int64) []int64 {
	out = out[:len(codes)]
	for i := fastWiden(codes, base, out); i < len(codes); i++ {
		out[i] = base + int64(codes[i])
	}
	return out
}

// Rebase sets out[i] to by+codes[i], wrapping around.
func Rebase[L Lane](codes []L, by uint32, out []uint32) {
	out = out[:len(codes)]
	for i := fastRebase(codes, by, out); i < len(codes); i++ {
		out[i] = by + uint32(codes[i])
	}
}

// Unscale sets out[i] to float64(base+codes[i])/power, and returns that part of
// out. The integers lie within ±2^53, and power is 10^k for k from 0 to 15.
func Unscale[L Lane](codes []L, base int64, power float64, out []float64) []float64 {
	out = out[:len(codes)]
	for i := fastUnscale(codes, base, power, out); i < len(codes); i++ {
		out[i] = float64(base+int64(codes[i])) / power
	}
	return out
}

// An Op is an arithmetic operation.
type Op uint8

// The operations.
const (
	Add Op = iota
	Sub
	Mul
	Div // of floats only
)

// Arithmetic sets out[i] to a[i] op b[i], and returns that part of out, which
// may be a or b. Integers wrap around.
func Arithmetic[T Number](op Op, a, b, out []T) []T {
	b, out = b[:len(a)], out[:len(a)]
	done := fastArithmetic(op, a, b, out)
	x, y, z := a[done:], b[done:], out[done:]
	switch op {
	case Add:
		for i := range x {
			z[i] = x[i] + y[i]
		}
	case Sub:
		for i := range x {
			z[i] = x[i] - y[i]
		}
	case Mul:
		for i := range x {
			z[i] = x[i] * y[i]
		}
	case Div:
		for i := range x {
			z[i] = x[i] / y[i]
		}
	}
	return out
}

// LookUp sets out[i] to table[keys[i]-low]-1 until it meets a zero in the table, and
// returns how many it has set.
func LookUp[K Lane | int64](keys []K, low K, table, out []uint32) (n int) {
	const zeroMet = 1 << 31
	out = out[:len(keys)]
	for ; n+4 <= len(keys); n += 4 {
		k := (*[4]K)(keys[n : n+4])
		a, b, c, d := table[k[0]-low]-1, table[k[1]-low]-1, table[k[2]-low]-1, table[k[3]-low]-1
		if a|b|c|d >= zeroMet {
			break
		}
		o := (*[4]uint32)(out[n : n+4])
		o[0], o[1], o[2], o[3] = a, b, c, d
	}
	for ; n < len(keys) && table[keys[n]-low] != 0; n++ {
		out[n] = table[keys[n]-low] - 1
	}
	return n
}

// A Rounding is a way to make a float whole.
type Rounding uint8

// The roundings.
const (
	Nearest Rounding = iota // ties go to the even neighbour
	Floor
	Ceiling
	Truncate
)

// Round sets out[i] to values[i] rounded, and returns that part of out.
func Round(mode Rounding, values, out []float64) []float64 {
	out = out[:len(values)]
	// A loop for each lets the compiler use the instruction.
	switch mode {
	case Nearest:
		for i, x := range values {
			out[i] = math.RoundToEven(x)
		}
	case Floor:
		for i, x := range values {
			out[i] = math.Floor(x)
		}
	case Ceiling:
		for i, x := range values {
			out[i] = math.Ceil(x)
		}
	case Truncate:
		for i, x := range values {
			out[i] = math.Trunc(x)
		}
	}
	return out
}
