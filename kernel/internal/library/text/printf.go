package text

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
)

func printf(c *fn.Call) (fn.Body, error) {
	var pieces []textplan.Piece
	args := 0
	for rest := c.Str(0); rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}"):
			pieces, rest = append(pieces, textplan.Piece{Literal: rest[:1]}), rest[2:]
		case rest[0] == '{':
			format, after, err := placeholder(rest)
			if err != nil {
				return fn.Body{}, fmt.Errorf("placeholder %.40s: %w", strings.TrimSuffix(rest, after), err)
			}
			pieces, rest = append(pieces, textplan.Piece{Arg: args, Form: textplan.Display, Format: format}), after
			args++
		default:
			end := 1 + strings.IndexAny(rest[1:], "{}")
			if end == 0 {
				end = len(rest)
			}
			pieces, rest = append(pieces, textplan.Piece{Literal: rest[:end]}), rest[end:]
		}
	}
	switch {
	case args > len(c.Wires):
		return fn.Body{}, fmt.Errorf("the format %q has more placeholders (%d) than arguments (%d)", c.Str(0), args, len(c.Wires))
	case args < len(c.Wires):
		return fn.Body{}, fmt.Errorf("the format %q has fewer placeholders (%d) than arguments (%d): write {} for each",
			c.Str(0), args, len(c.Wires))
	}
	return planBody(c, pieces...)
}

// placeholder reads the placeholder that text starts with.
func placeholder(text string) (format textplan.Format, after string, err error) {
	inside, after, closed := strings.Cut(text[1:], "}")
	if !closed || inside != "" && inside[0] != ':' {
		return format, after, errors.New("write {} or {:FORMAT} for the next argument, or {{ for a brace")
	}
	format, err = textplan.ParseFormat(strings.TrimPrefix(inside, ":"))
	return format, after, err
}
