package comprehension

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func isNumber(t value.Type) bool { return t.IsWord() && t != value.Bool && !t.IsLogical() }

func isNegative(v value.Value) bool { return v.Type.IsSigned() && int64(v.Word) < 0 }

func float(v value.Value) float64 {
	switch {
	case v.Type.IsFloat():
		return v.Float()
	case v.Type.IsSigned():
		return float64(int64(v.Word))
	}
	return float64(v.Word)
}

// widen gives a number as its element's type. An integer that the type cannot hold stays as it is, and fails where
// the element is read.
func widen(v value.Value, t value.Type) value.Value {
	switch {
	case v.Type == t || !isNumber(v.Type):
		return v
	case t == value.F64:
		return value.OfF64(float(v))
	case t == value.U64 && !isNegative(v):
		return value.OfU64(v.Word)
	case t == value.I64 && (v.Type.IsSigned() || v.Word <= math.MaxInt64):
		return value.OfI64(int64(v.Word))
	}
	return v
}

// unify is the type that holds both. None stands for no values at all.
func (c *compiler) unify(at syntax.Fragment, a, b value.Type) value.Type {
	switch {
	case a == b || b == value.None:
		return a
	case a == value.None:
		return b
	case a == value.Dyn || b == value.Dyn:
		return value.Dyn
	case !isNumber(a) || !isNumber(b):
		c.fail(at.Errorf("an element has one type, but these values mix %s and %s", a, b))
	case a.IsFloat() || b.IsFloat():
		return value.F64
	case a.IsSigned() || b.IsSigned():
		return value.I64
	}
	return value.U64
}

// typeOf is the element type for a literal. Only a negative integer is signed.
func typeOf(v value.Value) value.Type {
	if isNegative(v) {
		return value.I64
	}
	return broad(v.Type)
}

// broad is the element type for a lane.
func broad(t value.Type) value.Type {
	switch {
	case t.IsFloat():
		return value.F64
	case isNumber(t):
		return value.U64
	}
	return t
}

// token reads a bool, an integer, a float or else a string.
func token(s string) value.Value {
	if s == "true" || s == "false" {
		return value.OfBool(s == "true")
	}
	if s == "" || strings.Trim(s, "0123456789+-.eE") != "" {
		return value.OfStr(s)
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(s, "+"), 10, 64); err == nil {
		return value.OfU64(n)
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return value.OfI64(n)
	}
	if x, err := strconv.ParseFloat(s, 64); err == nil {
		return value.OfF64(x)
	}
	return value.OfStr(s)
}

// losesSpelling reports whether a word reads as a number that is written otherwise, as 02134 and 1.10 do. A signed
// exponent, as in 1e-3, is the mark of a number and not of a code.
func losesSpelling(word string) bool {
	switch v := token(word); {
	case v.Type != value.F64:
		return v.Type.IsInteger() && v.String() != word
	case strings.ContainsAny(word[1:], "+-"):
		return false
	default:
		return strconv.FormatFloat(v.F64(), 'f', -1, 64) != strings.TrimSuffix(word, ".0")
	}
}

// scaled matches a number such as 2K. The suffixes that divide are left out, since 5m in a list is more often a duration.
var scaled = regexp.MustCompile(`^-?\d+(?:\.\d+)?[KMGTP]i?$`)

// number reads a number, or a string that spells one.
func number(v value.Value) (value.Value, bool) {
	switch {
	case v.Type == value.Str || v.Type == value.JSON:
		v = token(strings.TrimSpace(v.Span))
	case v.Type.IsInteger() && !v.Type.IsWord():
		if narrow, err := adapt.Convert(v, value.U64); err == nil {
			v = narrow
		}
	}
	return v, isNumber(v.Type)
}

// whole reads a number that is an integer, whatever its type.
func whole(v value.Value) (value.Value, bool) {
	v, ok := number(v)
	if !ok || !v.Type.IsFloat() {
		return v, ok
	}
	x := v.Float()
	switch {
	case x != math.Trunc(x) || x < -(1<<63) || x >= 1<<64:
		return v, false
	case x < 0:
		return value.OfI64(int64(x)), true
	}
	return value.OfU64(uint64(x)), true
}

// literalText writes a value as the normal form does.
func literalText(v value.Value) string {
	s := v.String()
	if v.Type.IsFloat() && strings.Trim(s, "-0123456789") == "" {
		return s + ".0"
	}
	return s
}

func compareNumbers(a, b value.Value) int {
	switch {
	case a.Type.IsFloat() || b.Type.IsFloat():
		return cmp.Compare(float(a), float(b))
	case isNegative(a) != isNegative(b):
		return cmp.Compare(value.Bit(isNegative(b)), value.Bit(isNegative(a)))
	}
	return cmp.Compare(a.Word, b.Word)
}

func natural(v value.Value, limit uint64) (uint64, error) {
	n, ok := whole(v)
	if !ok || isNegative(n) {
		return 0, fmt.Errorf("expected an integer of 0 or more, found %s", shown(v))
	}
	if n.Word > limit {
		return 0, fmt.Errorf("%d passes the limit of %d", n.Word, limit)
	}
	return n.Word, nil
}
