package decimal

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// This file converts to and from the decimal(p,s) types. All rounding is half away from zero.

// Why a number does not become a decimal.
var (
	ErrRange     = errors.New("it is out of range")
	ErrNotNumber = errors.New("it is not a number")
)

func magnitude(x int64) uint64 { return uint64(x ^ x>>63 - x>>63) }

func signed(size uint64, negative bool) int64 {
	if negative {
		return -int64(size)
	}
	return int64(size)
}

// within gives the word of a decimal, if it has no more digits than the type.
func within(size uint64, negative bool, to value.Type) (int64, error) {
	if size >= uint64(value.Pow10(to.Precision())) {
		return 0, ErrRange
	}
	return signed(size, negative), nil
}

// Rescale gives a number with the given scale as a decimal type.
func Rescale(unscaled int64, scale int, to value.Type) (int64, error) {
	if scale > to.Scale() {
		unscaled, scale = Round(unscaled, scale-to.Scale()), to.Scale()
	}
	over, size := bits.Mul64(magnitude(unscaled), uint64(value.Pow10(to.Scale()-scale)))
	if over != 0 {
		return 0, ErrRange
	}
	return within(size, unscaled < 0, to)
}

// Round drops the last digits of a number.
func Round(unscaled int64, digits int) int64 {
	unit := uint64(value.Pow10(digits))
	return signed((magnitude(unscaled)+unit/2)/unit, unscaled < 0)
}

// FromFloat rounds a float by the digits that it shows, so 1.005 is a tie although its bits lie below one.
func FromFloat(x float64, to value.Type) (int64, error) {
	// Below 1e13 the product is within 0.005 of those digits, so only what is near a tie needs them.
	scaled := float64(math.Abs(x) * float64(value.Pow10(to.Scale())))
	if nearest := math.RoundToEven(scaled); scaled < 1e13 && math.Abs(scaled-nearest) < 0.49 {
		return within(uint64(int64(nearest)), x < 0, to)
	}
	var room [32]byte
	unscaled, _, err := FromText(value.View(strconv.AppendFloat(room[:0], x, 'e', -1, 64)), to)
	return unscaled, err
}

// FromFloats is FromFloat for the words of a column. It stops at the first that fails, and reports whether none did.
func FromFloats(dst, floats []uint64, to value.Type) bool {
	one, limit := float64(value.Pow10(to.Scale())), min(float64(value.Pow10(to.Precision()))-1, 1e13)
	for i, w := range floats[:len(dst)] {
		x := math.Float64frombits(w)
		// Adding 1.5 * 2^52 rounds to a whole number, whose two's complement is then in the low bits.
		scaled := float64(x * one)
		if sum := scaled + 0x1.8p52; math.Abs(scaled) < limit && math.Abs(scaled-(sum-0x1.8p52)) < 0.49 {
			dst[i] = math.Float64bits(sum) - math.Float64bits(0x1.8p52)
		} else if n, err := FromFloat(x, to); err == nil {
			dst[i] = uint64(n)
		} else {
			return false
		}
	}
	return true
}

// FromText rounds a number that is written with digits, and perhaps a sign, a point and an exponent. Exact says that
// the rounding dropped only zeros.
func FromText(text string, to value.Type) (unscaled int64, exact bool, err error) {
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	var exponent int64
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		if exponent, err = strconv.ParseInt(text[e+1:], 10, 32); errors.Is(err, strconv.ErrSyntax) {
			return 0, false, ErrNotNumber
		}
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(whole)+len(fraction) == 0 || !isDigits(whole) || !isDigits(fraction) {
		return 0, false, ErrNotNumber
	}
	const full = 1e18 // No decimal holds it, and ten times it is still a word.
	var size uint64
	kept := int64(len(whole)+to.Scale()) + exponent
	exact = true
	for _, part := range [...]string{whole, fraction} {
		for i := range len(part) {
			digit := uint64(part[i] - '0')
			if kept > 0 {
				size = min(10*size+digit, full)
			} else {
				size, exact = size+value.Bit(kept == 0 && digit >= 5), exact && digit == 0
			}
			kept--
		}
	}
	for range min(kept, value.MaxPrecision) {
		size = min(10*size, full)
	}
	unscaled, err = within(size, negative, to)
	return unscaled, exact, err
}

func isDigits(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c < '0' || c > '9' })
}

// ToFloat is the f64 nearest to a number with the given scale.
func ToFloat(unscaled int64, scale int) float64 {
	if magnitude(unscaled) <= 1<<53 { // Both operands are exact, so only the division rounds.
		return float64(unscaled) / float64(value.Pow10(scale))
	}
	var room [32]byte
	x, _ := strconv.ParseFloat(value.View(value.AppendDecimal(room[:0], unscaled, scale)), 64)
	return x
}
