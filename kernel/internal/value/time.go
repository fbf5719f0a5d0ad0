package value

import (
	"encoding/binary"
	"errors"
	"time"
)

// The units and the range of dates and timestamps, which count from the start of 1970 in UTC.
const (
	MicrosPerDay = 86_400_000_000
	MinDate      = -719_162
	MaxDate      = 2_932_896
	MinTimestamp = MinDate * MicrosPerDay
	MaxTimestamp = (MaxDate+1)*MicrosPerDay - 1
)

// ErrYear is a date or a timestamp out of range.
var ErrYear = errors.New("it is outside the years 1 to 9999")

// IsTime reports whether t is timestamp or date.
func (t Type) IsTime() bool { return t == Timestamp || t == Date }

// OfTime makes a timestamp. It drops what is finer than a microsecond.
func OfTime(t time.Time) (Value, error) {
	if year := t.UTC().Year(); year < 1 || year > 9999 {
		return Value{}, ErrYear
	}
	return Value{Type: Timestamp, Word: uint64(t.UnixMicro())}, nil
}

// Time is a timestamp, or the start of a date, in UTC.
func (v Value) Time() time.Time {
	if v.Type == Date {
		return time.UnixMicro(int64(v.Word) * MicrosPerDay).UTC()
	}
	return time.UnixMicro(int64(v.Word)).UTC()
}

// DayOf is the date on which a timestamp falls.
func DayOf(micros int64) int64 { return int64(uint64(micros-MinTimestamp)/MicrosPerDay) + MinDate }

// Civil finds the date of a day since 1970, from the year 1 on, without branches, by the method of Neri and Schneider
// ("Euclidean affine functions and their application to calendar algorithms"). Its years start in March, so that leap days
// come last.
func Civil(days int64) (year, month, day uint64) {
	const daysBefore1970, daysIn400Years = 719_468, 146_097
	quarters := 4*uint64(days+daysBefore1970) + 3
	years := 2_939_745 * (quarters%daysIn400Years | 3) // Within the century, with 32 bits of fraction.
	dayOfYear := uint32(years) / (4 * 2_939_745)
	months := 2141*dayOfYear + 197_913 // With 16 bits of fraction.
	nextYear := uint64(305-dayOfYear) >> 31
	return quarters/daysIn400Years*100 + years>>32 + nextYear, uint64(months>>16) - 12*nextYear,
		uint64(uint16(months)/2141 + 1)
}

// AppendDate appends a day as 1965-03-01.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := Civil(days)
	dst = binary.LittleEndian.AppendUint64(dst, yearAndMonth(year, month))
	return binary.LittleEndian.AppendUint16(dst, uint16(pairs(day, 0xF)|0x3030))
}

// AppendTimestamp appends a time as 2024-01-01T00:00:00.000Z, with six decimals if three do not hold it.
func AppendTimestamp(dst []byte, micros int64) []byte {
	days := DayOf(micros)
	year, month, day := Civil(days)
	ofDay := uint64(micros - days*MicrosPerDay)
	millis := ofDay / 1000
	seconds := millis / 1000
	minutes, hour, milli, micro := seconds/60, seconds/3600, millis-1000*seconds, ofDay-1000*millis
	dst = binary.LittleEndian.AppendUint64(dst, yearAndMonth(year, month))
	dst = binary.LittleEndian.AppendUint64(dst, // DDThh:mm
		pairs(day|hour<<24|(minutes-60*hour)<<48, 0xF|0xF<<24|0xF<<48)|0x3030_3A_3030_54_3030)
	dst = binary.LittleEndian.AppendUint64(dst, // :ss.mmmZ
		pairs((seconds-60*minutes)<<8|milli%100<<40, 0xF<<8|0xF<<40)|milli/100<<32|0x5A_303030_2E_3030_3A)
	if micro == 0 {
		return dst
	}
	return binary.LittleEndian.AppendUint32(dst[:len(dst)-1], uint32(pairs(micro%100<<8, 0xF<<8)|micro/100|0x5A_303030))
}

// yearAndMonth is the eight bytes of YYYY-MM-.
func yearAndMonth(year, month uint64) uint64 {
	return pairs(year/100|year%100<<16|month<<40, 0xF|0xF<<16|0xF<<40) | 0x2D_3030_2D_30303030
}

// pairs spreads numbers below 100, in the bytes that places marks, into their tens there and their units next.
func pairs(numbers, places uint64) uint64 {
	tens := numbers * 103 >> 10 & places
	return tens | (numbers-10*tens)<<8
}
