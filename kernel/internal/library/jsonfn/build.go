package jsonfn

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Object declares the function that json_object(json_with(keys[0], a), json_with(keys[1], b), ...) fuses into. It
// takes a wire for each key, and the keys must be distinct. A None wire is a null member, as in json_with.
func Object(keys []string) *fn.Decl {
	return &fn.Decl{
		Name: "json_members", Sig: "(values: any...) -> json", Traits: fn.SeesNone | fn.NeverNone,
		Build: func(c *fn.Call) (fn.Body, error) { return object(keys, c.Wires), nil },
	}
}

func object(keys []string, wires []value.Type) fn.Body {
	return container("{", "}", wires, func(i int) string {
		return jsontext.Quote(keys[i]) + ":"
	})
}

func array(c *fn.Call) (fn.Body, error) {
	return container("[", "]", c.Wires, func(int) string { return "" }), nil
}

// container lists the wires between brackets, each after its label.
func container(opening, closing string, wires []value.Type, label func(i int) string) fn.Body {
	return textplan.New(textplan.List(opening, ",", closing, textplan.JSONValue, len(wires), label), wires).Body()
}

// written builds a function that writes its one wire in the given form.
func written(form textplan.Form) func(*fn.Call) (fn.Body, error) {
	return func(c *fn.Call) (fn.Body, error) {
		return textplan.New([]textplan.Piece{{Form: form}}, c.Wires).Body(), nil
	}
}

func mergeTwo(dst []byte, left, right string) ([]byte, error) {
	switch {
	case !strings.HasPrefix(left, "{") || !strings.HasPrefix(right, "{"):
		return append(dst, left...), nil
	case len(left)+len(right) > value.MaxSize:
		return nil, value.ErrTooLarge
	default:
		return jsontext.AppendMerged(dst, left, right), nil
	}
}

func mergeAll(c *fn.Call) (fn.Body, error) {
	for i, t := range c.Wires {
		if t != value.JSON && t != value.Dyn {
			return fn.Body{}, fmt.Errorf(`argument %d is %s, not an object: make a member with json_with("key", value)`, i+1, t)
		}
	}
	return fn.General(merge), nil
}

func merge(r *fn.Row) error {
	var room [32]string
	objects, size := room[:0], 0
	for i := range r.Len() {
		if part := r.Arg(i); part.Type == value.JSON && part.Span != "" && part.Span[0] == '{' {
			objects, size = append(objects, part.Span), size+len(part.Span)
		}
	}
	if size > value.MaxSize {
		return value.ErrTooLarge
	}
	return r.SetSpan(0, jsontext.AppendMerged(r.Buffer(0), objects...))
}
