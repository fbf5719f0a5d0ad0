package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // With dots, avo reads like assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // With dots, avo reads like assembly.
	. "github.com/mmcloughlin/avo/reg"     //nolint:revive // With dots, avo reads like assembly.
)

// The layout of textplan's field.
const (
	fieldLiteral = 0
	fieldLongest = 8
	fieldSpans   = 24
	fieldBytes   = 48
	fieldSize    = 72
)

const streams = 4

// joiner holds the registers of the join loop, and the rare paths, which go after it.
type joiner struct {
	dst, n [streams]GPVirtual
	// gap is the distance in bytes between the words of rows that are written together.
	gap  Register
	rare []func()
}

func join() {
	TEXT("joinAVX2", NOSPLIT,
		"func(dst []byte, region int, ends []uint64, fields []byte, literals []byte, tail uint64)")
	j := joiner{gap: length("ends")}
	SHLQ(Imm(1), j.gap)
	row, end := AllocLocal(8), AllocLocal(8)
	MOVQ(U32(0), row)
	last := length("fields")
	IMUL3Q(Imm(fieldSize), last, last)
	ADDQ(base("fields"), last)
	MOVQ(last, end)
	for k := range streams {
		j.dst[k], j.n[k] = GP64(), GP64()
		Load(Param("region"), j.dst[k])
		IMUL3Q(Imm(uint64(k)), j.dst[k], j.dst[k])
		ADDQ(base("dst"), j.dst[k])
	}

	Label("row")
	f, spans := base("fields"), GP64()
	Label("field")
	Comment("Load the lengths first, as the places of the stores depend on them.")
	MOVQ(Mem{Base: f, Disp: fieldSpans}, spans)
	ADDQ(row, spans)
	j.eachWord(spans, func(k int, span Mem) { MOVL(span, j.n[k].As32()) })
	j.literal("literal", Mem{Base: f, Disp: fieldLiteral})
	CMPQ(Mem{Base: f, Disp: fieldLongest}, Imm(16))
	JA(LabelRef("long"))
	j.spans(f, spans, false)
	j.rare = append(j.rare, func() {
		Label("long")
		j.spans(f, spans, true)
		JMP(LabelRef("next"))
	})
	Label("next")
	ADDQ(Imm(fieldSize), f)
	CMPQ(f, end)
	JB(LabelRef("field"))

	tail, err := Param("tail").Resolve()
	if err != nil {
		panic(err)
	}
	ends, origin := base("ends"), base("dst")
	ADDQ(row, ends)
	j.literal("tail", tail.Addr)
	j.eachWord(ends, func(k int, end Mem) {
		MOVQ(j.dst[k], j.n[k])
		SUBQ(origin, j.n[k])
		MOVQ(j.n[k], end)
	})
	ADDQ(Imm(8), row)
	CMPQ(row, j.gap)
	JB(LabelRef("row"))
	VZEROUPPER()
	RET()
	for _, path := range j.rare {
		path()
	}
}

// eachWord visits the word of each stream's row, given that of the first.
func (j *joiner) eachWord(first Register, visit func(k int, word Mem)) {
	visit(0, Mem{Base: first})
	visit(1, Mem{Base: first, Index: j.gap, Scale: 1})
	visit(2, Mem{Base: first, Index: j.gap, Scale: 2})
	second := GP64()
	LEAQ(Mem{Base: first, Index: j.gap, Scale: 1}, second)
	visit(3, Mem{Base: second, Index: j.gap, Scale: 2})
}

// literal copies a literal run to every stream.
func (j *joiner) literal(name string, span Mem) {
	from, n, head := GP64(), GP64(), XMM()
	MOVQ(span, from)
	MOVL(from.As32(), n.As32())
	SHRQ(Imm(32), from)
	ADDQ(base("literals"), from)
	Label(name)
	VMOVDQU(Mem{Base: from}, head)
	for _, dst := range j.dst {
		VMOVDQU(head, Mem{Base: dst})
	}
	CMPQ(n, Imm(16))
	JA(LabelRef(name + "More"))
	for _, dst := range j.dst {
		ADDQ(n, dst)
	}
	j.rare = append(j.rare, func() {
		Label(name + "More")
		for _, r := range append(j.dst[:], from) {
			ADDQ(Imm(16), r)
		}
		SUBQ(Imm(16), n)
		JMP(LabelRef(name))
	})
}

// spans copies each stream's span of field f: 16 bytes, and if long, 32 more at least once.
func (j *joiner) spans(f, spans Register, long bool) {
	j.eachWord(spans, func(k int, span Mem) {
		from, head := GP64(), XMM()
		MOVL(span.Offset(4), from.As32())
		ADDQ(Mem{Base: f, Disp: fieldBytes}, from)
		VMOVDQU(Mem{Base: from}, head)
		VMOVDQU(head, Mem{Base: j.dst[k]})
		if long {
			i, v, loop := GP64(), YMM(), fmt.Sprint("long", k)
			MOVL(U32(16), i.As32())
			Label(loop)
			VMOVDQU(Mem{Base: from, Index: i, Scale: 1}, v)
			VMOVDQU(v, Mem{Base: j.dst[k], Index: i, Scale: 1})
			ADDQ(Imm(32), i)
			CMPQ(i, j.n[k])
			JB(LabelRef(loop))
		}
		ADDQ(j.n[k], j.dst[k])
	})
}
