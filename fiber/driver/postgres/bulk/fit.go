package bulk

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/kernel"
)

// A fitter appends a cell of TSV, which is not None, in the form that its column takes.
type fitter func(dst, cell []byte) ([]byte, error)

// A check refuses a value that the server would round or cut without a word.
type check func(text []byte) error

const (
	// headerSize is what the server adds to a length or a precision to make a type's modifier.
	headerSize = 4
	// maxName is the number of bytes in the type name, and microseconds the digits in a second's fraction.
	maxName, microseconds = 63, 6
)

var (
	unescape    = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
	escapeItem  = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	arrayItem   = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|[^{},"\s](?:[^{},"]*[^{},"\s])?`)
	timeOfDay   = regexp.MustCompile(`[T ]\d\d?:\d\d[\d:.]*`)
	zoneOffset  = regexp.MustCompile(`:\d\d(?:\.\d+)? ?[+-]([\d:]+)$`)
	leadingDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

func (c *column) fitterFor(wire kernel.Type, moneyScale int) fitter {
	to := c.Type
	switch {
	case to.Array:
		return arrayFitter(wire, *to.Element, c.checkFor(wire.Elem(), *to.Element, moneyScale))
	case to.Name == "bytea" && (wire == kernel.Bytes || wire == kernel.UUID):
		return func(dst, hex []byte) ([]byte, error) {
			dst = append(dst, `\\x`...)
			for part := range bytes.SplitSeq(hex, []byte("-")) {
				dst = append(dst, part...)
			}
			return dst, nil
		}
	case isInteger(to) && (wire.IsFloat() || wire.IsDecimal() || wire == kernel.Dyn):
		return func(dst, number []byte) ([]byte, error) {
			if whole, fraction, _ := bytes.Cut(number, []byte(".")); len(bytes.Trim(fraction, "0")) == 0 {
				number = whole
			}
			return append(dst, number...), nil
		}
	}
	check := c.checkFor(wire, to, moneyScale)
	if check == nil {
		return nil
	}
	return func(dst, cell []byte) ([]byte, error) {
		text := cell
		if bytes.IndexByte(cell, '\\') >= 0 {
			text = []byte(unescape.Replace(string(cell)))
		}
		return append(dst, cell...), check(text)
	}
}

func isInteger(t catalog.Type) bool { return t.Name == "int2" || t.Name == "int4" || t.Name == "int8" }

func arrayFitter(wire kernel.Type, item catalog.Type, check check) fitter {
	var array []byte
	return func(dst, cell []byte) ([]byte, error) {
		switch text := unescape.Replace(string(cell)); {
		case wire.Elem().IsInteger() || wire.Elem().IsFloat():
			array = append(append(append(array[:0], '{'), text[1:len(text)-1]...), '}')
		case strings.HasPrefix(text, "[") && gjson.Valid(text):
			array = appendArray(array[:0], gjson.Parse(text), wire != kernel.StrList && (item.Name == "json" || item.Name == "jsonb"))
		default:
			array = append(array[:0], text...)
		}
		if check != nil {
			for _, m := range arrayItem.FindAllSubmatch(array, -1) {
				if m[1] == nil && string(m[0]) == "NULL" {
					continue
				} else if m[1] != nil {
					m[0] = []byte(strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(m[1])))
				}
				if err := check(m[0]); err != nil {
					return dst, err
				}
			}
		}
		return kernel.TSVForm.AppendCell(dst, array, "\t", false), nil
	}
}

// appendArray writes a JSON array as PostgreSQL's. With ofJSON its items stay JSON; otherwise inner arrays are dimensions.
func appendArray(dst []byte, array gjson.Result, ofJSON bool) []byte {
	dst = append(dst, '{')
	for i, item := range array.Array() {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case item.Type == gjson.Null:
			dst = append(dst, "NULL"...)
		case item.IsArray() && !ofJSON:
			dst = appendArray(dst, item, false)
		case item.Type == gjson.String && !ofJSON:
			dst = append(dst, `"`+escapeItem.Replace(item.Str)+`"`...)
		default:
			dst = append(dst, `"`+escapeItem.Replace(item.Raw)+`"`...)
		}
	}
	return append(dst, '}')
}

