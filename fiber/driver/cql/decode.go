package cql

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
)

var errShortValue = errors.New("the server sent a value that is cut short")

// cell is a value of a reply, as JSON.
type cell []byte

// UnmarshalCQL makes it a [gocql.Unmarshaler].
func (c *cell) UnmarshalCQL(info gocql.TypeInfo, data []byte) (err error) {
	*c, err = appendJSON((*c)[:0], info, data)
	return err
}

// appendJSON keeps a number's own digits. What JSON has no form for is a string, which can be bound to its type again.
func appendJSON(dst []byte, info gocql.TypeInfo, data []byte) ([]byte, error) {
	switch t := info.Type(); {
	case data == nil:
		return append(dst, "null"...), nil
	case isText(t):
		return appendString(dst, data), nil
	case t == gocql.TypeBlob:
		return append(hex.AppendEncode(append(dst, `"0x`...), data), '"'), nil
	case len(data) == 0: // Cassandra lets a value of any type be empty.
		return append(dst, "null"...), nil
	}
	switch info := info.(type) {
	case gocql.CollectionType:
		return appendCollectionJSON(dst, info, data)
	case gocql.VectorType:
		var items []cell
		err := gocql.Unmarshal(info, data, &items)
		return appendArray(dst, items), err
	case gocql.TupleTypeInfo:
		return appendItemsJSON(dst, "[]", len(info.Elems), data, func(dst []byte, i int) ([]byte, gocql.TypeInfo) { return dst, info.Elems[i] })
	case gocql.UDTTypeInfo:
		return appendItemsJSON(dst, "{}", len(info.Elements), data, func(dst []byte, i int) ([]byte, gocql.TypeInfo) {
			return append(appendString(dst, info.Elements[i].Name), ':'), info.Elements[i].Type
		})
	}
	return appendScalarJSON(dst, info, data)
}

func appendScalarJSON(dst []byte, info gocql.TypeInfo, data []byte) ([]byte, error) {
	switch t := info.Type(); {
	case t == gocql.TypeTimestamp && len(data) == 8:
		at := time.UnixMilli(int64(binary.BigEndian.Uint64(data))) //nolint:gosec // The form is signed.
		return appendString(dst, at.UTC().Format("2006-01-02T15:04:05.000Z")), nil
	case t == gocql.TypeDate && len(data) == 4:
		day := time.Unix((int64(binary.BigEndian.Uint32(data))-dayZero)*secondsInDay, 0)
		return appendString(dst, day.UTC().Format(time.DateOnly)), nil
	case t == gocql.TypeCustom:
		return append(hex.AppendEncode(append(dst, `"0x`...), data), '"'), nil
	}
	var value any
	if err := gocql.Unmarshal(info, data, &value); err != nil {
		return dst, err
	}
	switch v := value.(type) {
	case float32:
		return appendFloatJSON(dst, float64(v), 32), nil
	case float64:
		return appendFloatJSON(dst, v, 64), nil
	case time.Duration:
		return appendString(dst, time.Time{}.Add(v).Format("15:04:05.999999999")), nil
	case gocql.Duration:
		if v.Months < 0 || v.Days < 0 || v.Nanoseconds < 0 {
			return fmt.Appendf(dst, `"-%dmo%dd%dns"`, -int64(v.Months), -int64(v.Days), -v.Nanoseconds), nil
		}
		return fmt.Appendf(dst, `"%dmo%dd%dns"`, v.Months, v.Days, v.Nanoseconds), nil
	}
	if t := info.Type(); t == gocql.TypeUUID || t == gocql.TypeTimeUUID || t == gocql.TypeInet {
		return appendString(dst, fmt.Sprint(value)), nil
	}
	return fmt.Append(dst, value), nil
}

func appendFloatJSON(dst []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return appendString(dst, strconv.FormatFloat(f, 'g', -1, bits))
	}
	return strconv.AppendFloat(dst, f, 'g', -1, bits)
}

func appendCollectionJSON(dst []byte, info gocql.CollectionType, data []byte) ([]byte, error) {
	if len(data) < 4 || int(binary.BigEndian.Uint32(data)) > len(data) {
		return dst, errShortValue
	}
	count, data := int(binary.BigEndian.Uint32(data)), data[4:]
	if info.Type() != gocql.TypeMap {
		return appendItemsJSON(dst, "[]", count, data, func(dst []byte, _ int) ([]byte, gocql.TypeInfo) { return dst, info.Elem })
	}
	dst = append(dst, '{')
	for i := range count {
		key, rest, err := appendNextJSON(nil, info.Key, data)
		if err != nil {
			return dst, err
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		if key[0] != '"' {
			key = appendString(nil, key)
		}
		if dst, data, err = appendNextJSON(append(append(dst, key...), ':'), info.Elem, rest); err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

// appendItemsJSON writes items that each follow their length. Start writes what goes before one, and gives its type.
func appendItemsJSON(
	dst []byte, brackets string, count int, data []byte, start func(dst []byte, i int) ([]byte, gocql.TypeInfo),
) (_ []byte, err error) {
	dst = append(dst, brackets[0])
	for i := 0; i < count && err == nil; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		var info gocql.TypeInfo
		dst, info = start(dst, i)
		dst, data, err = appendNextJSON(dst, info, data)
	}
	return append(dst, brackets[1]), err
}

// appendNextJSON takes one item from data. A field that was added to its type after the value was stored is absent, and null.
func appendNextJSON(dst []byte, info gocql.TypeInfo, data []byte) (_, rest []byte, err error) {
	if len(data) < 4 || data[0] >= 0x80 {
		return append(dst, "null"...), data[min(len(data), 4):], nil
	}
	size, data := int(binary.BigEndian.Uint32(data)), data[4:]
	if size > len(data) {
		return dst, nil, errShortValue
	}
	dst, err = appendJSON(dst, info, data[:size])
	return dst, data[size:], err
}

func appendArray(dst []byte, items []cell) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, item...)
	}
	return append(dst, ']')
}

func appendString[T string | []byte](dst []byte, text T) []byte {
	return append(driver.EscapeJSON(append(append(dst, '"'), text...), len(dst)+1), '"')
}
