package stanza

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var numeral = regexp.MustCompile(`(?i)^(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)([kmgt]i?|b)?$`)

// ParseNumber reads a number as a workload writes it, with an optional suffix such as K or Mi. It gives a uint64, an int64
// for an integer below zero, or else a float64.
func ParseNumber(text string) (number any, ok bool) {
	const longest = 400
	m := numeral.FindStringSubmatch(text)
	if m == nil || len(text) > longest {
		return nil, false
	}
	value, ok := new(big.Rat).SetString(m[1])
	if !ok {
		return nil, false
	}
	if suffix := strings.ReplaceAll(strings.ToLower(m[2]), "b", "g"); suffix != "" {
		base := big.NewRat(1000, 1)
		if len(suffix) == 2 {
			base.SetInt64(1024)
		}
		for range strings.IndexByte("kmgt", suffix[0]) + 1 {
			value.Mul(value, base)
		}
	}
	switch whole := value.IsInt() && (m[2] != "" || !strings.ContainsAny(m[1], ".eE")); {
	case whole && value.Num().IsUint64():
		return value.Num().Uint64(), true
	case whole && value.Num().IsInt64():
		return value.Num().Int64(), true
	}
	f, err := strconv.ParseFloat(value.FloatString(longest), 64)
	return f, err == nil
}
