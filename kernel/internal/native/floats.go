//go:build linux && amd64 && !purego

package native

import (
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// floatArg loads the first argument.
func floatArg(e *emitter, n *graph.Node) register { return e.first(n, x0) }

func floatOperator(op opcode) lowering {
	return func(e *emitter, n *graph.Node) register {
		floatArg(e, n)
		return e.applyFloat(op, e.arg(n, 1))
	}
}

func floatDivide(e *emitter, n *graph.Node) register {
	quotient := floatOperator(divsd)(e, n)
	if k, ok := e.arg(n, 1).(immediate); ok && k<<1 != 0 {
		return quotient
	}
	e.move(quotient, ax)
	e.move(e.arg(n, 1), cx)
	e.emit(addq, cx, cx) // Without its sign, either zero is the word 0.
	e.emit(cmov(equal), cx, ax)
	return ax
}

func squareRoot(e *emitter, _ *graph.Node) register { return e.applyFloat(sqrtsd, x0) }

func widen(e *emitter, _ *graph.Node) register { return e.applyFloat(cvtss2sd, x0) }

// floatAbove compares two arguments. A NaN reads as "below", so every order is tested as "above".
func floatAbove(c condition, high, low int) lowering {
	return func(e *emitter, n *graph.Node) register {
		e.move(e.arg(n, high), x0)
		e.applyFloat(ucomisd, e.arg(n, low))
		return e.flag(c)
	}
}

func floatEqual(e *emitter, n *graph.Node) register {
	floatAbove(equal, 0, 1)(e, n)
	e.set(noParity, cx) // A NaN reads as "equal" too, but sets parity.
	return e.apply(andq, cx)
}

// floatIsTrue tests the bits of a float for a magnitude from the least above zero to infinity.
func floatIsTrue(magnitude immediate, infinity uint64) stage {
	return func(e *emitter, _ *graph.Node) register {
		e.apply(andq, magnitude)
		e.apply(subq, immediate(1))
		return e.compare(below, immediate(infinity))
	}
}

// convert clears the register first, since a conversion writes only a part of it.
func (e *emitter) convert(op opcode, from, to register) register {
	e.emit(xorps, to, to)
	e.emit(op, from, to)
	return to
}

func signedToFloat(op opcode) stage {
	return func(e *emitter, _ *graph.Node) register { return e.convert(op, ax, x0) }
}

// toFloat converts by halves. Both are exact, so the sum rounds once.
func toFloat(e *emitter, _ *graph.Node) register {
	e.convert(cvtsq2sd, e.shifted(shrq, 32), x0)
	e.applyFloat(mulsd, float(0x1p32))
	e.emit(movl, ax, cx)
	return e.applyFloat(addsd, e.convert(cvtsq2sd, cx, x1))
}

func unit(e *emitter, _ *graph.Node) register { return e.applyFloat(mulsd, float(0x1p-64)) }

// affine maps 0 and 1 to the call's two constants.
func affine(e *emitter, n *graph.Node) register {
	e.applyFloat(mulsd, float(n.Call.F64(1)-n.Call.F64(0)))
	return e.applyFloat(addsd, float(n.Call.F64(0)))
}

// meetEnd replaces what affine gives for 1 by the second constant, if rounding makes the two differ.
func meetEnd(e *emitter, n *graph.Node) register {
	end, reached := n.Call.F64(1), n.Call.F64(0)+(n.Call.F64(1)-n.Call.F64(0))
	if reached == end {
		return x0
	}
	e.move(x0, ax)
	e.move(float(reached), cx)
	e.move(float(end), dx)
	e.emit(cmpq, cx, ax)
	e.emit(cmov(equal), dx, ax)
	return ax
}

// clampFloat has the input as the source of each instruction, since that is what they give for a NaN or two zeros.
func clampFloat(e *emitter, n *graph.Node) register {
	e.first(n, x0)
	e.move(float(n.Call.F64(0)), x1)
	e.emit(maxsd, x0, x1)
	e.move(float(n.Call.F64(1)), x0)
	return e.applyFloat(minsd, x1)
}

// toUnsigned lowers a rounding to u64, whose argument may be an integer already. A float goes through the stages first.
func toUnsigned(stages ...stage) lowering {
	return func(e *emitter, n *graph.Node) register {
		t := n.Args[0].Type()
		if t == value.F64 {
			return then(then(floatArg, stages...), saturate)(e, n)
		}
		if word(e, n); t == value.I64 {
			e.replaceIf(less, immediate(0))
		}
		return ax
	}
}

// addHalf adds the float just below a half, since a half itself would carry that very float up to 1.
func addHalf(e *emitter, _ *graph.Node) register { return e.applyFloat(addsd, float(0.5-0x1p-54)) }

// saturate truncates to a u64. The instruction is signed, and gives just the top bit from 2^63 on. So a second one supplies
// the rest of such a number, and is itself out of range from 2^64 on.
func saturate(e *emitter, _ *graph.Node) register {
	e.emit(xorps, x1, x1)
	e.emit(cvttsd2sq, e.applyFloat(maxsd, x1), ax)
	e.emit(cvttsd2sq, e.applyFloat(subsd, float(0x1p63)), dx)
	e.move(dx, cx)
	e.shift(sarq, immediate(63), cx)
	e.emit(orq, cx, dx)
	e.emit(andq, dx, e.shifted(sarq, 63))
	return e.apply(orq, cx)
}

// belowShare tests a float from 0 to 1 against the call's constant.
func belowShare(e *emitter, n *graph.Node) register {
	e.move(float(n.Call.F64(0)), x1)
	e.emit(ucomisd, x0, x1)
	return e.flag(above)
}
