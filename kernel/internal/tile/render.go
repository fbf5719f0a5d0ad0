package tile

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// declare declares a node that renders a tile, or a part of one.
func declare(name, sig string, traits fn.Traits, body fn.Body) *fn.Decl {
	return &fn.Decl{Name: name, Sig: sig, Traits: traits, Origin: fn.Tile, Body: body}
}

// Render declares the node that renders a flat plan.
func Render(pieces []textplan.Piece) *fn.Decl {
	decl := declare("tile", "(holes: any...) -> str", fn.SeesNone|fn.NeverNone, fn.Body{})
	decl.Build = func(c *fn.Call) (fn.Body, error) { return textplan.New(pieces, c.Wires).Body(), nil }
	return decl
}

// Holds is the truth of a value, wherever a condition is tested.
func Holds(v value.Value) bool {
	switch t := v.Type; {
	case t == value.Str:
		return v.Span != "" && v.Span != "0" && v.Span != "false"
	case t.IsFloat():
		return v.Float() != 0
	case decimal.IsText(v):
		return decimal.Float(v).F64() != 0
	case t == value.JSON:
		return v.Span != "false" && v.Span != "null"
	case t.IsWord() && !t.IsTime():
		return v.Word != 0
	case t.IsInteger():
		return strings.Trim(v.Span, "\x00") != ""
	default:
		return t != value.None
	}
}

// Choose declares the node that picks the text of one arm of a branch.
func Choose() *fn.Decl {
	arm := func(condition value.Value) int { return 2 - int(value.Bit(Holds(condition))) }
	body := fn.General(func(r *fn.Row) error { return r.Set(0, r.Arg(arm(r.Arg(0)))) })
	decl := declare("tile_if", "(condition: any, then: str, else: str) -> str", fn.SeesNone, body.Tuned(chooseColumns))
	decl.Choice = fn.ChooseBy(arm)
	return decl
}

// chooseColumns copies the bytes of both arms whole, and then only picks spans.
func chooseColumns(out *value.Column, in []*value.Column) error {
	condition, then, otherwise := in[0], in[1], in[2]
	if len(out.Words) > 1 && len(then.Bytes)+len(otherwise.Bytes) > value.MaxArena {
		return value.ErrArenaFull
	}
	out.SetArena(append(append(out.Arena(), then.Bytes...), otherwise.Bytes...))
	shift, plain := value.SpanAt(len(then.Bytes), 0), condition.Type.IsWord() && !condition.Type.IsFloat() && !condition.Type.IsTime()
	for i := range out.Words {
		word, no := condition.Words[i], otherwise.Words[i]+shift
		if !plain {
			word = value.Bit(Holds(condition.Value(i)))
		}
		out.Words[i] = no + (then.Words[i]-no)&-value.Bit(word != 0)
	}
	return nil
}

// DropComma declares the node that ends Members.
func DropComma() *fn.Decl {
	return declare("tile_members", "(members: str) -> str", 0, fn.Text1(func(dst []byte, s string) []byte {
		return append(dst, strings.TrimSuffix(s, ",")...)
	}))
}

// Validate declares the node that passes on only valid JSON, for a tile whose verdict is not Always.
func Validate() *fn.Decl {
	return declare("tile_json", "(text: str) -> str", 0, fn.TryText1(func(dst []byte, s string) ([]byte, error) {
		return append(dst, s...), Fault(s)
	}))
}

// Fault says why text is not valid JSON, or is nil.
func Fault(text string) error {
	if json.Valid(value.Raw(text)) {
		return nil
	}
	return fmt.Errorf("not valid JSON: %w, in: %.200s", json.Unmarshal(value.Raw(text), new(json.RawMessage)), text)
}
