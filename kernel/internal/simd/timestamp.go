package simd

import "github.com/pdrun/pdrun/kernel/internal/value"

const (
	// TimestampWidth is the length of a time in milliseconds, before the year 10000.
	TimestampWidth = len("2024-02-29T13:05:09.042Z")
	// Year10000 is the first millisecond with a longer one.
	Year10000 = 253_402_300_800_000
)

// Timestamps writes milliseconds since 1970 side by side, as UTC times. Those from the year 10000 on come out wrong.
func Timestamps(text []byte, millis []uint64) { timestamps(text, millis) }

func timestampsGo(text []byte, millis []uint64) {
	for i, m := range millis {
		value.AppendTimestamp(text[i*TimestampWidth:][:0:TimestampWidth], int64(m%Year10000)*1000)
	}
}
