package text

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/internal/weave"
)

// Interpolation declares the function that an interpolated string stands for. Literal i comes before the display
// form of wire i, and the last literal after them all.
func Interpolation(literals []string) *fn.Decl {
	var pieces []weave.Piece
	for i, literal := range literals {
		if i > 0 {
			pieces = append(pieces, weave.Piece{Arg: i - 1, Form: weave.Display})
		}
		pieces = append(pieces, weave.Piece{Literal: literal})
	}
	return &fn.Decl{Name: "printf", Sig: "(parts: any...) -> str", Build: func(c *fn.Call) (fn.Body, error) {
		return woven(c, pieces...)
	}}
}

func woven(c *fn.Call, pieces ...weave.Piece) (fn.Body, error) {
	return weave.New(pieces, c.Wires).Body(), nil
}

func concat(c *fn.Call) (fn.Body, error) {
	pieces := make([]weave.Piece, len(c.Wires))
	for i := range pieces {
		pieces[i] = weave.Piece{Arg: i, Form: weave.Plain}
	}
	return woven(c, pieces...)
}

func formatU64(c *fn.Call) (fn.Body, error) {
	letter, ok := map[uint64]byte{2: 'b', 8: 'o', 16: 'x'}[c.U64(0)]
	digits := weave.Piece{Form: weave.Display, Format: weave.Format{Radix: letter}}
	if c.U64(0) == 10 {
		return woven(c, digits)
	}
	if !ok {
		return fn.Body{}, fmt.Errorf("the radix must be 2, 8, 10 or 16, not %d", c.U64(0))
	}
	return woven(c, weave.Piece{Literal: string([]byte{'0', letter})}, digits)
}

func formatF64(c *fn.Call) (fn.Body, error) {
	if c.U64(0) > value.MaxSize {
		return fn.Body{}, fmt.Errorf("precision %d: %w", c.U64(0), value.ErrTooLarge)
	}
	return woven(c, weave.Piece{Form: weave.Display, Format: weave.Format{Fixed: true, Decimals: int(c.U64(0))}})
}

func zeroPad(c *fn.Call) (fn.Body, error) {
	if c.U64(0) > value.MaxSize {
		return fn.Body{}, fmt.Errorf("width %d: %w", c.U64(0), value.ErrTooLarge)
	}
	return woven(c, weave.Piece{Form: weave.Display, Format: weave.Format{Zero: true, Width: int(c.U64(0))}})
}
