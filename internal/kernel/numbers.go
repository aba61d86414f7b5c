package kernel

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

// LookUp sets out[i] to table[places[i]]-1 until it meets a zero in the table,
// and returns how many it has set.
func LookUp[L Lane](places []L, table, out []uint32) int {
	out = out[:len(places)]
	for i, place := range places {
		entry := table[place]
		if entry == 0 {
			return i
		}
		out[i] = entry - 1
	}
	return len(places)
}
