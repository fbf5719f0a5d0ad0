package value

import (
	"slices"
	"strconv"
)

// MaxPrecision is the most digits that a decimal has.
const MaxPrecision = 18

// decimalTypes counts the pairs of a precision from 1 and a scale from 0 up to the precision.
const decimalTypes = MaxPrecision * (MaxPrecision + 3) / 2

var powersOfTen = [MaxPrecision + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

var precisions, scales = func() (precisions, scales [256]uint8) {
	for p := 1; p <= MaxPrecision; p++ {
		for s := range p + 1 {
			precisions[Decimal(p, s)], scales[Decimal(p, s)] = uint8(p), uint8(s)
		}
	}
	return precisions, scales
}()

// Pow10 is ten to the power of n, from 0 to MaxPrecision.
func Pow10(n int) int64 { return powersOfTen[n] }

// Decimal is the type of numbers with precision digits, of which scale follow the point. It is None if there is no such type.
func Decimal(precision, scale int) Type {
	if precision < 1 || precision > MaxPrecision || scale < 0 || scale > precision {
		return None
	}
	return firstDecimal + Type((precision-1)*(precision+2)/2+scale)
}

// IsDecimal reports whether t is a decimal, whose word is the signed number with its point left out.
func (t Type) IsDecimal() bool { return t >= firstDecimal }

// Precision is the number of digits of a decimal, and 0 for other types.
func (t Type) Precision() int { return int(precisions[t]) }

// Scale is the number of digits after a decimal's point, and 0 for other types.
func (t Type) Scale() int { return int(scales[t]) }

// AppendDecimal appends a number whose last scale digits follow the point.
func AppendDecimal(dst []byte, unscaled int64, scale int) []byte {
	if scale == 0 {
		return strconv.AppendInt(dst, unscaled, 10)
	}
	size, one := uint64(unscaled), uint64(powersOfTen[scale])
	if unscaled < 0 {
		dst, size = append(dst, '-'), -size
	}
	dst = strconv.AppendUint(slices.Grow(dst, 24), size/one, 10)
	point := len(dst)
	dst = strconv.AppendUint(dst, one+size%one, 10) // The added one keeps the zeros, and holds the place of the point.
	dst[point] = '.'
	return dst
}
