package cql

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/kernel/link"
)

const (
	secondsInDay = 24 * 60 * 60
	// dayZero is how CQL numbers 1970-01-01.
	dayZero = 1 << 31
)

var (
	errFinerThanMillis = errors.New("a timestamp of CQL holds whole milliseconds, and this one is finer")
	// numeral has a sign with the whole part, the fraction, and an exponent that is cheap to apply.
	numeral = regexp.MustCompile(`^([-+]?\d+)(?:\.(\d+))?(?:[eE]([-+]?\d{1,4}))?$`)
)

func isText(t gocql.Type) bool {
	return t == gocql.TypeVarchar || t == gocql.TypeText || t == gocql.TypeAscii
}

// appendEncoded appends the value that text spells, in the form of a CQL type. The library's own conversions are used
// only on values that are known to fit, since they wrap and truncate.
func appendEncoded(dst []byte, info gocql.TypeInfo, text []byte) ([]byte, error) {
	switch t := info.Type(); t {
	case gocql.TypeVarchar, gocql.TypeText, gocql.TypeAscii:
		return append(dst, text...), nil
	case gocql.TypeBigInt, gocql.TypeCounter:
		return appendInteger(dst, text, 64)
	case gocql.TypeInt:
		return appendInteger(dst, text, 32)
	case gocql.TypeSmallInt:
		return appendInteger(dst, text, 16)
	case gocql.TypeTinyInt:
		return appendInteger(dst, text, 8)
	case gocql.TypeDouble:
		f, err := parseFloat(string(text), 64)
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(f)), err
	case gocql.TypeFloat:
		f, err := parseFloat(string(text), 32)
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(f))), err
	case gocql.TypeTimestamp:
		return appendTimestamp(dst, text)
	case gocql.TypeDate:
		return appendDate(dst, string(text))
	case gocql.TypeDecimal:
		return appendDecimal(dst, string(text))
	case gocql.TypeList, gocql.TypeSet, gocql.TypeMap, gocql.TypeTuple, gocql.TypeUDT, gocql.TypeCustom:
		return appendContainer(dst, info, string(text))
	default:
		value, err := parseScalar(t, string(text))
		if err != nil {
			return dst, err
		}
		return appendMarshalled(dst, info, value)
	}
}

func appendMarshalled(dst []byte, info gocql.TypeInfo, value any) ([]byte, error) {
	data, err := gocql.Marshal(info, value)
	return append(dst, data...), err
}

// parseScalar gives the Go value that the library takes for one of the rarer types.
func parseScalar(t gocql.Type, text string) (value any, _ error) {
	var ok bool
	var wanted string
	switch t {
	case gocql.TypeBoolean:
		value, ok, wanted = text == "true", text == "true" || text == "false", "true or false"
	case gocql.TypeUUID, gocql.TypeTimeUUID:
		id, err := gocql.ParseUUID(text)
		value, ok, wanted = id, err == nil, "a UUID"
	case gocql.TypeVarint:
		value, ok = parseWhole(text)
		wanted = "a whole number"
	case gocql.TypeInet:
		value, ok, wanted = net.ParseIP(text), net.ParseIP(text) != nil, "an IP address"
	case gocql.TypeBlob:
		digits, marked := strings.CutPrefix(text, "0x")
		data, err := hex.DecodeString(digits)
		value, ok, wanted = data, marked && err == nil, "bytes, or 0x and hex digits"
	case gocql.TypeTime:
		clock, err := time.Parse(time.TimeOnly, text)
		value, ok, wanted = clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), err == nil, "a time of day, such as 13:30:00.5"
	case gocql.TypeDuration:
		value, ok = parseDuration(text)
		wanted = "a duration, such as 2d or 1h30m"
	default:
		return nil, fmt.Errorf("a column of the type %#x cannot be bound", int(t))
	}
	if !ok {
		return nil, notA(text, wanted)
	}
	return value, nil
}

func notA(text, wanted string) error {
	return fmt.Errorf("its column takes %s, not %.60q", wanted, text)
}

