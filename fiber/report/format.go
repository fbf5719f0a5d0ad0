package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// number writes a figure to at least three significant digits, without an exponent or trailing zeros.
func number(v float64) string {
	decimals := 0
	for limit := 1000.0; v != 0 && v < limit && decimals < 7; limit /= 10 {
		decimals++
	}
	if v < 100 {
		decimals = max(decimals-1, 0)
	}
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// duration shows milliseconds to three digits, in the unit that suits them.
func duration(ms float64) string {
	v, unit := ms, "ms"
	switch {
	case ms >= 999.5:
		v, unit = ms/1000, "s"
	case ms > 0 && ms < 0.9995:
		v, unit = ms*1000, "µs"
	}
	if v >= 100 {
		v = math.Round(v)
	}
	return number(v) + unit
}

func perSecond(rate float64) string { return number(rate) + "/s" }

func percent(share float64) string { return number(100*share) + "%" }

func plural(n uint64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// plain turns control characters into spaces, so that a text can neither break its line nor send codes to a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
