package adapt

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// This file has the conversions to and from the logical types: timestamp, date, decimal, uuid and vec_str.

var (
	errNotTime = errors.New("it is not an ISO 8601 date or time, such as 2024-01-31 or 2024-01-31T09:30:00Z")
	errNotUUID = errors.New("it is not 32 hex digits in groups of 8-4-4-4-12")
	errNotText = errors.New("it is not a string")
)

// millis holds a timestamp's word as the milliseconds that a number stands for.
var millis = value.Decimal(value.MaxPrecision, 3)

func isNumeric(t value.Type) bool { return t.IsInteger() || t.IsFloat() || t.IsDecimal() }

func logicalInGraph(from, to value.Type) bool {
	switch {
	case from.IsDecimal() && to.IsDecimal():
		return to.Scale() >= from.Scale() && to.Precision()-to.Scale() >= from.Precision()-from.Scale()
	case from.IsDecimal():
		return isText(to) || to == value.F64
	default:
		return isText(to) || from == value.Date && to == value.Timestamp || from == value.UUID && to == value.Bytes
	}
}

func logicalBoundary(from, to value.Type) bool {
	either := func(a, b func(value.Type) bool) bool { return a(from) && b(to) || a(to) && b(from) }
	is := func(t value.Type) func(value.Type) bool { return func(u value.Type) bool { return t == u } }
	return isText(from) || isText(to) || isNumeric(from) && isNumeric(to) || from.IsTime() && to.IsTime() ||
		either(is(value.Timestamp), isNumeric) || either(is(value.UUID), is(value.Bytes))
}

// logicalToWord is toWord where either type is logical.
func logicalToWord(v value.Value, to value.Type) (uint64, error) {
	var n int64
	var err error
	switch from := v.Type; {
	case to == value.Date && decimal.IsText(v): // It might count days or milliseconds, or be 20240131.
		return 0, errNotTime
	case to.IsTime():
		if n, err = toMicros(v); to == value.Date {
			n = value.DayOf(n)
		}
	case from == value.Timestamp && to.IsInteger(): // Like its date, its millisecond is the one in which it falls.
		n = (int64(v.Word)-value.MinTimestamp)/1000 + value.MinTimestamp/1000
		return integerToWord(uint64(n), n < 0, to)
	case from == value.Timestamp:
		return logicalToWord(value.Value{Type: millis, Word: v.Word}, to)
	case to.IsDecimal():
		n, err = toDecimal(v, to)
	case to.IsFloat():
		return nearest(decimal.ToFloat(int64(v.Word), from.Scale()), to), nil
	default:
		n = decimal.Round(int64(v.Word), from.Scale())
		return integerToWord(uint64(n), n < 0, to)
	}
	return uint64(n), err
}

func toDecimal(v value.Value, to value.Type) (int64, error) {
	switch from := v.Type; {
	case from.IsFloat():
		return decimal.FromFloat(v.Shown(), to)
	case from.IsUnsigned() && v.Word > math.MaxInt64:
		return 0, errRange
	case from.IsWord():
		return decimal.Rescale(int64(v.Word), from.Scale(), to)
	default:
		n, _, err := decimal.FromText(spelling(v), to)
		return n, err
	}
}

// spelling is the text of a value, less the quotes of a JSON string and the space around it.
func spelling(v value.Value) string {
	text := v.String()
	if v.Type == value.JSON {
		text, _ = unquote(text)
	}
	return strings.TrimSpace(text)
}

func toMicros(v value.Value) (int64, error) {
	switch {
	case v.Type == value.Timestamp:
		return int64(v.Word), nil
	case v.Type == value.Date:
		return int64(v.Word) * value.MicrosPerDay, nil
	case isText(v.Type) && !decimal.IsText(v):
		return ParseTime(spelling(v))
	}
	n, err := toDecimal(v, millis)
	if errors.Is(err, errRange) || n < value.MinTimestamp || n > value.MaxTimestamp {
		return 0, value.ErrYear
	}
	return n, err
}

// timeLayouts are the forms of ISO 8601, the usual ones first. Each takes a fraction after its seconds.
var timeLayouts = func() (layouts []string) {
	for _, local := range []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04", "20060102T150405", "20060102T1504"} {
		for _, zone := range []string{"Z07:00", "", "Z07", "Z0700", "Z07:00:00", " Z07:00", " Z0700"} {
			layouts = append(layouts, local+zone)
		}
	}
	return layouts
}()

// ParseTime gives microseconds since 1970. It reads a time that has no offset as UTC.
func ParseTime(text string) (int64, error) {
	const longest = 64
	layouts := timeLayouts
	switch {
	case len(text) > longest:
		return 0, errNotTime
	case len(text) == len(time.DateOnly):
		layouts = []string{time.DateOnly}
	case len(text) == len("20060102"):
		layouts = []string{"20060102"}
	}
	text = strings.ToUpper(text)
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			v, err := value.OfTime(t)
			return int64(v.Word), err
		}
	}
	return 0, errNotTime
}

func appendUUID(dst []byte, v value.Value) ([]byte, error) {
	switch {
	case v.Type == value.Bytes:
		return append(dst, v.Span...), checkLength(v.Span, value.UUIDSize)
	case v.Type == value.JSON && strings.HasPrefix(v.Span, "["): // It is what a host's [16]byte becomes.
		b, err := appendParsedVector(dst, v, value.U8)
		if err != nil {
			return nil, err
		}
		return b, checkLength(value.View(b[len(dst):]), value.UUIDSize)
	}
	dst, ok := value.ParseUUID(dst, spelling(v))
	if !ok {
		return nil, errNotUUID
	}
	return dst, nil
}

// parseUUIDs is the column form from str to uuid.
func parseUUIDs() fn.Columns {
	var failures fn.FailedRows
	return func(out, in []*value.Column) error {
		arena, words := out[0].Arena(), out[0].Words
		failed, some := failures.Reset(len(words)), false
		for i := range words {
			var ok bool
			words[i] = value.SpanAt(len(arena), value.UUIDSize)
			if arena, ok = value.ParseUUID(arena, strings.TrimSpace(in[0].Span(i))); !ok {
				failed[i], some = true, true
			}
		}
		out[0].SetArena(arena)
		return failures.If(some)
	}
}

func appendStrList(dst []byte, v value.Value) ([]byte, error) {
	array, err := jsonArray(v)
	if err != nil {
		return nil, err
	}
	i := 0
	for element := range jsontext.Elements(array) {
		if element[0] != '"' {
			return nil, atElement(i, errNotText)
		}
		i++
	}
	return append(dst, array...), nil
}

// keepsLogical is keeps where either type is logical. A time may lose what is finer than a microsecond.
func keepsLogical(v, out value.Value) bool {
	switch from, to := v.Type, out.Type; {
	case to == value.Date:
		micros, _ := toMicros(v)
		return micros%value.MicrosPerDay == 0
	case to.IsDecimal() && from != value.Timestamp:
		_, exact, _ := decimal.FromText(spelling(v), to)
		return exact
	case isNumeric(to):
		back, err := Convert(out, from)
		return err == nil && back == v
	default:
		return true
	}
}
