// Package decimal has the arithmetic of the decimal(p,s) types, and keeps every digit of the numbers in a server's replies.
//
// A reply's number is a u64, an i64 or an f64 if that type shows it as it was written. Any other, such as 1.10 or an integer
// of thirty digits, is a json value that holds its text, and this package does exact arithmetic on it.
package decimal

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxDigits bounds a number's length and its exponent, since arithmetic takes quadratic time.
const maxDigits = 10_000

var errTooLong = fmt.Errorf("exact arithmetic takes numbers of up to %d digits", maxDigits)

// Value gives the text of a JSON number the type that keeps its digits.
func Value(text string) value.Value {
	if !strings.ContainsAny(text, ".eE") {
		if text[0] == '-' {
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				return value.OfI64(n)
			}
		} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return value.OfU64(n)
		}
	} else if x, err := strconv.ParseFloat(text, 64); err == nil {
		var room [32]byte
		if string(value.AppendFloat(room[:0], x, 64)) == text {
			return value.OfF64(x)
		}
	}
	return value.Value{Type: value.JSON, Span: text}
}

// IsText reports whether v is a number that is held as its text.
func IsText(v value.Value) bool { return v.Type == value.JSON && jsontext.IsNumber(v.Span) }

// HasFraction reports whether v is a number that is held as its text, and is not written as an integer.
func HasFraction(v value.Value) bool { return IsText(v) && strings.ContainsAny(v.Span, ".eE") }

// Float gives a number that is held as text as the nearest f64, and any other value as it is.
func Float(v value.Value) value.Value {
	if !IsText(v) {
		return v
	}
	x, _ := strconv.ParseFloat(v.Span, 64) // One that is too large is infinity.
	return value.OfF64(x)
}

// Number is an exact decimal. The zero value is 0. The methods that take another number may change its scale.
type Number struct {
	// units counts in steps of ten to the power of minus scale.
	units big.Int
	scale int
	// padded is the most decimals of an operand that ended in a zero, so that 1.10 + 2.20 is 3.30.
	padded int
}

// Parse sets n from the text of a JSON number.
func (n *Number) Parse(text string) error {
	exponent := 0
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, _ = strconv.Atoi(text[at+1:]) // One that is out of range reads as the nearest int.
		text = text[:at]
	}
	if len(text) > maxDigits || exponent > maxDigits || exponent < -maxDigits {
		return errTooLong
	}
	whole, fraction, _ := strings.Cut(text, ".")
	var room [32]byte
	digits := value.View(append(append(room[:0], whole...), fraction...))
	if small, err := strconv.ParseInt(digits, 10, 64); err == nil {
		n.units.SetInt64(small)
	} else if _, ok := n.units.SetString(whole+fraction, 10); !ok {
		return fmt.Errorf("%w: a finite number is needed", value.ErrTypeMismatch)
	}
	n.scale, n.padded = len(fraction)-exponent, 0
	if n.widen(0); strings.HasSuffix(fraction, "0") {
		n.padded = n.scale
	}
	return nil
}

// widen gives n at least that many decimals.
func (n *Number) widen(scale int) {
	const most = 18 // The power of ten that an int64 holds.
	for n.scale < scale {
		power := int64(1)
		for i := 0; i < most && n.scale < scale; i++ {
			power, n.scale = 10*power, n.scale+1
		}
		n.units.Mul(&n.units, big.NewInt(power))
	}
}

func (n *Number) align(other *Number) {
	n.widen(other.scale)
	other.widen(n.scale)
}

// Cmp gives -1, 0 or 1 as n is below, equal to or above the other.
func (n *Number) Cmp(other *Number) int {
	n.align(other)
	return n.units.Cmp(&other.units)
}

// Apply sets n to n + other, n - other or n * other.
func (n *Number) Apply(op byte, other *Number) {
	switch n.padded = max(n.padded, other.padded); op {
	case '*':
		n.units.Mul(&n.units, &other.units)
		n.scale += other.scale
	case '-':
		n.align(other)
		n.units.Sub(&n.units, &other.units)
	default:
		n.align(other)
		n.units.Add(&n.units, &other.units)
	}
}

// Value gives n in the type that keeps its digits.
func (n *Number) Value() value.Value {
	text := n.units.String()
	if n.scale == 0 {
		return Value(text)
	}
	digits := strings.TrimPrefix(text, "-")
	sign := text[:len(text)-len(digits)]
	digits = strings.Repeat("0", max(n.scale+1-len(digits), 0)) + digits
	point := len(digits) - n.scale
	end := max(len(strings.TrimRight(digits, "0")), point+max(n.padded, 1))
	return Value(sign + digits[:point] + "." + digits[point:end])
}
