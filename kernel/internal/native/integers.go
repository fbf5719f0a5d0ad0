//go:build linux && amd64 && !purego

package native

import (
	"math/bits"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

// word loads the first argument.
func word(e *emitter, n *graph.Node) register {
	e.move(e.arg(n, 0), ax)
	return ax
}

func with(op obj.As, k immediate) stage {
	return func(e *emitter, _ *graph.Node) register { return e.apply(op, k) }
}

func withConstant(op obj.As) stage {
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

func fold(op obj.As, empty immediate) lowering {
	return reduce(empty, func(e *emitter, x operand) { e.apply(op, x) })
}

func extreme(cmov obj.As, empty immediate) lowering {
	return reduce(empty, func(e *emitter, x operand) { e.replaceIf(cmov, x) })
}

// replaceIf compares AX with x, and takes x on the condition of cmov.
func (e *emitter) replaceIf(cmov obj.As, x operand) {
	e.move(x, cx)
	e.emit(x86.ACMPQ, ax, cx)
	e.emit(cmov, cx, ax)
}

func clamp(e *emitter, n *graph.Node) register {
	e.replaceIf(x86.ACMOVQCS, immediate(n.Call.U64(0)))
	e.replaceIf(x86.ACMOVQHI, immediate(n.Call.U64(1)))
	return ax
}

func shift(op obj.As) lowering {
	return reduce(0, func(e *emitter, count operand) {
		if k, ok := count.(immediate); ok {
			e.emit(op, k%64, ax)
			return
		}
		e.move(count, cx)
		e.emit(op, cx, ax)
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
		// A divisor of zero makes it 0 / 1.
		e.move(e.arg(n, 1), cx)
		e.emit(x86.ACMPQ, cx, immediate(1))
		e.emit(x86.ACMOVQCS, cx, ax)
		e.emit(x86.AADCQ, immediate(0), cx)
		e.emit(x86.AXORL, dx, dx)
		e.emit(x86.ADIVQ, cx, nil)
		return result
	}
}

func divConstant(e *emitter, n *graph.Node) register { return e.quotient(n.Call.U64(0)) }

// modConstant serves hash_range too, for which a bound of 0 is as one of 1.
func modConstant(e *emitter, n *graph.Node) register { return e.remainder(max(n.Call.U64(0), 1)) }

// quotient divides AX by d, by Granlund and Montgomery's method. Unless d is a power of two, CX keeps the dividend.
func (e *emitter) quotient(d uint64) register {
	log := bits.Len64(d) - 1
	if d&(d-1) == 0 {
		e.emit(x86.ASHRQ, immediate(log), ax)
		return ax
	}
	e.move(ax, cx)
	magic, rest := bits.Div64(1<<log, 0, d)
	exact := d-rest <= 1<<log
	if !exact { // The multiplier needs 65 bits; these are the low 64.
		magic, _ = bits.Div64(2<<log-d, 0, d)
	}
	e.move(immediate(magic+1), dx)
	e.emit(x86.AMULQ, dx, nil)
	if exact {
		e.move(dx, ax)
	} else {
		e.move(cx, ax)
		e.emit(x86.ASUBQ, dx, ax)
		e.emit(x86.ASHRQ, immediate(1), ax)
		e.emit(x86.AADDQ, dx, ax)
	}
	e.emit(x86.ASHRQ, immediate(log), ax)
	return ax
}

func (e *emitter) remainder(d uint64) register {
	if d&(d-1) == 0 {
		return e.apply(x86.AANDQ, immediate(d-1))
	}
	e.quotient(d)
	e.emit(x86.AIMULQ, e.word(immediate(d), dx), ax)
	e.emit(x86.ASUBQ, ax, cx)
	return cx
}

// flag gives a condition as 0 or 1.
func (e *emitter) flag(set obj.As) register {
	e.emit(set, nil, ax)
	e.emit(x86.AMOVBLZX, ax, ax)
	return ax
}

func (e *emitter) compare(set obj.As, x operand) register {
	e.emit(x86.ACMPQ, ax, e.word(x, cx))
	return e.flag(set)
}

func compare(set obj.As) lowering {
	return reduce(0, func(e *emitter, x operand) { e.compare(set, x) })
}

func isNotZero(e *emitter, _ *graph.Node) register { return e.compare(x86.ASETNE, immediate(0)) }

func coinFlip(e *emitter, n *graph.Node) register {
	return e.compare(x86.ASETCS, immediate(floats.Saturate(n.Call.F64(0)*0x1p64)))
}

func choose(e *emitter, n *graph.Node) register {
	e.move(e.arg(n, 0), dx)
	e.move(e.arg(n, 1), ax)
	e.move(e.arg(n, 2), cx)
	e.emit(x86.ATESTQ, dx, dx)
	e.emit(x86.ACMOVQEQ, cx, ax)
	return ax
}

// shifted leaves in CX a shift or rotation of AX.
func (e *emitter) shifted(op obj.As, count immediate) register {
	e.move(ax, cx)
	e.emit(op, count, cx)
	return cx
}

func hash(e *emitter, _ *graph.Node) register {
	e.apply(x86.AADDQ, immediate(simd.Golden))
	e.apply(x86.AXORQ, e.shifted(x86.ASHRQ, 30))
	e.apply(x86.AIMULQ, immediate(0xBF58476D1CE4E5B9))
	e.apply(x86.AXORQ, e.shifted(x86.ASHRQ, 27))
	e.apply(x86.AIMULQ, immediate(0x94D049BB133111EB))
	return e.apply(x86.AXORQ, e.shifted(x86.ASHRQ, 31))
}

func xxh3(e *emitter, _ *graph.Node) register {
	const prime immediate = 0x9FB21C651E98DF25
	e.emit(x86.AROLQ, immediate(32), ax)
	e.apply(x86.AXORQ, immediate(0xC73AB174C5ECD5A2))
	e.apply(x86.AXORQ, e.shifted(x86.AROLQ, 24))
	e.emit(x86.AROLQ, immediate(49-24), cx)
	e.apply(x86.AXORQ, cx)
	e.apply(x86.AIMULQ, prime)
	e.emit(x86.AADDQ, immediate(8), e.shifted(x86.ASHRQ, 35))
	e.apply(x86.AXORQ, cx)
	e.apply(x86.AIMULQ, prime)
	return e.apply(x86.AXORQ, e.shifted(x86.ASHRQ, 28))
}
