package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// vec is one value for all the rows of a loop turn: a register for each four rows, or one operand that they share.
// Emitting an instruction for all of them in turn interleaves independent chains, which hides latency.
type vec []operand.Op

// emit gives the result of an instruction. Operands are in the assembler's order: the right-hand one comes first, and
// only it may be a constant.
func emit(instruction func(...operand.Op), args ...vec) vec {
	n := 0
	for _, a := range args {
		n = max(n, len(a))
	}
	result := make(vec, n)
	for i := range result {
		var ops []operand.Op
		for _, a := range args {
			ops = append(ops, a[i%len(a)])
		}
		result[i] = build.YMM()
		instruction(append(ops, result[i])...)
	}
	return result
}

func fixed(instruction func(y, x, dst operand.Op), y, x vec) vec {
	return emit(func(o ...operand.Op) { instruction(o[0], o[1], o[2]) }, y, x)
}

func imm(n uint8) vec { return vec{operand.U8(n)} }

// pool holds the constants in read-only memory, so that they take no registers.
type pool map[[4]uint64]vec

func (p pool) lanes(words [4]uint64) vec {
	if p[words] == nil {
		p[words] = vec{build.GLOBL(fmt.Sprintf("constant%d", len(p)), build.RODATA|build.NOPTR)}
		for i, w := range words {
			build.DATA(8*i, operand.U64(w))
		}
	}
	return p[words]
}

func (p pool) all(w uint64) vec { return p.lanes([4]uint64{w, w, w, w}) }

func (x vec) add(y vec) vec      { return emit(build.VPADDQ, y, x) }
func (x vec) sub(y vec) vec      { return emit(build.VPSUBQ, y, x) }
func (x vec) and(y vec) vec      { return fixed(build.VPAND, y, x) }
func (x vec) or(y vec) vec       { return fixed(build.VPOR, y, x) }
func (x vec) xor(y vec) vec      { return fixed(build.VPXOR, y, x) }
func (x vec) unless(m vec) vec   { return fixed(build.VPANDN, x, m) }
func (x vec) shl(n uint8) vec    { return emit(build.VPSLLQ, imm(n), x) }
func (x vec) shr(n uint8) vec    { return emit(build.VPSRLQ, imm(n), x) }
func (x vec) equals(y vec) vec   { return emit(build.VPCMPEQQ, y, x) }
func (x vec) fadd(y vec) vec     { return emit(build.VADDPD, y, x) }
func (x vec) fsub(y vec) vec     { return emit(build.VSUBPD, y, x) }
func (x vec) fmul(y vec) vec     { return emit(build.VMULPD, y, x) }
func (x vec) xorShr(n uint8) vec { return x.xor(x.shr(n)) }

// truth turns a mask into 1 or 0.
func (x vec) truth() vec { return x.shr(63) }

// swap exchanges the halves of each word.
func (x vec) swap() vec { return emit(build.VPSHUFD, imm(0xB1), x) }

// mul32 is the full product of the low halves.
func (x vec) mul32(y vec) vec { return emit(build.VPMULUDQ, y, x) }

// mul is the wrapping product with y, whose high half is the low half of yHigh.
func (x vec) mul(y, yHigh vec) vec {
	return x.swap().mul32(y).add(x.mul32(yHigh)).shl(32).add(x.mul32(y))
}

// The predicates of VCMPPD. All but floatNe are false for NaN.
const (
	floatEq = 0x00
	floatNe = 0x04
	floatLt = 0x11
	floatLe = 0x12
)

func (x vec) fcmp(predicate uint8, y vec) vec { return emit(build.VCMPPD, imm(predicate), y, x) }

// choose is a where the top bit of x is set, else b.
func (x vec) choose(a, b vec) vec {
	return emit(func(o ...operand.Op) { build.VBLENDVPD(o[0], o[1], o[2], o[3]) }, x, a, b)
}
