package main

import (
	"fmt"
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// joinPlanes writes the kernels that put codes together from their byte planes,
// and leave the greatest code of each lane in most.
func joinPlanes() {
	for _, l := range []struct {
		bytes             int
		widen, shift, max instruction
	}{
		{2, asm.VPMOVZXBW, asm.VPSLLW, asm.VPMAXUW},
		{4, asm.VPMOVZXBD, asm.VPSLLD, asm.VPMAXUD},
	} {
		begin(fmt.Sprint("join", 8*l.bytes),
			fmt.Sprintf("func(planes *uint8, length int, blocks int, out *uint%d, most *[%d]uint%[1]d)", 8*l.bytes, vector/l.bytes))
		length, planes := load("length"), make([]*stream, l.bytes)
		for k := range planes {
			planes[k] = open("planes", block)
			for range k {
				asm.ADDQ(length, planes[k].base)
			}
		}
		out, most := open("out", block*l.bytes), spreadConstant(0)
		eachBlock(func() {
			for i := 0; i < block; i += vector / l.bytes {
				codes, part := asm.YMM(), asm.YMM()
				l.widen(planes[0].at(i), codes)
				for k := 1; k < l.bytes; k++ {
					l.widen(planes[k].at(i), part)
					l.shift(operand.U8(8*k), part, part)
					asm.VPOR(part, codes, codes)
				}
				l.max(codes, most, most)
				asm.VMOVDQU(codes, out.at(i*l.bytes))
			}
		}, slices.Concat(planes, []*stream{out})...)
		asm.VMOVDQU(most, operand.Mem{Base: load("most")})
		end()
	}
}
