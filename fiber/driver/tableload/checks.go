package tableload

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel"
)

// A Check refuses a value that the server would round or cut without a word. It is nil where the types alone show that
// nothing can be lost.
type Check func(text []byte) error

// Microseconds is the most digits that a second's fraction has.
const Microseconds = 6

var (
	unescape    = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
	timeOfDay   = regexp.MustCompile(`[T ]\d\d?:\d\d[\d:.]*`)
	zoneOffset  = regexp.MustCompile(`:\d\d(?:\.\d+)? ?[+-]([\d:]+)$`)
	leadingDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

// Text gives what a cell of TSV stands for, which may be the cell itself.
func Text(cell []byte) []byte {
	if bytes.IndexByte(cell, '\\') < 0 {
		return cell
	}
	return []byte(unescape.Replace(string(cell)))
}

// Fitter passes on the cells that the check lets through.
func (check Check) Fitter() Fitter {
	if check == nil {
		return nil
	}
	return func(dst, cell []byte) ([]byte, error) { return append(dst, cell...), check(Text(cell)) }
}

// AppendHex appends the digits of bytes or of a UUID.
func AppendHex(dst, cell []byte) []byte {
	for part := range bytes.SplitSeq(cell, []byte("-")) {
		dst = append(dst, part...)
	}
	return dst
}

// Refuse makes the check of the values that are lost. Fate says what would become of them.
func (c *Column) Refuse(fate string, lost func(text []byte) bool) Check {
	return func(text []byte) error {
		if !lost(text) {
			return nil
		}
		return fmt.Errorf("%.80q would be %s to fit %s", text, fate, c.Declared)
	}
}

// CheckScale is for a column that keeps so many decimals.
func (c *Column) CheckScale(wire kernel.Type, scale int) Check {
	if (wire.IsInteger() || wire.IsDecimal()) && wire.Scale() <= scale {
		return nil
	}
	check := c.Refuse("rounded", func(text []byte) bool { return needsMoreDecimals(text, scale) })
	if scale < 0 || scale > 18 {
		return check
	}
	return func(text []byte) error {
		if err := check(text); err != nil {
			return fmt.Errorf("%w; if that is meant, write 'as decimal(18,%d)' after the value", err, scale)
		}
		return nil
	}
}

// needsMoreDecimals reports whether a numeral has a digit other than 0 past so many decimals.
func needsMoreDecimals(numeral []byte, scale int) bool {
	if e := bytes.IndexAny(numeral, "eE"); e >= 0 {
		exponent, _ := strconv.Atoi(string(numeral[e+1:])) // The server refuses what is no number.
		numeral, scale = numeral[:e], scale+exponent
	}
	last, point := bytes.LastIndexAny(numeral, "123456789"), bytes.IndexByte(numeral, '.')
	if point < 0 {
		point = bytes.LastIndexAny(numeral, "0123456789") + 1
	}
	if last < point {
		point--
	}
	return last >= 0 && last-point > scale
}

// CheckFloat lets a float become the nearest real, since both are approximate, and notes that. An exact number must come
// back with the same digits.
func (c *Column) CheckFloat(wire kernel.Type, bits int) Check {
	if wire.IsFloat() && wire.Size()*8 <= bits {
		return nil
	}
	var room []byte
	return c.Refuse("rounded", func(text []byte) bool {
		x, err := strconv.ParseFloat(string(text), bits)
		if err != nil || c.rounded {
			return false // The server refuses what is no number.
		}
		given := significant(text)
		if room = strconv.AppendFloat(room[:0], x, 'e', max(len(given)-1, 0), bits); len(given) == 0 || slices.Equal(given, significant(room)) {
			return false
		}
		c.rounded = wire.IsFloat()
		return !c.rounded
	})
}

// significant gives the digits of a numeral, from the first to the last that is not 0.
func significant(numeral []byte) []byte {
	if e := bytes.IndexAny(numeral, "eE"); e >= 0 {
		numeral = numeral[:e]
	}
	return bytes.Trim(slices.DeleteFunc(slices.Clone(numeral), func(c byte) bool { return c < '0' || c > '9' }), "0")
}

// CheckDate is for a column that keeps no time of day.
func (c *Column) CheckDate(wire kernel.Type) Check {
	if wire == kernel.Date {
		return nil
	}
	return c.Refuse("stripped of its time", func(text []byte) bool { return bytes.ContainsAny(timeOfDay.Find(text), "123456789") })
}

// Time says what a column of times keeps.
type Time struct {
	// Digits are those of a second's fraction.
	Digits int
	// An Interval may also have a fraction of a larger unit, which is not a second's.
	OnlyTime, Zoneless, Interval bool
}

// CheckTime is for a column of times.
func (c *Column) CheckTime(wire kernel.Type, to Time) Check {
	if !to.OnlyTime && (wire == kernel.Date || wire == kernel.Timestamp && to.Digits == Microseconds) {
		return nil
	}
	rounded := c.Refuse("rounded", func(text []byte) bool {
		_, fraction, _ := bytes.Cut(text[bytes.IndexByte(text, ':')+1:], []byte("."))
		fraction = fraction[:len(fraction)-len(bytes.TrimLeft(fraction, "0123456789"))]
		return len(bytes.TrimRight(fraction, "0")) > to.Digits && (!to.Interval || bytes.IndexByte(text, ':') >= 0)
	})
	dated := c.Refuse("stripped of its date", func(text []byte) bool { return to.OnlyTime && leadingDate.Match(text) })
	zoned := c.Refuse("stripped of its offset", func(text []byte) bool {
		if !to.Zoneless || wire == kernel.Timestamp {
			return false
		}
		m := zoneOffset.FindSubmatch(text)
		return m != nil && bytes.ContainsAny(m[1], "123456789")
	})
	return func(text []byte) error { return cmp.Or(dated(text), zoned(text), rounded(text)) }
}