var calendarPart = regexp.MustCompile(`^(-?)(?:(\d{1,9})mo)?(?:(\d{1,9})d)?([^-+]*)$`)

func parseDuration(text string) (gocql.Duration, bool) {
	m := calendarPart.FindStringSubmatch(text)
	if m == nil || text == m[1] {
		return gocql.Duration{}, false
	}
	months, _ := strconv.ParseInt(m[1]+"0"+m[2], 10, 32) // The pattern has vetted the digits.
	days, _ := strconv.ParseInt(m[1]+"0"+m[3], 10, 32)
	rest, err := time.ParseDuration(m[1] + "0s" + m[4])
	return gocql.Duration{Months: int32(months), Days: int32(days), Nanoseconds: int64(rest)}, err == nil
}

// parseWhole also takes a whole number that is written as 3.0 or 1e3.
func parseWhole(text string) (*big.Int, bool) {
	if !numeral.MatchString(text) {
		return nil, false
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok || !r.IsInt() {
		return nil, false
	}
	return r.Num(), true
}

func appendInteger(dst, text []byte, bits int) ([]byte, error) {
	n, err := strconv.ParseInt(string(text), 10, bits)
	if err != nil {
		whole, ok := parseWhole(string(text))
		if n, err = strconv.ParseInt(whole.String(), 10, bits); !ok || err != nil {
			return dst, notA(string(text), fmt.Sprintf("a whole number from %d to %d", int64(-1)<<(bits-1), int64(math.MaxInt64)>>(64-bits)))
		}
	}
	for shift := bits - 8; shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift)) //nolint:gosec // It takes one byte at a time.
	}
	return dst, nil
}

// parseFloat rounds a fraction to the nearest float, as any float was rounded. It refuses to change a whole number, and to
// make infinity or zero of a number that is neither.
func parseFloat(text string, bits int) (float64, error) {
	f, err := strconv.ParseFloat(text, bits)
	exact := true
	if mantissa, _, _ := strings.Cut(text, "e"); f == 0 {
		exact = !strings.ContainsAny(mantissa, "123456789")
	} else if math.Abs(f) >= 1<<24 && !strings.ContainsAny(text, ".eEiI") {
		exact = strconv.FormatFloat(f, 'f', 0, 64) == text
	}
	if err != nil || !exact {
		return 0, notA(text, fmt.Sprintf("a number that a float of %d bits holds", bits))
	}
	return f, nil
}

func appendDecimal(dst []byte, text string) ([]byte, error) {
	m := numeral.FindStringSubmatch(text)
	if m == nil {
		return dst, notA(text, "a decimal number")
	}
	unscaled, _ := new(big.Int).SetString(m[1]+m[2], 10) // The pattern has vetted the digits.
	exponent, _ := strconv.Atoi(m[3])
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(m[2])-exponent)) //nolint:gosec // The scale is signed.
	return appendMarshalled(dst, gocql.NewNativeType(0, gocql.TypeVarint, ""), unscaled)
}

// appendTimestamp takes milliseconds since 1970, or a time.
func appendTimestamp(dst, text []byte) ([]byte, error) {
	if encoded, err := appendInteger(dst, text, 64); err == nil {
		return encoded, nil
	}
	micros, err := link.ParseTime(string(text))
	switch {
	case err != nil:
		return dst, notA(string(text), "a timestamp, or milliseconds since 1970")
	case micros%1000 != 0:
		return dst, errFinerThanMillis
	}
	return binary.BigEndian.AppendUint64(dst, uint64(micros/1000)), nil //nolint:gosec // The form is signed.
}

func appendDate(dst []byte, text string) ([]byte, error) {
	const microsInDay = secondsInDay * 1_000_000
	micros, err := link.ParseTime(text)
	if err != nil || micros%microsInDay != 0 {
		return dst, notA(text, "a date, with no time of day")
	}
	return binary.BigEndian.AppendUint32(dst, uint32(micros/microsInDay+dayZero)), nil //nolint:gosec // The years 1 to 9999 fit.
}
