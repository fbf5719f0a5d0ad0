//go:build linux && amd64 && !purego

package native

import (
	"encoding/binary"
	"math"
)

// operand is a register, an immediate or a slot.
type operand interface{ isOperand() }

type (
	// register is a general or an SSE register. Its low four bits are its number in an instruction.
	register uint8
	// immediate is a word that is part of the code.
	immediate uint64
	// slot is a word of the frame, which DI points to. Its offset in bytes must fit 31 bits.
	slot int32
)

func (register) isOperand()  {}
func (immediate) isOperand() {}
func (slot) isOperand()      {}

const (
	ax register = iota
	cx
	dx
	bx
	_
	_
	si
	di
	r8
	r9
	r10
	r11
	r12
	r13
	_
	_
	x0
	x1
	x2
	x15 = x0 + 15
)

func (r register) isFloat() bool { return r >= x0 }

// fits8 and fits32 say whether the CPU gets k back by extending the sign of its low bits.
func (k immediate) fits8() bool  { return k == immediate(int8(k)) }
func (k immediate) fits32() bool { return k == immediate(int32(k)) }

// opcode has an instruction's one or two opcode bytes in its low half, a prefix in the byte above, and then flags.
type opcode uint32

const (
	// wide makes the integer operands 64 bits, and not 32.
	wide opcode = 1 << 24
	// narrow says that the operand that may be a slot is a byte.
	narrow opcode = 1 << 25
)

// The instructions that combine a register or a slot into a register. They have the names of Go's assembler.
const (
	movl      opcode = 0x8B
	xorl      opcode = 0x33
	movblzx          = narrow | 0x0FB6
	testq            = wide | 0x85
	movaps    opcode = 0x0F28
	xorps     opcode = 0x0F57
	ucomisd   opcode = 0x66_0F2E
	sqrtsd    opcode = 0xF2_0F51
	addsd     opcode = 0xF2_0F58
	mulsd     opcode = 0xF2_0F59
	subsd     opcode = 0xF2_0F5C
	divsd     opcode = 0xF2_0F5E
	minsd     opcode = 0xF2_0F5D
	maxsd     opcode = 0xF2_0F5F
	cvttsd2sq        = wide | 0xF2_0F2C
	cvtss2sd  opcode = 0xF3_0F5A
	cvtsq2sd         = wide | 0xF2_0F2A
	cvtsq2ss         = wide | 0xF3_0F2A

	// These also take an immediate that fits 32 bits.
	addq  = wide | 0x03
	orq   = wide | 0x0B
	adcq  = wide | 0x13
	andq  = wide | 0x23
	subq  = wide | 0x2B
	xorq  = wide | 0x33
	cmpq  = wide | 0x3B
	imulq = wide | 0x0FAF
)

// shiftOp is a shift or a rotation of 64 bits.
type shiftOp register

const (
	rolq shiftOp = 0
	shlq shiftOp = 4
	shrq shiftOp = 5
	sarq shiftOp = 7
)

// unaryOp is an instruction that names one operand of 64 bits.
type unaryOp register

const (
	mulq       unaryOp = 4
	signedMulq unaryOp = 5
	divq       unaryOp = 6
)

// condition is a test of the flags. Below and above are for unsigned words, and less and greater for signed ones.
type condition opcode

const (
	below          condition = 0x2
	aboveOrEqual   condition = 0x3
	equal          condition = 0x4
	notEqual       condition = 0x5
	belowOrEqual   condition = 0x6
	above          condition = 0x7
	negative       condition = 0x8
	noParity       condition = 0xB
	less           condition = 0xC
	greaterOrEqual condition = 0xD
	lessOrEqual    condition = 0xE
	greater        condition = 0xF
)

// cmov is the instruction that moves a word if c holds.
func cmov(c condition) opcode { return wide | 0x0F40 | opcode(c) }

// encoder appends amd64 instructions to code. Operands are in the order of Go's assembler, with the destination last.
type encoder struct{ code []byte }

