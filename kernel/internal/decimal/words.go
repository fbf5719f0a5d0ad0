package decimal

import (
	"cmp"
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// This file has exact arithmetic on words that count in fixed units: decimals, times, and the integers beside them.

// Term reads the words of one operand in the unit of the result.
type Term struct {
	factor int64
	// A word is within reach if adding bias gives at most span.
	bias, span uint64
	// sign is the sign bit, if the words have one.
	sign uint64
}

// reach is four times the largest result. At least one operand is a decimal or a time in the result's own unit, so it
// cannot bring a term from beyond this back into range; and two terms within it do not overflow.
const reach = 4e18

// NewTerm makes the term that multiplies the words of a type by a factor, which is negative to subtract them.
func NewTerm(t value.Type, factor int64) Term {
	limit := reach / magnitude(factor)
	if t.IsSigned() || t.IsLogical() {
		return Term{factor: factor, bias: limit, span: 2 * limit, sign: 1 << 63}
	}
	return Term{factor: factor, span: limit}
}

// At makes the term that brings a decimal or an integer to a scale that is at least its own.
func At(t value.Type, scale int) Term { return NewTerm(t, value.Pow10(scale-t.Scale())) }

// Negated is the term with the other sign.
func (t Term) Negated() Term {
	t.factor = -t.factor
	return t
}

func (t Term) magnitude(w uint64) (size, negative uint64) {
	negative = uint64(int64(w&t.sign) >> 63)
	return w ^ negative - negative, negative
}

// clamped is the term, or the nearest number that is within reach.
func (t Term) clamped(w uint64) int64 {
	if w+t.bias > t.span {
		return signed(reach, w&t.sign != 0)
	}
	return int64(w) * t.factor
}

// Operation is an operator on two terms, whose result must lie from Least to Most.
type Operation struct {
	A, B        Term
	Least, Most int64
}

// Add gives the sum, and 1 if it is out of range.
func (o *Operation) Add(a, b uint64) (sum, failed uint64) {
	sum = a*uint64(o.A.factor) + b*uint64(o.B.factor)
	return sum, value.Bit(a+o.A.bias > o.A.span) | value.Bit(b+o.B.bias > o.B.span) | value.Bit(sum-uint64(o.Least) > uint64(o.Most-o.Least))
}

// AddAll is Add for columns.
func (o *Operation) AddAll(sums, a, b []uint64) (failed uint64) {
	a, b = a[:len(sums)], b[:len(sums)]
	x, y, least, span := o.A, o.B, uint64(o.Least), uint64(o.Most-o.Least)
	var mostA, mostB, mostSum uint64
	for i := range sums {
		sums[i] = a[i]*uint64(x.factor) + b[i]*uint64(y.factor)
		mostA, mostB, mostSum = max(mostA, a[i]+x.bias), max(mostB, b[i]+y.bias), max(mostSum, sums[i]-least)
	}
	return value.Bit(mostA > x.span || mostB > y.span || mostSum > span)
}

// Multiply gives the product of the words as they stand, and 1 if its size is above Most.
func (o *Operation) Multiply(a, b uint64) (product, failed uint64) {
	x, _ := o.A.magnitude(a)
	y, _ := o.B.magnitude(b)
	over, size := bits.Mul64(x, y)
	return a * b, value.Bit(over != 0) | value.Bit(size > uint64(o.Most))
}

// MultiplyAll is Multiply for columns.
func (o *Operation) MultiplyAll(products, a, b []uint64) (failed uint64) {
	a, b = a[:len(products)], b[:len(products)]
	left, right := o.A, o.B
	var most uint64
	for i := range products {
		x, _ := left.magnitude(a[i])
		y, _ := right.magnitude(b[i])
		over, size := bits.Mul64(x, y)
		products[i], failed, most = a[i]*b[i], failed|over, max(most, size)
	}
	return value.Bit(failed != 0 || most > uint64(o.Most))
}

// Remainder has the sign of a, and is zero for a divisor of zero. It is never out of range.
func (o *Operation) Remainder(a, b uint64) uint64 {
	x, negative := o.A.magnitude(a)
	y, _ := o.B.magnitude(b)
	high, rest := bits.Mul64(x, uint64(o.A.factor))
	switch over, divisor := bits.Mul64(y, uint64(o.B.factor)); {
	case y == 0:
		return 0
	case over == 0:
		rest = bits.Rem64(high, rest, divisor)
	}
	return rest ^ negative - negative
}

// Compare gives -1, 0 or 1 as a is below, equal to or above b.
func (o *Operation) Compare(a, b uint64) int { return cmp.Compare(o.A.clamped(a), o.B.clamped(b)) }

// Spelled gives a decimal as a number that is held as its text, and any other value as it is.
func Spelled(v value.Value) value.Value {
	if v.Type.IsDecimal() {
		return value.Value{Type: value.JSON, Span: v.String()}
	}
	return v
}
