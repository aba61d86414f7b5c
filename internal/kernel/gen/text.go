package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// bytePairs marks where codes holds x and others holds y.
func bytePairs() {
	codes := lanes[0].begin("pairs", "others *uint8, blocks int, x, y uint64, out *uint64)")
	others := asm.GP64() // as a distance, so that one stream moves both
	asm.MOVQ(load("others"), others)
	asm.SUBQ(codes.base, others)
	x, y := spread(asm.VPBROADCASTB, load("x")), spread(asm.VPBROADCASTB, load("y"))
	fillMask(codes, 32, asm.VPMOVMSKB, func(part int) reg.VecVirtual {
		first, second := asm.YMM(), asm.YMM()
		asm.VPCMPEQB(codes.at(part*vector), x, first)
		asm.VPCMPEQB(codes.at(part*vector).Idx(others, 1), y, second)
		asm.VPAND(second, first, first)
		return first
	})
}

func flipCase() {
	codes := lanes[0].begin("flipCase", "blocks int, a uint64)")
	a, span, caseBit := spread(asm.VPBROADCASTB, load("a")), spreadConstant(0x1919191919191919), spreadConstant(0x2020202020202020)
	eachBlock(func() {
		for i := range block / vector {
			v, letter, capped := loadVector(codes, i), asm.YMM(), asm.YMM()
			asm.VPSUBB(a, v, letter)
			asm.VPMINUB(span, letter, capped)
			asm.VPCMPEQB(capped, letter, letter)
			asm.VPAND(caseBit, letter, letter)
			asm.VPXOR(letter, v, v)
			asm.VMOVDQU(v, codes.at(i*vector))
		}
	}, codes)
	end()
}
