package datetime

import (
	"slices"
	"strconv"

	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	millisPerDay     = 86_400_000
	width, year10000 = simd.TimestampWidth, simd.Year10000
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
	simd.Timestamps(arena, in[0].Words[:len(words)])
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

// put writes a time before the year 10000.
func put(text *[width]byte, millis uint64) {
	value.AppendTimestamp(text[:0], int64(millis%year10000)*1000)
}
