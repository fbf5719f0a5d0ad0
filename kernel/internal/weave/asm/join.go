package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The layout of weave's field.
const (
	fieldLiteral = 0
	fieldLongest = 8
	fieldSpans   = 24
	fieldBytes   = 48
	fieldSize    = 72
)

func join() {
	TEXT("joinAVX2", NOSPLIT, "func(dst []byte, spans []uint64, fields []byte, literals []byte, tail uint64) int")
	dst, literals, end, row := base("dst"), base("literals"), length("fields"), zero()
	IMUL3Q(Imm(fieldSize), end, end)
	ADDQ(base("fields"), end)
	from, n, f, start := GP64(), GP64(), GP64(), GP64()

	// move copies n bytes: sixteen in line, and the rest out of line if longest is more than that.
	var rests []func()
	move := func(name string, longest Op) {
		head := XMM()
		VMOVDQU(Mem{Base: from}, head)
		VMOVDQU(head, Mem{Base: dst})
		CMPQ(longest, Imm(16))
		JA(LabelRef(name + "Rest"))
		Label(name + "Done")
		ADDQ(n, dst)
		rests = append(rests, func() {
			i, v := GP64(), YMM()
			Label(name + "Rest")
			MOVL(U32(16), i.As32())
			Label(name + "Loop")
			VMOVDQU(Mem{Base: from, Index: i, Scale: 1}, v)
			VMOVDQU(v, Mem{Base: dst, Index: i, Scale: 1})
			ADDQ(Imm(32), i)
			CMPQ(i, n)
			JAE(LabelRef(name + "Done"))
			JMP(LabelRef(name + "Loop"))
		})
	}
	unpack := func(span Mem, bytes Op) {
		MOVL(span, n.As32())
		MOVL(span.Offset(4), from.As32())
		ADDQ(bytes, from)
	}

	Label("row")
	MOVQ(dst, start)
	Load(Param("fields").Base(), f)
	CMPQ(f, end)
	JAE(LabelRef("tail"))
	Label("field")
	unpack(Mem{Base: f, Disp: fieldLiteral}, literals)
	move("literal", n)
	spans := GP64()
	MOVQ(Mem{Base: f, Disp: fieldSpans}, spans)
	unpack(Mem{Base: spans, Index: row, Scale: 8}, Mem{Base: f, Disp: fieldBytes})
	move("span", Mem{Base: f, Disp: fieldLongest})
	ADDQ(Imm(fieldSize), f)
	CMPQ(f, end)
	JB(LabelRef("field"))

	Label("tail")
	Load(Param("tail"), from)
	MOVL(from.As32(), n.As32())
	SHRQ(Imm(32), from)
	ADDQ(literals, from)
	move("tail", n)
	MOVQ(dst, n)
	SUBQ(start, n)
	SUBQ(base("dst"), start)
	SHLQ(Imm(32), start)
	ORQ(n, start)
	MOVQ(start, Mem{Base: base("spans"), Index: row, Scale: 8})
	INCQ(row)
	CMPQ(row, length("spans"))
	JB(LabelRef("row"))

	SUBQ(base("dst"), dst)
	Store(dst, ReturnIndex(0))
	VZEROUPPER()
	RET()
	for _, rest := range rests {
		rest()
	}
}
