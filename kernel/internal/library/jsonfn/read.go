package jsonfn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func readers() []fn.Decl {
	return []fn.Decl{
		{
			Name: "str_to_json", Sig: "(input: str) -> json", Body: fn.Text1(parse),
			Doc: "Parses JSON text, and gives null for text that is not JSON.",
		},
		{
			Name: "json_to_str", Sig: "(input: json) -> str", Build: written(textplan.Display),
			Doc: "Writes JSON on one line without spaces, with members in the order they were added.",
		},
		{
			Name: "json_to_str_pretty", Sig: "(input: json) -> str", Body: fn.TryText1(jsontext.AppendIndented),
			Doc: "Writes JSON with a line for each member or element, indented by two spaces a level.",
		},
		{
			Name: "escape_json", Sig: "(input: str) -> str", Build: written(textplan.Escaped),
			Doc: "Escapes text so that it can stand between the quotes of a JSON string.",
		},
		{
			Name: "json_field", Sig: "(input: json, const key: str) -> json", Build: field,
			Doc: "Gives one member of an object, or null if there is no such member.",
		},
		{
			Name: "json_text", Sig: "(input: any) -> str", Traits: fn.SeesNone, Build: text,
			Doc: "Lists the strings, numbers and bools within JSON, one to a line; any other value is simply displayed.",
		},
		{
			Name: "body_column_i32", Sig: "(body: any, const column: str) -> vec_i32", Traits: fn.SeesNone, Build: column,
			Doc: `Collects the integers under one key from an array of rows, an object's "rows" array, or a single row; each must fit i32.`,
		},
	}
}

func parse(dst []byte, text string) []byte {
	dst, err := jsontext.AppendCanonical(dst, text)
	if err != nil {
		return append(dst, "null"...)
	}
	return dst
}

func field(c *fn.Call) (fn.Body, error) {
	key := jsontext.Quote(c.Str(0))
	return fn.Text1(func(dst []byte, object string) []byte {
		if member, ok := jsontext.Field(object, key); ok {
			return append(dst, member...)
		}
		return append(dst, "null"...)
	}), nil
}

func text(c *fn.Call) (fn.Body, error) {
	if t := c.Wires[0]; t != value.JSON && t != value.Dyn {
		return written(textplan.Display)(c)
	}
	return fn.General(func(r *fn.Row) error {
		v := r.Arg(0)
		if v.Type != value.JSON {
			return r.SetSpan(0, value.AppendDisplay(r.Buffer(0), v))
		}
		return r.SetSpan(0, appendLeaves(r.Buffer(0), v.Span))
	}), nil
}

func appendLeaves(dst []byte, document string) []byte {
	separator := ""
	for token := range jsontext.Tokens(document) {
		if strings.IndexByte("[]{},n", token[0]) >= 0 || jsontext.IsKey(token) {
			continue
		}
		if dst, separator = append(dst, separator...), "\n"; token[0] == '"' {
			dst = jsontext.AppendUnquoted(dst, token)
		} else {
			dst = append(dst, token...)
		}
	}
	return dst
}

func column(c *fn.Call) (fn.Body, error) {
	key := jsontext.Quote(c.Str(0))
	return fn.General(func(r *fn.Row) error {
		body, dst := r.Arg(0), r.Buffer(0)
		if body.Type != value.JSON {
			return r.SetSpan(0, dst)
		}
		rows := body.Span
		if inner, _ := jsontext.Field(rows, `"rows"`); strings.HasPrefix(inner, "[") {
			rows = inner
		}
		dst, err := appendCell(dst, rows, key) // An object is a row itself.
		for row := range jsontext.Elements(rows) {
			if dst, err = appendCell(dst, row, key); err != nil {
				break
			}
		}
		if err != nil {
			return err
		}
		return r.SetSpan(0, dst)
	}), nil
}

// appendCell appends a row's member as an i32, if it is a number or a string that spells one.
func appendCell(dst []byte, row, key string) ([]byte, error) {
	cell, ok := jsontext.Field(row, key)
	if !ok {
		return dst, nil
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(strings.Trim(cell, `"`)), 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax) || cell[0] == '"' && x != math.Trunc(x):
		return dst, nil
	case !(x > math.MinInt32-1 && x < math.MaxInt32+1):
		return nil, fmt.Errorf("the value %.40s of %s does not fit i32", cell, key)
	default:
		return binary.LittleEndian.AppendUint32(dst, uint32(int32(x))), nil
	}
}
