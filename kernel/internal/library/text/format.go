package text

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Interpolation declares the function that an interpolated string stands for. Literal i comes before the display
// form of wire i, and the last literal after them all.
func Interpolation(literals []string) *fn.Decl {
	var pieces []textplan.Piece
	for i, literal := range literals {
		if i > 0 {
			pieces = append(pieces, textplan.Piece{Arg: i - 1, Form: textplan.Display})
		}
		pieces = append(pieces, textplan.Piece{Literal: literal})
	}
	return &fn.Decl{Name: "printf", Sig: "(parts: any...) -> str", Build: func(c *fn.Call) (fn.Body, error) {
		return planBody(c, pieces...)
	}}
}

func planBody(c *fn.Call, pieces ...textplan.Piece) (fn.Body, error) {
	return textplan.New(pieces, c.Wires).Body(), nil
}

func concat(c *fn.Call) (fn.Body, error) {
	pieces := make([]textplan.Piece, len(c.Wires))
	for i := range pieces {
		pieces[i] = textplan.Piece{Arg: i, Form: textplan.Plain}
	}
	return planBody(c, pieces...)
}

func formatU64(c *fn.Call) (fn.Body, error) {
	letter, ok := map[uint64]byte{2: 'b', 8: 'o', 16: 'x'}[c.U64(0)]
	digits := textplan.Piece{Form: textplan.Display, Format: textplan.Format{Radix: letter}}
	if c.U64(0) == 10 {
		return planBody(c, digits)
	}
	if !ok {
		return fn.Body{}, fmt.Errorf("the radix must be 2, 8, 10 or 16, not %d", c.U64(0))
	}
	return planBody(c, textplan.Piece{Literal: string([]byte{'0', letter})}, digits)
}

func formatF64(c *fn.Call) (fn.Body, error) {
	if c.U64(0) > value.MaxSize {
		return fn.Body{}, fmt.Errorf("precision %d: %w", c.U64(0), value.ErrTooLarge)
	}
	return planBody(c, textplan.Piece{Form: textplan.Display, Format: textplan.Format{Fixed: true, Decimals: int(c.U64(0))}})
}

func zeroPad(c *fn.Call) (fn.Body, error) {
	if c.U64(0) > value.MaxSize {
		return fn.Body{}, fmt.Errorf("width %d: %w", c.U64(0), value.ErrTooLarge)
	}
	return planBody(c, textplan.Piece{Form: textplan.Display, Format: textplan.Format{Zero: true, Width: int(c.U64(0))}})
}
