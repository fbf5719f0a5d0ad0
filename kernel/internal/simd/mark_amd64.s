//go:build !purego

#include "textflag.h"

// func markAVX2(dst *byte, conditions *uint64, rows int, truth byte)
TEXT ·markAVX2(SB), NOSPLIT, $0-25
	MOVQ         dst+0(FP), DI
	MOVQ         conditions+8(FP), SI
	MOVQ         rows+16(FP), CX
	MOVBLZX      truth+24(FP), AX
	VMOVD        AX, X5
	VPBROADCASTB X5, X5
	VPXOR        Y4, Y4, Y4

loop:
	VPCMPEQQ (SI), Y4, Y0
	VPCMPEQQ 32(SI), Y4, Y1
	VPCMPEQQ 64(SI), Y4, Y2
	VPCMPEQQ 96(SI), Y4, Y3

	// Packing works within each half of a register, so the halves end up with alternate pairs of rows.
	VPACKSSDW    Y1, Y0, Y0
	VPACKSSDW    Y3, Y2, Y2
	VPACKSSDW    Y2, Y0, Y0
	VPACKSSWB    Y0, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPUNPCKLWD   X1, X0, X0
	VPABSB       X0, X0
	VPXOR        X5, X0, X0
	VMOVDQU      X0, (DI)
	ADDQ         $128, SI
	ADDQ         $16, DI
	SUBQ         $16, CX
	JNZ          loop
	VZEROUPPER
	RET

// func clearMarkedAVX2(words *uint64, marks *byte, rows int)
TEXT ·clearMarkedAVX2(SB), NOSPLIT, $0-24
	MOVQ  words+0(FP), DI
	MOVQ  marks+8(FP), SI
	MOVQ  rows+16(FP), CX
	VPXOR Y4, Y4, Y4

loop:
	VPMOVZXBQ (SI), Y0
	VPMOVZXBQ 4(SI), Y1
	VPCMPEQQ  Y4, Y0, Y0
	VPCMPEQQ  Y4, Y1, Y1
	VPAND     (DI), Y0, Y0
	VPAND     32(DI), Y1, Y1
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	ADDQ      $64, DI
	ADDQ      $8, SI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET
