//go:build linux && amd64 && !purego

#include "funcdata.h"

// The frame and its stack check give the runtime a place to stop the goroutine between runs.

// func call(code *byte, words *uint64)
TEXT ·call(SB), 0, $8-16
	NO_LOCAL_POINTERS
	MOVQ code+0(FP), AX
	MOVQ words+8(FP), DI
	CALL AX
	RET
