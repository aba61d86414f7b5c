// Package wire takes apart bytes that may be damaged. A caller reads on without
// checking, and asks for the error once at the end.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
)

// A Reader consumes bytes. After its first error it yields only zeros.
type Reader struct {
	Data []byte // what is left
	Err  error  // the first
}

// Fail ends the reading, unless err is nil.
func (r *Reader) Fail(err error) {
	if r.Err == nil && err != nil {
		r.Data, r.Err = nil, err
	}
}

// Require ends the reading with a problem, unless ok is true.
func (r *Reader) Require(ok bool, problem string) {
	if !ok {
		r.Fail(errors.New(problem))
	}
}

// More reports whether any bytes are left.
func (r *Reader) More() bool { return len(r.Data) > 0 }

// Take returns the next n bytes, without copying them.
func (r *Reader) Take(n int) []byte {
	if r.Require(n <= len(r.Data), "it is cut short"); r.Err != nil {
		return nil
	}
	taken := r.Data[:n:n]
	r.Data = r.Data[n:]
	return taken
}

// Uvarint reads a number that must not exceed limit.
func (r *Reader) Uvarint(limit uint64) uint64 {
	x, n := binary.Uvarint(r.Data)
	if r.Require(n > 0 && x <= limit, "a number is out of range"); r.Err != nil {
		return 0
	}
	r.Data = r.Data[n:]
	return x
}

// UpTo is Uvarint for a count or a place.
func (r *Reader) UpTo(limit int) int { return int(r.Uvarint(uint64(limit))) }

// Varint reads a signed number.
func (r *Reader) Varint() int64 {
	zigzag := r.Uvarint(math.MaxUint64)
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}
