//go:build linux && amd64 && !purego

package native

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// This file lowers the operators on signed integers, decimals and times.

// hasSign reports whether the words of a type are in two's complement.
func hasSign(t value.Type) bool { return t.IsSigned() || t.IsLogical() }

// mayPassSigned reports whether an argument may be above the greatest i64.
func mayPassSigned(ref graph.Ref) bool {
	v, known := ref.Literal()
	return ref.Type() == value.U64 && (!known || v.Word > math.MaxInt64)
}

// compareExact compares two integers, decimals or times by the numbers that they stand for.
func compareExact(signed, unsigned condition) lowering {
	return func(e *emitter, n *graph.Node) register {
		a, b := n.Args[0], n.Args[1]
		switch zeros := a.Type().Scale() - b.Type().Scale(); {
		case zeros < 0:
			return e.compareTo(signed, e.rescaled(n, 0, -zeros), e.arg(n, 1))
		case zeros > 0:
			return e.compareTo(signed, e.arg(n, 0), e.rescaled(n, 1, zeros))
		case !mayPassSigned(a) && !mayPassSigned(b):
			word(e, n)
			return e.compare(signed, e.arg(n, 1))
		}
		word(e, n)
		e.move(e.arg(n, 1), cx)
		if hasSign(a.Type()) {
			e.orderNegative(ax, cx)
		} else if hasSign(b.Type()) {
			e.orderNegative(cx, ax)
		}
		return e.compare(unsigned, cx)
	}
}

// compareTo compares x with y. Either may be in AX.
func (e *emitter) compareTo(c condition, x, y operand) register {
	if y == ax {
		e.move(ax, cx)
		y = cx
	}
	if x != ax {
		e.move(x, ax)
	}
	return e.compare(c, y)
}

// orderNegative readies a signed and an unsigned word for an unsigned comparison, in which a negative one must be below.
func (e *emitter) orderNegative(signed, unsigned register) {
	e.move(immediate(0), dx)
	e.emit(testq, signed, signed)
	e.emit(cmov(negative), signed, unsigned)
	e.emit(cmov(negative), dx, signed)
}

// rescaled gives an argument with more zeros, as an immediate or in AX. One that would overflow stops short of that, where
// it is still beyond every decimal.
func (e *emitter) rescaled(n *graph.Node, i, zeros int) operand {
	factor, signed := value.Pow10(zeros), hasSign(n.Args[i].Type())
	limit := math.MaxInt64 / factor
	if k, ok := e.arg(n, i).(immediate); ok {
		if !signed {
			k = min(k, immediate(limit))
		}
		return immediate(max(min(int64(k), limit), -limit) * factor)
	}
	if e.move(e.arg(n, i), ax); signed {
		e.replaceIf(greater, immediate(limit))
		e.replaceIf(less, immediate(-limit))
	} else {
		e.replaceIf(above, immediate(limit))
	}
	return e.apply(imulq, immediate(factor))
}

// toMillis divides the microseconds in AX by 1000, rounding toward zero.
func toMillis(e *emitter, _ *graph.Node) register {
	const shift = 7
	e.shifted(sarq, 63)
	e.move(immediate(1<<(64+shift)/1000+1), dx)
	e.unary(signedMulq, dx)
	e.shift(sarq, immediate(shift), dx)
	e.emit(subq, cx, dx)
	return dx
}

// magnitude loads an argument without its sign, and may change DX.
func (e *emitter) magnitude(n *graph.Node, i int, to register) {
	if e.move(e.arg(n, i), to); hasSign(n.Args[i].Type()) {
		e.move(immediate(0), dx)
		e.emit(subq, to, dx)
		e.emit(cmov(greater), dx, to)
	}
}

// floatRemainder gives an f64 with the sign of the dividend, or 0 for a divisor of 0.
func floatRemainder(e *emitter, n *graph.Node) register {
	e.magnitude(n, 0, ax)
	if k, ok := e.arg(n, 1).(immediate); ok && int64(k) > 0 {
		e.move(e.remainder(uint64(k)), ax)
	} else {
		e.magnitude(n, 1, cx)
		e.divide()
		e.move(dx, ax)
	}
	if toFloat(e, n); !hasSign(n.Args[0].Type()) {
		return x0
	}
	e.move(e.arg(n, 0), ax)
	e.apply(andq, immediate(1<<63))
	e.move(e.arg(n, 1), cx)
	e.emit(testq, cx, cx)
	e.emit(cmov(equal), cx, ax)
	return e.apply(orq, x0)
}

// logicalAdapter lowers a conversion from a date or a decimal that cannot fail.
func logicalAdapter(from, to value.Type) lowering {
	const exactDigits = 15 // An f64 holds so many, and so only the division rounds.
	switch {
	case from == value.Date:
		return then(word, with(imulq, value.MicrosPerDay))
	case to.IsDecimal():
		return then(word, with(imulq, immediate(value.Pow10(to.Scale()-from.Scale()))))
	case from.Precision() <= exactDigits:
		return then(word, signedToFloat(cvtsq2sd), func(e *emitter, _ *graph.Node) register {
			return e.applyFloat(divsd, float(float64(value.Pow10(from.Scale()))))
		})
	default:
		return nil
	}
}