// emit adds an instruction that combines from into to. So cmpq compares to with from, as subq does.
func (e *encoder) emit(op opcode, from operand, to register) {
	k, isImmediate := from.(immediate)
	if !isImmediate {
		e.instruction(op, to, from)
		return
	}
	// The forms with an immediate share an opcode, and tell the operation by bits 3 to 5 of its own.
	long, reg := wide|0x81, register(op>>3&7)
	if op == imulq {
		long, reg = wide|0x69, to
	}
	if k.fits8() {
		e.instruction(long|2, reg, to)
		e.code = append(e.code, byte(k))
	} else {
		e.instruction(long, reg, to)
		e.code = binary.LittleEndian.AppendUint32(e.code, uint32(k))
	}
}

// shift shifts a register by an immediate, or by CX. Either counts modulo 64.
func (e *encoder) shift(op shiftOp, count operand, r register) {
	if k, ok := count.(immediate); ok {
		e.instruction(wide|0xC1, register(op), r)
		e.code = append(e.code, byte(k%64))
	} else {
		e.instruction(wide|0xD3, register(op), r)
	}
}

func (e *encoder) unary(op unaryOp, r register) { e.instruction(wide|0xF7, register(op), r) }

// set puts a condition in the low byte of a register.
func (e *encoder) set(c condition, r register) { e.instruction(narrow|0x0F90|opcode(c), 0, r) }

func (e *encoder) ret() { e.code = append(e.code, 0xC3) }

func (e *encoder) store(from register, to slot) {
	if from.isFloat() {
		e.instruction(0x66_0FD6, from, to)
	} else {
		e.instruction(wide|0x89, from, to)
	}
}

// move copies any operand to any register. An immediate may change the flags, and goes to an SSE register through DX.
func (e *encoder) move(from operand, to register) {
	k, isImmediate := from.(immediate)
	r, isRegister := from.(register)
	switch {
	case isImmediate && to.isFloat():
		e.load(k, dx)
		e.move(dx, to)
	case isImmediate:
		e.load(k, to)
	case r.isFloat() && to.isFloat():
		e.instruction(movaps, to, r)
	case r.isFloat():
		e.instruction(wide|0x66_0F7E, r, to)
	case isRegister && to.isFloat():
		e.instruction(wide|0x66_0F6E, to, r)
	case to.isFloat():
		e.instruction(0xF3_0F7E, to, from)
	default:
		e.instruction(wide|movl, to, from)
	}
}

// load puts k in a general register by the shortest form.
func (e *encoder) load(k immediate, to register) {
	switch {
	case k == 0:
		e.instruction(xorl, to, to)
	case k <= math.MaxUint32:
		e.start(0xB8|opcode(to&7), 0, to)
		e.code = binary.LittleEndian.AppendUint32(e.code, uint32(k))
	case k.fits32():
		e.instruction(wide|0xC7, 0, to)
		e.code = binary.LittleEndian.AppendUint32(e.code, uint32(k))
	default:
		e.start(wide|0xB8|opcode(to&7), 0, to)
		e.code = binary.LittleEndian.AppendUint64(e.code, uint64(k))
	}
}

// instruction adds an opcode and its ModRM byte, which names reg and a register or a slot.
func (e *encoder) instruction(op opcode, reg register, rm operand) {
	fields := func(mode byte, r register) byte { return mode<<6 | byte(reg&7)<<3 | byte(r&7) }
	if r, ok := rm.(register); ok {
		e.start(op, reg, r)
		e.code = append(e.code, fields(3, r))
		return
	}
	e.start(op&^narrow, reg, di)
	switch offset := 8 * immediate(rm.(slot)); {
	case offset == 0:
		e.code = append(e.code, fields(0, di))
	case offset.fits8():
		e.code = append(e.code, fields(1, di), byte(offset))
	default:
		e.code = binary.LittleEndian.AppendUint32(append(e.code, fields(2, di)), uint32(offset))
	}
}

// start adds the prefixes and the opcode. The REX prefix has the width and the fourth bit of each register's number.
func (e *encoder) start(op opcode, reg, rm register) {
	if prefix := byte(op >> 16); prefix != 0 {
		e.code = append(e.code, prefix)
	}
	rex := byte(reg&8)>>1 | byte(rm&8)>>3
	if op&wide != 0 {
		rex |= 8
	}
	if rex != 0 || op&narrow != 0 && rm > bx { // Without REX, bytes 4 to 7 are AH, CH, DH and BH.
		e.code = append(e.code, 0x40|rex)
	}
	if escape := byte(op >> 8); escape != 0 {
		e.code = append(e.code, escape)
	}
	e.code = append(e.code, byte(op))
}
