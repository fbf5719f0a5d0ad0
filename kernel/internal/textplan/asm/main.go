// Command asm generates the AVX2 loops of package textplan. Their contracts are those of the plain loops in loops.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // With dots, avo reads like assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // With dots, avo reads like assembly.
	. "github.com/mmcloughlin/avo/reg"     //nolint:revive // With dots, avo reads like assembly.
)

func main() {
	ConstraintExpr("!purego")
	extent()
	contains()
	escapeQuotes()
	pool := constants{}
	for groups := 1; groups <= 3; groups++ {
		digits(pool, groups)
	}
	join()
	Generate()
}

func base(name string) Register { return Load(Param(name).Base(), GP64()) }

func length(name string) Register { return Load(Param(name).Len(), GP64()) }

func zero() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func extent() {
	TEXT("extentAVX2", NOSPLIT, "func(words []uint64) (least, most uint64)")
	at, last, least, most := base("words"), length("words"), YMM(), YMM()
	Comment("Start with the last four words, so that the loop needs no tail.")
	LEAQ(Mem{Base: at, Index: last, Scale: 8, Disp: -32}, last)
	VMOVDQU(Mem{Base: last}, least)
	VMOVDQA(least, most)
	Label("loop")
	VPMINUD(Mem{Base: at}, least, least)
	VPMAXUD(Mem{Base: at}, most, most)
	ADDQ(Imm(32), at)
	CMPQ(at, last)
	JB(LabelRef("loop"))
	reduce := func(op func(...Op), v VecVirtual, result string) {
		other, r := XMM(), GP64()
		VEXTRACTI128(Imm(1), v, other)
		op(other, v.AsX(), v.AsX())
		VPSHUFD(Imm(0xee), v.AsX(), other)
		op(other, v.AsX(), v.AsX())
		VMOVQ(v.AsX(), r)
		Store(r, Return(result))
	}
	reduce(VPMINUD, least, "least")
	reduce(VPMAXUD, most, "most")
	VZEROUPPER()
	RET()
}

func contains() {
	TEXT("containsAVX2", NOSPLIT, "func(b []byte, set *byte) bool")
	b, n, set, i := base("b"), length("b"), Load(Param("set"), GP64()), zero()
	table, below, none, v, hits, mask := YMM(), YMM(), YMM(), YMM(), YMM(), GP64()
	VBROADCASTI128(Mem{Base: set}, table)
	VPBROADCASTB(Mem{Base: set, Disp: 16}, below)
	VPXOR(none, none, none)
	Label("loop")
	VMOVDQU(Mem{Base: b, Index: i, Scale: 1}, v)
	VPSHUFB(v, table, hits)
	VPCMPEQB(v, hits, hits)
	VPSUBUSB(v, below, v)
	VPCMPGTB(none, v, v)
	VPOR(v, hits, hits)
	VPMOVMSKB(hits, mask.As32())
	TESTL(mask.As32(), mask.As32())
	JNZ(LabelRef("hit"))
	ADDQ(Imm(32), i)
	CMPQ(i, n)
	JB(LabelRef("loop"))
	JMP(LabelRef("done"))
	Label("hit")
	BSFL(mask.As32(), mask.As32())
	ADDQ(mask, i)
	Label("done")
	Comment("A hit in the padding does not count.")
	found := GP8()
	CMPQ(i, n)
	SETCS(found)
	Store(found, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// escapings lays out, for each mask of quotes among eight bytes, the shuffle that puts a ninth byte before each.
func escapings() Mem {
	table := GLOBL("escapings", RODATA|NOPTR)
	for mask := range 256 {
		var shuffle [2]uint64
		n := 0
		for i := range 8 {
			for _, from := range []int{8, i}[1-mask>>i&1:] {
				shuffle[n/8] |= uint64(from) << (n % 8 * 8)
				n++
			}
		}
		DATA(16*mask, U64(shuffle[0]))
		DATA(16*mask+8, U64(shuffle[1]))
	}
	return table
}

func escapeQuotes() {
	shuffles := escapings()
	TEXT("escapeQuotesAVX2", NOSPLIT, "func(dst, text []byte, escape uint64) int")
	dst, text, left, n := base("dst"), base("text"), length("text"), zero()
	table, mask, count, quotes, v, hits := GP64(), GP64(), GP64(), XMM(), XMM(), XMM()
	LEAQ(shuffles, table)
	MOVQ(U64(0x2222222222222222), mask)
	VMOVQ(mask, quotes)
	escape := XMM()
	VMOVQ(Load(Param("escape"), GP64()), escape)
	put := func() {
		POPCNTL(mask.As32(), count.As32())
		SHLL(Imm(4), mask.As32())
		VPUNPCKLQDQ(escape, v, v)
		VPSHUFB(Mem{Base: table, Index: mask, Scale: 1}, v, v)
		VMOVDQU(v, Mem{Base: dst, Index: n, Scale: 1})
		ADDQ(count, n)
	}
	Label("loop")
	VMOVQ(Mem{Base: text}, v)
	VPCMPEQB(v, quotes, hits)
	VPMOVMSKB(hits, mask.As32())
	MOVBLZX(mask.As8(), mask.As32())
	CMPQ(left, Imm(8))
	JBE(LabelRef("last"))
	put()
	ADDQ(Imm(8), n)
	ADDQ(Imm(8), text)
	SUBQ(Imm(8), left)
	JMP(LabelRef("loop"))
	Label("last")
	Comment("Quotes in the padding do not count.")
	keep := zero()
	BTSQ(left, keep)
	DECQ(keep)
	ANDQ(keep, mask)
	put()
	ADDQ(left, n)
	Store(n, ReturnIndex(0))
	RET()
}
