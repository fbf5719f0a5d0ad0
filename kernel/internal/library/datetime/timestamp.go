package datetime

import (
	"slices"
	"strconv"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	millisPerDay = 86_400_000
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
	year, _, _ := value.Civil(int64(millis / millisPerDay))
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

// put writes a time before the year 10000.
func put(text *[width]byte, millis uint64) {
	value.AppendTimestamp(text[:0], int64(millis%year10000)*1000)
}
