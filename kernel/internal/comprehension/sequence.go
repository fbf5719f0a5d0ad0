package comprehension

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// sequence is the values of a source, by position: a list, a rule, or else a range. With a measure it is continuous.
type sequence struct {
	size        uint64
	first, step uint64
	// signed says that a range starts below zero.
	signed  bool
	list    []value.Value
	rule    func(i uint64) value.Value
	measure *order.Measure
}

func listOf(values ...value.Value) sequence { return sequence{size: uint64(len(values)), list: values} }

func (s *sequence) at(i uint64) value.Value {
	switch {
	case s.list != nil:
		return s.list[i]
	case s.rule != nil:
		return s.rule(i)
	case s.signed:
		return value.OfI64(int64(s.first + i*s.step))
	}
	return value.OfU64(s.first + i*s.step)
}

func isNumber(t value.Type) bool { return t.IsWord() && t != value.Bool }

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

// widen gives a number as its element's type. As in Polydat, a negative integer wraps to a u64.
func widen(v value.Value, t value.Type) value.Value {
	switch {
	case v.Type == t || !isNumber(v.Type):
		return v
	case t == value.F64:
		return value.OfF64(float(v))
	case t == value.U64:
		return value.OfU64(v.Word)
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
	}
	return value.U64
}

// broad is the element type for a literal or a lane.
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

func isSeparator(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// openedType is the type of what opened gives.
func openedType(t value.Type) value.Type {
	switch {
	case t == value.Str || t == value.JSON:
		return value.Dyn
	case t.Elem() != value.None:
		return broad(t.Elem())
	}
	return t
}

// opened gives the items of a value that has some, and any other value once.
func opened(v value.Value) (s sequence, many bool, err error) {
	if n, ok := v.PartitionCount(); ok {
		return sequence{size: uint64(n), rule: func(i uint64) value.Value { return value.OfPartition(v.PartitionAt(int(i))) }}, true, nil
	}
	switch {
	case v.IsNone():
		return s, true, nil
	case v.Type.Elem() != value.None:
		t := openedType(v.Type)
		return sequence{size: uint64(v.Len()), rule: func(i uint64) value.Value { return widen(v.At(int(i)), t) }}, true, nil
	case v.Type == value.Str:
		s, err = collect(strings.FieldsFuncSeq(v.Span, isSeparator), token)
	case v.Type == value.JSON && strings.HasPrefix(v.Span, "["):
		s, err = collect(jsontext.Elements(v.Span), jsonItem)
	default:
		return listOf(v), false, nil
	}
	return s, true, err
}

// collect counts before it lists, so that a refusal costs no memory.
func collect(texts func(func(string) bool), read func(string) value.Value) (sequence, error) {
	n := 0
	for range texts {
		if n++; n > order.MaxListed {
			return sequence{}, errListed
		}
	}
	list := make([]value.Value, 0, n)
	for text := range texts {
		list = append(list, read(text))
	}
	return listOf(list...), nil
}

func jsonItem(text string) value.Value {
	if text[0] == '"' {
		return value.OfStr(jsontext.Unquote(text))
	}
	if v := token(text); v.Type != value.Str {
		return v
	}
	return value.Value{Type: value.JSON, Span: text}
}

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