// checkFor is nil where the types alone show that nothing can be lost.
func (c *column) checkFor(wire kernel.Type, to catalog.Type, moneyScale int) check {
	switch to.Name {
	case "numeric":
		if to.Modifier >= headerSize {
			// The scale is a signed number in the low 11 bits.
			return c.checkScale(wire, ((to.Modifier-headerSize)&0x7ff^0x400)-0x400)
		}
	case "money":
		return c.checkScale(wire, moneyScale)
	case "float4":
		return c.checkFloat(wire, 32)
	case "float8":
		return c.checkFloat(wire, 64)
	case "varchar": // The server refuses a text that is too long, unless the excess is spaces.
		if to.Modifier >= headerSize {
			return c.refuse("cut", func(text []byte) bool {
				return bytes.HasSuffix(text, []byte(" ")) && utf8.RuneCount(text) > to.Modifier-headerSize
			})
		}
	case "name":
		return c.refuse("cut", func(text []byte) bool { return len(text) > maxName })
	case "char":
		return c.refuse("cut", func(text []byte) bool { return len(text) > 1 })
	case "date":
		if wire != kernel.Date {
			return c.refuse("stripped of its time", func(text []byte) bool { return bytes.ContainsAny(timeOfDay.Find(text), "123456789") })
		}
	case "interval":
		if check := c.checkIntervalFields(to.Modifier); check != nil {
			return check
		}
		return c.checkTime(wire, to)
	case "timestamp", "timestamptz", "time", "timetz":
		return c.checkTime(wire, to)
	}
	return nil
}

func (c *column) refuse(fate string, lost func(text []byte) bool) check {
	return func(text []byte) error {
		if !lost(text) {
			return nil
		}
		return fmt.Errorf("%.80q would be %s to fit %s", text, fate, c.Type.SQL)
	}
}

func (c *column) checkScale(wire kernel.Type, scale int) check {
	if (wire.IsInteger() || wire.IsDecimal()) && wire.Scale() <= scale {
		return nil
	}
	check := c.refuse("rounded", func(text []byte) bool { return needsMoreDecimals(text, scale) })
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

// checkFloat lets a float become the nearest real, since both are approximate, and notes that. An exact number must come
// back with the same digits.
func (c *column) checkFloat(wire kernel.Type, bits int) check {
	if wire.IsFloat() && wire.Size()*8 <= bits {
		return nil
	}
	var room []byte
	return c.refuse("rounded", func(text []byte) bool {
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

func (c *column) checkTime(wire kernel.Type, to catalog.Type) check {
	digits := min(to.Modifier&0xffff, microseconds) // An interval has its fields in the higher bits.
	onlyTime, zoneless := to.Name == "time" || to.Name == "timetz", to.Name == "time" || to.Name == "timestamp"
	if !onlyTime && (wire == kernel.Date || wire == kernel.Timestamp && digits == microseconds) {
		return nil
	}
	rounded := c.refuse("rounded", func(text []byte) bool {
		_, fraction, _ := bytes.Cut(text[bytes.IndexByte(text, ':')+1:], []byte("."))
		fraction = fraction[:len(fraction)-len(bytes.TrimLeft(fraction, "0123456789"))]
		return len(bytes.TrimRight(fraction, "0")) > digits && (to.Name != "interval" || bytes.IndexByte(text, ':') >= 0)
	})
	dated := c.refuse("stripped of its date", func(text []byte) bool { return onlyTime && leadingDate.Match(text) })
	zoned := c.refuse("stripped of its offset", func(text []byte) bool {
		if !zoneless || wire == kernel.Timestamp {
			return false
		}
		m := zoneOffset.FindSubmatch(text)
		return m != nil && bytes.ContainsAny(m[1], "123456789")
	})
	return func(text []byte) error { return cmp.Or(dated(text), zoned(text), rounded(text)) }
}
