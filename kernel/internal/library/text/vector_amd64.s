//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// LANES defines a vector whose two 16-byte lanes are both lo, hi. WORDS defines one of four equal words.
#define LANES(name, lo, hi) \
	DATA  name<>+0(SB)/8, $lo;  \
	DATA  name<>+8(SB)/8, $hi;  \
	DATA  name<>+16(SB)/8, $lo; \
	DATA  name<>+24(SB)/8, $hi; \
	GLOBL name<>(SB), RODATA|NOPTR, $32
#define WORDS(name, x) LANES(name, x, x)

// XXH3 starts with rotations and xors only, so its key can be applied last, as key ^ key<<<49 ^ key<<<24.
WORDS(mixedKey, 0x18BAD3D405C264CA)
LANES(rotate56, 0x0007060504030201, 0x080F0E0D0C0B0A09)
WORDS(prime, 0x9FB21C651E98DF25)
WORDS(primeSwapped, 0x1E98DF259FB21C65)
WORDS(highHalf, 0xFFFFFFFF00000000)
WORDS(eight, 8)
WORDS(ones, 0x0001000100010001)
WORDS(sixteens, 0x1010101010101010)
WORDS(saturate, 0x7070707070707070)

// EACH applies a stage to the four vectors of chains in turn, so that their latencies overlap. A stage gets the
// states, their picks so far, and two spare registers.
#define EACH(stage) \
	stage(Y0, Y4, Y8, Y12);  \
	stage(Y1, Y5, Y9, Y13);  \
	stage(Y2, Y6, Y10, Y14); \
	stage(Y3, Y7, Y11, Y15)

#define ROTATE(x, picks, s, t) \
	VPSHUFD $0xB1, x, s;          \
	VPSHUFB rotate56<>(SB), x, t; \
	VPXOR   mixedKey<>(SB), s, s; \
	VPXOR   t, s, s;              \
	VPSLLQ  $17, x, t;            \
	VPSRLQ  $47, x, x;            \
	VPXOR   t, s, s;              \
	VPXOR   s, x, x

#define MULTIPLY(x, picks, s, t) \
	VPMULLD  primeSwapped<>(SB), x, s; \
	VPMULUDQ prime<>(SB), x, x;        \
	VPSLLQ   $32, s, t;                \
	VPAND    highHalf<>(SB), s, s;     \
	VPADDQ   t, x, x;                  \
	VPADDQ   s, x, x

#define FOLD35(x, picks, s, t) \
	VPSRLQ $35, x, s;         \
	VPADDQ eight<>(SB), s, s; \
	VPXOR  s, x, x

#define FOLD28(x, picks, s, t) \
	VPSRLQ $28, x, s; \
	VPXOR  s, x, x

// SHRINK leaves in the low half of s a small number with the same remainder as x.
#define SHRINK(x, picks, s, t) \
	VPMADDUBSW smallSet_weights(AX), x, s; \
	VPMADDWD   ones<>(SB), s, s;           \
	VPSHUFD    $0xB1, s, t;                \
	VPADDD     smallSet_bias(AX), s, s;    \
	VPADDD     t, s, s

// PICK shifts the remainder of s into picks, from the top.
#define PICK(x, picks, s, t) \
	VPMULUDQ smallSet_reciprocal(AX), s, t; \
	VPSHUFD  $0xB1, t, t;                   \
	VPMULUDQ smallSet_size(AX), t, t;       \
	VPSUBD   t, s, s;                       \
	VPSRLQ   $8, picks, picks;              \
	VPSLLQ   $56, s, s;                     \
	VPOR     s, picks, picks

#define CLEAR(x, picks, s, t) VPXOR picks, picks, picks

#define ALIGN(x, picks, s, t) \
	VPSRLQ X15, picks, picks; \
	VPXOR  s, s, s

// SPELL adds to s the letters of the picks below 16, from the table in Y0, and moves on to the next 16.
#define SPELL(x, picks, s, t) \
	VPADDUSB saturate<>(SB), picks, t; \
	VPSHUFB  t, Y0, t;                 \
	VPOR     t, s, s;                  \
	VPSUBB   sixteens<>(SB), picks, picks

// func drawAVX2(set *smallSet, letters, states *uint64, blocks, steps int)
TEXT ·drawAVX2(SB), NOSPLIT, $0-40
	MOVQ set+0(FP), AX
	MOVQ letters+8(FP), DI
	MOVQ states+16(FP), SI
	MOVQ blocks+24(FP), CX
	MOVQ $8, R8
	SUBQ steps+32(FP), R8
	SHLQ $3, R8

block:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	EACH(CLEAR)
	MOVQ    steps+32(FP), BX

step:
	EACH(ROTATE)
	EACH(MULTIPLY)
	EACH(FOLD35)
	EACH(MULTIPLY)
	EACH(FOLD28)
	EACH(SHRINK)
	EACH(PICK)
	DECQ BX
	JNZ  step

	VMOVDQU Y0, (SI)
	VMOVDQU Y1, 32(SI)
	VMOVDQU Y2, 64(SI)
	VMOVDQU Y3, 96(SI)
	VMOVQ   R8, X15
	EACH(ALIGN)

spell:
	VBROADCASTI128 smallSet_letters(AX)(BX*1), Y0
	EACH(SPELL)
	ADDQ           $16, BX
	CMPQ           BX, smallSet_size(AX)
	JB             spell

	VMOVDQU Y8, (DI)
	VMOVDQU Y9, 32(DI)
	VMOVDQU Y10, 64(DI)
	VMOVDQU Y11, 96(DI)
	ADDQ    $128, SI
	ADDQ    $128, DI
	DECQ    CX
	JNZ     block
	VZEROUPPER
	RET
