package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fillMask writes a word for each block of in. Part i of a word is the top bits,
// width in all, that gather takes from test(i).
func fillMask(in *stream, width int, gather func(from, to operand.Op), test func(part int) reg.VecVirtual) {
	out := open("out", 8)
	eachBlock(func() {
		word := asm.GP64()
		gather(test(0), word.As32())
		for part := 1; part < block/width; part++ {
			bits := asm.GP64()
			gather(test(part), bits.As32())
			asm.SHLQ(operand.U8(part*width), bits)
			asm.ORQ(bits, word)
		}
		asm.MOVQ(word, out.at(0))
	}, in, out)
	end()
}

func loadVector(s *stream, i int) reg.VecVirtual {
	v := asm.YMM()
	asm.VMOVDQU(s.at(i*vector), v)
	return v
}

// codesInRange tests code-low <= span, unsigned, as min(code-low, span) == code-low.
func codesInRange(l lane) {
	codes := l.begin("inRange", "blocks int, low, span uint64, out *uint64)")
	low, span := spread(l.broadcast, load("low")), spread(l.broadcast, load("span"))
	test := func(i int) reg.VecVirtual {
		v, capped := loadVector(codes, i), asm.YMM()
		l.sub(low, v, v)
		l.least(span, v, capped)
		l.same(capped, v, v)
		return v
	}
	switch l.bytes {
	case 1:
		fillMask(codes, 32, asm.VPMOVMSKB, test)
	case 2:
		fillMask(codes, 32, asm.VPMOVMSKB, func(part int) reg.VecVirtual {
			v := test(2 * part)
			asm.VPACKSSWB(test(2*part+1), v, v)
			asm.VPERMQ(operand.U8(0b11_01_10_00), v, v) // packing interleaves the halves
			return v
		})
	default:
		fillMask(codes, 8, asm.VMOVMSKPS, test)
	}
}

func intsInRange() {
	begin("inRange64", "func(values *int64, blocks int, low, high int64, out *uint64)")
	values := open("values", block*8)
	low, high := spread(asm.VPBROADCASTQ, load("low")), spread(asm.VPBROADCASTQ, load("high"))
	ones := spreadConstant(1<<64 - 1)
	fillMask(values, 4, asm.VMOVMSKPD, func(part int) reg.VecVirtual {
		v, below := loadVector(values, part), asm.YMM()
		asm.VPCMPGTQ(v, low, below)
		asm.VPCMPGTQ(high, v, v)
		asm.VPOR(below, v, v)
		asm.VPXOR(ones, v, v)
		return v
	})
}

func floatsInRange() {
	const lessOrEqual = operand.U8(0x12) // false for NaN
	begin("inRangeFloats", "func(values *float64, blocks int, low, high float64, out *uint64)")
	values := open("values", block*8)
	low, high := spreadFloat("low"), spreadFloat("high")
	fillMask(values, 4, asm.VMOVMSKPD, func(part int) reg.VecVirtual {
		v, above := loadVector(values, part), asm.YMM()
		asm.VCMPPD(lessOrEqual, v, low, above)
		asm.VCMPPD(lessOrEqual, high, v, v)
		asm.VPAND(above, v, v)
		return v
	})
}

// bytesInSet looks a code's low four bits up in the half of the set that its top
// bit chooses, and picks from that byte the bit that the other three name.
func bytesInSet() {
	begin("inSet8", "func(codes *uint8, blocks int, set *[32]uint8, out *uint64)")
	codes, set := open("codes", block), open("set", 0)
	lower, upper := asm.YMM(), asm.YMM()
	asm.VBROADCASTI128(set.at(0), lower)
	asm.VBROADCASTI128(set.at(16), upper)
	top, three := spreadConstant(0x8080808080808080), spreadConstant(0x0707070707070707)
	powers := spreadConstant(0x8040201008040201)
	fillMask(codes, 32, asm.VPMOVMSKB, func(part int) reg.VecVirtual {
		v, row, other := loadVector(codes, part), asm.YMM(), asm.YMM()
		asm.VPSHUFB(v, lower, row) // zero where the top bit is set
		asm.VPXOR(top, v, other)
		asm.VPSHUFB(other, upper, other)
		asm.VPOR(other, row, row)
		asm.VPSRLW(operand.U8(4), v, v)
		asm.VPAND(three, v, v)
		asm.VPSHUFB(v, powers, v)
		asm.VPAND(v, row, row)
		asm.VPCMPEQB(v, row, row)
		return row
	})
}

// maskRows copies, for each byte of the mask, the places of its bits from a table.
func maskRows() {
	begin("maskRows", "func(mask *uint8, blocks int, first uint64, places *[256][8]uint8, out *uint16)")
	mask, places, out := open("mask", 8), load("places"), load("out")
	first, step := spread(asm.VPBROADCASTW, load("first")).AsX(), spreadConstant(0x0008000800080008).AsX()
	eachBlock(func() {
		for i := range 8 {
			bits, rows := asm.GP64(), asm.XMM()
			asm.MOVBQZX(mask.at(i), bits)
			asm.VPMOVZXBW(operand.Mem{Base: places, Index: bits, Scale: 8}, rows)
			asm.VPADDW(first, rows, rows)
			asm.VMOVDQU(rows, operand.Mem{Base: out})
			asm.POPCNTQ(bits, bits)
			asm.LEAQ(operand.Mem{Base: out, Index: bits, Scale: 2}, out)
			asm.VPADDW(step, first, first)
		}
	}, mask)
	end()
}
