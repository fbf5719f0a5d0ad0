package comprehension

import (
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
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

func isSeparator(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// openedType is the type of what opened gives.
func openedType(t value.Type) value.Type {
	switch {
	case t == value.Str || t == value.JSON:
		return value.Dyn
	case t == value.StrList:
		return value.Str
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
		words, read := strings.FieldsFuncSeq(v.Span, isSeparator), token
		for word := range words {
			if losesSpelling(word) { // The items of a list have one type.
				read = value.OfStr
				break
			}
		}
		s, err = collect(words, read)
	case v.Type == value.StrList, v.Type == value.JSON && strings.HasPrefix(v.Span, "["):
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
	whole := value.Value{Type: value.JSON, Span: text}
	v := token(text)
	// A number that a float would show with other digits stays as it was written.
	if v.Type == value.Str || v.Type.IsFloat() && (decimal.IsLong(whole) || !strings.ContainsAny(text, "eE") && v.String() != text) {
		return whole
	}
	return v
}
