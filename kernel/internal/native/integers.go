//go:build linux && amd64 && !purego

package native

import (
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

// word loads the first argument.
func word(e *emitter, n *graph.Node) register { return e.first(n, ax) }

func with(op opcode, k immediate) stage {
	return func(e *emitter, _ *graph.Node) register { return e.apply(op, k) }
}

func withConstant(op opcode) stage {
	return func(e *emitter, n *graph.Node) register { return e.apply(op, immediate(n.Call.U64(0))) }
}

// reduce combines all the arguments from the left, and gives empty if there are none.
func reduce(empty immediate, combine func(e *emitter, x operand)) lowering {
	return func(e *emitter, n *graph.Node) register {
		if len(n.Args) == 0 {
			e.move(empty, ax)
			return ax
		}
		word(e, n)
		for i := 1; i < len(n.Args); i++ {
			combine(e, e.arg(n, i))
		}
		return ax
	}
}

func fold(op opcode, empty immediate) lowering {
	return reduce(empty, func(e *emitter, x operand) { e.apply(op, x) })
}

// checked gives 0 where op carries or borrows.
func checked(op opcode) lowering {
	return reduce(0, func(e *emitter, x operand) {
		e.move(immediate(0), dx)
		e.apply(op, x)
		e.emit(cmov(below), dx, ax)
	})
}

func extreme(c condition, empty immediate) lowering {
	return reduce(empty, func(e *emitter, x operand) { e.replaceIf(c, x) })
}

// replaceIf compares AX with x, and takes x if c holds.
func (e *emitter) replaceIf(c condition, x operand) {
	e.move(x, cx)
	e.emit(cmpq, cx, ax)
	e.emit(cmov(c), cx, ax)
}

func clamp(e *emitter, n *graph.Node) register {
	e.replaceIf(below, immediate(n.Call.U64(0)))
	e.replaceIf(above, immediate(n.Call.U64(1)))
	return ax
}

func shift(op shiftOp) lowering {
	return reduce(0, func(e *emitter, count operand) {
		if k, ok := count.(immediate); ok {
			e.shift(op, k, ax)
			return
		}
		e.move(count, cx)
		e.shift(op, cx, ax)
	})
}

// division gives the quotient for AX and the remainder for DX, as the instruction does.
func division(result register) lowering {
	return func(e *emitter, n *graph.Node) register {
		word(e, n)
		if k, ok := e.arg(n, 1).(immediate); ok && k != 0 {
			if result == ax {
				return e.quotient(uint64(k))
			}
			return e.remainder(uint64(k))
		}
		e.move(e.arg(n, 1), cx)
		e.divide()
		return result
	}
}

// divide divides AX by CX. A divisor of zero makes it 0 / 1.
func (e *emitter) divide() {
	e.emit(cmpq, immediate(1), cx)
	e.emit(cmov(below), cx, ax)
	e.emit(adcq, immediate(0), cx)
	e.emit(xorl, dx, dx)
	e.unary(divq, cx)
}

func divConstant(e *emitter, n *graph.Node) register { return e.quotient(n.Call.U64(0)) }

// modConstant serves hash_range too, for which a bound of 0 is as one of 1.
func modConstant(e *emitter, n *graph.Node) register { return e.remainder(max(n.Call.U64(0), 1)) }

// quotient divides AX by d, by Granlund and Montgomery's method. Unless d is a power of two, CX keeps the dividend.
func (e *emitter) quotient(d uint64) register {
	log := bits.Len64(d) - 1
	if d&(d-1) == 0 {
		e.shift(shrq, immediate(log), ax)
		return ax
	}
	e.move(ax, cx)
	magic, rest := bits.Div64(1<<log, 0, d)
	exact := d-rest <= 1<<log
	if !exact { // The multiplier needs 65 bits; these are the low 64.
		magic, _ = bits.Div64(2<<log-d, 0, d)
	}
	e.move(immediate(magic+1), dx)
	e.unary(mulq, dx)
	if exact {
		e.move(dx, ax)
	} else {
		e.move(cx, ax)
		e.emit(subq, dx, ax)
		e.shift(shrq, immediate(1), ax)
		e.emit(addq, dx, ax)
	}
	e.shift(shrq, immediate(log), ax)
	return ax
}

func (e *emitter) remainder(d uint64) register {
	if d&(d-1) == 0 {
		return e.apply(andq, immediate(d-1))
	}
	e.quotient(d)
	e.emit(imulq, e.word(immediate(d), dx), ax)
	e.emit(subq, ax, cx)
	return cx
}

// flag gives a condition as 0 or 1.
func (e *emitter) flag(c condition) register {
	e.set(c, ax)
	e.emit(movblzx, ax, ax)
	return ax
}

func (e *emitter) compare(c condition, x operand) register {
	e.emit(cmpq, e.word(x, cx), ax)
	return e.flag(c)
}

func compare(c condition) lowering {
	return reduce(0, func(e *emitter, x operand) { e.compare(c, x) })
}

func isNotZero(e *emitter, _ *graph.Node) register { return e.compare(notEqual, immediate(0)) }

func coinFlip(e *emitter, n *graph.Node) register {
	return e.compare(below, immediate(floats.Saturate(n.Call.F64(0)*0x1p64)))
}

func choose(e *emitter, n *graph.Node) register {
	e.first(n, dx)
	e.move(e.arg(n, 1), ax)
	e.move(e.arg(n, 2), cx)
	e.emit(testq, dx, dx)
	e.emit(cmov(equal), cx, ax)
	return ax
}

// shifted leaves in CX a shift or rotation of AX.
func (e *emitter) shifted(op shiftOp, count immediate) register {
	e.move(ax, cx)
	e.shift(op, count, cx)
	return cx
}

func hash(e *emitter, _ *graph.Node) register {
	e.apply(addq, immediate(simd.Golden))
	e.apply(xorq, e.shifted(shrq, 30))
	e.apply(imulq, immediate(0xBF58476D1CE4E5B9))
	e.apply(xorq, e.shifted(shrq, 27))
	e.apply(imulq, immediate(0x94D049BB133111EB))
	return e.apply(xorq, e.shifted(shrq, 31))
}

func xxh3(e *emitter, _ *graph.Node) register {
	const prime immediate = 0x9FB21C651E98DF25
	e.shift(rolq, immediate(32), ax)
	e.apply(xorq, immediate(0xC73AB174C5ECD5A2))
	e.apply(xorq, e.shifted(rolq, 24))
	e.shift(rolq, immediate(49-24), cx)
	e.apply(xorq, cx)
	e.apply(imulq, prime)
	e.emit(addq, immediate(8), e.shifted(shrq, 35))
	e.apply(xorq, cx)
	e.apply(imulq, prime)
	return e.apply(xorq, e.shifted(shrq, 28))
}
