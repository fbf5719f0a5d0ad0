package check

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// fractionalMillis is milliseconds whose word counts microseconds.
var fractionalMillis = value.Decimal(value.MaxPrecision, 3)

// timeOperands gives the types in which an operator takes two operands, of which one is a time. They are None if the operator
// does not apply. Text beside a time is a time too.
func timeOperands(op string, a, b value.Type) (left, right value.Type) {
	if !a.IsTime() && op != "-" {
		right, left = timeOperands(op, b, a)
		return left, right
	}
	isText := func(t value.Type) bool { return t == value.Str || t == value.JSON }
	switch difference := op == "-" || comparisons[op] != ""; {
	case a == b && difference, a == value.Date && isText(b) && op == "-":
		return a, a
	case isText(a) && op == "-":
		return b, b
	case difference && a.IsTime() && (b.IsTime() || isText(b)):
		return value.Timestamp, value.Timestamp
	case op != "+" && op != "-" || !a.IsTime():
	case isFixed(b) && b.Scale() == 0:
		return a, b
	case b.IsInteger():
		return a, value.I64
	case a == value.Timestamp && (b.IsFloat() || b.IsDecimal()):
		return a, fractionalMillis
	}
	return value.None, value.None
}

// timeOperator declares an operator on the types that timeOperands gives.
func timeOperator(op string, a, b value.Type) (_ *fn.Decl, result value.Type) {
	switch {
	case comparisons[op] != "":
		return compareTerms(op, &decimal.Operation{A: decimal.NewTerm(a, 1), B: decimal.NewTerm(b, 1)}), value.U64
	case a == value.Date && b == value.Date:
		return wordOperator("date_difference", value.I64, fn.Map2(func(x, y uint64) uint64 { return x - y })), value.I64
	case a == b:
		return wordOperator("timestamp_difference", value.I64, fn.Map2(func(x, y int64) int64 { return (x - y) / 1000 })), value.I64
	}
	result, o := value.Date, &decimal.Operation{Least: value.MinDate, Most: value.MaxDate}
	if a == value.Timestamp || b == value.Timestamp {
		result, o = value.Timestamp, &decimal.Operation{Least: value.MinTimestamp, Most: value.MaxTimestamp}
	}
	term := func(t value.Type) decimal.Term {
		if result == value.Timestamp && t != result {
			return decimal.At(t, fractionalMillis.Scale())
		}
		return decimal.NewTerm(t, 1)
	}
	if o.A, o.B = term(a), term(b); op == "-" {
		o.B = o.B.Negated()
	}
	return wordOperator(result.String()+"_"+arithmetic[op], result, checkedWords(o.Add, o.AddAll, func(x, y uint64) error {
		return fmt.Errorf("%s %s %s: %w", value.Value{Type: a, Word: x}, op, value.Value{Type: b, Word: y}, value.ErrYear)
	})), result
}
