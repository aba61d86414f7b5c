package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quads is the number of registers that a block of 64-bit numbers fills.
const quads = block / 4

func (l lane) quad(codes *stream, i int) reg.VecVirtual {
	v := asm.YMM()
	l.widen(codes.at(4*i*l.bytes), v)
	return v
}

func zero() reg.VecVirtual {
	v := asm.YMM()
	asm.VPXOR(v, v, v)
	return v
}

func sumCodes(l lane) {
	codes := l.begin("sum", "blocks int) uint64")
	sums, none := [2]reg.VecVirtual{zero(), zero()}, zero()
	eachBlock(func() {
		if l.bytes == 1 {
			for i, sum := range sums {
				v := asm.YMM()
				asm.VPSADBW(codes.at(i*vector), none, v)
				asm.VPADDQ(v, sum, sum)
			}
			return
		}
		for i := range quads {
			asm.VPADDQ(l.quad(codes, i), sums[i%2], sums[i%2])
		}
	}, codes)
	asm.VPADDQ(sums[1], sums[0], sums[0])
	sum, other, result := sums[0].AsX(), asm.XMM(), asm.GP64()
	asm.VEXTRACTI128(operand.U8(1), sums[0], other)
	asm.VPADDQ(other, sum, sum)
	asm.VPSRLDQ(operand.U8(8), sum, other)
	asm.VPADDQ(other, sum, sum)
	asm.VMOVQ(sum, result)
	asm.Store(result, asm.ReturnIndex(0))
	end()
}

// fillQuads writes quad(i) to the i-th place of each block of the parameter "out".
func fillQuads(quad func(i int) reg.VecVirtual, in ...*stream) {
	out := open("out", block*8)
	eachBlock(func() {
		for i := range quads {
			asm.VMOVDQU(quad(i), out.at(i*vector))
		}
	}, append(in, out)...)
	end()
}

func widen(l lane) {
	codes := l.begin("widen", "blocks int, base int64, out *int64)")
	base := spread(asm.VPBROADCASTQ, load("base"))
	fillQuads(func(i int) reg.VecVirtual {
		v := l.quad(codes, i)
		asm.VPADDQ(base, v, v)
		return v
	}, codes)
}

func rebase(l lane) {
	codes := l.begin("rebase", "blocks int, by uint64, out *uint32)")
	by, out := spread(asm.VPBROADCASTD, load("by")), open("out", block*4)
	eachBlock(func() {
		for i := range block / 8 {
			v := asm.YMM()
			l.to32(codes.at(8*i*l.bytes), v)
			asm.VPADDD(by, v, v)
			asm.VMOVDQU(v, out.at(i*vector))
		}
	}, codes, out)
	end()
}

// unscale divides without the slow instruction: it multiplies by the inverse, and
// corrects that once by the exact remainder. The error left is near 2^-52 of the
// last place, and a quotient by 10^15 or less is never that near half of it.
func unscale(l lane) {
	codes := l.begin("unscale", "blocks int, base, power, inverse float64, out *float64)")
	base, power, inverse := spreadFloat("base"), spreadFloat("power"), spreadFloat("inverse")
	twoTo52 := spreadConstant(math.Float64bits(1 << 52))
	fillQuads(func(i int) reg.VecVirtual {
		v, quotient := l.quad(codes, i), asm.YMM()
		asm.VPOR(twoTo52, v, v)
		asm.VSUBPD(twoTo52, v, v)
		asm.VADDPD(base, v, v)
		asm.VMULPD(inverse, v, quotient)
		asm.VFNMADD231PD(power, quotient, v)
		asm.VFMADD231PD(inverse, v, quotient)
		return quotient
	}, codes)
}

func arithmetic(name string, op instruction) {
	begin(name+"Floats", "func(a, b *float64, blocks int, out *float64)")
	a, b := open("a", block*8), open("b", block*8)
	fillQuads(func(i int) reg.VecVirtual {
		v := loadVector(a, i)
		op(b.at(i*vector), v, v)
		return v
	}, a, b)
}
