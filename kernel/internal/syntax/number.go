package syntax

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// scale is the meaning of a number's suffix. The zero scale is no suffix.
type scale struct {
	factor  uint64
	divides bool
}

var scales = map[string]scale{
	"K": {factor: 1e3}, "M": {factor: 1e6}, "G": {factor: 1e9}, "T": {factor: 1e12}, "P": {factor: 1e15},
	"Ki": {factor: 1 << 10}, "Mi": {factor: 1 << 20}, "Gi": {factor: 1 << 30}, "Ti": {factor: 1 << 40},
	"Pi": {factor: 1 << 50},
	"m":  {1e3, true}, "u": {1e6, true}, "n": {1e9, true},
}

// Factor gives what a suffix such as K or Mi multiplies a number by, or 0 if it is no such suffix.
func Factor(suffix string) uint64 {
	if scales[suffix].divides {
		return 0
	}
	return scales[suffix].factor
}

func (l *lexer) number() (value.Value, *diag.Error) {
	from := l.at
	if l.take(isDigit) == "0" && l.skipBefore(isHexDigit, "x", "X") {
		return l.integer(from, l.take(isHexDigit), 16, scale{})
	}
	fraction := l.skipBefore(isDigit, ".")
	l.take(isDigit)
	exponent := l.skipBefore(isDigit, "e", "e+", "e-", "E", "E+", "E-")
	l.take(isDigit)
	digits := l.src[from:l.at]
	suffix, ok := scales[l.take(IsNameByte)]
	if !ok {
		l.at = from + len(digits)
	}
	if fraction || exponent {
		x, _ := strconv.ParseFloat(digits, 64) // As in Polydat, too large a float is infinity.
		if n, ok := suffix.whole(digits, x); ok {
			return value.OfU64(n), nil
		}
		return suffix.applyToFloat(x), nil
	}
	return l.integer(from, digits, 10, suffix)
}

// skipBefore moves past one of the marks, if a byte that matches follows it.
func (l *lexer) skipBefore(match func(byte) bool, marks ...string) bool {
	rest := l.src[l.at:]
	for _, m := range marks {
		if len(rest) > len(m) && rest[:len(m)] == m && match(rest[len(m)]) {
			l.at += len(m)
			return true
		}
	}
	return false
}

func (l *lexer) integer(from int, digits string, base int, s scale) (value.Value, *diag.Error) {
	n, err := strconv.ParseUint(digits, base, 64)
	if err == nil && s.divides {
		return value.OfF64(float64(n) / float64(s.factor)), nil
	}
	overflow, n := bits.Mul64(n, max(s.factor, 1))
	if err != nil || overflow != 0 {
		return value.Value{}, l.pos(from).Errorf("number out of range: the largest integer is %d", uint64(math.MaxUint64))
	}
	return value.OfU64(n), nil
}

// whole scales digits, which are close to x, exactly: in floats, 8.2 times a million falls short of a whole number.
func (s scale) whole(digits string, x float64) (uint64, bool) {
	const mostDigits = 100 // Exact arithmetic takes quadratic time.
	if s.factor == 0 || x < 1e-30 || x > 1e30 || len(digits) > mostDigits {
		return 0, false
	}
	n, _ := new(big.Rat).SetString(digits)
	factor := new(big.Rat).SetUint64(s.factor)
	if s.divides {
		factor.Inv(factor)
	}
	n.Mul(n, factor)
	return n.Num().Uint64(), n.IsInt() && n.Num().IsUint64()
}

func (s scale) applyToFloat(x float64) value.Value {
	switch {
	case s.factor == 0:
		return value.OfF64(x)
	case s.divides:
		x /= float64(s.factor)
	default:
		x *= float64(s.factor)
	}
	switch {
	case x != math.Trunc(x) || x > 1<<64:
		return value.OfF64(x)
	case x == 1<<64: // the float nearest to the largest integer
		return value.OfU64(math.MaxUint64)
	default:
		return value.OfU64(uint64(x))
	}
}
