package diagnostic

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func describers() []fn.Decl {
	return []fn.Decl{{
		Name: "identity", Sig: "(input: any) -> any", Doc: "Gives its input.",
		Body: fn.General(func(r *fn.Row) error { return r.Set(0, r.Arg(0)) }),
	}, {
		Name: "type_of", Sig: "(input: any) -> str", Traits: fn.SeesNone, Body: fn.General(typeOf),
		Doc: "Names the type that a value has when the program runs; None counts as u64.",
	}, {
		Name: "debug_repr", Sig: "(input: any) -> str", Traits: fn.SeesNone,
		Doc:  `Shows a value together with its kind, as in U64(3), Str("a") or None.`,
		Body: fn.General(func(r *fn.Row) error { return r.SetSpan(0, appendDebug(r.Buffer(0), r.Arg(0))) }),
	}, {
		Name: "exactly_one_value", Sig: "(body: any) -> str", Traits: fn.SeesNone, Body: fn.General(exactlyOne),
		Doc: "Displays a scalar, a vector's only element or the only cell of a JSON result, and fails on anything else.",
	}}
}

func typeOf(r *fn.Row) error {
	t := r.Arg(0).Type
	if t == value.None { // As in Polydat.
		t = value.U64
	}
	return r.Set(0, value.OfStr(t.String()))
}

func exactlyOne(r *fn.Row) error {
	v := r.Arg(0)
	switch {
	case v.IsNone():
		return errors.New("there is no value: the body is None")
	case v.Type.IsVector():
		if v.Len() != 1 {
			return fmt.Errorf("the vector has %d elements, not one", v.Len())
		}
		if v = v.At(0); v.Type.IsFloat() {
			v = value.OfF64(v.Float())
		}
	case v.Type == value.JSON:
		cell, err := onlyCell(v.Span)
		if err != nil {
			return err
		}
		return r.SetSpan(0, appendCell(r.Buffer(0), cell))
	}
	return r.SetSpan(0, value.AppendDisplay(r.Buffer(0), v))
}

// onlyCell unwraps an array of one row, and then an object of one column.
func onlyCell(cell string) (string, error) {
	if rows := 0; cell[0] == '[' {
		for cell = range jsontext.Elements(cell) {
			rows++
		}
		if rows != 1 {
			return "", fmt.Errorf("the body has %d rows, not one", rows)
		}
	}
	if columns := 0; cell[0] == '{' {
		for _, cell = range jsontext.Members(cell) {
			columns++
		}
		if columns != 1 {
			return "", fmt.Errorf("the row has %d columns, not one", columns)
		}
	}
	if cell[0] == '[' || cell[0] == '{' || cell == "null" {
		return "", fmt.Errorf("the cell %.40s is not a string, number or bool", cell)
	}
	return cell, nil
}

func appendCell(dst []byte, cell string) []byte {
	if cell[0] == '"' {
		return jsontext.AppendUnquoted(dst, cell)
	}
	if strings.ContainsAny(cell, ".e") {
		if x, err := strconv.ParseFloat(cell, 64); err == nil { // JSON writes exponents in another way.
			return value.AppendFloat(dst, x, 64)
		}
	}
	return append(dst, cell...)
}
