//go:build linux && amd64 && !purego

package native

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"
)

// decoded is an instruction as an independent decoder reads it. Bytes is the size of its memory operand, if it has one.
type decoded struct {
	Op    x86asm.Op
	Args  x86asm.Args
	Bytes int
}

// inst takes the operands in Intel's order, with the destination first.
func inst(op x86asm.Op, args ...x86asm.Arg) decoded {
	d := decoded{Op: op}
	for i, a := range args {
		if m, ok := a.(memory); ok {
			a, d.Bytes = m.Mem, m.bytes
		}
		d.Args[i] = a
	}
	return d
}

type memory struct {
	x86asm.Mem
	bytes int
}

// sized names an operand of so many bytes for the decoder.
func sized(x operand, bytes int) x86asm.Arg {
	switch x := x.(type) {
	case immediate:
		return x86asm.Imm(x)
	case slot:
		return memory{x86asm.Mem{Base: x86asm.RDI, Disp: 8 * int64(x)}, bytes}
	}
	switch r := x.(register); {
	case r.isFloat():
		return x86asm.X0 + x86asm.Reg(r-x0)
	case bytes == 1 && r > bx:
		return x86asm.SPB + x86asm.Reg(r-4)
	default:
		return map[int]x86asm.Reg{1: x86asm.AL, 4: x86asm.EAX, 8: x86asm.RAX}[bytes] + x86asm.Reg(r)
	}
}

// expect checks that the code so far is exactly these instructions, and empties it.
func (e *encoder) expect(t *testing.T, want ...decoded) {
	t.Helper()
	var got []decoded
	for rest := e.code; len(rest) > 0; {
		i, err := x86asm.Decode(rest, 64)
		require.NoError(t, err, "% x", e.code)
		got, rest = append(got, decoded{i.Op, i.Args, i.MemBytes}), rest[i.Len:]
	}
	require.Equal(t, want, got, "% x", e.code)
	e.code = e.code[:0]
}

// bank gives sixteen registers.
func bank(first register) (all []register) {
	for i := range register(16) {
		all = append(all, first+i)
	}
	return all
}

// edgeSlots has both ends of each size of displacement.
func edgeSlots() []slot { return []slot{0, 1, 15, 16, 31, 32, 1 << 13, math.MaxInt32 / 8} }

// sources gives a bank of registers, and the slots.
func sources(first register) (all []operand) {
	for _, r := range bank(first) {
		all = append(all, r)
	}
	for _, s := range edgeSlots() {
		all = append(all, s)
	}
	return all
}

// edgeImmediates has both ends of each size of immediate.
func edgeImmediates() (all []immediate) {
	for _, bit := range []int{0, 6, 7, 8, 31, 32, 63} {
		k := immediate(1) << bit
		all = append(all, k-1, k, -k, -k-1)
	}
	return all
}

func TestEncodeTwoOperands(t *testing.T) {
	forms := []struct {
		op                 opcode
		want               x86asm.Op
		from, to           register
		fromBytes, toBytes int
	}{
		{movl, x86asm.MOV, ax, ax, 4, 4},
		{xorl, x86asm.XOR, ax, ax, 4, 4},
		{movblzx, x86asm.MOVZX, ax, ax, 1, 4},
		{movaps, x86asm.MOVAPS, x0, x0, 16, 16},
		{xorps, x86asm.XORPS, x0, x0, 16, 16},
		{ucomisd, x86asm.UCOMISD, x0, x0, 8, 8},
		{sqrtsd, x86asm.SQRTSD, x0, x0, 8, 8},
		{addsd, x86asm.ADDSD, x0, x0, 8, 8},
		{mulsd, x86asm.MULSD, x0, x0, 8, 8},
		{subsd, x86asm.SUBSD, x0, x0, 8, 8},
		{divsd, x86asm.DIVSD, x0, x0, 8, 8},
		{minsd, x86asm.MINSD, x0, x0, 8, 8},
		{maxsd, x86asm.MAXSD, x0, x0, 8, 8},
		{cvttsd2sq, x86asm.CVTTSD2SI, x0, ax, 8, 8},
		{cvtss2sd, x86asm.CVTSS2SD, x0, x0, 4, 8},
		{cvtsq2sd, x86asm.CVTSI2SD, ax, x0, 8, 8},
		{cvtsq2ss, x86asm.CVTSI2SS, ax, x0, 8, 4},
	}
	var e encoder
	for _, f := range forms {
		for _, to := range bank(f.to) {
			for _, from := range sources(f.from) {
				e.emit(f.op, from, to)
				e.expect(t, inst(f.want, sized(to, f.toBytes), sized(from, f.fromBytes)))
			}
		}
	}
}

