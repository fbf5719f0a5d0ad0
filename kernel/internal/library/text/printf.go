package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/internal/weave"
)

// placeholder matches the options after an opening brace. As in Polydat, whatever else stands before the closing
// brace is ignored, and the format may end without one.
var placeholder = regexp.MustCompile(`^\{:?(0?)(\d*)(?:\.(\d*))?([xXob]?)[^}]*\}?`)

func printf(c *fn.Call) (fn.Body, error) {
	var pieces []weave.Piece
	args := 0
	for rest := c.Str(0); rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}"):
			pieces, rest = append(pieces, weave.Piece{Literal: rest[:1]}), rest[2:]
		case rest[0] == '{':
			m := placeholder.FindStringSubmatch(rest)
			format, err := parseFormat(m[1], m[2], m[3], m[4])
			if err != nil {
				return fn.Body{}, fmt.Errorf("placeholder %s: %w", m[0], err)
			}
			pieces, rest = append(pieces, weave.Piece{Arg: args, Form: weave.Display, Format: format}), rest[len(m[0]):]
			args++
		default:
			end := 1 + strings.IndexAny(rest[1:], "{}")
			if end == 0 {
				end = len(rest)
			}
			pieces, rest = append(pieces, weave.Piece{Literal: rest[:end]}), rest[end:]
		}
	}
	if args > len(c.Wires) {
		return fn.Body{}, fmt.Errorf("the format %q has more placeholders (%d) than arguments (%d)",
			c.Str(0), args, len(c.Wires))
	}
	return woven(c, pieces...)
}

func parseFormat(zero, width, decimals, radix string) (weave.Format, error) {
	format := weave.Format{Zero: zero != "", Fixed: decimals != ""}
	if radix != "" {
		format.Radix = radix[0]
	}
	var err error
	if format.Width, err = parseSize(width); err != nil {
		return format, err
	}
	format.Decimals, err = parseSize(decimals)
	return format, err
}

func parseSize(digits string) (int, error) {
	n, err := strconv.Atoi("0" + digits)
	if err != nil || n > value.MaxSize {
		return 0, value.ErrTooLarge
	}
	return n, nil
}
