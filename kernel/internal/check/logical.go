package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// This file picks the operators and choices of the logical types: timestamp, date, decimal, uuid and vec_str.

func isLogical(ref graph.Ref) bool { return ref.OK() && ref.Type().IsLogical() }

// logicalOperator builds an operator with a logical type on either side. It declines what is left to floats, and to dyn.
func (c *checker) logicalOperator(op string, at diag.Pos, l, r graph.Ref) (_ graph.Ref, ok bool) {
	a, b := l.Type(), r.Type()
	switch {
	case !a.IsLogical() && !b.IsLogical() || a == value.Dyn || b == value.Dyn:
		return graph.Ref{}, false
	case a.IsTime() || b.IsTime():
		if comparisons[op] == "" {
			if l, r = c.asDecimal(l), c.asDecimal(r); isDyn(l) || isDyn(r) {
				return graph.Ref{}, false
			}
		}
		if left, right := timeOperands(op, l.Type(), r.Type()); left != value.None {
			decl, _ := timeOperator(op, left, right)
			return c.apply(decl, at, c.coerce(l, left, at), c.coerce(r, right, at)), true
		}
	case a.IsDecimal() || b.IsDecimal():
		if !isPlainText(l) && !isPlainText(r) {
			return c.decimalOperator(op, at, l, r)
		}
	case comparisons[op] != "":
		t := a
		if !t.IsLogical() {
			t = b
		}
		if t == value.UUID || op == "==" || op == "!=" {
			return c.apply(compareSpans(op), at, c.coerce(l, t, at), c.coerce(r, t, at)), true
		}
	}
	return c.fail(&diag.Error{Pos: at, Err: inapplicable(op, a, b)}), true
}

func inapplicable(op string, a, b value.Type) error {
	return fmt.Errorf("%w: '%s' does not apply to %s and %s", value.ErrTypeMismatch, op, a, b)
}

func compareSpans(op string) *fn.Decl {
	holds := orders[op]
	decl := wordOperator("span_"+comparisons[op], value.U64, fn.Map2(func(a, b string) uint64 { return holds[1+cmp.Compare(a, b)] }))
	decl.Truth = true
	return decl
}

// applyToTimes is arithmetic on a dyn that has turned out to be a time, or to be beside one.
func applyToTimes(op string, r *fn.Row) error {
	x, y := r.Arg(0), r.Arg(1)
	amount := func(v value.Value) value.Value { // A reply may hold a number as its text.
		if n := decimal.Read(v); n.Type != value.Str {
			return decimal.Float(n)
		}
		return v
	}
	x, y = amount(x), amount(y)
	a, b := timeOperands(op, x.Type, y.Type)
	if a == value.None {
		return inapplicable(op, x.Type, y.Type)
	}
	x, errX := adapt.Convert(x, a)
	y, errY := adapt.Convert(y, b)
	if err := cmp.Or(errX, errY); err != nil {
		return err
	}
	decl, result := timeOperator(op, a, b)
	out, err := decl.Body.Apply([]value.Value{x, y}, []value.Type{result})
	if err != nil {
		return err
	}
	return r.Set(0, out[0])
}

// alike gives two results, of which one is logical, in one type that holds both.
func (c *checker) alike(at diag.Pos, l, r graph.Ref) (_, _ graph.Ref) {
	if l.Type().IsDecimal() || r.Type().IsDecimal() {
		l, r = c.besideDecimal(l), c.besideDecimal(r)
	}
	if !l.OK() || !r.OK() {
		return l, r
	}
	exact := func(t value.Type) bool { return t.IsDecimal() || t.IsInteger() }
	switch a, b := l.Type(), r.Type(); {
	case exact(a) && exact(b):
		t := cappedDecimal(max(wholeDigits(a), wholeDigits(b)), max(a.Scale(), b.Scale()))
		return c.coerce(l, t, at), c.coerce(r, t, at)
	case a.IsDecimal() && b.IsFloat() || a.IsFloat() && b.IsDecimal():
		return c.coerce(l, value.F64, at), c.coerce(r, value.F64, at)
	case a == value.Str:
		r, l = c.alike(at, r, l)
		return l, r
	case b == value.Str && a == value.Date: // Text may have a time of day, unless it is a literal that spells a date.
		if day := c.logicalLiteral(r, a); day.Type() == a {
			return l, day
		}
		return c.coerce(l, value.Timestamp, at), c.coerce(r, value.Timestamp, at)
	case b == value.Str && a.IsDecimal():
		return l, c.connect(r, a, at)
	case b == value.Str:
		return l, c.coerce(r, a, at)
	case a != value.Timestamp && adapt.InGraph(a, b):
		return c.coerce(l, b, at), r
	default:
		return l, c.connect(r, a, at)
	}
}

// logicalExtreme builds min and max where an argument is logical. It declines any other call.
func (c *checker) logicalExtreme(decl *fn.Decl, at diag.Pos, args []argument) (_ graph.Ref, ok bool) {
	op := map[string]string{"min": "<=", "max": ">="}[decl.Name]
	first := slices.IndexFunc(args, func(a argument) bool { return isLogical(a.ref) })
	if op == "" || first < 0 || decl != library.Lookup(decl.Name) {
		return graph.Ref{}, false
	}
	best := args[first].ref
	for _, a := range slices.Delete(slices.Clone(args), first, first+1) {
		if !best.OK() || !a.ref.OK() {
			return graph.Ref{}, true
		}
		var l, r graph.Ref
		switch t := best.Type(); {
		case t == value.Dyn || isDyn(a.ref) && (t.IsDecimal() || t == value.Date): // Such a type could cut the other short.
			l, r = c.coerce(best, value.Dyn, a.at), c.coerce(c.asWritten(a.ref, a.at), value.Dyn, a.at)
		case isDyn(a.ref):
			l, r = best, c.coerce(a.ref, t, a.at)
		default:
			l, r = c.alike(a.at, best, a.ref)
		}
		best = c.apply(selectAny, at, c.binary(op, at, operand{ref: l}, operand{ref: r}), l, r)
	}
	return best, true
}

// logicalLiteral gives a literal as the logical type that it spells exactly, since source has no literals of those types.
// A number spells only a decimal.
func (c *checker) logicalLiteral(ref graph.Ref, to value.Type) graph.Ref {
	if !ref.OK() || !to.IsLogical() || ref.Type() == to {
		return ref
	}
	v, known := knownText(ref)
	if text := writtenNumber(ref); text != "" && to.IsDecimal() {
		v, known = value.OfStr(text), true
	}
	if known && v.Type == value.Str {
		if v, err := adapt.Exact(v, to); err == nil {
			return c.literalFrom(v, ref)
		}
	}
	return ref
}
