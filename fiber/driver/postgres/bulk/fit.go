package bulk

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/kernel"
)

// column is a column with its type.
type column struct {
	*tableload.Column
	Type catalog.Type
}

const (
	// headerSize is what the server adds to a length or a precision to make a type's modifier.
	headerSize = 4
	// maxName is the number of bytes in the type name.
	maxName = 63
)

var escapeItem = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (c *column) fitterFor(wire kernel.Type, moneyScale int) tableload.Fitter {
	to := c.Type
	switch {
	case to.Array:
		return arrayFitter(wire, *to.Element, checkItems(c.checkFor(wire.Elem(), *to.Element, moneyScale)))
	case to.Name == "bytea" && (wire == kernel.Bytes || wire == kernel.UUID):
		return func(dst, hex []byte) ([]byte, error) {
			return tableload.AppendHex(append(dst, `\\x`...), hex), nil
		}
	case isInteger(to) && (wire.IsFloat() || wire.IsDecimal() || wire == kernel.Dyn):
		return func(dst, number []byte) ([]byte, error) {
			if whole, fraction, _ := bytes.Cut(number, []byte(".")); len(bytes.Trim(fraction, "0")) == 0 {
				number = whole
			}
			return append(dst, number...), nil
		}
	}
	return c.checkFor(wire, to, moneyScale).Fitter()
}

func isInteger(t catalog.Type) bool { return t.Name == "int2" || t.Name == "int4" || t.Name == "int8" }

func arrayFitter(wire kernel.Type, item catalog.Type, check tableload.Check) tableload.Fitter {
	var array []byte
	return func(dst, cell []byte) ([]byte, error) {
		switch text := string(tableload.Text(cell)); {
		case wire.Elem().IsInteger() || wire.Elem().IsFloat():
			array = append(append(append(array[:0], '{'), text[1:len(text)-1]...), '}')
		case strings.HasPrefix(text, "[") && gjson.Valid(text):
			array = appendArray(array[:0], gjson.Parse(text), wire != kernel.StrList && (item.Name == "json" || item.Name == "jsonb"))
		default:
			array = append(array[:0], text...)
		}
		if check != nil {
			if err := check(array); err != nil {
				return dst, err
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
func (c *column) checkFor(wire kernel.Type, to catalog.Type, moneyScale int) tableload.Check {
	if to.Element != nil || to.Fields != nil {
		return c.checkParts(to, moneyScale)
	}
	switch to.Name {
	case "numeric":
		if to.Modifier >= headerSize {
			// The scale is a signed number in the low 11 bits.
			return c.CheckScale(wire, ((to.Modifier-headerSize)&0x7ff^0x400)-0x400)
		}
	case "money":
		return c.CheckScale(wire, moneyScale)
	case "float4":
		return c.CheckFloat(wire, 32)
	case "float8":
		return c.CheckFloat(wire, 64)
	case "varchar": // The server refuses a text that is too long, unless the excess is spaces.
		if to.Modifier >= headerSize {
			return c.Refuse("cut", func(text []byte) bool {
				return bytes.HasSuffix(text, []byte(" ")) && utf8.RuneCount(text) > to.Modifier-headerSize
			})
		}
	case "name":
		return c.Refuse("cut", func(text []byte) bool { return len(text) > maxName })
	case "char":
		return c.Refuse("cut", func(text []byte) bool { return len(text) > 1 })
	case "date":
		return c.CheckDate(wire)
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

func (c *column) checkTime(wire kernel.Type, to catalog.Type) tableload.Check {
	return c.CheckTime(wire, tableload.Time{
		Digits:   min(to.Modifier&0xffff, tableload.Microseconds), // An interval has its fields in the higher bits.
		OnlyTime: to.Name == "time" || to.Name == "timetz", Zoneless: to.Name == "time" || to.Name == "timestamp", Interval: to.Name == "interval",
	})
}
