//go:build !purego

#include "textflag.h"

// LANES defines a vector whose two 16-byte lanes are both lo, hi. WORDS defines one of four equal words.
#define LANES(name, lo, hi) \
	DATA  name<>+0(SB)/8, $lo;  \
	DATA  name<>+8(SB)/8, $hi;  \
	DATA  name<>+16(SB)/8, $lo; \
	DATA  name<>+24(SB)/8, $hi; \
	GLOBL name<>(SB), RODATA|NOPTR, $32
#define WORDS(name, x) LANES(name, x, x)

WORDS(nibbles, 0x0F0F0F0F0F0F0F0F)
LANES(hex, 0x3736353433323130, 0x6665646362613938)

// The places of the digits, and the hyphens, in the first and the last 16 characters of a UUID.
DATA  uuidPlaces<>+0(SB)/8, $0x0706050403020100
DATA  uuidPlaces<>+8(SB)/8, $0x0D0C800B0A090880
DATA  uuidPlaces<>+16(SB)/8, $0x0706050480030201
DATA  uuidPlaces<>+24(SB)/8, $0x0F0E0D0C0B0A0908
GLOBL uuidPlaces<>(SB), RODATA|NOPTR, $32

DATA  uuidHyphens<>+0(SB)/8, $0x0000000000000000
DATA  uuidHyphens<>+8(SB)/8, $0x00002D000000002D
DATA  uuidHyphens<>+16(SB)/8, $0x000000002D000000
DATA  uuidHyphens<>+24(SB)/8, $0x0000000000000000
GLOBL uuidHyphens<>(SB), RODATA|NOPTR, $32

// func uuidsAVX2(text *byte, firsts, seconds *uint64, rows int)
TEXT ·uuidsAVX2(SB), NOSPLIT, $0-32
	MOVQ    text+0(FP), DI
	MOVQ    firsts+8(FP), SI
	MOVQ    seconds+16(FP), DX
	MOVQ    rows+24(FP), CX
	VMOVDQU hex<>(SB), Y2
	VMOVDQU nibbles<>(SB), Y3
	VMOVDQU uuidPlaces<>(SB), Y4
	VMOVDQU uuidHyphens<>(SB), Y5

next:
	VMOVQ     (SI), X0
	VMOVHPD   (DX), X0, X0
	VPMOVZXBW X0, Y0
	VPSRLW    $4, Y0, Y1
	VPSLLW    $8, Y0, Y0
	VPOR      Y1, Y0, Y0
	VPAND     Y3, Y0, Y0
	VPSHUFB   Y0, Y2, Y0
	VPSHUFB   Y4, Y0, Y1
	VPOR      Y5, Y1, Y1

	// The first two stores are for the three digits in the middle; the last two cover the rest of them.
	VMOVDQU      X0, 2(DI)
	VEXTRACTI128 $1, Y0, 19(DI)
	MOVB         $'-', 18(DI)
	VMOVDQU      X1, (DI)
	VEXTRACTI128 $1, Y1, 20(DI)

	ADDQ $8, SI
	ADDQ $8, DX
	ADDQ $36, DI
	DECQ CX
	JNZ  next
	VZEROUPPER
	RET
