package datetime

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// width is the length of a timestamp before the year 10000.
	width = len("2024-02-29T13:05:09.042Z")
	// year10000 is the first millisecond with a longer one.
	year10000 = 253_402_300_800_000
	// millisIn400Years is the period of the calendar.
	millisIn400Years = 146_097 * millisPerDay
)

func appendTimestamp(dst []byte, millis uint64) []byte {
	var text [width]byte
	if millis < year10000 {
		put(&text, millis)
		return append(dst, text[:]...)
	}
	year, _, _ := date(millis / millisPerDay)
	put(&text, millis%millisIn400Years)
	return append(strconv.AppendUint(dst, year, 10), text[4:]...)
}

func timestamps(out *value.Column, in []*value.Column) error {
	words := out.Words
	arena := slices.Grow(out.Arena(), len(words)*width)[:len(words)*width]
	putAll(arena, in[0].Words[:len(words)])
	for i, millis := range in[0].Words[:len(words)] {
		if millis < year10000 {
			words[i] = value.SpanAt(i*width, width)
			continue
		}
		at := len(arena)
		arena = appendTimestamp(arena, millis)
		words[i] = value.SpanAt(at, len(arena)-at)
	}
	out.SetArena(arena)
	return nil
}

// putAllGo writes the times side by side. Those from the year 10000 on come out wrong.
func putAllGo(text []byte, millis []uint64) {
	for i, m := range millis {
		put((*[width]byte)(text[i*width:]), m)
	}
}

// put writes a time before the year 10000 as three words: "YYYY-MM-", "DDThh:mm" and ":ss.mmmZ".
func put(text *[width]byte, millis uint64) {
	year, month, day := date(millis / millisPerDay)
	hour, minute, second, milli := clock(millis % millisPerDay)
	century, tenths := year*5243>>19, milli*41>>12 // Both divide by 100.
	binary.LittleEndian.PutUint64(text[0:],
		pairs(century|(year-100*century)<<16|month<<40, 0xF|0xF<<16|0xF<<40)|0x2D_3030_2D_30303030)
	binary.LittleEndian.PutUint64(text[8:],
		pairs(day|hour<<24|minute<<48, 0xF|0xF<<24|0xF<<48)|0x3030_3A_3030_54_3030)
	binary.LittleEndian.PutUint64(text[16:],
		pairs(second<<8|(milli-100*tenths)<<40, 0xF<<8|0xF<<40)|tenths<<32|0x5A_303030_2E_3030_3A)
}

// pairs spreads numbers below 100, in the bytes that places marks, into their tens there and their units next.
func pairs(numbers, places uint64) uint64 {
	tens := numbers * 103 >> 10 & places
	return tens | (numbers-10*tens)<<8
}
