// Package numeral is public only because the layers beneath the kernel need it. It reads the numbers that are given outside
// a program, as flags, params and settings are, so that a suffix means the same in all of them.
package numeral

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

var (
	// ErrAmbiguous marks a number such as 10m, which is a thousandth in a program, and minutes or millions to many who type it.
	ErrAmbiguous = errors.New("m means a thousandth in Polydat")

	errNoNumber = errors.New("want a count such as 500, 2.5K, 10M or 1Ki")
	pattern     = regexp.MustCompile(`^(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)([A-Za-z]{0,2})$`)
)

// Parse reads a number. It takes the suffixes that multiply in a program, in either case but for m, and B for billions. It
// gives a uint64, an int64 for an integer below zero, or else a float64.
func Parse(text string) (number any, err error) {
	const longest = 400 // Exact arithmetic takes quadratic time.
	m := pattern.FindStringSubmatch(text)
	if m == nil || len(text) > longest {
		return nil, errNoNumber
	}
	digits, suffix := m[1], m[2]
	exact, _ := new(big.Rat).SetString(digits) // The pattern lets only numerals through.
	if suffix == "m" {
		return nil, fmt.Errorf("%w; write %sM for millions", ErrAmbiguous, digits)
	}
	if suffix != "" {
		factor := syntax.Factor(strings.ToUpper(suffix[:1]) + strings.ToLower(suffix[1:]))
		if strings.EqualFold(suffix, "B") {
			factor = syntax.Factor("G")
		}
		if factor == 0 {
			return nil, errNoNumber
		}
		exact.Mul(exact, new(big.Rat).SetUint64(factor))
	}
	switch whole := exact.IsInt() && (suffix != "" || !strings.ContainsAny(digits, ".eE")); {
	case whole && exact.Num().IsUint64():
		return exact.Num().Uint64(), nil
	case whole && exact.Num().IsInt64():
		return exact.Num().Int64(), nil
	}
	f, err := strconv.ParseFloat(exact.FloatString(longest), 64)
	if err != nil {
		return nil, errors.New("the number is out of range")
	}
	return f, nil
}

// ParseAmount is Parse where only a number from 0 up makes sense. There, "_" may stand between digits.
func ParseAmount(text string) (float64, error) {
	switch n, err := Parse(withoutSeparators(text)); n := n.(type) {
	case uint64:
		return float64(n), nil
	case float64:
		if n >= 0 {
			return n, nil
		}
	case nil:
		return 0, err
	}
	return 0, errNoNumber
}

// ParseCount is ParseAmount for a whole number, which it reads exactly.
func ParseCount(text string) (uint64, error) {
	text = withoutSeparators(text)
	n, _ := Parse(text)
	if count, ok := n.(uint64); ok {
		return count, nil
	}
	amount, err := ParseAmount(text)
	if err != nil {
		return 0, err
	}
	// An integer that is written as 1e6 or 5.0 has come back as a float, which may have lost digits.
	if exact, ok := new(big.Rat).SetString(text); ok && exact.IsInt() && exact.Num().IsUint64() {
		return exact.Num().Uint64(), nil
	}
	if amount >= math.MaxUint64 {
		return 0, fmt.Errorf("the limit is %d", uint64(math.MaxUint64))
	}
	return 0, errors.New("want a whole number")
}

var separator = regexp.MustCompile(`(\d)_+`)

func withoutSeparators(text string) string { return separator.ReplaceAllString(text, "$1") }

// ParseSwitch reads true, false, yes, no, on or off, in any case.
func ParseSwitch(text string) (on, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	default:
		return false, false
	}
}
