package relation

import (
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// Digits returns the column of the number whose digits are the codes. Their sizes must multiply to less than 2^63.
func (run *Run) Digits(codes ...*Code) *Column {
	size, reads := int64(1), []*Column(nil)
	for _, c := range codes {
		size, reads = size*int64(c.Size), append(reads, c.Reads...)
	}
	c := run.Derive(reads, func(*Reader) Kernel {
		number := digits[int64](codes)
		return func(r *Reader, out *expr.Vec) *expr.Vec {
			number(r, out.NewInts(shard.Int, r.Batch.Len(), 0, size-1))
			return out
		}
	})
	c.Type, c.standsIn = shard.Int, true
	return c
}

// Combined is Digits as a code, for sizes that multiply to at most MaxRows.
func Combined(codes ...*Code) *Code {
	if len(codes) == 1 {
		return codes[0]
	}
	all := &Code{Size: 1, Open: func() func(*Reader, []uint32) { return digits[uint32](codes) }}
	for _, c := range codes {
		all.Size, all.Reads = all.Size*c.Size, append(all.Reads, c.Reads...)
	}
	return all
}

func digits[N int64 | uint32](codes []*Code) func(r *Reader, out []N) {
	numberers := make([]func(*Reader) []uint32, len(codes))
	for i, c := range codes {
		numberers[i] = c.Numberer()
	}
	return func(r *Reader, out []N) {
		switch len(codes) {
		case 0:
			clear(out)
		case 1:
			for i, digit := range numberers[0](r)[:len(out)] {
				out[i] = N(digit)
			}
		default:
			appendDigit(numberers[0](r), N(codes[1].Size), numberers[1](r), out)
			for i := 2; i < len(codes); i++ {
				appendDigit(out, N(codes[i].Size), numberers[i](r), out)
			}
		}
	}
}

func appendDigit[M, N int64 | uint32](numbers []M, base N, digits []uint32, out []N) {
	numbers, digits = numbers[:len(out)], digits[:len(out)]
	for i := range out {
		out[i] = N(numbers[i])*base + N(digits[i])
	}
}

// Digit returns the column of numbers / unit % base.
func (run *Run) Digit(numbers *Column, unit, base int64) *Column {
	return run.Derive([]*Column{numbers}, func(*Reader) Kernel {
		var room []int64
		return func(r *Reader, out *expr.Vec) *expr.Vec {
			digits := out.NewInts(shard.Int, r.Batch.Len(), 0, base-1)
			// Numbers mostly count up, and then the next digit needs no division.
			next, rest, digit := int64(0), int64(0), int64(0)
			for i, number := range r.Places(r.Read(numbers), &room) {
				if number != next {
					rest, digit = number%unit, number/unit%base
				}
				digits[i], next = digit, number+1
				if rest++; rest == unit {
					if rest, digit = 0, digit+1; digit == base {
						digit = 0
					}
				}
			}
			return out
		}
	})
}
