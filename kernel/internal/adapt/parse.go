package adapt

import (
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func parseWord(text string, to value.Type) (uint64, error) {
	switch text = strings.TrimSpace(text); {
	case to.IsFloat():
		return parseFloat(text, to)
	case to != value.Bool:
		return parseInteger(text, to)
	case text == "1" || strings.EqualFold(text, "true"):
		return 1, nil
	case text == "0" || strings.EqualFold(text, "false"):
		return 0, nil
	default:
		return 0, errNotBool
	}
}

func parseInteger(text string, to value.Type) (w uint64, err error) {
	var signed int64
	if strings.HasPrefix(text, "-") {
		signed, err = strconv.ParseInt(text, 10, 64)
		w = uint64(signed)
	} else {
		w, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 64)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errRange
	case err != nil:
		return 0, errNotInteger
	default:
		return integerToWord(w, signed < 0, to)
	}
}

func parseFloat(text string, to value.Type) (uint64, error) {
	const quietNaN = 0x7FF8 << 48 // Polydat's; Go's has another bit set
	size := 64
	if to == value.F32 {
		size = 32
	}
	x, err := strconv.ParseFloat(text, size) // Too large a number is infinity.
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "xX_") {
		return 0, errNotNumber
	}
	if math.IsNaN(x) {
		x = math.Float64frombits(quietNaN)
	}
	return nearest(x, to), nil
}

func parseWide(text string) (*big.Int, error) {
	const mostDigits = 39
	digits := strings.TrimLeft(text, "+-0")
	if strings.Trim(digits, "0123456789") != "" {
		return nil, errNotInteger
	}
	if len(digits) > mostDigits { // Parsing takes quadratic time.
		return nil, errRange
	}
	n, ok := new(big.Int).SetString(text, 10)
	if !ok {
		return nil, errNotInteger
	}
	return n, nil
}

func jsonToWord(text string, to value.Type) (uint64, error) {
	switch {
	case to == value.Bool && (text == "true" || text == "false"):
		return value.Bit(text == "true"), nil
	case to == value.Bool:
		return 0, errNotBool
	case to.IsInteger():
		if whole, fraction, _ := strings.Cut(text, "."); strings.Trim(fraction, "0") == "" {
			text = whole
		}
		return parseInteger(text, to)
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, errNotNumber
	}
	w := nearest(x, to)
	if !value.IsFinite(value.Value{Type: to, Word: w}.Float()) {
		return 0, errRange
	}
	return w, nil
}

// unquote gives the inside of a JSON string, escapes and all. Canonical text escapes no digit.
func unquote(json string) (string, bool) {
	if len(json) < 2 || json[0] != '"' {
		return json, false
	}
	return json[1 : len(json)-1], true
}

func appendUnhexed(dst []byte, v value.Value) ([]byte, error) {
	text, ok := v.Span, true
	if v.Type == value.JSON {
		text, ok = unquote(text)
	}
	dst, err := hex.AppendDecode(dst, value.Raw(strings.TrimSpace(text)))
	if !ok || err != nil {
		return nil, errNotHex
	}
	return dst, nil
}
