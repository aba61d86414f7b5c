// Gen writes the AVX2 kernels of package kernel. Each takes pointers and a
// positive count of 64-element blocks; the Go callers do the rest.
package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	block  = 64 // elements, one word of a mask
	vector = 32 // bytes in a register
	line   = 64 // bytes in a cache line
	// ahead is how far the first input is fetched in advance. The processor's own
	// prefetching stops at each page, and between the batches of a column.
	ahead = 4096
)

func main() {
	asm.ConstraintExpr("!purego")
	for _, l := range lanes {
		codesInRange(l)
		sumCodes(l)
		widen(l)
		rebase(l)
		unscale(l)
	}
	intsInRange()
	floatsInRange()
	bytesInSet()
	maskRows()
	bytePairs()
	flipCase()
	joinPlanes()
	arithmetic("add", asm.VADDPD)
	arithmetic("sub", asm.VSUBPD)
	arithmetic("mul", asm.VMULPD)
	arithmetic("div", asm.VDIVPD)
	asm.Generate()
}

// An instruction is one of avo's functions.
type instruction = func(...operand.Op)

// A lane holds the instructions for codes of one width.
type lane struct {
	bytes                                    int
	broadcast, sub, least, same, widen, to32 instruction
}

var lanes = []lane{
	{1, asm.VPBROADCASTB, asm.VPSUBB, asm.VPMINUB, asm.VPCMPEQB, asm.VPMOVZXBQ, asm.VPMOVZXBD},
	{2, asm.VPBROADCASTW, asm.VPSUBW, asm.VPMINUW, asm.VPCMPEQW, asm.VPMOVZXWQ, asm.VPMOVZXWD},
	{4, asm.VPBROADCASTD, asm.VPSUBD, asm.VPMINUD, asm.VPCMPEQD, asm.VPMOVZXDQ, func(ops ...operand.Op) { asm.VMOVDQU(ops[0], ops[1]) }},
}

// begin starts the function for this width, whose first parameter is the codes.
func (l lane) begin(name, signature string) *stream {
	begin(fmt.Sprint(name, 8*l.bytes), fmt.Sprintf("func(codes *uint%d, %s", 8*l.bytes, signature))
	return open("codes", block*l.bytes)
}

func begin(name, signature string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
}

// A stream is a pointer parameter that moves on by stride bytes for each block.
type stream struct {
	base   reg.Register
	stride int
}

func open(param string, stride int) *stream { return &stream{load(param), stride} }

func (s *stream) at(offset int) operand.Mem { return operand.Mem{Base: s.base, Disp: offset} }

func load(param string) reg.Register { return asm.Load(asm.Param(param), asm.GP64()) }

// spread fills a register with copies of an integer.
func spread(broadcast instruction, from reg.Register) reg.VecVirtual {
	v := asm.YMM()
	asm.VMOVQ(from, v.AsX())
	broadcast(v.AsX(), v)
	return v
}

func spreadConstant(bits uint64) reg.VecVirtual {
	r := asm.GP64()
	asm.MOVQ(operand.U64(bits), r)
	return spread(asm.VPBROADCASTQ, r)
}

func spreadFloat(param string) reg.VecVirtual {
	v := asm.YMM()
	asm.VBROADCASTSD(asm.Load(asm.Param(param), asm.XMM()), v)
	return v
}

// eachBlock repeats body as often as the parameter "blocks" says.
func eachBlock(body func(), streams ...*stream) {
	blocks := load("blocks")
	asm.Label("block")
	if streams[0].stride >= line {
		for at := 0; at < streams[0].stride; at += line {
			asm.PREFETCHT0(streams[0].at(ahead + at))
		}
	}
	body()
	for _, s := range streams {
		asm.ADDQ(operand.U32(s.stride), s.base)
	}
	asm.DECQ(blocks)
	asm.JNZ(operand.LabelRef("block"))
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}
