package comprehension

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// predicate says whether the run's tuple stays.
type predicate func(r *run) (bool, error)

// verdict is the outcome of a test. One that reads None drops the tuple, whatever stands around it.
type verdict uint8

const (
	no verdict = iota
	yes
	absent
)

type test func(r *run) (verdict, error)

// The outcomes of a comparison, as bits, so that an operator is the set of those that it accepts.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

var comparisons = map[string]int{
	"<": less, "<=": less | equal, ">": greater, ">=": greater | equal, "==": equal, "!=": less | greater | unordered,
}

func (c *compiler) predicate(f syntax.Fragment) predicate {
	e := c.expression(f)
	e.braced = true
	t := c.test(e, e.tree)
	return func(r *run) (bool, error) {
		v, err := t(r)
		if err != nil {
			return false, fmt.Errorf("where %s: %w", f.Text, err)
		}
		return v == yes, nil
	}
}

func isTest(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Unary:
		return x.Op == "!"
	case *syntax.Binary:
		return x.Op == "&&" || x.Op == "||" || comparisons[x.Op] != 0
	}
	return false
}

func (c *compiler) test(e *expression, x syntax.Expr) test {
	if !isTest(x) {
		return truth(c.leaf(e, x))
	}
	switch x := x.(type) {
	case *syntax.Unary:
		inner := c.test(e, x.Operand)
		return func(r *run) (verdict, error) {
			v, err := inner(r)
			return [...]verdict{no: yes, yes: no, absent: absent}[v], err
		}
	case *syntax.Binary:
		if list, ok := x.Right.(*syntax.List); ok && x.Op == "<=" {
			return c.membership(e, x.Left, list)
		}
		if comparisons[x.Op] != 0 {
			return comparison(comparisons[x.Op], c.side(e, x.Left), c.side(e, x.Right))
		}
		left, right, undecided := c.test(e, x.Left), c.test(e, x.Right), verdict(value.Bit(x.Op == "&&"))
		return func(r *run) (verdict, error) {
			if v, err := left(r); v != undecided || err != nil {
				return v, err
			}
			return right(r)
		}
	}
	return nil
}

// side compiles what is compared.
func (c *compiler) side(e *expression, x syntax.Expr) operand {
	if !isTest(x) {
		return c.leaf(e, x)
	}
	t := c.test(e, x)
	return operand{typ: value.Bool, get: func(r *run) (value.Value, error) {
		v, err := t(r)
		if v == absent {
			return value.Value{}, err
		}
		return value.OfBool(v == yes), err
	}}
}

func truth(x operand) test {
	return func(r *run) (verdict, error) {
		v, err := x.get(r)
		switch {
		case err != nil || v.IsNone():
			return absent, err
		case !v.Type.IsWord() || v.Type.IsTime():
			return no, fmt.Errorf("expected a bool or a number, found the %s %s", v.Type, shown(v))
		}
		return verdict(value.Bit(float(v) != 0)), nil
	}
}

func comparison(accepted int, left, right operand) test {
	orders := accepted != equal && accepted&unordered == 0
	return func(r *run) (verdict, error) {
		a, err := left.get(r)
		if err != nil || a.IsNone() {
			return absent, err
		}
		b, err := right.get(r)
		if err != nil || b.IsNone() {
			return absent, err
		}
		outcome, alike := compare(a, b)
		if orders && !alike {
			return no, fmt.Errorf("cannot order %s and %s", shown(a), shown(b))
		}
		return verdict(value.Bit(outcome&accepted != 0)), nil
	}
}

func (c *compiler) membership(e *expression, x syntax.Expr, list *syntax.List) test {
	left, items := c.side(e, x), make([]operand, len(list.Items))
	for i, item := range list.Items {
		items[i] = c.side(e, item)
	}
	return func(r *run) (verdict, error) {
		a, err := left.get(r)
		if err != nil || a.IsNone() {
			return absent, err
		}
		for i := range items {
			b, err := items[i].get(r)
			if err != nil || b.IsNone() {
				return absent, err
			}
			if outcome, _ := compare(a, b); outcome == equal {
				return yes, nil
			}
		}
		return no, nil
	}
}

// compare gives the outcome, and whether the values are of one kind that has an order.
func compare(a, b value.Value) (outcome int, alike bool) {
	switch {
	case a.Type == b.Type && (a.Type == value.U64 || a.Type == value.Bool):
		return 1 << (cmp.Compare(a.Word, b.Word) + 1), true
	case isNumber(a.Type) && isNumber(b.Type):
		if math.IsNaN(float(a)) || math.IsNaN(float(b)) {
			return unordered, true
		}
		return 1 << (compareNumbers(a, b) + 1), true
	case a.Type == value.Str && b.Type == value.Str:
		return 1 << (strings.Compare(a.Span, b.Span) + 1), true
	}
	if order, ok := adapt.Order(a, b); ok {
		return 1 << (order + 1), true
	}
	if a == b {
		return equal, false
	}
	return unordered, false
}

func shown(v value.Value) string {
	if v.Type == value.Str {
		return strconv.Quote(v.Span)
	}
	return v.String()
}
