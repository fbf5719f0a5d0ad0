package aggregate

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Op is a way to reduce values to one. All pass over None.
type Op uint8

// The ops. Sum, Min and Max give None if there is no value.
const (
	Sum Op = iota
	Min
	Max
	// Count is the number of values.
	Count
	// Total is a Sum of counts, which gives 0 if there is none.
	Total
)

// Named has the ops that source can call.
var Named = map[string]Op{"sum": Sum, "min": Min, "max": Max, "count": Count}

func (op Op) String() string { return [...]string{"sum", "min", "max", "count", "count"}[op] }

// Types gives the type to which values of type t are converted first, and that of the result. Both are None if the op
// cannot take such values.
func (op Op) Types(t value.Type) (operand, result value.Type) {
	switch ordered := op == Min || op == Max; {
	case op == Count:
		return t, value.U64
	case t.IsFloat():
		return value.F64, value.F64
	case ordered && (t.IsWord() || t == value.Str || t == value.Bytes || t == value.UUID):
		return t, t
	case t.IsDecimal():
		return t, value.Decimal(value.MaxPrecision, t.Scale())
	case t.IsWord() && t.IsSigned():
		return t, value.I64
	case t.IsWord() && t.IsUnsigned(), t == value.Bool:
		return t, value.U64
	default:
		return value.None, value.None
	}
}

// fold reduces the values of one parent.
type fold struct {
	op Op
	// t is the type of the result, and signed says that its word is.
	t      value.Type
	signed bool

	count uint64
	// A sum of words has 128 bits, so that only its final value need fit the type.
	low, high uint64
	float     float64
	best      value.Value
	span      []byte
}

func newFold(op Op, t value.Type) fold {
	return fold{op: op, t: t, signed: t.IsWord() && (t.IsSigned() || t.IsLogical())}
}

func (f *fold) addWord(w uint64) {
	var carry uint64
	f.low, carry = bits.Add64(f.low, w, 0)
	f.high += carry - w>>63&value.Bit(f.signed)
}

func (f *fold) add(v value.Value) {
	if v.IsNone() {
		return
	}
	switch f.count++; {
	case f.op == Count:
	case f.op == Min || f.op == Max:
		if f.count == 1 || f.op == Min && f.compare(v) < 0 || f.op == Max && f.compare(v) > 0 {
			f.span = append(f.span[:0], v.Span...)
			f.best = value.Value{Type: v.Type, Word: v.Word, Span: value.View(f.span)}
		}
	case f.t == value.F64:
		f.float += v.F64()
	default:
		f.addWord(v.Word)
	}
}

// addRows adds the rows of a column from first up to end.
func (f *fold) addRows(c *value.Column, first, end int) {
	if f.op == Sum && f.t != value.F64 && len(c.None) == 0 {
		f.count += uint64(end - first)
		for _, w := range c.Words[first:end] {
			f.addWord(w)
		}
		return
	}
	for i := first; i < end; i++ {
		f.add(c.Value(i))
	}
}

func (f *fold) compare(v value.Value) int {
	switch {
	case f.t == value.F64:
		return cmp.Compare(-f.best.F64(), -v.F64()) // As in SQL, NaN is above all numbers.
	case f.signed:
		return cmp.Compare(int64(v.Word), int64(f.best.Word))
	case f.t.IsWord():
		return cmp.Compare(v.Word, f.best.Word)
	default:
		return cmp.Compare(v.Span, f.best.Span)
	}
}

// take gives the result, whose span is good until the next add, and starts again.
func (f *fold) take() (v value.Value, err error) {
	switch {
	case f.op == Count:
		v = value.OfU64(f.count)
	case f.count == 0 && f.op != Total:
	case f.op == Min || f.op == Max:
		v = f.best
	case f.t == value.F64:
		v = value.OfF64(f.float)
	case f.fits():
		v = value.Value{Type: f.t, Word: f.low}
	default:
		err = fmt.Errorf("the result is out of range for %s", f.t)
	}
	f.count, f.low, f.high, f.float = 0, 0, 0, 0
	return v, err
}

func (f *fold) fits() bool {
	if !f.signed {
		return f.high == 0
	}
	sum, limit := int64(f.low), value.Pow10(value.MaxPrecision)
	return int64(f.high) == sum>>63 && (!f.t.IsDecimal() || -limit < sum && sum < limit)
}
