package lisp

import "math/big"

// DefaultMaxIntBits is the size of the largest integer, unless the host's
// Config says otherwise.
const DefaultMaxIntBits = 1 << 18

// IsExact reports whether v is an exact integer of any size.
func (v Value) IsExact() bool { return v.IsInt() || v.IsBig() }

// AsBig returns the exact integer v, which must not be changed.
func (v Value) AsBig() *big.Int {
	if v.IsBig() {
		return v.Big()
	}
	return big.NewInt(v.AsInt())
}

// BigOperands is AsBig without an allocation, for use until its next call.
func (t *Thread) BigOperands(a, b Value) (x, y *big.Int) {
	operand := func(v Value, room *big.Int) *big.Int {
		if v.IsBig() {
			return v.Big()
		}
		return room.SetInt64(v.AsInt())
	}
	return operand(a, &t.operands[0]), operand(b, &t.operands[1])
}

// Integer returns the new integer b, after checking its size against the limit
// and counting its memory and the work that it took.
func (t *Thread) Integer(b *big.Int) Value {
	v := Big(b)
	if v.IsBig() {
		t.CheckIntBits(b.BitLen())
		t.Alloc(32 + 8*cap(b.Bits()))
		t.Step(len(b.Bits()) / 8)
	}
	return v
}

// CheckIntBits raises an error if an integer may not have that many bits.
func (t *Thread) CheckIntBits(n int) {
	if limit := t.MaxIntBits(); n > limit {
		panic(asError(integerTooLarge(limit)))
	}
}

// MaxIntBits returns the size of the largest integer.
func (t *Thread) MaxIntBits() int {
	if limit := t.Config().MaxIntBits; limit > 0 {
		return limit
	}
	return DefaultMaxIntBits
}
