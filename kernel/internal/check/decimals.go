package check

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// cappedDecimal is the type with so many digits before and after the point, or with as many before it as there is room for.
func cappedDecimal(whole, scale int) value.Type {
	return value.Decimal(max(min(whole+scale, value.MaxPrecision), 1), scale)
}

// wholeDigits is the most digits before the point that a decimal or an integer has.
func wholeDigits(t value.Type) int {
	if t.IsDecimal() {
		return t.Precision() - t.Scale()
	}
	return len(strconv.FormatUint(math.MaxUint64>>max(64-8*t.Size(), 0), 10))
}

// writtenNumber gives the text of a literal, a param or a numeral that is a number, or nothing.
func writtenNumber(ref graph.Ref) string {
	v, known := knownText(ref)
	switch digits := digitsOf(ref); {
	case !ref.Node.Exact.IsNone():
		return ref.Node.Exact.String()
	case !digits.IsNone():
		return digits.String()
	case !known:
	case isNumeral(ref):
		return decimal.Read(v).String()
	case v.Type.IsInteger():
		return v.String()
	case v.Type == value.F64 && v.F64() == math.Trunc(v.F64()) && math.Abs(v.F64()) < 1<<53: // It is how -5 is held.
		return strconv.FormatInt(int64(v.F64()), 10)
	}
	return ""
}

// asDecimal gives a written number as the narrowest decimal that has its digits. Any other result, and a number that no
// decimal holds, stays as it is.
func (c *checker) asDecimal(ref graph.Ref) graph.Ref {
	if v := writtenDecimal(ref); !v.IsNone() {
		return c.literalFrom(v, ref)
	}
	return c.asNumber(ref)
}

// writtenDecimal is the value of asDecimal, or None.
func writtenDecimal(ref graph.Ref) value.Value {
	text := writtenNumber(ref)
	_, fraction, _ := strings.Cut(text, ".")
	least := len(fraction)
	if strings.ContainsAny(text, "eE") {
		least = 0
	}
	for scale := least; text != "" && scale <= value.MaxPrecision; scale++ {
		if n, exact, err := decimal.FromText(text, value.Decimal(value.MaxPrecision, scale)); err == nil && exact {
			t := cappedDecimal(max(len(strconv.FormatInt(max(n, -n), 10))-scale, 0), scale)
			return value.Value{Type: t, Word: uint64(n)}
		}
	}
	return value.Value{}
}

// isFixed reports whether the words of a type are exact numbers.
func isFixed(t value.Type) bool { return t.IsDecimal() || isWhole(t) && t.IsWord() }

// decimalOperator builds an operator with a decimal on either side. It declines what is left to floats, and to dyn.
func (c *checker) decimalOperator(op string, at diag.Pos, l, r graph.Ref) (_ graph.Ref, ok bool) {
	if exact[op] == nil && op != "%" && comparisons[op] == "" {
		return graph.Ref{}, false
	}
	narrowed := func(ref graph.Ref) graph.Ref {
		if ref = c.besideDecimal(ref); ref.OK() && comparisons[op] == "" && ref.Type().IsInteger() && !ref.Type().IsWord() {
			return c.coerce(ref, value.Decimal(value.MaxPrecision, 0), at)
		}
		return ref
	}
	l, r = narrowed(l), narrowed(r)
	if !l.OK() || !r.OK() {
		return graph.Ref{}, true
	}
	a, b := l.Type(), r.Type()
	if !isFixed(a) || !isFixed(b) {
		if comparisons[op] != "" && (!digitsOf(l).IsNone() || !digitsOf(r).IsNone()) { // It has too many digits for a decimal.
			return c.apply(compareDynamic(op, value.Dyn, value.Dyn), at, c.asWritten(l, at), c.asWritten(r, at)), true
		}
		if a.IsInteger() || b.IsInteger() { // One of 128 bits is only compared.
			return c.apply(compareDynamic(op, a, b), at, l, r), true
		}
		return graph.Ref{}, false
	}
	scale := max(a.Scale(), b.Scale())
	o := &decimal.Operation{A: decimal.At(a, scale), B: decimal.At(b, scale)}
	result := cappedDecimal(max(wholeDigits(a), wholeDigits(b))+1, scale)
	switch op {
	case "+":
	case "-":
		o.B = o.B.Negated()
	case "*":
		if result = cappedDecimal(wholeDigits(a)+wholeDigits(b), a.Scale()+b.Scale()); result == value.None {
			return c.fail(at.Errorf("the product of %s and %s would have more than %d digits after the point", a, b, value.MaxPrecision).
				WithHint("round one side first, with 'as decimal(p,s)'")), true
		}
	case "%":
		result = cappedDecimal(min(wholeDigits(a), wholeDigits(b)), scale)
		return c.apply(wordOperator("decimal_mod", result, fn.Map2(o.Remainder)), at, l, r), true
	default:
		return c.apply(compareTerms(op, o), at, l, r), true
	}
	return c.apply(checkedDecimal(op, o, a, b, result), at, l, r), true
}

// negateDecimal keeps the type of its operand.
func (c *checker) negateDecimal(ref graph.Ref, at diag.Pos) graph.Ref {
	body := fn.Map1(func(w uint64) uint64 { return -w })
	return c.apply(&fn.Decl{Name: "decimal_neg", Origin: fn.Operator, Sig: "(a: any) -> any", Body: body}, at, ref)
}

func checkedDecimal(op string, o *decimal.Operation, a, b, result value.Type) *fn.Decl {
	o.Most = value.Pow10(result.Precision()) - 1
	o.Least = -o.Most
	one, all := o.Add, o.AddAll
	if op == "*" {
		one, all = o.Multiply, o.MultiplyAll
	}
	return wordOperator("decimal_"+arithmetic[op], result, checkedWords(one, all, func(x, y uint64) error {
		return fmt.Errorf("%s %s %s overflows %s", value.Value{Type: a, Word: x}, op, value.Value{Type: b, Word: y}, result)
	}))
}

func wordOperator(name string, result value.Type, body fn.Body) *fn.Decl {
	return &fn.Decl{Name: name, Origin: fn.Operator, Unnamed: true, Sig: "(a: any, b: any) -> " + result.String(), Body: body}
}

// checkedWords makes the body of an operator that may fail. Only a batch in which some row does fail is gone through again,
// to find the rows.
func checkedWords(one func(a, b uint64) (result, failed uint64), all func(results, a, b []uint64) uint64, failure func(a, b uint64) error) fn.Body {
	body := fn.Try2(func(a, b uint64) (uint64, error) {
		result, failed := one(a, b)
		if failed != 0 {
			return 0, failure(a, b)
		}
		return result, nil
	})
	body.NewColumns = func() fn.Columns {
		var failures fn.FailedRows
		return func(out, in []*value.Column) error {
			results, a, b := out[0].Words, in[0].Words, in[1].Words
			if all(results, a, b) == 0 {
				return nil
			}
			rows := failures.Reset(len(results))
			for i := range rows {
				if _, failed := one(a[i], b[i]); failed != 0 {
					rows[i], results[i] = true, 0
				}
			}
			return &failures
		}
	}
	return body
}

func compareTerms(op string, o *decimal.Operation) *fn.Decl {
	holds := orders[op]
	decl := wordOperator("fixed_"+comparisons[op], value.U64, fn.Map2(func(a, b uint64) uint64 { return holds[1+o.Compare(a, b)] }))
	decl.Truth = true
	return decl
}
