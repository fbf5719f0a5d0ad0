package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// assemble emits the loop around the kernel's vector form. It expects len(dst) to be padded.
func (k kernel) assemble() {
	build.TEXT(k.form("AVX2"), build.NOSPLIT, "func("+k.params()+")")
	build.Pragma("noescape")
	dst, rows := build.Load(build.Param("dst").Base(), build.GP64()), build.Load(build.Param("dst").Len(), build.GP64())
	var bases []reg.Register
	for _, name := range names(k.columns) {
		bases = append(bases, build.Load(build.Param(name).Base(), build.GP64()))
	}
	var scalars []vec
	for _, name := range names(k.scalars) {
		scalars = append(scalars, broadcast(name))
	}
	row := build.GP64()
	at := func(base reg.Register, i int) operand.Mem {
		return operand.Mem{Base: base, Index: row, Scale: 8, Disp: 32 * i}
	}
	build.XORQ(row, row)
	build.JMP(operand.LabelRef("check"))

	build.Label("loop")
	var args []vec
	for _, base := range bases {
		column := make(vec, k.width)
		for i := range column {
			column[i] = build.YMM()
			build.VMOVDQU(at(base, i), column[i])
		}
		args = append(args, column)
	}
	for i, result := range k.vector(append(args, scalars...)) {
		build.VMOVDQU(result, at(dst, i))
	}
	build.ADDQ(operand.U8(4*k.width), row)

	build.Label("check")
	build.CMPQ(row, rows)
	build.JLT(operand.LabelRef("loop"))
	build.VZEROUPPER()
	build.RET()
}

// broadcast copies a scalar parameter to every lane.
func broadcast(param string) vec {
	lanes := build.YMM()
	build.VMOVQ(build.Load(build.Param(param), build.GP64()), lanes.AsX())
	build.VPBROADCASTQ(lanes.AsX(), lanes)
	return vec{lanes}
}
