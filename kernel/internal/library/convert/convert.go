// Package convert holds the conversions to integers that a program asks for by name, and arithmetic on i64.
package convert

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Conversions", Decls: append([]fn.Decl{
		{
			Name: "to_i64", Sig: "(input: u64) -> i64", Body: fn.Try1(toSigned),
			Doc: "Gives the same number as a signed integer, and fails if it is too large for one.",
		},
		floats.Rounding("round_to_i64", "Rounds to the nearest i64, halves away from zero, and fails if there is none.",
			value.I64, fn.Try1(roundToSigned), fn.Try1(toSigned), fn.Same()),
		{
			Name: "str_to_u64", Sig: "(s: str) -> u64",
			Body: fn.Map1(func(s string) uint64 { return decimal(strings.TrimPrefix(strings.TrimSpace(s), "+")) }),
			Doc:  "Reads a decimal integer, ignoring space around it; any other text gives 0.",
		},
		{
			Name: "str_digit_suffix", Sig: "(s: str) -> u64", Body: fn.Map1(digitSuffix),
			Doc: "Reads the digits at the end of a text, ignoring space after them; gives 0 if there are none or too many.",
		},
	}, signed()...)}
}

func toSigned(x uint64) (int64, error) {
	if x > math.MaxInt64 {
		return 0, fmt.Errorf("%d is too large for an i64", x)
	}
	return int64(x), nil
}

func roundToSigned(x float64) (int64, error) {
	if rounded := math.Round(x); rounded >= -0x1p63 && rounded < 0x1p63 {
		return int64(rounded), nil
	}
	return 0, fmt.Errorf("%v does not fit an i64", x)
}

func decimal(s string) uint64 {
	n, err := strconv.ParseUint(s, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

func digitSuffix(s string) uint64 {
	s = strings.TrimRightFunc(s, unicode.IsSpace)
	return decimal(s[len(strings.TrimRight(s, "0123456789")):])
}
