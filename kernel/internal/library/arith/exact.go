package arith

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const belowZero = "the result is %v, and a u64 cannot be negative: write to_i64(a) - b for a signed result, " +
	"checked_sub(a, b) to stop at 0, or u64_sub(a, b) to wrap"

// Term is an operand in a run of "+" and "-". Its value is an integer of up to 64 bits.
type Term struct{ Signed, Subtracted bool }

// wide is a signed integer of 128 bits, which no run of terms can overflow.
type wide struct{ high, low uint64 }

func (t Term) addTo(sum wide, word uint64) wide {
	var high, carry uint64
	if t.Signed {
		high = uint64(int64(word) >> 63)
	}
	if t.Subtracted {
		sum.low, carry = bits.Sub64(sum.low, word, 0)
		sum.high, _ = bits.Sub64(sum.high, high, carry)
	} else {
		sum.low, carry = bits.Add64(sum.low, word, 0)
		sum.high, _ = bits.Add64(sum.high, high, carry)
	}
	return sum
}

func (w wide) negative() bool { return int64(w.high) < 0 }
func (w wide) fitsI64() bool  { return w.high == uint64(int64(w.low)>>63) }

func (w wide) big() *big.Int {
	n := big.NewInt(int64(w.high))
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(w.low))
}

// float wraps a sum of unsigned terms at 2^64, as their "+" does by itself.
func (w wide) float(signed bool) float64 {
	switch {
	case w.fitsI64():
		return float64(int64(w.low))
	case !signed && !w.negative():
		return simd.FloatWord(w.low)
	}
	x, _ := w.big().Float64()
	return x
}

func tooWide(n *big.Int, t value.Type) error {
	return fmt.Errorf("the result is %v, which does not fit %s; convert an operand with 'as u64', 'as i128' or 'as f64'", n, t)
}

// Sum declares a run of "+" and "-" that is judged by its end result. As a u64 that may wrap at the top, but not be
// negative; as an i64 it must fit; as an f64 it may be anything; and as a dyn it is a u64, or an i64 below zero.
func Sum(terms []Term, result value.Type) *fn.Decl {
	s := sum{terms: terms, result: result, signed: result == value.I64}
	for _, t := range terms {
		s.signed = s.signed || t.Signed
	}
	body := fn.General(s.row)
	if body.Total = result == value.F64; result != value.Dyn {
		body.NewColumns = s.newColumns
	}
	name := "subtraction"
	if s.signed {
		name = "signed sum"
	}
	return &fn.Decl{Name: name, Sig: "(terms: any...) -> " + result.String(), Body: body}
}

type sum struct {
	terms  []Term
	result value.Type
	signed bool
}

func (s sum) row(r *fn.Row) error {
	var total wide
	for i, t := range s.terms {
		total = t.addTo(total, r.Word(i))
	}
	switch {
	case s.result == value.F64:
		r.SetWord(0, math.Float64bits(total.float(s.signed)))
	case s.result == value.U64 && total.negative():
		return fmt.Errorf(belowZero, total.big())
	case s.result == value.U64, s.result == value.Dyn && (total.high == 0 || !s.signed && !total.negative()):
		return r.Set(0, value.OfU64(total.low))
	case !total.fitsI64():
		return tooWide(total.big(), value.I64)
	default:
		return r.Set(0, value.OfI64(int64(total.low)))
	}
	return nil
}

func (s sum) newColumns() fn.Columns {
	var totals []wide
	var failures fn.FailedRows
	return func(out, in []*value.Column) error {
		words := out[0].Words
		failed, some := failures.Reset(len(words)), false
		if s.result == value.U64 && len(in) == 2 { // A lone a - b is by far the most common.
			a, b := in[0].Words[:len(words)], in[1].Words[:len(words)]
			var borrows uint64
			for i := range words {
				difference, borrow := bits.Sub64(a[i], b[i], 0)
				words[i], failed[i], borrows = difference, borrow != 0, borrows|borrow
			}
			return failures.If(borrows != 0)
		}
		totals = slices.Grow(totals[:0], len(words))[:len(words)]
		clear(totals)
		for k, t := range s.terms {
			for i, word := range in[k].Words[:len(totals)] {
				totals[i] = t.addTo(totals[i], word)
			}
		}
		for i, total := range totals {
			switch words[i] = total.low; s.result {
			case value.F64:
				words[i] = math.Float64bits(total.float(s.signed))
			case value.U64:
				failed[i] = total.negative()
			default:
				failed[i] = !total.fitsI64()
			}
			some = some || failed[i]
		}
		return failures.If(some)
	}
}

// magnitude gives a word's absolute value, and all ones if it is negative.
func magnitude(word uint64, signed bool) (absolute, sign uint64) {
	sign = uint64(int64(word)>>63) & -value.Bit(signed)
	return word ^ sign - sign, sign
}

// SignedProduct declares the exact product of two integers of up to 64 bits, as an i64.
func SignedProduct(a, b value.Type) *fn.Decl {
	signedA, signedB := a.IsSigned(), b.IsSigned()
	return &fn.Decl{Name: "signed product", Sig: "(a: any, b: any) -> i64", Body: fn.Try2(func(x, y uint64) (uint64, error) {
		absX, signX := magnitude(x, signedA)
		absY, signY := magnitude(y, signedB)
		if high, low := bits.Mul64(absX, absY); high != 0 || low > math.MaxInt64-(signX^signY) {
			return 0, tooWide(new(big.Int).Mul(value.Value{Type: a, Word: x}.BigInt(), value.Value{Type: b, Word: y}.BigInt()), value.I64)
		}
		return x * y, nil
	})}
}

// FloatRemainder declares "%" on two integers that are not both u64. It gives an f64 with the sign of a, and is exact even
// where the operands would lose digits as floats.
func FloatRemainder(a, b value.Type) *fn.Decl {
	signedA, signedB := a.IsSigned(), b.IsSigned()
	return &fn.Decl{Name: "remainder", Origin: fn.Operator, Sig: "(a: any, b: any) -> f64", Body: fn.Map2(func(x, y uint64) uint64 {
		absX, sign := magnitude(x, signedA)
		absY, _ := magnitude(y, signedB)
		return math.Float64bits(simd.FloatWord(remainder(absX, absY))) | sign<<63&-value.Bit(y != 0)
	})}
}

// Wide declares "+", "-" or "*" where an operand has 128 bits. The result must fit its type.
func Wide(op string, result value.Type) *fn.Decl {
	compute := map[string]func(z, x, y *big.Int) *big.Int{"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul}[op]
	return &fn.Decl{Name: "128-bit '" + op + "'", Sig: "(a: any, b: any) -> " + result.String(), Body: fn.General(func(r *fn.Row) error {
		n := compute(new(big.Int), r.Arg(0).BigInt(), r.Arg(1).BigInt())
		v, err := adapt.OfBig(n)
		if err == nil {
			v, err = adapt.Convert(v, result)
		}
		if err != nil {
			return fmt.Errorf("the result is %v, which does not fit %s", n, result)
		}
		return r.Set(0, v)
	})}
}