func TestEncodeArithmetic(t *testing.T) {
	var e encoder
	for _, to := range bank(ax) {
		for _, from := range sources(ax) {
			e.emit(testq, from, to)
			e.expect(t, inst(x86asm.TEST, sized(from, 8), sized(to, 8)))
		}
		for op, want := range map[opcode]x86asm.Op{
			addq: x86asm.ADD, orq: x86asm.OR, adcq: x86asm.ADC, andq: x86asm.AND, subq: x86asm.SUB, xorq: x86asm.XOR,
			cmpq: x86asm.CMP, imulq: x86asm.IMUL,
		} {
			for _, from := range sources(ax) {
				e.emit(op, from, to)
				e.expect(t, inst(want, sized(to, 8), sized(from, 8)))
			}
			for _, k := range edgeImmediates() {
				if int64(k) < math.MinInt32 || int64(k) > math.MaxInt32 {
					require.False(t, k.fits32())
					continue
				}
				if e.emit(op, k, to); op == imulq {
					e.expect(t, inst(want, sized(to, 8), sized(to, 8), sized(k, 8)))
				} else {
					e.expect(t, inst(want, sized(to, 8), sized(k, 8)))
				}
			}
		}
	}
}

func TestEncodeOneOperand(t *testing.T) {
	var e encoder
	for _, r := range bank(ax) {
		for op, want := range map[shiftOp]x86asm.Op{rolq: x86asm.ROL, shlq: x86asm.SHL, shrq: x86asm.SHR, sarq: x86asm.SAR} {
			e.shift(op, cx, r)
			e.expect(t, inst(want, sized(r, 8), x86asm.CL))
			for _, k := range edgeImmediates() {
				e.shift(op, k, r)
				e.expect(t, inst(want, sized(r, 8), sized(k%64, 1)))
			}
		}
		for op, want := range map[unaryOp]x86asm.Op{mulq: x86asm.MUL, signedMulq: x86asm.IMUL, divq: x86asm.DIV} {
			e.unary(op, r)
			e.expect(t, inst(want, sized(r, 8)))
		}
	}
	e.ret()
	e.expect(t, inst(x86asm.RET))
}

func TestEncodeConditions(t *testing.T) {
	var e encoder
	for c, want := range map[condition][2]x86asm.Op{
		below: {x86asm.SETB, x86asm.CMOVB}, belowOrEqual: {x86asm.SETBE, x86asm.CMOVBE},
		above: {x86asm.SETA, x86asm.CMOVA}, aboveOrEqual: {x86asm.SETAE, x86asm.CMOVAE},
		equal: {x86asm.SETE, x86asm.CMOVE}, notEqual: {x86asm.SETNE, x86asm.CMOVNE},
		noParity: {x86asm.SETNP, x86asm.CMOVNP}, negative: {x86asm.SETS, x86asm.CMOVS},
		less: {x86asm.SETL, x86asm.CMOVL}, lessOrEqual: {x86asm.SETLE, x86asm.CMOVLE},
		greater: {x86asm.SETG, x86asm.CMOVG}, greaterOrEqual: {x86asm.SETGE, x86asm.CMOVGE},
	} {
		for _, to := range bank(ax) {
			e.set(c, to)
			e.expect(t, inst(want[0], sized(to, 1)))
			for _, from := range sources(ax) {
				e.emit(cmov(c), from, to)
				e.expect(t, inst(want[1], sized(to, 8), sized(from, 8)))
			}
		}
	}
}

func TestEncodeMoves(t *testing.T) {
	var e encoder
	for _, r := range append(bank(ax), bank(x0)...) {
		op := x86asm.MOV
		if r.isFloat() {
			op = x86asm.MOVQ
		}
		for _, s := range edgeSlots() {
			e.store(r, s)
			e.move(s, r)
			e.expect(t, inst(op, sized(s, 8), sized(r, 8)), inst(op, sized(r, 8), sized(s, 8)))
		}
		fromFloat := x86asm.MOVQ
		if r.isFloat() {
			fromFloat = x86asm.MOVAPS
		}
		for _, from := range bank(ax) {
			e.move(from, r)
			e.move(x0+from, r)
			e.expect(t, inst(op, sized(r, 8), sized(from, 8)), inst(fromFloat, sized(r, 8), sized(x0+from, 8)))
		}
		for _, k := range edgeImmediates() {
			if e.move(k, r); r.isFloat() {
				e.expect(t, loading(k, dx), inst(op, sized(r, 8), x86asm.RDX))
			} else {
				e.expect(t, loading(k, r))
			}
		}
	}
}

// loading gives the shortest instruction that puts k in r. A write to the low half of a register clears the rest.
func loading(k immediate, r register) decoded {
	switch {
	case k == 0:
		return inst(x86asm.XOR, sized(r, 4), sized(r, 4))
	case k <= math.MaxUint32:
		return inst(x86asm.MOV, sized(r, 4), x86asm.Imm(int32(k)))
	default:
		return inst(x86asm.MOV, sized(r, 8), sized(k, 8))
	}
}
