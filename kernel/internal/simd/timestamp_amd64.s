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

WORDS(two52, 0x4330000000000000)
WORDS(two52LessHalf, 0x432FFFFFFFFFFFFF)
WORDS(daysPerMilli, 0x3E48DAEA1D7F4CF7)
WORDS(millisPerDay, 86400000)
WORDS(quartersBefore1970, 2877875)
WORDS(daysIn400Years, 146097)
WORDS(daysIn4Years, 1461)
WORDS(monthSlope, 2141)
WORDS(monthStart, 197913)
WORDS(lastOfDecember, 305)
WORDS(n1, 1)
WORDS(n3, 3)
WORDS(n12, 12)
WORDS(n60, 60)
WORDS(n100, 100)
WORDS(n1000, 1000)

// Reciprocals, each exact for its dividends with the shift that follows its use.
WORDS(by146097, 963315389)
WORDS(by1461, 2939745)
WORDS(by2141, 31345)
WORDS(by1000, 274877907)
WORDS(by3600, 37283)
WORDS(by60, 139811)
WORDS(by100, 41)
WORDS(by10, 0x199A199A199A199A)
WORDS(tensWeight, 0x09FF09FF09FF09FF) // 10<<8 - 1

// The places of the digits, and the text around them, in "YYYY-MM-DDThh:mm" and ":ss.mmmZ".
LANES(headPlaces, 0x8005048003020100, 0x0B0A800908800706)
LANES(headText, 0x2D30302D30303030, 0x30303A3030543030)
LANES(tailPlaces, 0x8007068080050480, 0x800F0E80800D0C80)
LANES(tailText, 0x5A3030302E30303A, 0x5A3030302E30303A)

#define DIVIDE(x, reciprocal, shift, quotient) \
	VPMULUDQ reciprocal<>(SB), x, quotient; \
	VPSRLQ   $shift, quotient, quotient

// REDUCE takes quotient * divisor from x.
#define REDUCE(x, quotient, divisor) \
	VPMULUDQ divisor<>(SB), quotient, Y15; \
	VPSUBQ   Y15, x, x

// PAIRS joins four numbers below 100 in a, as eight digits.
#define PAIRS(a, b, c, d) \
	VPSLLQ   $16, b, b;                  \
	VPSLLQ   $32, c, c;                  \
	VPSLLQ   $48, d, d;                  \
	VPOR     b, a, a;                    \
	VPOR     d, c, c;                    \
	VPOR     c, a, a;                    \
	VPMULHUW by10<>(SB), a, Y15;         \
	VPMULLW  tensWeight<>(SB), Y15, Y15; \
	VPSLLW   $8, a, a;                   \
	VPSUBW   Y15, a, a

// func putFours(text *byte, millis *uint64, fours int)
TEXT ·putFours(SB), NOSPLIT, $0-24
	MOVQ text+0(FP), DI
	MOVQ millis+8(FP), SI
	MOVQ fours+16(FP), CX

next:
	// The day is (millis + 0.5) / millisPerDay in floats, where the half outweighs the rounding.
	VMOVDQU     (SI), Y0
	VPOR        two52<>(SB), Y0, Y1
	VSUBPD      two52LessHalf<>(SB), Y1, Y1
	VMULPD      daysPerMilli<>(SB), Y1, Y1
	VCVTTPD2DQY Y1, X1
	VPMOVZXDQ   X1, Y1
	REDUCE(Y0, Y1, millisPerDay)

	// The date, as in value.Civil: century Y2, year Y3, month Y4, day Y1.
	VPSLLQ   $2, Y1, Y1
	VPADDQ   quartersBefore1970<>(SB), Y1, Y1
	DIVIDE(Y1, by146097, 47, Y2)
	REDUCE(Y1, Y2, daysIn400Years)
	VPOR     n3<>(SB), Y1, Y1
	DIVIDE(Y1, by1461, 32, Y3)
	REDUCE(Y1, Y3, daysIn4Years)
	VPSRLQ   $2, Y1, Y1
	VPCMPGTD lastOfDecember<>(SB), Y1, Y5
	VPMULUDQ monthSlope<>(SB), Y1, Y1
	VPADDQ   monthStart<>(SB), Y1, Y1
	VPSRLQ   $16, Y1, Y4
	VPMULHUW by2141<>(SB), Y1, Y1
	VPSRLQ   $10, Y1, Y1
	VPADDQ   n1<>(SB), Y1, Y1
	VPSUBD   Y5, Y3, Y3
	VPAND    n12<>(SB), Y5, Y5
	VPSUBQ   Y5, Y4, Y4
	VPCMPEQQ n100<>(SB), Y3, Y5
	VPSUBQ   Y5, Y2, Y2
	VPANDN   Y3, Y5, Y3
	PAIRS(Y2, Y3, Y4, Y1)

	// The clock: hour Y8, minute Y7, second Y6, tenths Y9, and the rest Y0.
	DIVIDE(Y0, by1000, 38, Y6)
	DIVIDE(Y6, by60, 23, Y7)
	DIVIDE(Y6, by3600, 27, Y8)
	REDUCE(Y0, Y6, n1000)
	REDUCE(Y6, Y7, n60)
	REDUCE(Y7, Y8, n60)
	DIVIDE(Y0, by100, 12, Y9)
	REDUCE(Y0, Y9, n100)
	PAIRS(Y8, Y7, Y6, Y0)

	// The heads of rows 0 and 2 go to Y0, those of rows 1 and 3 to Y1, and all tails to Y8.
	VPUNPCKLQDQ Y8, Y2, Y0
	VPUNPCKHQDQ Y8, Y2, Y1
	VPSHUFB     headPlaces<>(SB), Y0, Y0
	VPSHUFB     headPlaces<>(SB), Y1, Y1
	VPSHUFB     tailPlaces<>(SB), Y8, Y8
	VPSLLQ      $32, Y9, Y9
	VPOR        headText<>(SB), Y0, Y0
	VPOR        headText<>(SB), Y1, Y1
	VPOR        tailText<>(SB), Y8, Y8
	VPOR        Y9, Y8, Y8

	VEXTRACTI128 $1, Y8, X9
	VMOVDQU      X0, (DI)
	VMOVQ        X8, 16(DI)
	VMOVDQU      X1, 24(DI)
	VMOVHPD      X8, 40(DI)
	VEXTRACTI128 $1, Y0, 48(DI)
	VMOVQ        X9, 64(DI)
	VEXTRACTI128 $1, Y1, 72(DI)
	VMOVHPD      X9, 88(DI)

	ADDQ $32, SI
	ADDQ $96, DI
	DECQ CX
	JNZ  next
	VZEROUPPER
	RET
