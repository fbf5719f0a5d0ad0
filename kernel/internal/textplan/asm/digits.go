package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // With dots, avo reads like assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // With dots, avo reads like assembly.
	. "github.com/mmcloughlin/avo/reg"     //nolint:revive // With dots, avo reads like assembly.
)

// Factors that repeat a value in each part of a word.
const (
	perByte   = 0x0101010101010101
	per16Bits = 0x0001000100010001
)

// constants holds the vectors that have been laid out so far.
type constants map[[4]uint64]Mem

func (c constants) vector(words [4]uint64) Mem {
	if _, ok := c[words]; !ok {
		c[words] = GLOBL(fmt.Sprintf("vector%d", len(c)), RODATA|NOPTR)
		for i, w := range words {
			DATA(8*i, U64(w))
		}
	}
	return c[words]
}

func (c constants) all(w uint64) Mem { return c.vector([4]uint64{w, w, w, w}) }

// do emits an instruction with two sources, and returns its result.
func do(op func(...Op), a, b Op) VecVirtual {
	r := YMM()
	op(a, b, r)
	return r
}

// adapt gives an instruction of fixed arity the shape that do takes.
func adapt(op func(a, b, r Op)) func(...Op) { return func(o ...Op) { op(o[0], o[1], o[2]) } }

// divide splits x by d. The quotient is first estimated as (x>>drop)*factor>>shift, which is at most one too small.
func (c constants) divide(x VecVirtual, d uint64, drop uint64, factor, shift uint64) (q, r VecVirtual) {
	q = do(VPSRLQ, Imm(shift), do(VPMULUDQ, c.all(factor), do(VPSRLQ, Imm(drop), x)))
	r = do(VPSUBQ, do(VPMULUDQ, c.all(d), q), x)
	if d>>32 != 0 {
		r = do(VPSUBQ, do(VPSLLQ, Imm(32), do(VPMULUDQ, c.all(d>>32), q)), r)
	}
	short := do(VPCMPGTQ, c.all(d-1), r)
	return do(VPSUBQ, short, q), do(VPSUBQ, do(adapt(VPAND), c.all(d), short), r)
}

// eightDigits spreads each word, which is below 1e8, into a digit for each byte.
func (c constants) eightDigits(x VecVirtual) VecVirtual {
	q := do(VPSRLQ, Imm(45), do(VPMULUDQ, c.all(3518437209), x))
	return c.fourDigits(do(adapt(VPOR), q, do(VPSLLQ, Imm(32), do(VPSUBQ, do(VPMULUDQ, c.all(1e4), q), x))))
}

// fourDigits does the same for each half word, which is below 1e4.
func (c constants) fourDigits(x VecVirtual) VecVirtual {
	q := do(VPSRLW, Imm(3), do(VPMULHUW, c.all(5243*per16Bits), x))
	x = do(adapt(VPOR), q, do(VPSLLD, Imm(16), do(VPSUBW, do(VPMULLW, c.all(100*per16Bits), q), x)))
	q = do(VPMULHUW, c.all(6554*per16Bits), x)
	return do(VPSUBW, do(VPMULLW, c.all((10<<8-1)*per16Bits), q), do(VPSLLW, Imm(8), x))
}

func digits(c constants, groups int) {
	TEXT(fmt.Sprintf("digits%dAVX2", 8*groups), NOSPLIT, "func(cells []byte, spans, words []uint64, width int)")
	cells, spans, words, n, i := base("cells"), base("spans"), base("words"), length("words"), zero()
	size := uint64(4 << groups)
	width, ends, none := YMM(), YMM(), YMM()
	VMOVQ(Load(Param("width"), GP64()), width.AsX())
	VPBROADCASTQ(width.AsX(), width)
	var first [4]uint64
	for lane := range first {
		first[lane] = (uint64(lane)*size + 8*uint64(groups)) << 32
	}
	VMOVDQU(c.vector(first), ends)
	VPXOR(none, none, none)

	Label("loop")
	x := YMM()
	VMOVDQU(Mem{Base: words, Index: i, Scale: 8}, x)
	var parts []VecVirtual
	var q VecVirtual
	if groups == 3 {
		q, x = c.divide(x, 1e16, 32, 1<<84/10_000_000_000_000_000, 52)
		parts = append(parts, c.fourDigits(do(VPSLLQ, Imm(32), q)))
	}
	if groups >= 2 {
		q, x = c.divide(x, 1e8, 22, 1<<58/100_000_000, 36)
		parts = append(parts, c.eightDigits(q))
	}
	parts = append(parts, c.eightDigits(x))

	Comment("Count the leading zeros. In each group they are the bytes below the lowest set bit.")
	var leading, allZero VecVirtual
	for k, part := range parts {
		below := do(adapt(VPANDN), do(VPADDQ, c.all(1<<64-1), part), part)
		flags := do(adapt(VPAND), c.all(perByte), do(VPSRLQ, Imm(7), below))
		if k == 0 {
			leading = flags
		} else {
			leading = do(VPADDB, do(adapt(VPAND), allZero, flags), leading)
		}
		if k < groups-1 {
			isZero := do(VPCMPEQQ, none, part)
			if k > 0 {
				isZero = do(adapt(VPAND), allZero, isZero)
			}
			allZero = isZero
		}
		parts[k] = do(adapt(VPOR), c.all('0'*perByte), part)
	}
	count := YMM()
	VMOVDQU(c.all(8*uint64(groups)), count)
	count = do(VPMAXUD, width, do(VPSUBQ, do(adapt(VPSADBW), none, leading), count))
	VMOVDQU(do(VPSUBQ, do(VPSLLQ, Imm(32), count), do(VPADDQ, count, ends)), Mem{Base: spans, Index: i, Scale: 8})
	VPADDQ(c.all(4*size<<32), ends, ends)

	storeCells(Mem{Base: cells}, parts)
	ADDQ(U32(4*size), cells)
	ADDQ(Imm(4), i)
	CMPQ(i, n)
	JB(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

// storeCells transposes the groups of four rows into their cells.
func storeCells(to Mem, parts []VecVirtual) {
	if len(parts) == 1 {
		VMOVDQU(parts[0], to)
		return
	}
	store := func(at int, halves uint64, a, b VecVirtual) {
		v := YMM()
		VPERM2I128(Imm(halves), b, a, v)
		VMOVDQU(v, to.Offset(at))
	}
	const lowHalves, highHalves = 0x20, 0x31
	even, odd := do(VPUNPCKLQDQ, parts[1], parts[0]), do(VPUNPCKHQDQ, parts[1], parts[0])
	if len(parts) == 2 {
		store(0, lowHalves, even, odd)
		store(32, highHalves, even, odd)
		return
	}
	oddLast := do(VPUNPCKHQDQ, parts[2], parts[2])
	store(0, lowHalves, even, parts[2])
	store(32, lowHalves, odd, oddLast)
	store(64, highHalves, even, parts[2])
	store(96, highHalves, odd, oddLast)
}
